#include "memory.hpp"

#include <fmt/core.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

namespace halfulp::python {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

class Allocation {
 public:
  explicit Allocation(std::size_t size) {
    const std::size_t alignment = size >= 2 * huge_page ? huge_page : cache_line;
    size_ = (size / alignment + 1) * alignment;
    data_.reset(
        static_cast<std::uint8_t*>(size_ > size ? std::aligned_alloc(alignment, size_) : nullptr));
    if (!data_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (alignment == huge_page) madvise(data_.get(), size_, MADV_HUGEPAGE);
#endif
  }

  [[nodiscard]] std::uint8_t* data() const { return data_.get(); }
  [[nodiscard]] bool suits(std::size_t size) const { return size <= size_ && size_ / 2 <= size; }
  [[nodiscard]] bool is_worth_keeping() const { return size_ >= 1 << 18 && size_ <= 1 << 28; }

 private:
  struct Free {
    void operator()(void* data) const { std::free(data); }
  };
  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t size_ = 0;
};

/// The last large one that Python let go of. The system takes longer to clear new pages than a
/// conversion takes to fill them. The GIL guards it, and it is left to the system at exit.
Allocation* spare_allocation = nullptr;

void give_back(void* owned) noexcept {
  auto* allocation = static_cast<Allocation*>(owned);
  if (allocation->is_worth_keeping()) std::swap(allocation, spare_allocation);
  delete allocation;
}

/// The name that numpy or ml_dtypes has for a type of DLPack.
std::string dlpack_type_name(nb::dlpack::dtype type) {
  constexpr auto with_bits = std::to_array({"int", "uint", "float", "opaque", "bfloat", "complex"});
  constexpr auto whole =
      std::to_array({"bool", "float8_e3m4", "float8_e4m3", "float8_e4m3b11fnuz", "float8_e4m3fn",
                     "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu",
                     "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"});
  const std::size_t code = type.code;
  std::string name = fmt::format("DLPack type {}", code);
  if (code < with_bits.size()) {
    name = with_bits.at(code) + std::to_string(type.bits);
  } else if (code - with_bits.size() < whole.size()) {
    name = whole.at(code - with_bits.size());
  }
  return type.lanes == 1 ? name : fmt::format("{}_x{}", name, type.lanes);
}

/// numpy's own from_dlpack() refuses bfloat16 and every narrower float.
nb::tuple from_dlpack(nb::handle capsule) {
  nb::ndarray<nb::ro, nb::device::cpu> given;
  if (!nb::try_cast(capsule, given, false))
    throw nb::type_error(
        "expected a DLPack array that is in the CPU's memory, or can be copied there");
  const std::string name = dlpack_type_name(given.dtype());
  const int bits = given.dtype().bits * given.dtype().lanes;
  if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
    throw nb::type_error(
        fmt::format("expected elements of 1, 2, 4 or 8 whole bytes, not {}", name).c_str());
  std::vector<std::size_t> shape(given.ndim());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = given.shape(axis);
  using Given = decltype(given);
  const nb::capsule owner(new Given(given),
                          [](void* kept) noexcept { delete static_cast<Given*>(kept); });
  const nb::dlpack::dtype codes{static_cast<std::uint8_t>(nb::dlpack::dtype_code::UInt),
                                static_cast<std::uint8_t>(bits), 1};
  return nb::make_tuple(nb::ndarray<nb::numpy, nb::ro>(given.data(), shape.size(), shape.data(),
                                                       owner, given.stride_ptr(), codes),
                        name);
}

}  // namespace

Bytes::Bytes(nb::handle array, Access access) {
  const int flags = access == Access::write ? PyBUF_WRITABLE : PyBUF_SIMPLE;
  if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) throw nb::python_error();
}

void Bytes::require_size(std::size_t size) const {
  if (this->size() != size)
    throw nb::value_error(fmt::format("expected {} bytes, not {}", size, this->size()).c_str());
}

NewBytes::NewBytes(std::size_t size, std::size_t offset) {
  const bool can_reuse = spare_allocation != nullptr && spare_allocation->suits(size + offset);
  auto* allocation =
      can_reuse ? std::exchange(spare_allocation, nullptr) : new Allocation(size + offset);
  const nb::capsule owner(allocation, give_back);
  data = allocation->data() + offset;
  array = nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(data, {size}, owner));
}

void bind_memory(nb::module_& module) {
  module.def("new_bytes", [](std::size_t size) { return NewBytes(size).array; });
  module.def("from_dlpack", from_dlpack);
}

}  // namespace halfulp::python
