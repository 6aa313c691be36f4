#pragma once

// Names that were probably meant as keys. Passing over one leaves the key's default in force.

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/observation.hpp"
#include "support/json.hpp"

namespace halfulp {

using OtherKeys = std::initializer_list<std::string_view>;

/// Whether `name` is kept for remarks, as `note` is, so that nothing under it is meant to be read.
bool is_free_name(std::string_view name);

/// Whether a pairs file reads a column of this name only at schema 2.
bool is_schema_2_column(std::string_view name);

/// The name of schema 2 that this one was probably meant as. Only at schema 2 is that likely.
std::optional<std::string_view> nearly_named_in_schema_2(std::string_view name);

/// A column of a pairs file that is not read. Its name or its cells may show that it was meant to
/// be.
class UnreadColumn {
 public:
  UnreadColumn(std::string name, std::size_t index);

  /// A sentence on the column if its name is evidence enough.
  std::optional<std::string> note_on_name();
  /// The same if its cell in this row is.
  std::optional<std::string> note_on_row(const std::vector<std::string_view>& cells);
  /// Whether no later row can give a note.
  [[nodiscard]] bool is_settled() const { return is_settled_; }

 private:
  std::optional<std::string> note_on(std::optional<std::string_view> key);

  std::string name_;
  std::size_t index_;
  std::vector<std::string_view> alluded_keys_;
  std::set<std::string, std::less<>> cells_seen_;
  bool is_settled_;
};

struct MissedKey {
  std::string_view key;
  std::string_view value;
};

/// What a comment or a title that was not read as a key seems to state, such as `# round,rtz`.
std::optional<MissedKey> missed_key_in(std::string_view line);
/// Gives `sink` a gap if there is such a key.
void report_missed_key(std::size_t line_number, std::string_view line, Sink& sink);

/// A sentence on a member of a JSON object that is not read, if it was probably meant to be.
std::optional<std::string> missed_key_note(const Json& member, OtherKeys known);

}  // namespace halfulp
