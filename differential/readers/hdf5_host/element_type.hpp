#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hdf5/protocol.hpp"
#include "library.hpp"

namespace halfulp::hdf5 {

/// Where an HDF5 type keeps its numbers.
class ElementType {
 public:
  ElementType(hid_t type, bool wants_integers);

  [[nodiscard]] const std::vector<NumberField>& fields() const { return fields_; }
  [[nodiscard]] std::size_t size() const { return root_.size; }
  /// Whether it has sequences, strings or references, which take another size in the file.
  [[nodiscard]] bool has_pointers() const { return has_pointers_; }

  void append_numbers(const unsigned char* element, Batch& batch) const {
    append(root_, element, batch);
  }

 private:
  struct Part {
    enum class Kind : std::uint8_t { number, array, sequence, compound };

    Kind kind = Kind::compound;
    std::size_t size = 0;
    std::size_t offset = 0;  // In a compound.
    std::size_t count = 0;   // Of an array.
    std::size_t field = 0;
    std::vector<Part> parts = {};  // Only those that hold numbers.

    [[nodiscard]] bool has_numbers() const { return kind == Kind::number || !parts.empty(); }
  };

  /// Where the bits of a field lie. An integer is all mantissa.
  struct Places {
    bool is_big_endian = false;
    std::size_t sign = 0;
    std::size_t exponent = 0;
    std::size_t mantissa = 0;
    std::uint64_t padding_mask = 0;
    std::uint64_t padding = 0;
  };

  /// `outer` has the name and the repeats that the enclosing types give.
  Part parse(hid_t type, const NumberField& outer, int depth);
  void parse_members(hid_t type, const NumberField& outer, int depth, Part& compound);
  void parse_repeated(hid_t type, NumberField outer, int depth, Part& repeated);
  void parse_number(hid_t type, NumberField field, Part& number);
  void append(const Part& part, const unsigned char* at, Batch& batch) const;
  void append_number(const Part& number, const unsigned char* at, Batch& batch) const;

  bool wants_integers_;
  bool has_pointers_ = false;
  std::vector<NumberField> fields_;
  std::vector<Places> places_;
  Part root_;
};

}  // namespace halfulp::hdf5
