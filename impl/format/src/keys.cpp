#include "format/keys.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "choice.hpp"
#include "format/strings.hpp"
#include "format/validity.hpp"
#include "halfulp/names.hpp"
#include "presets.hpp"

namespace halfulp {
namespace {

constexpr auto roundings = std::to_array<Choice<Rounding>>({
    {"rne", Rounding::rne, "nearest-even"},
    {"rna", Rounding::rna, "nearest-away"},
    {"rnz", Rounding::rnz, "nearest-zero"},
    {"rtz", Rounding::rtz, "toward-zero"},
    {"raz", Rounding::raz, "away-from-zero"},
    {"rup", Rounding::rup, "up"},
    {"rdn", Rounding::rdn, "down"},
    {"rto", Rounding::rto, "to-odd"},
    {"sra", Rounding::sra, "stochastic-a"},
    {"srb", Rounding::srb, "stochastic-b"},
    {"src", Rounding::src, "stochastic-c"},
    {"stochastic", Rounding::src},
});
constexpr auto ops = std::to_array<Choice<Op>>({{"convert", Op::convert},
                                                {"add", Op::add},
                                                {"sub", Op::sub, "subtract"},
                                                {"mul", Op::mul, "multiply"},
                                                {"div", Op::div, "divide"},
                                                {"sqrt", Op::sqrt},
                                                {"fma", Op::fma, "muladd"},
                                                {"dot", Op::dot}});
constexpr auto overflow_policies = std::to_array<Choice<Policy>>(
    {{"nosat", nosat}, {"satfinite", satfinite}, {"satpropagate", satpropagate}});
constexpr auto negative_rules =
    std::to_array<Choice<OnNegative>>({{"nan", OnNegative::nan}, {"abs", OnNegative::abs}});
constexpr auto flush_rules = std::to_array<Choice<Flush>>({{"none", Flush::none},
                                                           {"input", Flush::input},
                                                           {"output", Flush::output},
                                                           {"both", Flush::both}});
constexpr auto tininess_rules =
    std::to_array<Choice<Tininess>>({{"after", Tininess::after}, {"before", Tininess::before}});

std::string canonical_value(std::string_view key, std::string_view value) {
  const auto among = [&](const auto& choices) {
    return name_of(choices, choose(choices, key, value));
  };
  if (key == "from" || key == "to" || key == "accumulate") return format_name(parse_format(value));
  if (key == "round") return lower_case(value) == "stochastic" ? "stochastic" : among(roundings);
  if (key == "overflow") return among(overflow_policies);
  if (key == "negative") return among(negative_rules);
  if (key == "flush") return among(flush_rules);
  if (key == "tininess") return among(tininess_rules);
  if (key == "integer-inexact") return among(yes_or_no);
  if (key == "preset") return among(presets);
  if (key == "op") return among(ops);
  if (key == "unit") return lower_case(value);
  if (key == "random" || key == "seed") return std::to_string(parse_random(key, value));
  const std::uint64_t most = key == "group" ? 1024 : 64;
  const std::uint64_t count = parse_unsigned(value).value_or(0);
  if (count >= 1 && count <= most) return std::to_string(count);
  throw std::invalid_argument(std::string(key) + " must be from 1 to " + std::to_string(most) +
                              ", not " + quote(value));
}

std::optional<std::string_view> find_among(std::span<const std::string_view> names,
                                           std::string_view text) {
  std::string wanted = lower_case(trim(text));
  std::replace(wanted.begin(), wanted.end(), '_', '-');
  const auto found = std::find(names.begin(), names.end(), wanted);
  return found == names.end() ? std::nullopt : std::optional(*found);
}

void require_fitting_op(const Keys& keys) {
  for (const std::string_view key : Keys::operation_names) {
    if (key != "op" && keys.has(key) && keys.op() != Op::dot)
      throw std::invalid_argument(quote(key) + " applies only to op=dot");
  }
  if (keys.op() != Op::convert && keys.get("from") == "decimal")
    throw std::invalid_argument("operands are bit patterns, so 'from' must name their format");
}

Random resolve_random(const Keys& keys) {
  if (keys.has("random") && keys.has("seed")) {
    throw std::invalid_argument("random and seed are both given; keep one");
  }
  if (keys.has_unknown_bits()) {
    const auto bits = static_cast<int>(parse_unsigned(keys.get("random-bits")).value_or(32));
    return keys.has("seed") ? Random::from_seed(bits, parse_random("seed", keys.get("seed")))
                            : Random::fixed(bits, std::uint64_t{1} << (bits - 1));
  }
  if (!keys.has("random-bits") || !(keys.has("random") || keys.has("seed"))) {
    throw std::invalid_argument("round=" + std::string(keys.get("round")) +
                                " is stochastic, so it needs random-bits (1 to 64) with either "
                                "random or seed; if the bits are unknown, use round=stochastic");
  }
  const std::string_view source = keys.has("seed") ? "seed" : "random";
  return {.bits = static_cast<int>(parse_random("random-bits", keys.get("random-bits"))),
          .value = parse_random(source, keys.get(source)),
          .seeded = keys.has("seed")};
}

}  // namespace

const std::vector<std::string_view>& preset_names() {
  static const std::vector<std::string_view> names = names_of(presets);
  return names;
}

std::uint64_t parse_random(std::string_view key, std::string_view text) {
  std::string_view digits = text;
  const bool hex = consume(digits, "0x") || consume(digits, "0X");
  if (const auto value = parse_unsigned(digits, hex ? 16 : 10)) return *value;
  throw std::invalid_argument(std::string(key) + " must be an unsigned number of up to 64 bits, " +
                              "in decimal or after 0x, not " + quote(text));
}

std::string_view op_name(Op op) { return ops.at(static_cast<std::size_t>(op)).name; }

std::string_view rounding_name(Rounding round) {
  return roundings.at(static_cast<std::size_t>(round)).name;
}

std::optional<std::string_view> Keys::find_name(std::string_view text) {
  return find_among(conversion_names, text);
}

std::optional<std::string_view> Keys::find_operation_name(std::string_view text) {
  return find_among(operation_names, text);
}

Keys Keys::parse(std::string_view text) {
  Keys keys;
  for (const std::string_view word : split(text)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) {
      throw std::invalid_argument(quote(word) + " is not KEY=VALUE; write, for example, " +
                                  "from=f32 to=f16 round=rtz");
    }
    const std::string_view key = word.substr(0, equals);
    if (keys.has(find_among(names, key).value_or(key))) {
      throw std::invalid_argument(quote(key) + " is given twice");
    }
    keys.set(key, word.substr(equals + 1));
  }
  return keys;
}

