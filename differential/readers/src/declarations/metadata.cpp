#include "declarations/metadata.hpp"

#include <filesystem>

#include "format/strings.hpp"
#include "readers/generated_claim.hpp"
#include "tensors/tensor_file.hpp"

namespace halfulp::tensors::declaring {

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
  for (const auto& [name, source] : sources) {
    const auto* file = dynamic_cast<const TensorFile*>(source);
    if (file == nullptr || tensor_kind(file->name(), file->start()) != FileKind::safetensors)
      continue;
    const std::string text = safetensors_header_text(*file);
    if (!contains(text, "tensor_names") && !contains(text, "_quantization_metadata")) continue;
    const Json header = Json::parse(file->name(), text, most_header_values);
    const Json* metadata = setting(header, "__metadata__");
    if (metadata == nullptr) continue;
    if (read_torchao(*metadata, file->name(), found.declarations) &&
        found.whole_model_source.empty())
      found.whole_model_source = metadata_source(file->name());
    read_comfyui(*metadata, file->name(), tensors, found.declarations);
  }
  read_comfyui_tensors(tensors, found.declarations);
  return found;
}

}  // namespace halfulp::tensors::declaring

namespace halfulp::tensors {

std::optional<std::string> generated_claim(const Checkpoint& originals) {
  if (originals.empty()) return std::nullopt;
  const auto* file = dynamic_cast<const TensorFile*>(originals.begin()->second.source.get());
  if (file == nullptr || tensor_kind(file->name(), file->start()) != FileKind::safetensors)
    return std::nullopt;
  const std::string text = safetensors_header_text(*file);
  if (!contains(text, "\"verify gen\"")) return std::nullopt;
  const Json header = Json::parse(file->name(), text, most_header_values);
  const Json* metadata = declaring::setting(header, "__metadata__");
  if (metadata == nullptr) return std::nullopt;
  const Json* source = declaring::setting(*metadata, "source");
  const Json* claim = declaring::setting(*metadata, "claim");
  if (source == nullptr || claim == nullptr || source->string() != "verify gen")
    return std::nullopt;
  return std::string(claim->string());
}

}  // namespace halfulp::tensors
