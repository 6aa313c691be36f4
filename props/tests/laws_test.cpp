// Laws of the production converter that hold whatever the oracle says. The oracle's exact values
// serve here only to compare numbers of different formats.

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "format/numeral.hpp"
#include "generators/draw.hpp"
#include "halfulp/names.hpp"
#include "halfulp/scalar.hpp"
#include "halfulp/text.hpp"
#include "oracle/codec.hpp"
#include "oracle/text.hpp"
#include "tests/check_holds.hpp"

using namespace halfulp;
using namespace halfulp::props;
using oracle::Value;

namespace {

constexpr int cases = 20'000;

Result run(const Conversion& conversion, std::uint64_t bits) { return convert(conversion, bits); }

/// Orders numbers and infinities.
int order(const Value& a, const Value& b) {
  const auto sign = [](const Value& x) { return x.is_zero() ? 0 : 1 - 2 * int{x.negative}; };
  if (sign(a) != sign(b)) return sign(a) - sign(b);
  if (!a.is_finite() || !b.is_finite()) return sign(a) * (int{b.is_finite()} - int{a.is_finite()});
  return sign(a) * oracle::compare(a.magnitude, b.magnitude);
}

std::uint64_t draw_number(const Format& from, const Format& to) {
  const std::uint64_t bits = draw_input(from, to) & detail::used_bits(from);
  return detail::is_nan(from, bits) || detail::is_infinite(from, bits) ? 0 : bits;
}

Case draw_plain_case(const Format& from, const Format& to) {
  return {keys_between(from, to), draw_number(from, to)};
}

Case draw_plain_case() {
  const Format from = draw_format();
  return draw_plain_case(from, draw_format());
}

/// An IEEE format with more precision than `format`, over all of its range and a little more.
Format wider_than(const Format& format, int extra_bits) {
  return {.exponent_bits = 12, .mantissa_bits = format.mantissa_bits + extra_bits, .bias = 2047};
}

Format draw_modest_float() {
  const Format format = draw_float_format();
  return format.exponent_bits <= 10 && format.mantissa_bits <= 40 && std::abs(format.bias) < 600
             ? format
             : f16;
}

}  // namespace

TEST_CASE("a format's name reads back as that format") {
  check_holds(cases / 4, [] {
    const Format format = draw_format();
    require(parse_format(format_name(format)) == format, {keys_between(format, format)},
            "the name changed the format");
  });
}

TEST_CASE("widening and narrowing back gives the same code") {
  check_holds(cases, [] {
    const Format narrow = draw_modest_float();
    const Format wide = wider_than(narrow, draw_between(1, 8));
    const Result widened = run({narrow, wide}, draw_number(narrow, narrow));
    Case back{keys_between(wide, narrow), widened.bits};
    draw_rounding(back.keys);
    const Result result = run(back.keys.resolve(), back.bits);
    require(widened.flags == Flags{} && result.flags == Flags{}, back,
            "an exact conversion raised a flag");
    require(run({narrow, wide}, result.bits).bits == widened.bits, back,
            "the round trip changed the value");
  });
}

TEST_CASE("a larger input never gives a smaller result") {
  check_holds(cases, [] {
    Case drawn = draw_plain_case();
    draw_rounding(drawn.keys);
    drawn.keys.set("overflow", "satfinite");
    const Conversion conversion = drawn.keys.resolve();
    const Format& from = conversion.from;
    const std::uint64_t other = draw_between(0, 1) == 0
                                    ? drawn.bits + (std::uint64_t{1} << from.padding_bits)
                                    : draw_number(from, conversion.to);
    const Value x = oracle::decode(from, drawn.bits);
    const Value y = oracle::decode(from, other);
    // A target without zero has a rule of its own for zero and for negative values.
    if (y.kind == Value::Kind::nan || (!conversion.to.has_zero && (x.negative || y.negative)))
      return;
    const int results = order(oracle::decode(conversion.to, run(conversion, drawn.bits).bits),
                              oracle::decode(conversion.to, run(conversion, other).bits));
    require(order(x, y) * results >= 0, drawn,
            fmt::format("its result and that of {:#x} are out of order", other));
  });
}

