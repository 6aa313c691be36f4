#include "element_type.hpp"

#include <array>
#include <cstring>
#include <memory>

namespace halfulp::hdf5 {
namespace {

std::uint64_t low_ones(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

std::size_t array_length(hid_t type) {
  std::array<hsize_t, H5S_MAX_RANK> extents = {};
  require_sound(checked(H5Tget_array_ndims(type)) <= H5S_MAX_RANK, "an array has too many axes");
  const auto rank = static_cast<std::size_t>(checked(H5Tget_array_dims2(type, extents.data())));
  std::size_t length = 1;
  for (std::size_t axis = 0; axis < rank; ++axis)
    require_sound(!__builtin_mul_overflow(length, extents[axis], &length), "an array is too long");
  return length;
}

}  // namespace

ElementType::ElementType(hid_t type, bool wants_integers)
    : wants_integers_(wants_integers), root_(parse(type, {}, 0)) {}

ElementType::Part ElementType::parse(hid_t type, const NumberField& outer, int depth) {
  constexpr int most_depth = 200;
  require_sound(depth <= most_depth, "its type is nested deeper than the limit of 200");
  Part part{.size = H5Tget_size(type)};
  require_sound(part.size > 0, "its type has no size");
  switch (checked(H5Tget_class(type))) {
    case H5T_FLOAT: parse_number(type, outer, part); break;
    case H5T_INTEGER:
      if (wants_integers_) parse_number(type, outer, part);
      break;
    case H5T_COMPOUND: parse_members(type, outer, depth, part); break;
#if H5_VERS_MAJOR >= 2
    case H5T_COMPLEX:
      part = {.kind = Part::Kind::array, .size = part.size, .count = 2};
      parse_repeated(type, outer, depth, part);
      break;
#endif
    case H5T_ARRAY:
      part = {.kind = Part::Kind::array, .size = part.size, .count = array_length(type)};
      parse_repeated(type, outer, depth, part);
      break;
    case H5T_VLEN:
      has_pointers_ = true;
      part = {.kind = Part::Kind::sequence, .size = part.size, .count = 1};
      parse_repeated(type, outer, depth, part);
      break;
    case H5T_STRING:
    case H5T_REFERENCE: has_pointers_ = true; break;
    case H5T_BITFIELD:
    case H5T_ENUM:
    case H5T_OPAQUE:
    case H5T_TIME: break;
    default: throw std::runtime_error("its type is of a class that verify does not know");
  }
  return part;
}

void ElementType::parse_members(hid_t type, const NumberField& outer, int depth, Part& compound) {
  const auto count = static_cast<unsigned>(checked(H5Tget_nmembers(type)));
  for (unsigned index = 0; index < count; ++index) {
    const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, index),
                                                               H5free_memory);
    if (!name) throw_library_error();
    NumberField inner = outer;
    inner.member.append(inner.member.empty() ? "" : ".").append(name.get());
    Part member = parse(Id(H5Tget_member_type(type, index)), inner, depth + 1);
    member.offset = H5Tget_member_offset(type, index);
    require_sound(member.size <= compound.size && member.offset <= compound.size - member.size,
                  "a member lies outside its compound type");
    if (member.has_numbers()) compound.parts.push_back(std::move(member));
  }
}

void ElementType::parse_repeated(hid_t type, NumberField outer, int depth, Part& repeated) {
  const bool is_sequence = repeated.kind == Part::Kind::sequence;
  outer.is_variable = outer.is_variable || is_sequence;
  require_sound(!__builtin_mul_overflow(outer.per_element, repeated.count, &outer.per_element),
                "an array is too long");
  Part item = parse(Id(H5Tget_super(type)), outer, depth + 1);
  require_sound(is_sequence || repeated.count <= repeated.size / item.size,
                "an array is larger than its type");
  if (item.has_numbers()) repeated.parts.push_back(std::move(item));
}

