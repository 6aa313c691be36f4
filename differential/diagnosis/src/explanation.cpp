// The results come from the oracle. This only retraces its steps, to put them in words.

#include "diagnosis/explanation.hpp"

#include <fmt/core.h>

#include "format/numeral.hpp"
#include "halfulp/detail/layout.hpp"
#include "model/comparison.hpp"
#include "model/exact_input.hpp"
#include "model/key_values.hpp"
#include "oracle/codec.hpp"
#include "oracle/rounding.hpp"
#include "oracle/text.hpp"

namespace halfulp::diagnosis {
namespace {

using oracle::Integer;
using oracle::Magnitude;

/// Every digit of count * 2^exponent.
std::string dyadic_text(bool negative, const Integer& count, std::int64_t exponent) {
  const auto size = static_cast<unsigned>(std::abs(exponent));
  std::string digits = (exponent < 0 ? count * pow(Integer(5), size) : count << size).str();
  const std::int64_t point = std::ssize(digits) + std::min<std::int64_t>(exponent, 0);
  digits.erase(digits.find_last_not_of('0') + 1);
  const std::string sign = negative ? "-" : "";
  if (digits.empty()) return sign + "0";
  if (point < -5 || point > 21) {
    if (digits.size() > 1) digits.insert(1, ".");
    return fmt::format("{}{}e{:+}", sign, digits, point - 1);
  }
  if (point <= 0) return sign + "0." + std::string(static_cast<std::size_t>(-point), '0') + digits;
  const auto whole = static_cast<std::size_t>(point);
  return sign + (digits.size() > whole ? digits.insert(whole, ".")
                                       : digits.append(whole - digits.size(), '0'));
}

class Explainer {
 public:
  Explainer(const Keys& keys, const Operand& operand)
      : keys_(keys.with_defaults()),
        conversion_(keys.resolve()),
        rule_(oracle::rounding_rule(conversion_, operand.index)),
        answer_(ask_oracle(conversion_, operand)),
        explanation_{.keys = keys} {
    if (const auto* bits = std::get_if<std::uint64_t>(&operand.input)) {
      explanation_.input = Number::of(conversion_.from, *bits);
      x_ = oracle::read_input(conversion_, *bits);
      if (x_.is_zero() && !oracle::decode(conversion_.from, *bits).is_zero())
        say("The input is subnormal, and flush={} reads it as zero.", keys_.get("flush"));
    } else if (const auto* text = std::get_if<std::string_view>(&operand.input)) {
      explanation_.input.text = *text;
      x_ = oracle::value_of(require_numeral(*text));
    } else {
      explanation_.input = number_of(conversion_, operand);
      explain_operation(exact_input(conversion_, operand));
    }
  }

  Explanation run() {
    const Result& result = answer_.result;
    if (x_.kind == oracle::Value::Kind::nan) {
      explain_nan();
    } else if (x_.is_zero()) {
      explain_zero();
    } else if (explain_sign()) {
      x_.is_finite() ? explain_number() : explain_infinity();
    }
    if (is_left_open(explanation_.keys, answer_.open_case))
      say("This case is unspecified: other converters may rightly differ.");
    explanation_.result = Number::of(to(), result.bits);
    if (result.flags != Flags{}) explanation_.result.flags = result.flags;
    return std::move(explanation_);
  }

 private:
  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> sentence, Arguments&&... arguments) {
    explanation_.rules.emplace_back(fmt::format(sentence, std::forward<Arguments>(arguments)...));
  }

  [[nodiscard]] const Format& to() const { return conversion_.to; }
  [[nodiscard]] std::string_view target() const { return keys_.get("to"); }
  [[nodiscard]] std::string_view mode() const { return keys_.get("round"); }
  [[nodiscard]] bool gives_nan() const { return detail::is_nan(to(), answer_.result.bits); }

  [[nodiscard]] std::string policy() const {
    return fmt::format("overflow={}{}{}", keys_.get("overflow"),
                       keys_.has("preset") ? " with preset=" : "", keys_.get("preset"));
  }

  /// What an overflow or an infinity turned into.
  [[nodiscard]] std::string outcome() const {
    if (x_.negative && !to().is_signed) return gives_nan() ? "NaN" : "zero, the least value";
    if (gives_nan()) return fmt::format("NaN, since {} has no infinity", target());
    if (detail::is_infinite(to(), answer_.result.bits)) return "infinity";
    if (to().has_infinity || detail::has_nan(to())) return "the largest finite magnitude";
    return fmt::format("the largest magnitude, since {} has neither infinity nor NaN", target());
  }

