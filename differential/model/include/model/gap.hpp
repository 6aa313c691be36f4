#pragma once

// What a run left out: gaps, which nobody asked for, and what the user chose to ignore.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/errors.hpp"

namespace halfulp {

struct Gap {
  enum class Kind : std::uint8_t {
    unchecked,
    weak,
    scale,
    file,
    shard,
    inputs,
    object,
    row,
    key,
    sampled
  };
  struct Words {
    const char* name;  ///< As reports store it.
    const char* one;
    const char* many;
  };
  static constexpr auto kinds = std::to_array<Words>({
      {"unchecked-value", "value unchecked", "values unchecked"},
      {"weak-value", "value weakly checked", "values weakly checked"},
      {"trusted-scale", "scale taken on trust", "scales taken on trust"},
      {"skipped-file", "file passed over", "files passed over"},
      {"missing-shard", "shard missing", "shards missing"},
      {"unused-inputs", "set of inputs unused", "sets of inputs unused"},
      {"skipped-object", "object left out", "objects left out"},
      {"skipped-row", "row left out", "rows left out"},
      {"unread-key", "key not read", "keys not read"},
      {"sampled-value", "value checked only in part", "values checked only in part"},
  });

  Kind kind;
  Location location;
  Message text;
  std::uint64_t count = 1;

  [[nodiscard]] const Words& words() const { return kinds.at(static_cast<std::size_t>(kind)); }
};

/// Shell-style patterns of what to leave out. It remembers which of them have matched.
class IgnorePatterns {
 public:
  IgnorePatterns() = default;
  explicit IgnorePatterns(const std::vector<std::string>& patterns);

  /// A pattern may match the whole path, or its last parts.
  bool match_path(const std::string& path);
  /// The same for an object or a tensor, in whose name * also matches a slash.
  bool match_name(const std::string& name);
  [[nodiscard]] std::vector<std::string> unmatched() const;

 private:
  struct Pattern {
    std::string text;
    bool has_matched = false;
  };
  bool match(const std::string& name, bool is_path);

  std::vector<Pattern> patterns_;
};

}  // namespace halfulp
