#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tensors/files/tensor.hpp"

namespace halfulp::tensors {

enum class FileKind : std::uint8_t { other, safetensors, npy, raw };

/// By content, or else by name, so that a damaged file still gets its own reader's message. It
/// never says `raw`, which nothing in a file shows, and it does not read from pipes.
FileKind kind_of(const std::string& path);

/// Whether `path` is named as raw data is, or holds bytes that text does not.
bool may_be_raw(const std::string& path);

struct TensorFile {
  FileKind kind;
  /// The one tensor of a .npy or raw file is named after the file. A raw one is a row of bytes.
  std::vector<Tensor> tensors;
};

/// A file of no known kind is raw. Throws InputError.
TensorFile open_tensor_file(const std::string& path);

}  // namespace halfulp::tensors