void Keys::set(std::string_view key, std::string_view value) {
  const auto name = find_among(names, key);
  if (!name) throw std::invalid_argument("unknown key " + quote(key) + "; use " + join(names));
  values_.insert_or_assign(*name, canonical_value(*name, trim(value)));
}

std::string_view Keys::get(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::string_view{} : std::string_view{found->second};
}

Keys Keys::overridden_by(const Keys& stronger) const {
  Keys merged = *this;
  // These two are rival sources of R, so either one replaces both.
  if (stronger.has("random") || stronger.has("seed")) {
    merged.values_.erase("random");
    merged.values_.erase("seed");
  }
  // So are an unknown order and a matrix unit.
  if (stronger.has("unit") || stronger.has("group")) merged.values_.erase("accumulate");
  for (const char* key : {"unit", "group", "kept-bits", "sum-bits"}) {
    if (stronger.has("accumulate")) merged.values_.erase(key);
  }
  for (const auto& [key, value] : stronger.values_) merged.values_.insert_or_assign(key, value);
  return merged;
}

Keys Keys::with_defaults() const {
  static const Keys standard =
      parse("round=rne overflow=nosat negative=nan flush=none tininess=after integer-inexact=yes");
  if (!has("preset") || !has("to")) return standard.overridden_by(*this);
  const Keys vendor =
      preset_defaults(choose(presets, "preset", get("preset")), parse_format(get("to")));
  return standard.overridden_by(vendor).overridden_by(*this);
}

Op Keys::op() const { return has("op") ? choose(ops, "op", get("op")) : Op::convert; }

void Keys::require_conversion(std::string_view subject) const {
  require_fitting_op(*this);
  if (op() != Op::convert)
    throw std::invalid_argument("op=" + std::string(get("op")) + " does not apply to " +
                                std::string(subject));
}

Conversion Keys::resolve() const {
  if (!has("from")) throw std::invalid_argument("'from' is missing: name the source format");
  if (!has("to")) throw std::invalid_argument("'to' is missing: name the target format");
  require_fitting_op(*this);
  const Keys all = with_defaults();
  const auto chosen = [&](const auto& choices, std::string_view key) {
    return choose(choices, key, all.get(key));
  };
  Conversion conversion{.from = parse_format(get("from")),
                        .to = parse_format(get("to")),
                        .round = chosen(roundings, "round"),
                        .policy = chosen(overflow_policies, "overflow")};
  conversion.policy.negative = chosen(negative_rules, "negative");
  conversion.policy.flush = chosen(flush_rules, "flush");
  conversion.policy.tininess = chosen(tininess_rules, "tininess");
  conversion.policy.integer_inexact = chosen(yes_or_no, "integer-inexact");
  if (detail::is_stochastic(conversion.round)) conversion.random = resolve_random(all);
  if (has("preset")) refine_policy(chosen(presets, "preset"), conversion);
  require_valid(conversion);
  return conversion;
}

void Keys::require_one_answer() const {
  if (has_unknown_bits() && !has("seed"))
    throw std::invalid_argument("round=stochastic needs a seed here, to draw its random bits from");
}

std::string Keys::text() const {
  std::vector<std::string> words;
  for (const std::string_view key : names) {
    if (has(key)) words.push_back(std::string(key).append("=").append(get(key)));
  }
  return join(words, " ");
}

}  // namespace halfulp
