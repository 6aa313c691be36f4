#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "halfulp/format.hpp"
#include "tensors/files/binary_file.hpp"
#include "tensors/options.hpp"

namespace halfulp::tensors {

/// Where a tensor is, and what its file says of it.
struct Tensor {
  std::string name;
  std::shared_ptr<const BinaryFile> file;
  std::uint64_t offset = 0;
  Shape shape;
  std::string type;              ///< As the file spells it. Empty for a raw file.
  std::optional<Format> format;  ///< Nothing if the type does not say what the bits mean.
  std::uint64_t bits = 8;        ///< Of an element.
  bool is_big_endian = false;
  bool is_column_major = false;

  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::uint64_t bytes() const { return count() * bits / 8; }
  [[nodiscard]] bool is_float() const { return format && format->kind == FormatKind::floating; }

  /// "file name".
  [[nodiscard]] std::string location() const { return file->name() + ' ' + name; }

  /// Such as "BF16 [4,64]".
  [[nodiscard]] std::string description() const;
};

/// The product of the sizes, unless it is past the limit on elements.
std::optional<std::uint64_t> count_of(std::span<const std::uint64_t> shape);

/// Such as "[4,64]".
std::string list_text(std::span<const std::uint64_t> numbers);

/// The index of the element at a row-major position.
Shape index_at(const Shape& shape, std::uint64_t position);

}  // namespace halfulp::tensors
