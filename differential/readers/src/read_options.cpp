#include "readers/read_options.hpp"

#include <algorithm>

#include "format/strings.hpp"

namespace halfulp {

Keys override_keys(const Keys& in_file, const Keys& overrides, Sink& sink) {
  Keys merged = in_file.overridden_by(overrides);
  for (const std::string_view key : Keys::names) {
    if (!in_file.has(key) || in_file.get(key) == merged.get(key)) continue;
    // A key is overridden by itself, or else by a rival way to say the same thing.
    const auto rivals = split(Keys::find_name(key) ? "random seed" : "accumulate unit group");
    const std::string option(overrides.has(key) ? key
                                                : *std::ranges::find_if(rivals, [&](auto rival) {
                                                    return overrides.has(rival);
                                                  }));
    sink.note(message("{} overrides the file's {}: {}",
                      Option{option, std::string(overrides.get(option))}, key, in_file.get(key)));
  }
  return merged;
}

Keys without_formats(const Keys& overrides) {
  Keys others;
  for (const std::string_view key : Keys::names) {
    if (overrides.has(key) && key != "from" && key != "to") others.set(key, overrides.get(key));
  }
  return others;
}

}  // namespace halfulp
