#include "ddl/input_matcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "ddl/limits.hpp"
#include "format/strings.hpp"

namespace halfulp::ddl {
namespace {

std::uint64_t value_count(const ObjectInputs& inputs) {
  std::uint64_t count = inputs.count();
  for (const ObjectInputs& member : inputs.members)
    count += member.is_optional ? 0 : member.count();
  return count;
}

/// How many characters two names have in common at their starts and at their ends.
std::ptrdiff_t shared_ends(std::string_view a, std::string_view b) {
  return (std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

}  // namespace

std::string follow_links(std::string path, const Links& links) {
  int links_left = links.empty() ? 0 : 32;  // Soft links can form a cycle.
  for (std::size_t end = 0; links_left > 0 && end < std::min(path.size(), most_path_bytes);) {
    end = std::min(path.find_first_of("/@", end + 1), path.size());
    const auto link = links.find(path.substr(0, end));
    if (link == links.end()) continue;
    path = join_path("/", link->second + path.substr(end));
    end = 0;
    --links_left;
  }
  return path;
}

/// Inputs that match no object by name, with an object without inputs that they would fit.
struct InputMatcher::Misnamed {
  const ObjectInputs* inputs;
  const Object* object;
  bool is_sure;  ///< False if they may be for a part of the file that was not dumped.
  std::ptrdiff_t similarity;
};

InputMatcher::InputMatcher(const InputsFile& file, const Links& links, Outputs outputs, Sink& sink)
    : file_(file), outputs_(outputs), sink_(sink), states_(file_.objects.size()) {
  for (std::size_t index = 0; index < file_.objects.size(); ++index) {
    const ObjectInputs& inputs = file_.objects[index];
    if (!paths_.emplace(join_path("/", inputs.name), index).second) {
      throw InputError(TextFile::name_for(file_.path.value_or("")), inputs.line,
                       quote(inputs.name) + " names an object that already has inputs");
    }
  }
  for (std::size_t index = 0; index < file_.objects.size(); ++index) {
    const std::string path = follow_links(join_path("/", file_.objects[index].name), links);
    // If both a link and its target have inputs, the link's stay unused.
    if (paths_.emplace(path, index).first->second != index) states_[index] = State::named;
  }
}

const ObjectInputs* InputMatcher::find(const Object& object, const Type* type) {
  if (file_.serves_all) return shared_inputs(object, type);
  const std::vector<std::size_t> fitting = candidates(object);
  for (const std::size_t index : fitting) states_[index] = std::max(states_[index], State::named);
  if (fitting.size() > 1) {
    sink_.note(
        fmt::format("the inputs of {} and {} both fit {}, so neither is used; -a and -N do not "
                    "print an attribute's owner, so dump that with -d or -g",
                    quote(file_.objects[fitting[0]].name), quote(file_.objects[fitting[1]].name),
                    quote(object.name())));
  }
  return fitting.size() == 1 ? &file_.objects[fitting.front()] : nullptr;
}

// Attributes mostly describe the data, so only one of the right size is taken to hold it.
const ObjectInputs* InputMatcher::shared_inputs(const Object& object, const Type* type) const {
  if (type == nullptr) return nullptr;
  const ObjectInputs& inputs = file_.objects.front();
  const std::uint64_t floats = Selection(object.extents()).size() * type->floats_per_element();
  return floats > 0 && (!object.attribute || floats == value_count(inputs)) ? &inputs : nullptr;
}

void InputMatcher::mark_used(const ObjectInputs& inputs) {
  states_[static_cast<std::size_t>(&inputs - file_.objects.data())] = State::used;
}

void InputMatcher::mark_without_inputs(const Object& object, const Type& type,
                                       std::uint64_t shown) {
  if (std::ranges::all_of(type.fields, &Field::is_too_wide)) return;
  const std::uint64_t whole = Selection(object.extents()).size() * type.floats_per_element();
  if (file_.objects.empty()) return;
  const Object named{object.file, object.line, object.path, object.attribute};
  const bool is_attribute = object.attribute.has_value();
  without_inputs_.try_emplace({type.is_variable() ? shown : whole, is_attribute}, named);
  if (!type.fields.front().member.empty())
    without_inputs_.try_emplace({std::nullopt, is_attribute}, named);
}

void InputMatcher::report_leftovers(const std::string& dump_name) const {
  // The likeliest inputs for each object that has none, by the object's line and name.
  std::map<std::pair<std::size_t, std::string>, Misnamed> guesses;
  std::vector<std::string_view> leftovers;
  const bool none_matched = std::ranges::count(states_, State::unmatched) == std::ssize(states_);
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const ObjectInputs& inputs = file_.objects[index];
    const std::string path = join_path("/", inputs.name);
    if (states_[index] == State::used || inputs.is_optional || sink_.ignores(path)) continue;
    leftovers.emplace_back(inputs.name);
    const Object* object = states_[index] == State::unmatched ? object_that_fits(inputs) : nullptr;
    if (object == nullptr) continue;
    const Misnamed guess{&inputs, object, none_matched || is_in_shown_group(path),
                         shared_ends(path, object->name())};
    Misnamed& best = guesses.try_emplace({object->line, object->name()}, guess).first->second;
    if (std::tie(guess.is_sure, guess.similarity) > std::tie(best.is_sure, best.similarity))
      best = guess;
  }
  for (const auto& [place, guess] : guesses) report(guess, dump_name);
  if (leftovers.empty()) return;
  sink_.gap(
      Gap::Kind::inputs, {},
      fmt::format("the inputs of {}{} match no values in {}", quote(leftovers.front()),
                  leftovers.size() > 1 ? fmt::format(" and {} more", leftovers.size() - 1) : "",
                  holder_of(outputs_)),
      leftovers.size());
}

void InputMatcher::report(const Misnamed& guess, const std::string& dump_name) const {
  const std::string name = guess.object->name();
  const std::string cause = fmt::format(
      "{} has no inputs, while those of {} ({}) would fit it and match no object in {}; "
      "give it the same name in both, or if they are for another object, leave them out",
      quote(name), quote(guess.inputs->name), location_of(file_, *guess.inputs),
      holder_of(outputs_));
  if (guess.is_sure) {
    sink_.error({dump_name, guess.object->line, cause});
  } else {
    sink_.unchecked({guess.object->line, name}, value_count(*guess.inputs), cause);
  }
}

/// At most one. Inputs in an HDF5 file may be reached through that file's own links.
std::set<std::size_t> InputMatcher::entries_at(const std::string& path) const {
  auto found = paths_.find(path);
  if (found == paths_.end()) found = paths_.find(follow_links(path, file_.links));
  return found == paths_.end() ? std::set<std::size_t>{} : std::set{found->second};
}

std::vector<std::size_t> InputMatcher::candidates(const Object& object) const {
  if (!object.attribute) {
    const std::set<std::size_t> fitting = entries_at(object.path);
    return {fitting.begin(), fitting.end()};
  }
  for (const char separator : {'@', '/'}) {
    const std::string ending = separator + *object.attribute;
    std::set<std::size_t> fitting;
    if (object.path.empty()) {
      // The dump does not show the attribute's owner, so match its name alone.
      for (const auto& [path, index] : paths_) {
        if (path.ends_with(ending)) fitting.insert(index);
      }
    } else {
      fitting = entries_at(join_path("/", object.path + ending));
    }
    std::erase_if(fitting, [&](std::size_t i) { return !file_.objects[i].covers_attribute; });
    if (!fitting.empty()) return {fitting.begin(), fitting.end()};
  }
  return {};
}

/// An object without inputs that `inputs` would fit under another name.
const Object* InputMatcher::object_that_fits(const ObjectInputs& inputs) const {
  if (value_count(inputs) == 0) return nullptr;
  std::optional<std::uint64_t> count;
  if (inputs.members.empty()) count = inputs.count();
  auto found =
      contains(inputs.name, "@") ? without_inputs_.end() : without_inputs_.find({count, false});
  if (found == without_inputs_.end()) found = without_inputs_.find({count, true});
  return found == without_inputs_.end() ? nullptr : &found->second;
}

bool InputMatcher::is_in_shown_group(const std::string& path) const {
  return std::ranges::any_of(shown_groups_, [&](const std::string& group) {
    return group == "/" || path.starts_with(group + '/') || path.starts_with(group + '@');
  });
}

}  // namespace halfulp::ddl
