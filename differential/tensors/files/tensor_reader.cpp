#include "tensors/files/tensor_reader.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "impl/elements.hpp"

namespace halfulp::tensors {

TensorReader::TensorReader(const Tensor& tensor, bool transposed)
    : tensor_(tensor),
      unit_(std::max<std::size_t>(tensor.bits / 8, 1)),
      shape_(tensor.shape),
      strides_(shape_.size()) {
  const std::size_t rank = shape_.size();
  if (rank < 2 || (!transposed && !tensor.is_column_major)) {
    opened_ = tensor.file->open();
    return;
  }
  std::uint64_t stride = 1;
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t axis = tensor.is_column_major ? i : rank - 1 - i;
    strides_[axis] = stride;
    stride *= shape_[axis];
  }
  if (transposed) {
    std::swap(shape_[rank - 2], shape_[rank - 1]);
    std::swap(strides_[rank - 2], strides_[rank - 1]);
  }
  mapped_ = tensor.file->map(tensor.offset + tensor.bytes());
}

void TensorReader::read(std::uint64_t first_byte, std::size_t size, std::uint8_t* out) const {
  if (first_byte % unit_ != 0 || size % unit_ != 0) {
    // Narrow codes that are packed into wide integers.
    const std::size_t skipped = first_byte % unit_;
    std::vector<std::uint8_t> whole((skipped + size + unit_ - 1) / unit_ * unit_);
    read(first_byte - skipped, whole.size(), whole.data());
    std::copy_n(whole.data() + skipped, size, out);
    return;
  }
  if (mapped_) {
    gather(first_byte / unit_, size / unit_, out);
  } else {
    tensor_.file->read(opened_.get(), tensor_.offset + first_byte, size, out);
  }
  if (!tensor_.is_big_endian) return;
  for (std::size_t at = 0; at < size; at += unit_) std::reverse(out + at, out + at + unit_);
}

void TensorReader::gather(std::uint64_t first, std::size_t count, std::uint8_t* out) const {
  const std::uint8_t* const data = mapped_.get() + tensor_.offset;
  for (std::size_t done = 0; done < count;) {
    const Shape index = index_at(shape_, first + done);
    std::uint64_t at =
        std::inner_product(index.begin(), index.end(), strides_.begin(), std::uint64_t{0});
    const std::size_t end = std::min<std::uint64_t>(count, done + shape_.back() - index.back());
    for (; done < end; ++done, at += strides_.back())
      store_element(out, unit_, done, load_element(data, unit_, at));
  }
}

}  // namespace halfulp::tensors
