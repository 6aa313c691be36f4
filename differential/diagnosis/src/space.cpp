#include "space.hpp"

#include <algorithm>

#include "formats.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "model/comparison.hpp"
#include "model/key_values.hpp"
#include "model/neighbours.hpp"

namespace halfulp::diagnosis {
namespace {

constexpr int key_cost = 4;
constexpr int fault_cost = 10;

int cost_of(const Fault& fault, const Conversion& conversion) {
  // When narrowing, it shows only as a NaN that overflows, and other faults say that more plainly.
  if (fault.name == "specials-read-as-numbers" && conversion.from.width() > conversion.to.width())
    return fault_cost + 2;
  return fault_cost + (fault.variant.empty() && !fault.depends_on_order ? 0 : 1);
}

}  // namespace

bool Hypothesis::depends_on_order() const {
  return std::ranges::any_of(faults, &Fault::depends_on_order);
}

Predictor::Predictor(const Hypothesis& hypothesis, Arithmetic arithmetic)
    : basis_(*hypothesis.basis),
      model_(hypothesis.conversion(), hypothesis.faults, arithmetic),
      arithmetic_(arithmetic) {
  if (!basis_.has_unknown_bits) return;
  for (const auto toward : {to_lower_neighbour, to_upper_neighbour})
    to_neighbours_.emplace_back(toward(hypothesis.conversion()), hypothesis.faults, arithmetic);
}

oracle::Answer Predictor::faultless(const Conversion& conversion, const Operand& operand) const {
  return FaultModel(conversion, {}, arithmetic_).predict(operand);
}

bool Predictor::leaves_open(const Operand& operand, const oracle::Answer& answer) const {
  const oracle::OpenCase open_case = answer.open_case;
  if (open_case == oracle::OpenCase::none || !basis_.leaves_open) return false;
  if (open_case == oracle::OpenCase::negative && !basis_.leaves_negative_open) return false;
  // Neither a fault nor another format may explain an output by making its case unspecified.
  const auto is_open_in = [&](const Conversion& conversion) {
    return faultless(conversion, operand).open_case != oracle::OpenCase::none;
  };
  return is_open_in(basis_.conversion) &&
         (basis_.declared == nullptr || is_open_in(*basis_.declared));
}

/// One NaN stands for another only if the declared target agrees that they are NaNs. Otherwise a
/// format with more NaNs would explain any wrong number among them.
bool Predictor::shows_result(const Row& row, const Result& result) const {
  const Format& to = model_.conversion().to;
  const auto* bits = std::get_if<std::uint64_t>(&row.observation.output);
  if (bits == nullptr) return shows_value(row.observation, to, result.bits);
  if (*bits == result.bits) return true;
  if (!bits_match(to, *bits, result.bits)) return false;
  // With nothing declared, an overflow must at least give the NaN that the model names.
  if (basis_.declared == nullptr)
    return !result.flags.overflow || detail::code_of(to, *bits) == detail::code_of(to, result.bits);
  const Conversion& declared = *basis_.declared;
  return bits_match(declared.to, *bits, result.bits) ||
         bits_match(declared.to, *bits, faultless(declared, row.operand()).result.bits);
}

Agreement Predictor::compare(const Row& row, const oracle::Answer& answer) const {
  const Observation& observation = row.observation;
  const Result& result = answer.result;
  if (observation.flags.value_or(result.flags) != result.flags ||
      !observation.contradiction.empty())
    return Agreement::none;
  const auto shows_neighbour = [&](const FaultModel& model) {
    return shows_result(row, model.predict(row.operand(), row.history).result);
  };
  if (shows_result(row, result) || std::ranges::any_of(to_neighbours_, shows_neighbour))
    return Agreement::exact;
  const bool is_free =
      answer.open_case != oracle::OpenCase::none && leaves_open(row.operand(), answer) &&
      shows_a_code(observation, model_.conversion().to) &&
      (basis_.declared == nullptr || shows_a_code(observation, basis_.declared->to));
  return is_free ? Agreement::unspecified : Agreement::none;
}

Rows Predictor::misses(const Rows& rows, std::size_t most) const {
  Rows missed;
  for (const Row* row : rows) {
    if (!explains(*row)) missed.push_back(row);
    if (missed.size() > most) break;
  }
  return missed;
}

const Basis* HypothesisSpace::basis_for(const Keys& keys) {
  const auto [place, is_new] = bases_.try_emplace(keys.text());
  Basis& basis = place->second;
  if (!is_new) return &basis;
  basis = {.keys = keys, .conversion = keys.resolve(), .serial = bases_.size()};
  basis.has_unknown_bits = keys.has_unknown_bits();
  if (sample_.has_declared_target()) basis.declared = &sample_.conversion();
  for (const std::string_view key : Keys::names) {
    if (keys.get(key) != sample_.keys().get(key) && (key != "to" || sample_.has_declared_target()))
      basis.changed.push_back(key);
  }
  const Keys& stated = sample_.setting().keys;
  // A few rows could all be unspecified cases of some other target.
  basis.leaves_open = !stated.has("preset") && (basis.conversion.to == sample_.conversion().to ||
                                                sample_.rows().size() >= rows_to_tell_formats);
  basis.leaves_negative_open = basis.leaves_open && !stated.has("negative") &&
                               keys.get("negative") == sample_.keys().get("negative");
  return &basis;
}

Hypothesis HypothesisSpace::with_formats(const Hypothesis& start, const Format& from,
                                         const Format& to) {
  Keys keys = start.basis->keys;
  keys.set("from", format_name(from));
  keys.set("to", format_name(to));
  Hypothesis moved{basis_for(keys), start.faults};
  // The history of a row is that of the declared formats.
  std::erase_if(moved.faults, [](const Fault* fault) { return fault->depends_on_order; });
  return moved;
}

std::vector<const Basis*> HypothesisSpace::find_neighbours(const Basis& basis) {
  std::vector<const Basis*> found;
  std::vector<Conversion> known = {basis.conversion};
  const auto add = [&](const Keys& keys) {
    const Basis* other = basis_for(keys);
    if (std::ranges::find(known, other->conversion) != known.end()) return;
    known.push_back(other->conversion);
    found.push_back(other);
  };
  const auto vary = [&](std::string_view key, std::initializer_list<std::string_view> values) {
    for (const std::string_view value : values) add(with_key(basis.keys, key, value));
  };
  const Format& to = basis.conversion.to;
  // Every mode gives a neighbour, so with unknown bits only a test of fairness tells them apart.
  if (!basis.has_unknown_bits) {
    vary("round", {"rne", "rna", "rtz", "rnz", "rup", "rdn", "raz", "rto"});
    if (detail::is_stochastic(sample_.conversion().round)) vary("round", {"sra", "srb", "src"});
  }
  if (!detail::is_float(to)) {
    vary("integer-inexact", {"yes", "no"});
    return found;
  }
  vary("flush", {"none"});
  vary("tininess", {"after", "before"});
  if (!to.is_signed) vary("negative", {"nan", "abs"});
  // A preset refines one overflow policy, so the two change together.
  std::vector<std::string_view> presets = {basis.keys.get("preset"), ""};
  presets.insert(presets.end(), preset_names().begin(), preset_names().end());
  for (const std::string_view preset : presets) {
    const Keys keys = with_key(basis.keys, "preset", preset);
    for (const std::string_view overflow : {"nosat", "satfinite", "satpropagate"})
      add(with_key(keys, "overflow", overflow));
  }
  return found;
}

std::vector<Hypothesis> HypothesisSpace::key_changes(const Hypothesis& start) {
  const auto [place, is_new] = neighbours_.try_emplace(start.basis);
  if (is_new) place->second = find_neighbours(*start.basis);
  std::vector<Hypothesis> changes;
  for (const Basis* basis : place->second) changes.push_back({basis, start.faults});
  return changes;
}

std::vector<Hypothesis> HypothesisSpace::fault_additions(const Hypothesis& start) const {
  std::vector<Hypothesis> additions;
  const bool has_history = allows_order_ && start.has_formats_of(sample_.conversion());
  for (const Fault& fault : all_faults()) {
    if (std::ranges::binary_search(start.faults, &fault) ||
        (fault.depends_on_order && !has_history))
      continue;
    std::vector<const Fault*>& faults = additions.emplace_back(start).faults;
    std::erase_if(faults, [&](const Fault* other) { return other->name == fault.name; });
    faults.insert(std::ranges::upper_bound(faults, &fault), &fault);
  }
  return additions;
}

std::vector<Departure> HypothesisSpace::departures(const Hypothesis& hypothesis) {
  std::vector<Departure> found;
  for (const std::string_view key : hypothesis.basis->changed) {
    const Keys keys = with_key(hypothesis.basis->keys, key, sample_.keys().get(key));
    found.push_back({.key = key, .without = {basis_for(keys), hypothesis.faults}});
  }
  for (const Fault* fault : hypothesis.faults) {
    found.push_back({.fault = fault, .without = hypothesis});
    std::erase(found.back().without.faults, fault);
  }
  return found;
}

/// Another format is a simpler story than a fault only if it is the whole story, and only if there
/// are enough rows that it cannot fit by luck.
int HypothesisSpace::target_cost(const Hypothesis& hypothesis) const {
  const bool is_convincing =
      hypothesis.faults.empty() && sample_.rows().size() >= rows_to_tell_formats;
  return is_convincing ? key_cost + 1 : fault_cost + 2;
}

int HypothesisSpace::cost(const Hypothesis& hypothesis) const {
  const Basis& basis = *hypothesis.basis;
  int total = 0;
  for (const std::string_view key : basis.changed) {
    if (key == "to") {
      total += target_cost(hypothesis);
    } else if (key == "from") {
      total += 3 * fault_cost;
    } else {
      total += key == "preset" ? key_cost + 1 : key_cost;
    }
  }
  if (basis.conversion.to != sample_.conversion().to) total += obscurity(basis.keys.get("to"));
  for (const Fault* fault : hypothesis.faults) total += cost_of(*fault, basis.conversion);
  return total;
}

}  // namespace halfulp::diagnosis
