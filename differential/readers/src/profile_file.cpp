// Reads a profile strictly: a misspelt key must not widen what an entry excuses.

#include "format/strings.hpp"
#include "readers/profile_library.hpp"
#include "support/json.hpp"
#include "support/schema.hpp"

#include <array>
#include <filesystem>
#include <map>

#include "halfulp/names.hpp"
#include "model/values.hpp"
#include "support/bytes.hpp"

namespace halfulp {
namespace {

const std::string& required_text(const Json& object, std::string_view key) {
  const Json& text = object.at(key);
  if (trim(text.string()).empty()) throw text.error(quote(key) + " is empty");
  return text.string();
}

Version read_version(const Json& text) {
  if (auto version = parse_version(text.scalar())) return *version;
  throw text.error(quote(text.scalar()) + " is not a version such as 2.2.0");
}

std::string read_condition_value(const std::string& key, const Json& value) {
  if (!Keys::find_name(key) && key != "op") return value.string();
  Keys keys;
  value.located([&] { keys.set(key, value.scalar()); });
  return std::string(keys.get(key));
}

Scope::Conditions read_conditions(const Json* object) {
  Scope::Conditions conditions;
  if (object == nullptr) return conditions;
  object->allow_only({"from", "to", "round", "overflow", "negative", "flush", "tininess", "op", "origin",
                      "device", "function", "compiler"});
  for (const Json& condition : object->members()) {
    auto& values = conditions[condition.key()];
    if (!condition.is(Json::Type::array)) {
      values.push_back(read_condition_value(condition.key(), condition));
      continue;
    }
    for (const Json& value : condition.items())
      values.push_back(read_condition_value(condition.key(), value));
  }
  return conditions;
}

Scope read_scope(const Json& entry) {
  Scope scope{.when = read_conditions(entry.find("when")),
              .unless = read_conditions(entry.find("unless"))};
  if (const Json* versions = entry.find("versions")) {
    versions->allow_only({"from", "before"});
    if (const Json* from = versions->find("from")) scope.versions.from = read_version(*from);
    if (const Json* before = versions->find("before"))
      scope.versions.before = read_version(*before);
    if (!scope.versions.holds(scope.versions.from))
      throw versions->error("this range holds no version");
  }
  return scope;
}

void read_model(const Json& model, Deviation& deviation) {
  model.allow_only({"faults", "from", "to", "round", "overflow", "negative", "flush", "tininess",
                    "integer-inexact", "preset"});
  for (const Json& member : model.members()) {
    if (member.key() != "faults") {
      member.located([&] { deviation.keys.set(member.key(), member.scalar()); });
      continue;
    }
    for (const Json& name : member.items()) {
      deviation.faults.push_back(name.located([&] { return &find_fault(name.string()); }));
      if (deviation.faults.back()->depends_on_order)
        throw name.error(quote(name.string()) + " depends on order, which a profile cannot state");
    }
  }
  if (deviation.faults.empty() && deviation.keys == Keys{})
    throw model.error("the model changes nothing");
  if (deviation.kind == "policy" && !deviation.faults.empty()) {
    throw model.error(
        "a policy cannot have faults, since the production converter must reproduce it");
  }
}

Format only_format(const Json& entry, const Scope& scope, const std::string& key) {
  const auto names = scope.when.find(key);
  if (names == scope.when.end() || names->second.size() != 1 || names->second[0] == "decimal")
    throw entry.error("exceptions are bit patterns, so 'when' must name one format as " +
                      quote(key));
  return parse_format(names->second[0]);
}

void read_exceptions(const Json& entry, Deviation& deviation) {
  const Format from = only_format(entry, deviation.scope, "from");
  const Format to = only_format(entry, deviation.scope, "to");
  const auto bits = [](const Json& text, const Format& format) {
    return text.located([&] { return parse_bits(format, trim(text.string())); });
  };
  std::multimap<std::uint64_t, std::pair<ExactException, const Json*>> in_order;
  for (const Json& item : entry.at("exceptions").items()) {
    item.allow_only({"input", "last", "output"});
    const Json* last = item.find("last");
    const ExactException exception{bits(item.at("input"), from),
                                   bits(last != nullptr ? *last : item.at("input"), from),
                                   bits(item.at("output"), to)};
    if (exception.last < exception.first)
      throw item.error("'last' is below 'input'; a range goes in the order of its bit patterns");
    in_order.emplace(exception.first, std::pair(exception, &item));
  }
  for (const auto& [first, listed] : in_order) {
    if (!deviation.exceptions.empty() && first <= deviation.exceptions.back().last)
      throw listed.second->error("the input " + show_bits(from, first) + " is listed twice");
    deviation.exceptions.push_back(listed.first);
  }
  if (in_order.empty()) throw entry.error("'exceptions' is empty");
}

Deviation read_deviation(const Json& entry) {
  constexpr std::array kinds = {"policy", "fault", "exception"};
  const bool lists_exceptions = entry.at("kind").string() == "exception";
  entry.allow_only({"id", "kind", "summary", "source", "versions", "when", "unless",
                    lists_exceptions ? "exceptions" : "model"});
  required_text(entry, "source");
  Deviation deviation{.id = required_text(entry, "id"),
                      .kind = kinds.at(entry.at("kind").choice<std::size_t>(kinds)),
                      .scope = read_scope(entry)};
  if (const Json* summary = entry.find("summary")) deviation.summary = summary->string();
  lists_exceptions ? read_exceptions(entry, deviation) : read_model(entry.at("model"), deviation);
  return deviation;
}

Convention read_convention(const Json& entry) {
  entry.allow_only({"source", "versions", "when", "unless", "nan", "fixes"});
  required_text(entry, "source");
  Convention convention{.scope = read_scope(entry)};
  if (const Json* nan = entry.find("nan")) {
    nan->allow_only({"sign", "mantissa"});
    convention.nan = {
        nan->at("sign").choice<NanBits::Sign>(std::array{"kept", "positive", "negative"}),
        nan->at("mantissa").choice<NanBits::Mantissa>(std::array{"payload", "quiet", "ones"})};
  }
  if (const Json* fixes = entry.find("fixes")) {
    constexpr std::array cases = {"nan", "zero", "negative",
                                  "out-of-range"};  // After OpenCase::none.
    for (const Json& name : fixes->items())
      convention.fixes.insert(static_cast<oracle::OpenCase>(1 + name.choice<int>(cases)));
  }
  return convention;
}

}  // namespace

Profile read_profile(const std::string& path) {
  TextFile file(path);
  const Json root = Json::read(file);
  require_known_schema(root, 2);
  root.allow_only({"$schema", "schema", "producer", "entries", "conventions"});
  Profile profile;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) profile.checksum = sha256_of(path);
  std::set<std::string> ids;
  for (const Json& entry : root.at("entries").items()) {
    profile.deviations.push_back(read_deviation(entry));
    if (!ids.insert(profile.deviations.back().id).second)
      throw entry.error("two entries have the id " + quote(profile.deviations.back().id));
  }
  if (const Json* conventions = root.find("conventions")) {
    for (const Json& entry : conventions->items())
      profile.conventions.push_back(read_convention(entry));
  }
  return profile;
}

}  // namespace halfulp
