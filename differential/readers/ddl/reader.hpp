#pragma once

#include "input/text_file.hpp"
#include "observations/observation.hpp"
#include "readers/read_options.hpp"

namespace halfulp {

/// Reads h5dump's DDL, and pairs its printed values with their inputs.
void read_ddl(TextFile& file, const ReadOptions& options, Sink& sink);

}  // namespace halfulp
