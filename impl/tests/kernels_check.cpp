// The bulk converter and the calculator against the scalar code, with no test library, so that it
// can be cross-compiled.

#include <cstdio>
#include <random>
#include <vector>

#include "format/registry.hpp"
#include "format/strings.hpp"
#include "halfulp/arithmetic.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/calculator.hpp"
#include "halfulp/names.hpp"
#include "halfulp/scalar.hpp"
#include "impl/elements.hpp"

namespace {

using namespace halfulp;

/// Half are noise. The others are the target's values, or are on or beside a tie above one.
std::vector<std::uint64_t> inputs_for(const Conversion& conversion, std::mt19937_64& generator) {
  const int half_bit = conversion.from.mantissa_bits - conversion.to.mantissa_bits - 1;
  std::vector<std::uint64_t> inputs(1000);
  for (std::uint64_t& bits : inputs) {
    bits = generator();
    if (generator() % 2 == 0) continue;
    bits = convert({conversion.to, conversion.from}, bits).bits;
    if (half_bit >= 0) bits += ((generator() % 2) << half_bit) + generator() % 3 - 1;
  }
  return inputs;
}

bool agrees(const std::string& keys, std::mt19937_64& generator) {
  const Conversion conversion = parse_conversion(keys);
  const std::vector<std::uint64_t> inputs = inputs_for(conversion, generator);
  std::vector<std::uint64_t> in(inputs.size());
  std::vector<std::uint64_t> out(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    store_element(in.data(), conversion.from.element_size(), i, inputs[i]);
  Converter(conversion).convert(in.data(), out.data(), inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (load_element(out.data(), conversion.to.element_size(), i) ==
        convert(conversion, inputs[i], i).bits)
      continue;
    std::printf("FAILED: %s at 0x%llx\n", keys.c_str(), static_cast<unsigned long long>(inputs[i]));
    return false;
  }
  return true;
}

bool computes_alike(const std::string& keys, std::mt19937_64& generator) {
  const Operation operation = parse_operation(keys);
  constexpr std::size_t count = 3000;
  std::vector<std::uint64_t> noise(3 * count);
  for (std::uint64_t& bits : noise) bits = generator();
  std::vector<std::uint64_t> out(count);
  Calculator(operation).compute(noise.data(), &noise[count], &noise[2 * count], out.data(), count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto operand = [&](std::size_t which) {
      return load_element(&noise[which * count], operation.conversion.from.element_size(), i);
    };
    if (load_element(out.data(), operation.conversion.to.element_size(), i) ==
        compute(operation, {operand(0), operand(1), operand(2)}, i).bits)
      continue;
    std::printf("FAILED: %s at element %zu\n", keys.c_str(), i);
    return false;
  }
  return true;
}

bool arithmetic_agrees(std::mt19937_64& generator) {
  bool all_agree = true;
  for (const std::string format : {"f32", "f16", "bf16", "f8e4m3fn"}) {
    for (const std::string_view op : split("add sub mul div sqrt fma")) {
      for (const std::string_view round : split("rne rdn src")) {
        std::string keys = "random-bits=7 seed=3 from=" + format;
        keys.append(" to=").append(format).append(" op=").append(op).append(" round=").append(
            round);
        if (!computes_alike(keys, generator)) all_agree = false;
      }
    }
  }
  return all_agree;
}

}  // namespace

int main() {
  std::mt19937_64 generator;
  int conversions = 0;
  int failures = 0;
  for (const NamedFormat& row : named_formats()) {
    if (!detail::is_float(row.format)) continue;
    for (const std::string_view wide : split("f64 f32 f16 bf16")) {
      for (const std::string_view round : split("rne rna rnz rtz raz rup rdn rto src")) {
        for (const char* policy : {"", " overflow=satfinite negative=abs", " flush=both"}) {
          const std::string rest = " random-bits=7 seed=3 round=" + std::string(round) + policy;
          for (const auto& [from, to] : {std::pair{wide, row.name}, {row.name, wide}}) {
            ++conversions;
            if (!agrees("from=" + std::string(from) + " to=" + std::string(to) + rest, generator))
              ++failures;
          }
        }
      }
    }
  }
  std::printf("%d of %d conversions agree\n", conversions - failures, conversions);
  return arithmetic_agrees(generator) && failures == 0 ? 0 : 1;
}
