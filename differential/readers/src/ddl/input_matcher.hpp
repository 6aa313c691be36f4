#pragma once

// Pairs the objects of a dump or an HDF5 file with their inputs by name, and accounts for the
// inputs left over.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ddl/float_columns.hpp"

namespace halfulp::ddl {

/// The target of each link, by the link's path.
using Links = std::map<std::string, std::string>;

/// Replaces each link in `path` with its target.
std::string follow_links(std::string path, const Links& links);

class InputMatcher {
 public:
  /// `links` are those among the objects. Throws InputError.
  InputMatcher(const InputsFile& file, const Links& links, Outputs outputs, Sink& sink);

  /// Null if there are none for `object`. Give its `type` if its values are to be paired.
  const ObjectInputs* find(const Object& object, const Type* type = nullptr);

  /// Records that inputs from find() were paired with values.
  void mark_used(const ObjectInputs& inputs);

  /// Records an object that shows `shown` floats and has no inputs.
  void mark_without_inputs(const Object& object, const Type& type, std::uint64_t shown);

  /// Records that the dump shows everything in `group`.
  void mark_shown(const std::string& group) { shown_groups_.insert(group); }

  /// Reports unused inputs. They may be for objects that were not dumped, or may be misnamed.
  void report_leftovers(const std::string& dump_name) const;

 private:
  enum class State : std::uint8_t { unmatched, named, used };
  struct Misnamed;

  [[nodiscard]] const ObjectInputs* shared_inputs(const Object& object, const Type* type) const;
  [[nodiscard]] std::set<std::size_t> entries_at(const std::string& path) const;
  [[nodiscard]] std::vector<std::size_t> candidates(const Object& object) const;
  [[nodiscard]] const Object* object_that_fits(const ObjectInputs& inputs) const;
  [[nodiscard]] bool is_in_shown_group(const std::string& path) const;
  void report(const Misnamed& guess, const std::string& dump_name) const;

  const InputsFile& file_;
  Outputs outputs_;
  Sink& sink_;
  std::vector<State> states_;                 // One for each of file_.objects.
  std::map<std::string, std::size_t> paths_;  // Indices into file_.objects.
  /// Objects without inputs, by their number of floats and by whether they are attributes.
  /// A compound is also listed with no number, to match inputs that are given by member.
  std::map<std::pair<std::optional<std::uint64_t>, bool>, Object> without_inputs_;
  std::set<std::string> shown_groups_;
};

}  // namespace halfulp::ddl