void ElementType::parse_number(hid_t type, NumberField field, Part& number) {
  constexpr std::size_t most_fields = 1 << 16;
  require_sound(fields_.size() < most_fields, "its type has more than the limit of 65536 parts");
  NumberField::Bits& bits = field.bits;
  const H5T_order_t order = checked(H5Tget_order(type));
  const auto offset = static_cast<std::size_t>(checked(H5Tget_offset(type)));
  bits.precision = H5Tget_precision(type);
  bits.is_float = H5Tget_class(type) == H5T_FLOAT;
  bits.is_readable = number.size <= 8 && (order == H5T_ORDER_LE || order == H5T_ORDER_BE);
  const std::size_t end = offset + bits.precision;
  require_sound(bits.precision > 0 && end <= 8 * number.size, "a number is larger than its type");

  Places places{.is_big_endian = order == H5T_ORDER_BE, .mantissa = offset};
  if (bits.is_float) {
    std::size_t exponent_bits = 0;
    std::size_t mantissa_bits = 0;
    checked(H5Tget_fields(type, &places.sign, &places.exponent, &exponent_bits, &places.mantissa,
                          &mantissa_bits));
    require_sound(places.sign < end && places.exponent < end && places.mantissa < end &&
                      places.exponent + exponent_bits <= end &&
                      places.mantissa + mantissa_bits <= end &&
                      exponent_bits + mantissa_bits < bits.precision,
                  "the fields of a float lie outside it");
    bits.exponent_bits = exponent_bits;
    bits.mantissa_bits = mantissa_bits;
    bits.bias = H5Tget_ebias(type);
    bits.is_readable = bits.is_readable && H5Tget_norm(type) == H5T_NORM_IMPLIED;
  } else {
    bits.mantissa_bits = bits.precision;
    bits.is_signed = H5Tget_sign(type) != H5T_SGN_NONE;
  }

  H5T_pad_t below = H5T_PAD_BACKGROUND;
  H5T_pad_t above = H5T_PAD_BACKGROUND;
  checked(H5Tget_pad(type, &below, &above));
  for (const auto& [pad, mask] : {std::pair(below, low_ones(offset)),
                                  std::pair(above, low_ones(8 * number.size) & ~low_ones(end))}) {
    if (pad != H5T_PAD_BACKGROUND) places.padding_mask |= mask;
    if (pad == H5T_PAD_ONE) places.padding |= mask;
  }
  number.kind = Part::Kind::number;
  number.field = fields_.size();
  fields_.push_back(std::move(field));
  places_.push_back(places);
}

void ElementType::append(const Part& part, const unsigned char* at, Batch& batch) const {
  if (part.kind == Part::Kind::number) {
    append_number(part, at, batch);
    return;
  }
  std::size_t count = part.kind == Part::Kind::array ? part.count : 1;
  if (part.kind == Part::Kind::sequence) {
    hvl_t sequence;
    std::memcpy(&sequence, at, sizeof sequence);
    at = static_cast<const unsigned char*>(sequence.p);
    count = sequence.len;
  }
  for (const Part& inner : part.parts) {
    for (std::size_t index = 0; index < count; ++index)
      append(inner, at + inner.offset + index * inner.size, batch);
  }
}

void ElementType::append_number(const Part& number, const unsigned char* at, Batch& batch) const {
  if (batch.codes.size() >= most_packet_bytes / 16)
    throw std::runtime_error("one element has more than the limit of 2^25 numbers");
  const NumberField::Bits& bits = fields_[number.field].bits;
  const Places& places = places_[number.field];
  std::uint64_t code = 0;
  bool has_wrong_padding = false;
  if (bits.is_readable) {
    std::uint64_t word = 0;
    for (std::size_t byte = 0; byte < number.size; ++byte)
      word = word << 8U | at[places.is_big_endian ? byte : number.size - 1 - byte];
    code = word >> places.mantissa & low_ones(bits.mantissa_bits);
    if (bits.is_float) {
      code |= (word >> places.exponent & low_ones(bits.exponent_bits)) << bits.mantissa_bits;
      code |= (word >> places.sign & 1U) << (bits.exponent_bits + bits.mantissa_bits);
    }
    has_wrong_padding = (word & places.padding_mask) != places.padding;
  }
  batch.codes.push_back(code);
  batch.tags.push_back({static_cast<std::uint16_t>(number.field), has_wrong_padding});
}

}  // namespace halfulp::hdf5