  void explain_operation(const oracle::Exact& exact) {
    x_ = exact.value;
    if (exact.flags.division_by_zero) {
      say("A number other than zero is divided by zero, which gives infinity.");
    } else if (exact.flags.invalid) {
      say("The operation is invalid for these operands, and gives NaN.");
    } else if (x_.kind == oracle::Value::Kind::nan) {
      say("An operand is NaN, and so is the result.");
    } else if (!x_.is_finite() || x_.is_zero()) {
      say("The exact result is {}{}.", x_.negative ? '-' : '+', x_.is_finite() ? "0" : "infinity");
    } else {
      constexpr int shown_bits = 128;
      const std::int64_t last_bit = oracle::floor_log2(x_.magnitude) - shown_bits;
      const oracle::Quotient steps = oracle::count_steps(x_.magnitude, last_bit);
      std::string digits = dyadic_text(x_.negative, steps.whole, last_bit);
      // No more than these digits are those of the exact result.
      constexpr std::size_t sure_digits = 30;
      const std::size_t end = std::min(digits.find('e'), digits.size());
      if (steps.remainder != 0 && end > sure_digits) digits.replace(sure_digits, end - sure_digits, "...");
      say("The exact result is {}{}, and it is rounded only once.",
          steps.remainder != 0 && end <= sure_digits ? "just beyond " : "", digits);
    }
  }

  void explain_nan() {
    if (!detail::is_float(to())) {
      say("An integer cannot hold NaN, and halfulp gives 0.");
    } else if (!detail::has_nan(to())) {
      say("{} has no NaN, and halfulp gives its largest value.", target());
    } else if (to().nan == NanEncoding::ieee) {
      say("NaN gives a quiet NaN, with its sign and the leading payload bits that fit.");
    } else {
      say("NaN gives NaN, which has no payload in {}.", target());
    }
  }

  void explain_zero() {
    if (!to().has_zero) {
      say("{} has no zero, so zero gives {}.", target(), gives_nan() ? "NaN" : "its least value");
      return;
    }
    explanation_.toward_zero = explanation_.away_from_zero = Number::of(to(), answer_.result.bits);
    if (x_.negative && !detail::has_negative_zero(to())) {
      say("{} has no -0, so zero is positive.", target());
    } else {
      say("Zero is exact, and keeps its sign.");
    }
  }

  /// Returns whether there is more to say.
  bool explain_sign() {
    if (!x_.negative || to().is_signed || !detail::is_float(to())) return true;
    if (conversion_.policy.negative == OnNegative::abs) {
      say("{} is unsigned, and negative=abs drops the sign.", target());
      x_.negative = false;
    } else if (!to().has_zero) {
      say("{} has neither a sign nor a zero, so under negative=nan this gives {}.", target(),
          gives_nan() ? "NaN" : "its largest value");
      return false;
    }
    return true;
  }

  void explain_infinity() {
    if (detail::is_float(to())) {
      say("Under {}, this infinity gives {}.", policy(), outcome());
    } else {
      say("Infinity is outside the range of {}, and is clamped to it.", target());
    }
  }

  /// The largest magnitude that the target holds with this sign.
  [[nodiscard]] Magnitude limit() const {
    if (x_.negative && !to().is_signed) return {};
    if (detail::is_float(to())) return oracle::max_magnitude(to());
    return {Integer(detail::code_mask(to())) + (x_.negative ? 1 : 0)};
  }

  [[nodiscard]] Number neighbour(const Magnitude& magnitude) const {
    if (oracle::compare(magnitude, limit()) > 0)
      return {.text = dyadic_text(x_.negative, magnitude.numerator, magnitude.exponent)};
    return Number::of(to(),
                      oracle::encode(to(), {oracle::Value::Kind::finite, x_.negative, magnitude}));
  }

  void explain_overflow(std::string_view subject) {
    if (!detail::is_float(to())) {
      say("{} is outside the range of {}, and is clamped to it.", subject, target());
      return;
    }
    const bool mode_decides = conversion_.policy.overflow == OnOverflow::by_rounding &&
                              !gives_nan() && !detail::is_infinite(to(), answer_.result.bits) &&
                              (to().has_infinity || detail::has_nan(to()));
    say("{} is outside the range of {}. Under {}{}, it gives {}.", subject, target(), policy(),
        mode_decides ? fmt::format(" and {}", mode()) : "", outcome());
  }

