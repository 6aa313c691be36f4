#pragma once

// The child process that a shared library runs in. It is this same program, started again.

#include <optional>
#include <string>
#include <vector>

#include "converters/batch.hpp"

namespace halfulp {

std::vector<std::string> library_host_command(const std::string& path, const std::string& symbol,
                                              ElementSizes sizes);

/// For main(), with the arguments after the program's name. If they are those of
/// library_host_command(), it serves calls and returns an exit status.
std::optional<int> run_if_library_host(const std::vector<std::string>& arguments);

}  // namespace halfulp
