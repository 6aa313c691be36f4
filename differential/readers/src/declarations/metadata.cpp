#include "declarations/metadata.hpp"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <ranges>

#include "format/strings.hpp"
#include "readers/generated_claim.hpp"
#include "tensors/tensor_file.hpp"

namespace halfulp::tensors::declaring {
namespace {

/// Calls `use` with the metadata of a safetensors file. A header is long, so it is parsed only if
/// it holds one of `words`.
void use_metadata(const TensorSource* source, std::initializer_list<std::string_view> words,
                  const std::function<void(const Json&)>& use) {
  const auto* file = dynamic_cast<const TensorFile*>(source);
  if (file == nullptr || tensor_kind(file->name(), file->start()) != FileKind::safetensors) return;
  const std::string text = safetensors_header_text(*file);
  if (std::ranges::none_of(words, [&](std::string_view word) { return contains(text, word); }))
    return;
  const Json header = Json::parse(file->name(), text, most_header_values);
  if (const Json* metadata = setting(header, "__metadata__")) use(*metadata);
}

}  // namespace

std::string metadata_source(const std::string& file) {
  return "the metadata of " + std::filesystem::path(file).filename().string();
}

void use_embedded_json(const Location& holder, const std::string& text,
                       const std::function<void(const Json&)>& use) {
  try {
    use(parse_python_json(holder.file, text));
  } catch (const InputError& error) {
    throw InputError(holder, message("in its metadata: {}", error.cause()));
  }
}

Metadata read_metadata(const Checkpoint& tensors) {
  // The sources are used, and not the paths, since a pipe cannot be opened again.
  std::map<std::string_view, const TensorSource*> sources;
  for (const auto& [name, tensor] : tensors)
    sources.emplace(tensor.source->name(), tensor.source.get());

  Metadata found;
  for (const TensorSource* source : sources | std::views::values) {
    use_metadata(source, {"tensor_names", "_quantization_metadata"}, [&](const Json& metadata) {
      const std::string& file = source->name();
      if (read_torchao(metadata, file, found.declarations) && found.whole_model_source.empty())
        found.whole_model_source = metadata_source(file);
      read_comfyui(metadata, file, tensors, found.declarations);
    });
  }
  read_comfyui_tensors(tensors, found.declarations);
  return found;
}

}  // namespace halfulp::tensors::declaring

namespace halfulp::tensors {

std::optional<std::string> generated_claim(const Checkpoint& originals) {
  if (originals.empty()) return std::nullopt;
  std::optional<std::string> found;
  const TensorSource* file = originals.begin()->second.source.get();
  declaring::use_metadata(file, {"\"verify gen\""}, [&](const Json& metadata) {
    const Json* source = declaring::setting(metadata, "source");
    const Json* claim = declaring::setting(metadata, "claim");
    if (source != nullptr && claim != nullptr && source->string() == "verify gen")
      found = std::string(claim->string());
  });
  return found;
}

}  // namespace halfulp::tensors
