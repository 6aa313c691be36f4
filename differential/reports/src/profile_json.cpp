// Turns findings into a profile, with one entry for each cause, and one for what a conversion has
// left over.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <stdexcept>

#include "format/strings.hpp"
#include "model/key_values.hpp"
#include "model/values.hpp"
#include "model/wiring.hpp"
#include "reports/diagnoses.hpp"
#include "reports/documents.hpp"
#include "reports/writers.hpp"
#include "support/counts.hpp"

namespace halfulp::diagnosis {
namespace {

constexpr auto condition_keys = std::to_array<std::string_view>(
    {"from", "to", "round", "overflow", "negative", "flush", "tininess"});

/// A conversion's diagnosis, with the model of it that a profile can state.
struct Statement {
  const Diagnosis* diagnosis;
  const FittedModel* model;  ///< Null if there is none.
  Keys declared;             ///< With the target that was found, if none was declared.

  [[nodiscard]] std::string provenance(std::string_view key) const {
    return diagnosis->provenance(key);
  }

  /// The regions are what the first model leaves, or the declared conversion if there is none.
  [[nodiscard]] bool states_regions() const {
    return diagnosis->models.empty() || model == &diagnosis->models.front();
  }
};

Statement statement_of(const Diagnosis& diagnosis) {
  const auto model = std::ranges::find(diagnosis.models, false, &FittedModel::depends_on_order);
  Statement statement{&diagnosis, model != diagnosis.models.end() ? &*model : nullptr,
                      diagnosis.declared.keys};
  if (statement.model != nullptr && !statement.declared.has("to"))
    statement.declared.set("to", model->keys.get("to"));
  return statement;
}

Document key_conditions(const Statement& statement) {
  const Keys keys = statement.declared.with_defaults();
  Document when = Document::object();
  for (const std::string_view key : condition_keys) when[std::string(key)] = keys.get(key);
  return when;
}

/// Provenance is named only where the file has several converters under the same keys.
void add_scope(Document& entry, const Statement& statement, const std::vector<Statement>& all) {
  const Document conditions = key_conditions(statement);
  entry["when"] = conditions;
  for (const Statement& other : all) {
    if (&other == &statement || key_conditions(other) != conditions) continue;
    for (const char* key : {"origin", "device", "function", "compiler"}) {
      const std::string own = statement.provenance(key);
      if (lower_case(own) == lower_case(other.provenance(key))) continue;
      if (!own.empty()) entry["when"][key] = own;
      // A condition holds for any text that contains it.
      if (contains(lower_case(other.provenance(key)), lower_case(own)))
        entry["unless"][key].push_back(other.provenance(key));
    }
  }
}

bool is_statable(const Cause& cause) {
  return !cause.is_statistical() && cause.name != swapped_lanes;
}

Document change_of(const Cause& cause, const Statement& statement) {
  Document change = Document::object();
  if (cause.fault != nullptr) {
    change["faults"].push_back(cause.name);
    return change;
  }
  const Keys& keys = statement.model->keys;
  // No key takes a preset away, but cuda's has only defaults, and those are overridden below.
  const std::string_view value = keys.has(cause.key) ? keys.get(cause.key) : "cuda";
  change[std::string(cause.key)] = value;
  const Keys implied = with_key(statement.declared, cause.key, value).with_defaults();
  for (const std::string_view key : {"round", "overflow", "negative"}) {
    if (implied.get(key) != statement.declared.with_defaults().get(key))
      change[std::string(key)] = keys.get(key);
  }
  return change;
}

std::string unique_id(const Statement& statement, const std::string& name,
                      std::set<std::string>& taken) {
  const std::string producer = statement.provenance("producer");
  const std::string stem =
      fmt::format("{}/{}-{}/{}", producer.empty() ? "diagnosed" : producer,
                  statement.declared.get("from"), statement.declared.get("to"), name);
  std::string id = stem;
  for (int copy = 2; !taken.insert(id).second; ++copy) id = fmt::format("{}/{}", stem, copy);
  return id;
}

Document exceptions_of(const Statement& statement) {
  Document list = Document::array();
  if (!statement.states_regions() || statement.diagnosis->regions.empty()) return list;
  const Conversion conversion = statement.declared.resolve();
  for (const Region& region : statement.diagnosis->regions) {
    for (const WrongRun& run : region.runs) {
      Document& exception = list.emplace_back();
      exception["input"] = show_bits(conversion.from, run.first);
      if (run.last != run.first) exception["last"] = show_bits(conversion.from, run.last);
      exception["output"] = show_bits(conversion.to, run.output);
    }
  }
  return list;
}

std::vector<Statement> statements_of(const Findings& findings) {
  std::vector<Statement> statements;
  statements.reserve(findings.conversions.size());
  for (const Diagnosis& diagnosis : findings.conversions)
    statements.push_back(statement_of(diagnosis));
  return statements;
}

/// A profile without entries is worth writing only if it says that a converter is as declared.
void refuse_if_pointless(const Findings& findings, const std::vector<Statement>& statements) {
  if (std::ranges::any_of(statements, [](const Statement& statement) {
        return statement.model != nullptr && !statement.diagnosis->conflict;
      }))
    return;
  throw std::invalid_argument(
      std::ranges::any_of(findings.conversions, &Diagnosis::depends_on_order)
          ? "the results depend on order, which a profile cannot state"
          : "no model fits");
}

}  // namespace

std::string profile_json(const Findings& findings, const Spelling& spell) {
  const std::vector<Statement> statements = statements_of(findings);
  Document profile = {{"schema", 1}, {"entries", Document::array()}};
  std::set<std::string> ids;
  for (const Statement& statement : statements) {
    const auto add_entry = [&](const std::string& name, const char* kind,
                               const std::string& summary) -> Document& {
      Document& entry = profile["entries"].emplace_back();
      entry["id"] = unique_id(statement, name, ids);
      entry["kind"] = kind;
      entry["summary"] = summary;
      entry["source"] = spell(message("{} {}", Invocation{"diagnose"}, findings.subject));
      add_scope(entry, statement, statements);
      return entry;
    };
    if (statement.model != nullptr) {
      for (const Cause& cause : statement.model->causes | std::views::filter(is_statable))
        add_entry(cause.name, cause.fault != nullptr ? "fault" : "policy", cause.rule)["model"] =
            change_of(cause, statement);
    }
    if (Document exceptions = exceptions_of(statement); !exceptions.empty()) {
      profile["schema"] = 2;
      add_entry("exceptions", "exception",
                "These inputs give these outputs, for no known cause.")["exceptions"] =
          std::move(exceptions);
    }
  }
  if (profile["entries"].empty()) refuse_if_pointless(findings, statements);
  return document_text(profile);
}

std::vector<std::string> profile_omissions(const Findings& findings) {
  std::uint64_t too_varied = 0;
  std::uint64_t without_one_code = 0;
  std::uint64_t unstated = 0;
  for (const Statement& statement : statements_of(findings)) {
    const Diagnosis& diagnosis = *statement.diagnosis;
    const bool has_remainder_but_no_regions =
        diagnosis.regions.empty() && (!diagnosis.remainder.empty() || diagnosis.models.empty());
    const bool is_unfair = diagnosis.fairness && !diagnosis.fairness->faults.empty();
    if (has_remainder_but_no_regions || is_unfair ||
        (statement.model == nullptr && !diagnosis.models.empty()))
      unstated += diagnosis.of > 0 ? 1U : 0U;
    for (const Region& region : diagnosis.regions) {
      too_varied += region.omission == Omission::too_many ? 1U : 0U;
      without_one_code += region.omission == Omission::no_one_code ? 1U : 0U;
    }
  }
  std::vector<std::string> omissions;
  const auto add = [&](std::uint64_t count, const char* noun, const std::string& reason) {
    if (count > 0) omissions.push_back(fmt::format("{} {}", counted(count, noun), reason));
  };
  add(too_varied, "region",
      fmt::format("that could not be listed within a conversion's limit of {} exceptions",
                  grouped(most_exceptions)));
  add(without_one_code, "region", "where an input does not give one wrong code of the target");
  add(unstated, "conversion", "with wrong values that a profile cannot state");
  add(findings.contradictions.size(), "place", "where the file contradicts itself");
  return omissions;
}

}  // namespace halfulp::diagnosis
