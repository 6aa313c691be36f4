#pragma once

#include <memory>
#include <optional>
#include <string>

#include "readers/inputs_file.hpp"
#include "support/text_file.hpp"

namespace halfulp::hdf5 {

/// The numbers in an HDF5 file, as the inputs of the objects with the same paths. If `only` names
/// a dataset or an attribute, that is the input of all. Throws InputError.
ddl::InputsFile read_as_inputs(TextFile bytes, const std::optional<std::string>& only);

}  // namespace halfulp::hdf5
