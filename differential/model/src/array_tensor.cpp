#include "model/array_tensor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"

namespace halfulp::tensors {
namespace {

class ArraySource : public TensorSource {
 public:
  explicit ArraySource(Array array) : array_(std::move(array)) {}

  [[nodiscard]] const std::string& name() const override { return name_; }

  [[nodiscard]] Reader reader_of(const Tensor& tensor, bool transposed) const override {
    if (transposed) throw InputError(tensor.location(), "an array cannot be read transposed");
    return
        [bytes = array_.bytes, &tensor](std::uint64_t first, std::size_t size, std::uint8_t* out) {
          if (first + size > bytes.size()) throw InputError(tensor.location(), "it is cut short");
          std::ranges::copy(bytes.subspan(first, size), out);
        };
  }

 private:
  Array array_;
  std::string name_;  // It is in no file.
};

}  // namespace

Array owning_array(Shape shape, const Format& format, std::vector<std::uint8_t> bytes) {
  const auto owner = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
  return {std::move(shape), format, format.element_size(), *owner, owner};
}

Tensor tensor_over(const Array& array, std::string name, Shape shape, const Format& format,
                   std::uint64_t bits) {
  return {.name = std::move(name),
          .source = std::make_shared<const ArraySource>(array),
          .shape = std::move(shape),
          .type = format_name(format),
          .format = format,
          .bits = bits};
}

Tensor tensor_over(const Array& array, std::string name) {
  return tensor_over(array, std::move(name), array.shape, array.format.value_or(u8),
                     8 * array.element_size);
}

std::string array_description(const Array& array) {
  return fmt::format(
      "{} {}",
      array.format ? format_name(*array.format) : fmt::format("{}-byte items", array.element_size),
      list_text(array.shape));
}

}  // namespace halfulp::tensors