TEST_CASE("negating the input negates the result with rup and rdn swapped") {
  check_holds(cases, [] {
    const auto draw_symmetric = [] {
      const Format format = draw_float_format();
      return detail::has_negative_zero(format) ? format : f8e4m3fn;
    };
    const Format from = draw_symmetric();
    const Format to = draw_symmetric();
    const Case drawn = draw_case(from, to);
    if (detail::is_nan(from, drawn.bits) && !detail::has_nan(to)) return;
    const Conversion conversion = drawn.keys.resolve();
    Conversion mirror = conversion;
    if (conversion.round == Rounding::rup) mirror.round = Rounding::rdn;
    if (conversion.round == Rounding::rdn) mirror.round = Rounding::rup;
    Result negated = run(mirror, drawn.bits ^ detail::sign_bit(from));
    negated.bits ^= detail::sign_bit(to);
    require(run(conversion, drawn.bits) == negated, drawn, "the negated input does not mirror it");
  });
}

TEST_CASE("rdn and rup bracket the input and every mode gives one of them") {
  check_holds(cases, [] {
    Case drawn = draw_plain_case();
    draw_rounding(drawn.keys);
    const Conversion conversion = drawn.keys.resolve();
    const Format& to = conversion.to;
    const Result down = run({conversion.from, to, Rounding::rdn}, drawn.bits);
    const Result up = run({conversion.from, to, Rounding::rup}, drawn.bits);
    const Value x = oracle::decode(conversion.from, drawn.bits);
    const bool below_least = !to.has_zero && oracle::compare(x.magnitude, {1, -to.bias}) < 0;
    if (below_least || down.flags.overflow || up.flags.overflow || down.flags.invalid ||
        up.flags.invalid)
      return;
    const int from_down = order(x, oracle::decode(to, down.bits));
    const int to_up = order(oracle::decode(to, up.bits), x);
    const Result result = run(conversion, drawn.bits);
    const std::uint64_t gap = detail::rank_of(to, up.bits) - detail::rank_of(to, down.bits);
    require(result.flags.inexact ? from_down > 0 && to_up > 0 && gap == 1
                                 : from_down == 0 && to_up == 0,
            drawn, "rdn and rup are not its neighbours");
    require(result.bits == down.bits || result.bits == up.bits, drawn,
            "the result is neither neighbour");
  });
}

TEST_CASE("to-odd with two spare bits and then any mode equals that mode") {
  check_holds(cases, [] {
    const Format to = draw_modest_float();
    const Format from = draw_format();
    Case drawn = draw_plain_case(from, to);
    drawn.keys.set("round", draw_word({"rne", "rna", "rnz", "rtz", "raz", "rup", "rdn", "rto"}));
    const Conversion direct = drawn.keys.resolve();
    Conversion second = direct;
    second.from = wider_than(to, draw_between(2, 4));
    const std::uint64_t odd = run({from, second.from, Rounding::rto}, drawn.bits).bits;
    require(run(second, odd) == run(direct, drawn.bits), drawn,
            "going through to-odd changed the result");
  });
}

TEST_CASE("over all R the round-ups number what each stochastic mode defines") {
  check_holds(cases / 4, [] {
    // The input is built as a code plus numerator / 2^extra of a step, so v is known.
    const Format to = draw_modest_float();
    const int extra = draw_between(1, 9);
    const int n = draw_between(1, 6);
    Format from = to;
    from.mantissa_bits += extra;
    from.padding_bits = 0;
    const std::uint64_t code = draw_bits(to.exponent_bits + to.mantissa_bits) %
                               std::max<std::uint64_t>(detail::max_code(to), 1);
    if (code == detail::max_code(to)) return;
    const std::uint64_t numerator = draw_bits(extra);
    const std::uint64_t whole = (numerator << n) >> extra;
    const std::uint64_t twice_rest = 2 * ((numerator << n) & detail::ones(extra));
    const std::uint64_t one = std::uint64_t{1} << extra;
    const std::string_view mode = draw_word({"sra", "srb", "src"});
    std::uint64_t expected = whole;
    if (mode != "sra" &&
        (twice_rest > one || (twice_rest == one && (mode == "srb" || whole % 2 == 1))))
      ++expected;

    const Case drawn{keys_between(from, to).overridden_by(
                         Keys::parse(fmt::format("round={} random-bits={} random=0", mode, n))),
                     (code << extra) | numerator};
    Conversion conversion = drawn.keys.resolve();
    std::uint64_t ups = 0;
    for (; conversion.random.value <= detail::ones(n); ++conversion.random.value)
      ups += detail::code_of(to, run(conversion, drawn.bits).bits) - code;
    require(ups == expected, drawn, fmt::format("{} values of R round up, not {}", ups, expected));
  });
}

