#pragma once

// The values that the conversion keys can take, and what each means.

#include <array>
#include <string>
#include <string_view>

#include "format/keys.hpp"

namespace halfulp::diagnosis {

inline constexpr auto preset_names =
    std::to_array<std::string_view>({"hip", "ptx", "cuda", "onnx-19", "onnx-24", "p3109-v4"});

/// `keys` with `key` set, or left out if `value` is empty.
Keys with_key(const Keys& keys, std::string_view key, std::string_view value);

/// One sentence on what the value of `key` in `keys` does.
std::string describe_key(const Keys& keys, std::string_view key);

}  // namespace halfulp::diagnosis