  void explain_number() {
    const std::int64_t binade = oracle::floor_log2(x_.magnitude);
    if (!to().has_zero && binade < detail::min_exponent(to())) {
      explanation_.away_from_zero = neighbour({1, detail::min_exponent(to())});
      say("The value is below the least of {}, which has no zero, so it gives {}.", target(),
          gives_nan() ? "NaN" : "that least value");
      return;
    }
    const std::int64_t step = detail::is_float(to()) ? oracle::step_exponent(to(), binade) : 0;
    const oracle::Quotient steps = oracle::count_steps(x_.magnitude, step);
    if (oracle::compare({steps.whole, step}, limit()) > 0) {
      explanation_.toward_zero = neighbour(limit());
      explain_overflow("However it is rounded, the value");
      return;
    }
    const bool is_exact = steps.remainder == 0;
    explanation_.toward_zero = neighbour({steps.whole, step});
    explanation_.away_from_zero = neighbour({steps.whole + (is_exact ? 0 : 1), step});
    if (!is_exact) explanation_.midpoint = dyadic_text(x_.negative, 2 * steps.whole + 1, step - 1);
    if (detail::flushes_output(conversion_.policy) && answer_.result.flags.underflow) {
      say("The result is below the least normal value {} rounding, and flush={} makes it zero.",
          keys_.get("tininess"), keys_.get("flush"));
    } else if (is_exact) {
      say("{} holds the value exactly, so nothing is rounded.", target());
    } else {
      explain_rounding(steps, step);
    }
  }

  void explain_rounding(const oracle::Quotient& steps, std::int64_t step) {
    const Magnitude rounded = oracle::round_to_step(x_, step, to(), rule_).magnitude;
    say("{}, so it goes {} zero.", reason(steps),
        rounded.numerator == steps.whole ? "toward" : "away from");
    if (oracle::compare(rounded, limit()) > 0) explain_overflow("That neighbour");
    if (rounded.is_zero() && x_.negative && detail::is_float(to()) &&
        !detail::has_negative_zero(to()))
      say("{} has no -0, so zero is positive.", target());
  }

  [[nodiscard]] std::string reason(const oracle::Quotient& steps) const {
    const int versus_half = (steps.remainder << 1U).compare(steps.divisor);
    const auto nearest = [&](std::string_view tie_rule) {
      if (versus_half == 0)
        return fmt::format("The value is at the midpoint, and {} takes a tie {}", mode(), tie_rule);
      return fmt::format("The value is {} the midpoint, and {} takes the nearer neighbour",
                         versus_half > 0 ? "past" : "short of", mode());
    };
    switch (conversion_.round) {
      case Rounding::rne: return nearest("to the even code");
      case Rounding::rna: return nearest("to the larger magnitude");
      case Rounding::rnz: return nearest("to the smaller magnitude");
      case Rounding::rtz: return "The value is inexact, and rtz takes the smaller magnitude";
      case Rounding::raz: return "The value is inexact, and raz takes the larger magnitude";
      case Rounding::rup: return "The value is inexact, and rup rounds toward +infinity";
      case Rounding::rdn: return "The value is inexact, and rdn rounds toward -infinity";
      case Rounding::rto: return "The value is inexact, and rto takes the odd code";
      default: return stochastic_reason(steps);
    }
  }

  [[nodiscard]] std::string stochastic_reason(const oracle::Quotient& steps) const {
    const bool is_b = conversion_.round == Rounding::srb;
    const int bits = rule_.random_bits + (is_b ? 1 : 0);
    const Rounding cut = conversion_.round == Rounding::src ? Rounding::rne : Rounding::rtz;
    const oracle::Value fraction{.magnitude = {steps.remainder, bits, steps.divisor}};
    const Integer part = oracle::round_to_step(fraction, 0, {.kind = FormatKind::integer}, {cut})
                             .magnitude.numerator;
    const Integer added = is_b ? 2 * Integer(rule_.random) + 1 : Integer(rule_.random);
    const Integer whole = oracle::power_of_two(bits);
    return fmt::format(
        "The value is {}/{} of the way out, {}. With R = {}, {} adds {}, and the sum {} {}",
        part.str(), whole.str(), cut == Rounding::rne ? "rounded to even" : "rounded down",
        rule_.random, mode(), is_b ? "2R + 1" : "R", part + added >= whole ? "reaches" : "is below",
        whole.str());
  }

  Keys keys_;
  Conversion conversion_;
  oracle::RoundingRule rule_;
  oracle::Answer answer_;
  oracle::Value x_;
  Explanation explanation_;
};

}  // namespace

Explanation explain(const Keys& keys, const Operand& operand) {
  Explanation explanation = Explainer(keys, operand).run();
  const auto add = [&](std::string_view name, std::string_view preset) {
    const Conversion conversion = with_key(keys, "preset", preset).resolve();
    explanation.presets.push_back(
        {std::string(name),
         Number::of(conversion.to, ask_oracle(conversion, operand).result.bits)});
  };
  if (keys.has("preset")) add("none", "");
  for (const std::string_view preset : preset_names()) add(preset, preset);
  return explanation;
}

}  // namespace halfulp::diagnosis
