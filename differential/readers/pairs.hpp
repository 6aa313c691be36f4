#pragma once

#include "input/text_file.hpp"
#include "observations/observation.hpp"
#include "readers/read_options.hpp"

namespace halfulp {

/// Reads CSV or TSV of inputs and outputs, under `# key: value` lines.
void read_pairs(TextFile& file, const ReadOptions& options, Sink& sink);

}  // namespace halfulp