TEST_CASE("flushing changes only what is subnormal or tiny") {
  check_holds(cases, [] {
    const Format from = draw_float_format();
    const Format to = draw_float_format();
    Case drawn = draw_plain_case(from, to);
    draw_rounding(drawn.keys);
    const Conversion plain = drawn.keys.resolve();
    const Result result = run(plain, drawn.bits);
    Conversion flushing = plain;
    flushing.policy.flush = Flush::input;
    const bool subnormal =
        from.has_zero && detail::code_of(from, drawn.bits) <= detail::ones(from.mantissa_bits);
    const std::uint64_t zero =
        detail::has_negative_zero(from) ? drawn.bits & detail::sign_bit(from) : 0;
    // A format with no -0 has no code to stand for a flushed negative subnormal.
    if (!subnormal || detail::has_negative_zero(from) ||
        (drawn.bits & detail::sign_bit(from)) == 0) {
      require(run(flushing, drawn.bits) == (subnormal ? run(plain, zero) : result), drawn,
              "flush=input is wrong");
    }
    flushing.policy = {.flush = Flush::output, .tininess = Tininess::before};
    const Value x = oracle::decode(from, drawn.bits);
    const bool tiny =
        to.has_zero && !x.is_zero() && oracle::compare(x.magnitude, {1, 1 - to.bias}) < 0;
    const Result flushed = run(flushing, drawn.bits);
    require(tiny ? detail::code_of(to, flushed.bits) == 0 && flushed.flags.underflow
                 : flushed.bits == result.bits,
            drawn, "flush=output is wrong");
  });
}

TEST_CASE("printed values read back and no shorter text does") {
  check_holds(cases / 5, [] {
    const Format format = draw_between(0, 9) == 9 ? draw_format() : draw_modest_float();
    const std::uint64_t bits = draw_number(format, format);
    const auto read = [&](const std::string& text) {
      return oracle::convert_text({decimal, format}, text).result;
    };
    const Case drawn{keys_between(format, format), bits};
    const std::string shortest = shortest_text(format, bits);
    require(read(exact_text(format, bits)) == Result{bits}, drawn, "the exact text is not exact");
    require(read(shortest).bits == bits, drawn, shortest + " does not read back");

    // Any shorter decimal that read back would put one of these two in the same interval.
    const Numeral numeral = require_numeral(shortest);
    if (numeral.digits.size() < 2 || numeral.exponent >= 0) return;
    const oracle::Integer cut(numeral.digits.substr(0, numeral.digits.size() - 1));
    for (const oracle::Integer& digits : {cut, cut + 1}) {
      const std::string shorter =
          fmt::format("{}{}e{}", numeral.negative ? "-" : "", digits.str(), numeral.exponent + 1);
      const Result back = read(shorter);
      require(back.bits != bits || back.flags.overflow, drawn,
              fmt::format("{} is shorter than {}", shorter, shortest));
    }
  });
}

TEST_CASE("the shortest text of a double has the digits that std::to_chars gives") {
  check_holds(cases / 5, [] {
    const Case drawn = draw_plain_case(f64, f64);
    std::array<char, 40> text{};
    std::to_chars(text.data(), text.data() + text.size() - 1, std::bit_cast<double>(drawn.bits),
                  std::chars_format::scientific);
    const std::string ours = shortest_text(f64, drawn.bits);
    // Large whole numbers are printed in full where that is no longer.
    require(require_numeral(ours).digits == require_numeral(text.data()).digits ||
                (ours == exact_text(f64, drawn.bits) && ours.find('.') == std::string::npos),
            drawn, fmt::format("{} is not {}", ours, text.data()));
  });
}
