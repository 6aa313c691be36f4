#pragma once

#include "model/observation.hpp"
#include "readers/read_options.hpp"
#include "support/text_file.hpp"

namespace halfulp {

/// Reads the codes of an HDF5 file's floats, and pairs them with their inputs.
void read_hdf5(const TextFile& bytes, const ReadOptions& options, Sink& sink);

}  // namespace halfulp
