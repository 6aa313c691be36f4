#include "dots/summers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "halfulp/arithmetic.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "halfulp/scalar.hpp"
#include "model/key_values.hpp"
#include "oracle/dot.hpp"

namespace halfulp::diagnosis {
namespace {

std::array<Factors, 2> factors_of(const Conversion& conversion, const Terms& terms, bool widens) {
  const MatrixUnit unit{.widens_to_f16 = widens && conversion.from.width() == 8};
  return {Factors(conversion, unit, terms.a), Factors(conversion, unit, terms.b)};
}

std::uint64_t sum_in_turn(const RunningSum& how, const Conversion& conversion, const Terms& terms) {
  // A double holds each of these operands, so one format serves for all three of an fma.
  const auto widened = [&](const Format& format, std::uint64_t bits) {
    return convert({format, f64, Rounding::rne, {.flush = conversion.policy.flush}}, bits).bits;
  };
  const auto rounded = [&](Op op, const Format& format, Operands operands) {
    return widened(format, compute({op, {f64, format, how.round}}, operands).bits);
  };
  const std::uint64_t c =
      rounded(Op::convert, how.accumulator, {widened(conversion.to, terms.operands.c)});
  std::uint64_t sum = how.adds_c_last ? 0 : c;
  for (std::size_t i = 0; i < terms.a.size(); ++i) {
    const Operands all{widened(conversion.from, terms.a[i]), widened(conversion.from, terms.b[i]),
                       sum};
    sum = how.product
              ? rounded(Op::add, how.accumulator, {sum, rounded(Op::mul, *how.product, all)})
              : rounded(Op::fma, how.accumulator, all);
  }
  if (how.adds_c_last) sum = rounded(Op::add, how.accumulator, {sum, c});
  return convert({f64, conversion.to, conversion.round, conversion.policy}, sum).bits;
}

Keys without_claim(Keys keys) {
  for (const char* key : {"unit", "accumulate", "group", "kept-bits", "sum-bits", "round"})
    keys = with_key(keys, key, "");
  return keys;
}

std::string rule_of(const MatrixUnit& unit) {
  std::string rule = fmt::format("Products are added {} at a time", unit.group);
  if (unit.is_interleaved) rule += ", in two groups of alternate pairs, before c";
  if (unit.kept_bits)
    rule += fmt::format(", each cut to {} bits below the largest exponent", *unit.kept_bits);
  if (unit.sum_bits)
    rule += fmt::format(", and their sum to {} bits after its first", *unit.sum_bits);
  return rule + '.';
}

void add_running_sums(std::vector<Summer>& all, const Conversion& conversion) {
  std::vector<Format> formats;
  for (const Format& format : {conversion.to, conversion.from, f32, f16, bf16, f64}) {
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  for (const Rounding round : {Rounding::rne, Rounding::rtz}) {
    for (const bool adds_c_last : {false, true}) {
      for (const Format& accumulator : formats) {
        std::vector<std::optional<Format>> products = {std::nullopt, accumulator};
        if (accumulator != conversion.from) products.emplace_back(conversion.from);
        for (const auto& product : products)
          all.push_back(
              {.running = RunningSum{accumulator, round, product, adds_c_last}, .round = round});
      }
    }
  }
}

void add_numbered_units(std::vector<Summer>& all, const Conversion& conversion,
                        std::size_t longest) {
  constexpr int most_kept = 48;
  // Any group that holds all the products gives the same results. One stands for the larger ones.
  std::set<int> groups = {static_cast<int>(std::min<std::size_t>(2 * longest, 1024))};
  for (int group = 1; std::cmp_less_equal(group, longest) && group <= 1024; ++group) {
    if (group <= 64 || group % 32 == 0 || std::cmp_equal(group, longest)) groups.insert(group);
  }
  const Rounding usual = conversion.to == f32 ? Rounding::rtz : Rounding::rne;
  const std::array rounds = {usual,         usual == Rounding::rtz ? Rounding::rne : Rounding::rtz,
                             Rounding::rna, Rounding::rnz,
                             Rounding::rdn, Rounding::rup,
                             Rounding::raz, Rounding::rto};
  const auto add = [&](std::optional<int> sum_bits, std::span<const Rounding> modes) {
    for (const Rounding round : modes) {
      for (const int group : groups) {
        all.push_back({MatrixUnit{group, std::nullopt, sum_bits, round}});
        for (int kept = 4; kept <= most_kept; ++kept)
          all.push_back({MatrixUnit{group, kept, sum_bits, round}});
      }
    }
  };
  add(std::nullopt, rounds);
  // A cut far below the result's last bit cannot be seen.
  for (int sum_bits = 4; sum_bits <= std::min(conversion.to.mantissa_bits + 8, 32); ++sum_bits)
    add(sum_bits, std::span(rounds).first(2));
}

}  // namespace

DotCase::DotCase(const Conversion& conversion, Terms its_terms, std::uint64_t its_output)
    : terms(std::move(its_terms)),
      output(its_output),
      plain(factors_of(conversion, terms, false)),
      widened(factors_of(conversion, terms, true)) {}

std::uint64_t Summer::sum(const Conversion& conversion, const DotCase& dot) const {
  const Terms& terms = dot.terms;
  if (unit) {
    const auto& [a, b] = unit->widens_to_f16 ? dot.widened : dot.plain;
    const auto quick = run_quickly(*unit, conversion, a, b, terms.operands.c);
    return quick ? *quick
                 : oracle::run_unit(*unit, conversion, {terms.a, terms.b, terms.operands.c}).bits;
  }
  Conversion rounding = conversion;
  rounding.round = round;
  return running ? sum_in_turn(*running, rounding, terms)
                 : ask_oracle(rounding, {&terms}).result.bits;
}

FittedModel Summer::model(const Keys& declared) const {
  FittedModel fitted{.keys = without_claim(declared.with_defaults())};
  Keys& keys = fitted.keys;
  keys.set("round", rounding_name(unit ? unit->round : round));
  if (unit) {
    if (!unit_name.empty()) keys.set("unit", unit_name);
    keys.set("group", std::to_string(unit->group));
    if (unit->kept_bits) keys.set("kept-bits", std::to_string(*unit->kept_bits));
    if (unit->sum_bits) keys.set("sum-bits", std::to_string(*unit->sum_bits));
    fitted.causes = {{.key = "group", .name = "matrix-unit", .rule = rule_of(*unit)}};
  } else if (running) {
    const std::string format = format_name(running->accumulator);
    keys.set("accumulate", format);
    fitted.causes = {
        {.name = "running-sum",
         .rule = fmt::format("Each product is added in turn to a sum in {}, {}.", format,
                             running->adds_c_last ? "and c last" : "which starts as c")}};
    if (running->product) {
      fitted.causes.push_back({.name = "unfused",
                               .rule = fmt::format("Each product is first rounded to {}.",
                                                   format_name(*running->product))});
    }
  } else {
    fitted.causes = {
        {.key = "round", .name = "exact-sum", .rule = "The sum is exact, and is rounded once."}};
  }
  return fitted;
}

std::vector<Summer> all_summers(const Keys& declared, std::size_t longest) {
  const Conversion conversion = declared.resolve();
  std::vector<Summer> all;
  for (int mode = 0; !detail::is_stochastic(static_cast<Rounding>(mode)); ++mode)
    all.push_back({.round = static_cast<Rounding>(mode)});
  if (!detail::is_float(conversion.from) || !detail::is_float(conversion.to)) return all;
  add_running_sums(all, conversion);
  for (const std::string_view name : unit_names_for(conversion.from, conversion.to))
    all.push_back({matrix_unit_of(with_key(without_claim(declared), "unit", name)), name});
  add_numbered_units(all, conversion, longest);
  return all;
}

}  // namespace halfulp::diagnosis
