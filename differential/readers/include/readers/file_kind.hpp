#pragma once

// What a file is. Text files are told apart by CaptureFile, which reads further.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace halfulp {

enum class FileKind : std::uint8_t {
  pairs,
  libhdf5_json,
  ddl,
  hdf5,
  testfloat,
  decimal_vectors,
  // These are not captures, but are often kept beside them.
  inputs,
  profile,
  report,
  empty,
  unknown,
  safetensors,
  npy,
  gguf
};

constexpr bool is_capture(FileKind kind) { return kind < FileKind::inputs; }
constexpr bool takes_inputs(FileKind kind) {
  return kind == FileKind::ddl || kind == FileKind::hdf5;
}
constexpr bool is_tensor_file(FileKind kind) { return kind > FileKind::unknown; }
constexpr bool names_its_tensors(FileKind kind) {
  return kind == FileKind::safetensors || kind == FileKind::gguf;
}

/// safetensors, npy, gguf or unknown, by a file's first bytes or else by its name, so that a
/// damaged file still gets its own reader's message.
FileKind tensor_kind(const std::string& path, std::string_view start);
/// The same for a file on disk. It reads nothing from a pipe.
FileKind tensor_kind(const std::string& path);

/// An ONNX model or its external data. Neither has a mark, so the name decides.
bool is_named_as_onnx(const std::filesystem::path& path);

/// Whether `path` is to be read as tensors when `inputs` are its originals. Raw data and a
/// checkpoint's folder show nothing themselves, so the originals decide.
bool holds_tensors(const std::string& path, const std::optional<std::string>& inputs);

/// A file that wraps data or stands in for it, and what to do about it.
struct Packaging {
  std::string_view mark;
  const char* advice_for_captures;
  const char* advice_for_tensors;
};
const Packaging* packaging_of(std::string_view start);

/// The first bytes of a regular file, or "".
std::string start_of(const std::string& path);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace halfulp
