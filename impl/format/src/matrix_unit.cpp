#include "format/matrix_unit.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"

namespace halfulp {
namespace {

struct UnitRow {
  std::string_view names;
  std::string_view operands;
  std::string_view results;
  MatrixUnit unit;  // It rounds so into f32, and to nearest into f16.
};

constexpr std::string_view fp8_operands = "f8e4m3fn f8e5m2";
constexpr Rounding cuts = Rounding::rtz;

// Khattak and Mikaitis, "Accurate Models of NVIDIA Tensor Cores", and their MATLAB-tensor-core
// repository, which describes CDNA 1 too. Hopper's group of 8 for tf32 is from microsoft/MMA-Sim.
constexpr auto unit_rows = std::to_array<UnitRow>({
    {"volta", "f16", "f32 f16", {4, 23, {}, cuts}},
    {"ampere ada", "f16", "f32 f16", {8, 24, {}, cuts}},
    {"ampere ada", "bf16", "f32", {8, 24, {}, cuts}},
    {"ampere ada", "tf32", "f32", {4, 24, {}, cuts}},
    {"ada", fp8_operands, "f32", {16, 13, 13, cuts}},
    {"ada", fp8_operands, "f16", {16, 13}},
    {"hopper blackwell", "f16", "f32 f16", {16, 25, {}, cuts}},
    {"hopper blackwell", "bf16", "f32", {16, 25, {}, cuts}},
    {"hopper blackwell", "tf32", "f32", {8, 25, {}, cuts}},
    {"hopper", fp8_operands, "f32 f16", {32, 13, 13, cuts}},
    {"hopper-mma blackwell-mma", fp8_operands, "f32 f16", {16, 25, {}, cuts, true, true}},
    {"cdna1", "f16", "f32", {4}},
    {"cdna1", "bf16", "f32", {2}},
});

bool lists(std::string_view list, std::string_view word) {
  return std::ranges::count(split(list), word) > 0;
}

bool takes(const UnitRow& row, const Format& from, const Format& to) {
  return lists(row.operands, format_name(from)) && lists(row.results, format_name(to));
}

MatrixUnit named_unit(std::string_view name, const Format& from, const Format& to) {
  std::vector<std::string> offers;
  std::vector<std::string_view> names;
  for (const UnitRow& row : unit_rows) {
    for (const std::string_view each : split(row.names)) {
      if (std::ranges::count(names, each) == 0) names.push_back(each);
    }
    if (!lists(row.names, name)) continue;
    if (takes(row, from, to)) return row.unit;
    offers.push_back(join(split(row.operands), " or ") + " into " +
                     join(split(row.results), " or "));
  }
  if (offers.empty()) throw bad_choice("unit", name, names);
  throw std::invalid_argument("the unit " + std::string(name) + " does not take " +
                              format_name(from) + " into " + format_name(to) + "; it takes " +
                              join(offers, "; "));
}

std::optional<int> count_in(const Keys& keys, std::string_view key, std::optional<int> otherwise) {
  const auto count = parse_unsigned(keys.get(key));
  return count ? static_cast<int>(*count) : otherwise;
}

}  // namespace

std::optional<MatrixUnit> matrix_unit_of(const Keys& keys) {
  const bool is_named = keys.has("unit");
  if (!is_named && !keys.has("group") && !keys.has("kept-bits") && !keys.has("sum-bits"))
    return std::nullopt;
  const Conversion conversion = keys.resolve();
  if (keys.has("accumulate"))
    throw std::invalid_argument("accumulate is for an unknown order, so it cannot go with a unit");
  if (!is_named && !keys.has("group"))
    throw std::invalid_argument("'group' is missing: say how many products the unit adds at once");
  if (!detail::is_float(conversion.from) || !detail::is_float(conversion.to))
    throw std::invalid_argument("a matrix unit takes and gives floating-point formats");
  MatrixUnit unit = is_named ? named_unit(keys.get("unit"), conversion.from, conversion.to)
                             : MatrixUnit{.round = cuts};
  unit.group = count_in(keys, "group", unit.group).value_or(1);
  unit.kept_bits = count_in(keys, "kept-bits", unit.kept_bits);
  unit.sum_bits = count_in(keys, "sum-bits", unit.sum_bits);
  if (conversion.to != f32) unit.round = Rounding::rne;
  if (keys.has("round")) unit.round = conversion.round;
  if (detail::is_stochastic(unit.round))
    throw std::invalid_argument("a matrix unit does not round stochastically");
  return unit;
}

std::vector<std::string_view> unit_names_for(const Format& from, const Format& to) {
  std::vector<std::string_view> names;
  for (const UnitRow& row : unit_rows) {
    if (!takes(row, from, to)) continue;
    for (const std::string_view name : split(row.names)) names.push_back(name);
  }
  return names;
}

bool is_checked_against_a_capture(std::string_view unit) { return !unit.starts_with("cdna"); }

}  // namespace halfulp
