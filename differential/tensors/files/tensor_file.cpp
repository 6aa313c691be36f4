#include "tensors/files/tensor_file.hpp"

#include <algorithm>
#include <filesystem>

#include "format/strings.hpp"
#include "tensors/files/headers.hpp"

namespace halfulp::tensors {
namespace {

constexpr std::size_t sniffed_bytes = 4096;

std::string extension_of(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

std::string start_of(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  try {
    return BinaryFile(path).text_at(0, sniffed_bytes);
  } catch (const InputError&) {
    return "";  // Whichever reader is given the file will say why.
  }
}

FileKind kind_from(const std::string& path, std::string_view start) {
  if (starts_as_npy(start)) return FileKind::npy;
  if (starts_as_safetensors(start)) return FileKind::safetensors;
  if (extension_of(path) == ".npy") return FileKind::npy;
  return extension_of(path) == ".safetensors" ? FileKind::safetensors : FileKind::other;
}

void refuse_lookalikes(const BinaryFile& file, std::string_view start) {
  if (start.empty()) throw file.error("the file is empty");
  if (start.starts_with("version https://git-lfs"))
    throw file.error("this is a Git LFS pointer, not the tensors; fetch them with git lfs pull");
  const std::string extension = extension_of(file.name());
  if (start.starts_with("PK\x03\x04") && extension != ".raw") {
    throw file.error(
        "this is a zip archive; unzip a .npz into a folder, and save a PyTorch checkpoint as "
        "safetensors");
  }
  if (start.starts_with("\x1f\x8b\x08") && extension != ".raw" && extension != ".bin")
    throw file.error("this is gzip data; tensors are read in place, so decompress it first");
  if (start.starts_with("GGUF") && extension == ".gguf")
    throw file.error("this is a GGUF file; verify reads safetensors, .npy and raw files");
}

}  // namespace

FileKind kind_of(const std::string& path) { return kind_from(path, start_of(path)); }

bool may_be_raw(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".bin" || extension == ".raw") return true;
  for (const char* text : {".ddl", ".json", ".csv", ".tsv", ".txt"}) {
    if (extension == text) return false;
  }
  const std::string start = start_of(path);
  for (const char* text : {"\x1f\x8b\x08", "\xff\xfeH", "\xff\xfe{", "\x89HDF"}) {
    if (start.starts_with(text)) return false;
  }
  return std::any_of(start.begin(), start.end(),
                     [](unsigned char c) { return c < ' ' && !is_blank(static_cast<char>(c)); });
}

TensorFile open_tensor_file(const std::string& path) {
  const auto file = std::make_shared<const BinaryFile>(path);
  const std::string start = file->text_at(0, sniffed_bytes);
  if (!starts_as_safetensors(start)) refuse_lookalikes(*file, start);
  const FileKind kind = kind_from(path, start);
  if (kind == FileKind::safetensors) return {kind, read_safetensors_header(file)};
  Tensor tensor =
      kind == FileKind::npy ? read_npy_header(file) : Tensor{.file = file, .shape = {file->size()}};
  tensor.name = path == "-" ? "tensor" : std::filesystem::path(path).stem().string();
  return {kind == FileKind::npy ? kind : FileKind::raw, {tensor}};
}

}  // namespace halfulp::tensors
