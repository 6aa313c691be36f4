#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "captures.hpp"

namespace halfulp::capture {
namespace {

/// The value of `code` if every code were finite, so that the OCP formats' top binade is covered.
double value_of(const FloatType& type, std::uint32_t code) {
  const std::uint32_t leading_one = 1U << type.mantissa_bits;
  const auto field = static_cast<int>(code >> type.mantissa_bits);
  const int scale = std::max(field, 1) - static_cast<int>(type.bias + type.mantissa_bits);
  return std::ldexp(code % leading_one + (field > 0 ? leading_one : 0), scale);
}

/// All codes of a small type. Of a 16-bit one: the carries among subnormals, and the ends of the
/// lowest, middle and highest binades.
bool is_sampled(const FloatType& type, std::uint32_t code) {
  if (type.precision <= 8) return true;
  const std::uint32_t field = code >> type.mantissa_bits;
  const std::uint32_t place = (code + 2) % (1U << type.mantissa_bits);
  if (field == 0) return code < 8 || std::has_single_bit(code) || std::has_single_bit(code + 1);
  return place < 4 && (field <= 2 || field == type.bias || field + 3 >= 1U << type.exponent_bits);
}

template <typename Source>
std::vector<Source> boundary_values(const FloatType& type) {
  using Limits = std::numeric_limits<Source>;
  std::vector<Source> magnitudes = {Limits::denorm_min(), Limits::min(), Limits::max(),
                                    Limits::infinity(), Limits::quiet_NaN()};
  for (std::uint32_t code = 0; code <= 1U << (type.precision - 1); ++code) {
    const double middle = (value_of(type, code) + value_of(type, code + 1)) / 2;
    if (!is_sampled(type, code) || middle > static_cast<double>(Limits::max())) continue;
    const auto tie = static_cast<Source>(middle);
    const auto exact = static_cast<Source>(value_of(type, code));
    magnitudes.insert(magnitudes.end(), {exact, std::nextafter(tie, Source{0}), tie,
                                         std::nextafter(tie, Limits::max())});
  }
  std::vector<Source> values = magnitudes;
  for (const Source magnitude : magnitudes) values.push_back(std::copysign(magnitude, Source{-1}));
  return values;
}

}  // namespace

template <typename Source>
std::string capture_narrowing(const std::string& stem, const std::vector<FloatType>& types) {
  constexpr bool is_float = std::is_same_v<Source, float>;
  using Bits = std::conditional_t<is_float, std::uint32_t, std::uint64_t>;
  const Handle file = create_file(stem + ".h5");
  std::vector<std::string> objects;
  for (const FloatType& type : types) {
    const std::vector<Source> values = boundary_values<Source>(type);
    write_dataset(file, type.name, type.id, is_float ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
                  values.data(), values.size());
    std::vector<std::string> inputs;
    inputs.reserve(values.size());
    for (const Source value : values)
      inputs.push_back(fmt::format("{:0{}x}", std::bit_cast<Bits>(value), 2 * sizeof(Bits)));
    objects.push_back(fmt::format(R"( "/{}": {{"from": "f{}", "input": {}}})", type.name,
                                  8 * sizeof(Bits), string_array(inputs)));
  }
  return fmt::format(
      R"({{"schema": 1, "producer": "libhdf5", "version": "{}", "origin": "host", "objects": {{{}{}{}}}}}{})",
      library_version(), '\n', fmt::join(objects, ",\n"), '\n', '\n');
}

template std::string capture_narrowing<float>(const std::string&, const std::vector<FloatType>&);
template std::string capture_narrowing<double>(const std::string&, const std::vector<FloatType>&);

}  // namespace halfulp::capture
