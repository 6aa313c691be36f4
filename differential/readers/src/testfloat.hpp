#pragma once

#include <string_view>

#include "model/observation.hpp"
#include "readers/read_options.hpp"
#include "support/text_file.hpp"

namespace halfulp {

/// Whether `line` is an input, a result and two digits of flags, all in hex.
bool is_testfloat_line(std::string_view line);

/// Reads Berkeley TestFloat's lines. The function and mode come from the file's name, then from a
/// -prefix line or `# key: value` lines, then from flags.
void read_testfloat(TextFile& file, const ReadOptions& options, Sink& sink);

/// Gives `observation` the flags that end a line. Throws std::invalid_argument.
void read_testfloat_flags(std::string_view text, Observation& observation);

}  // namespace halfulp
