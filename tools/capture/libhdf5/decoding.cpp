#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>

#include "captures.hpp"

namespace halfulp::capture {
namespace {

struct Exceptions {
  std::size_t source_size = 0;
  std::map<std::string, std::set<std::string>> sources_by_kind;
};

std::string hex_of(const std::uint8_t* bytes, std::size_t size) {
  return fmt::format("{:02x}", fmt::join(bytes, bytes + size, ""));
}

H5T_conv_ret_t record_exception(H5T_conv_except_t kind, hid_t /*from*/, hid_t /*to*/, void* source,
                                void* /*target*/, void* context) {
  static const std::map<H5T_conv_except_t, std::string> names = {
      {H5T_CONV_EXCEPT_RANGE_HI, "RANGE_HI"},
      {H5T_CONV_EXCEPT_RANGE_LOW, "RANGE_LOW"},
      {H5T_CONV_EXCEPT_PRECISION, "PRECISION"},
      {H5T_CONV_EXCEPT_TRUNCATE, "TRUNCATE"},
      {H5T_CONV_EXCEPT_PINF, "PINF"},
      {H5T_CONV_EXCEPT_NINF, "NINF"},
      {H5T_CONV_EXCEPT_NAN, "NAN"}};
  auto& exceptions = *static_cast<Exceptions*>(context);
  exceptions.sources_by_kind[names.at(kind)].insert(
      hex_of(static_cast<const std::uint8_t*>(source), exceptions.source_size));
  return H5T_CONV_UNHANDLED;
}

std::vector<std::uint8_t> every_code(const FloatType& type, bool padded) {
  const std::size_t count = std::size_t{1} << type.precision;
  std::vector<std::uint8_t> raw;
  for (std::size_t code = 0; code < count; ++code) {
    const std::size_t bits = padded ? code | ~(count - 1) : code;
    for (std::size_t byte = 0; byte < type.size; ++byte) {
      raw.push_back(
          static_cast<std::uint8_t>(bits >> (8 * (type.big_endian ? type.size - 1 - byte : byte))));
    }
  }
  return raw;
}

std::string capture_object(const Handle& file, const FloatType& type, bool padded) {
  const std::string name = padded ? type.name + "_pad" : type.name;
  const std::vector<std::uint8_t> raw = every_code(type, padded);
  const std::size_t count = raw.size() / type.size;
  write_dataset(file, name, type.id, type.id, raw.data(), count);

  const Handle dataset(H5Dopen2(file.id(), name.c_str(), H5P_DEFAULT));
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  Exceptions exceptions{type.size};
  checked(H5Pset_type_conv_cb(transfer.id(), record_exception, &exceptions));
  std::vector<double> doubles(count);
  std::vector<float> floats(count);
  checked(
      H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, transfer.id(), doubles.data()));
  checked(H5Dread(dataset.id(), H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, floats.data()));

  std::vector<std::string> texts;
  std::set<std::string> float_nans;
  for (std::size_t i = 0; i < count; ++i) {
    texts.push_back(std::isnan(doubles[i])
                        ? fmt::format("nan:{:016x}", std::bit_cast<std::uint64_t>(doubles[i]))
                        : fmt::format("{}", doubles[i]));
    if (std::isnan(floats[i]))
      float_nans.insert(fmt::format("{:08x}", std::bit_cast<std::uint32_t>(floats[i])));
  }
  std::vector<std::string> kinds;
  kinds.reserve(exceptions.sources_by_kind.size());
  for (const auto& [kind, sources] : exceptions.sources_by_kind)
    kinds.push_back(
        fmt::format("\"{}\": {}", kind, string_array({sources.begin(), sources.end()})));
  return fmt::format(
      R"( "{}": {{
  "type": "{}", "size": {}, "precision": {}, "offset": {}, "order": "{}",
  "fields": [{}, {}, {}, {}, {}], "ebias": {}, "attribute": false,
  "raw": "{}",
  "f64": {},
  "f32_nan": {},
  "exceptions": {{{}}}}})",
      name, type.symbol, type.size, type.precision, checked(H5Tget_offset(type.id)),
      type.big_endian ? "BE" : "LE", type.sign_position, type.exponent_position, type.exponent_bits,
      type.mantissa_position, type.mantissa_bits, type.bias, hex_of(raw.data(), raw.size()),
      string_array(texts), string_array({float_nans.begin(), float_nans.end()}),
      fmt::join(kinds, ", "));
}

}  // namespace

std::string capture_decoding(const std::string& stem, const std::vector<FloatType>& types) {
  const Handle file = create_file(stem + ".h5");
  std::vector<std::string> objects;
  for (const FloatType& type : types) {
    objects.push_back(capture_object(file, type, false));
    if (type.precision < 8 * type.size) objects.push_back(capture_object(file, type, true));
  }
  return fmt::format(
      "{{\"libhdf5\": \"{}\", \"generator\": \"halfulp's tools/capture/libhdf5\", \"objects\": "
      "{{\n{}\n}}}}\n",
      library_version(), fmt::join(objects, ",\n"));
}

}  // namespace halfulp::capture
