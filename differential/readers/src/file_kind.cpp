#include "readers/file_kind.hpp"

#include <algorithm>
#include <array>

#include "format/strings.hpp"
#include "readers/folder.hpp"
#include "readers/hdf5_files.hpp"
#include "tensors/tensor_file.hpp"

namespace halfulp {
namespace {

constexpr const char* archive = "this is a workbook or a zip archive; save it as CSV, or unzip it";
constexpr const char* compressed = "this is compressed, and not by gzip alone; decompress it";
constexpr auto packagings = std::to_array<Packaging>({
    {"PK\x03\x04", archive,
     "this is a zip archive; unzip a .npz into a folder, and save a PyTorch checkpoint as "
     "safetensors"},
    {"\xd0\xcf\x11\xe0", archive, nullptr},
    {"\x1f\x8b\x08", compressed,
     "this is gzip data; tensors are read in place, so decompress it first"},
    {"\x1f\x8b", compressed, nullptr},
    {"\x28\xb5\x2f\xfd", compressed, nullptr},
    {"\3757zXZ", compressed, nullptr},
    {"BZh9", compressed, nullptr},
    {"version https://git-lfs",
     "this is a Git LFS pointer, not the capture; fetch that with git lfs pull",
     "this is a Git LFS pointer, not the tensors; fetch them with git lfs pull"},
});

/// Whether `path` is named as raw data is, or holds bytes that text does not.
bool may_be_raw(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".bin" || extension == ".raw") return true;
  if (std::ranges::count(split(".ddl .json .csv .tsv .txt"), extension) > 0) return false;
  const std::string start = start_of(path);
  for (const char* text : {"\x1f\x8b\x08", "\xff\xfeH", "\xff\xfe{", "\x89HDF"}) {
    if (start.starts_with(text)) return false;
  }
  return std::ranges::any_of(
      start, [](char c) { return static_cast<unsigned char>(c) < ' ' && !is_blank(c); });
}

bool is_tensor_or_onnx_file(const std::string& path) {
  std::error_code ignored;
  return is_tensor_file(tensor_kind(path)) ||
         (is_named_as_onnx(path) && !std::filesystem::is_directory(path, ignored));
}

}  // namespace

std::string start_of(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  try {
    return tensors::TensorFile(path).start();
  } catch (const InputError&) {
    return "";  // Whichever reader is given the file will say why.
  }
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

FileKind tensor_kind(const std::string& path, std::string_view start) {
  if (tensors::starts_as_npy(start)) return FileKind::npy;
  if (tensors::starts_as_safetensors(start)) return FileKind::safetensors;
  if (tensors::starts_as_gguf(start) || extension_of(path) == ".gguf") return FileKind::gguf;
  if (extension_of(path) == ".npy") return FileKind::npy;
  return extension_of(path) == ".safetensors" ? FileKind::safetensors : FileKind::unknown;
}

FileKind tensor_kind(const std::string& path) {
  const FileKind kind = tensor_kind(path, start_of(path));
  return is_tensor_file(kind) && is_hdf5_file(path) ? FileKind::unknown : kind;
}

bool is_named_as_onnx(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  // Large data is split into model.onnx_data, model.onnx_data_1 and so on.
  return extension == ".onnx" || extension.starts_with(".onnx_data") ||
         (extension == ".data" && extension_of(path.stem()) == ".onnx");
}

bool holds_tensors(const std::string& path, const std::optional<std::string>& inputs) {
  const auto is_hdf5 = [](const std::string& file) {
    return is_hdf5_file(file) || (is_named_as_hdf5(file) && tensor_kind(file) == FileKind::unknown);
  };
  if (is_hdf5(path)) return false;
  if (is_tensor_or_onnx_file(path)) return true;
  if (!inputs || is_hdf5(InputsName(*inputs).file)) return false;
  if (is_tensor_or_onnx_file(*inputs) || !checkpoint_folder(*inputs).empty()) return true;
  return checkpoint_folder(path).empty() && (may_be_raw(path) || may_be_raw(*inputs));
}

const Packaging* packaging_of(std::string_view start) {
  const auto* found = std::ranges::find_if(
      packagings, [&](const Packaging& each) { return start.starts_with(each.mark); });
  return found == packagings.end() ? nullptr : found;
}

}  // namespace halfulp
