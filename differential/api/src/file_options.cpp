#include "file_options.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <stdexcept>

#include "format/block_names.hpp"
#include "format/strings.hpp"
#include "model/printed.hpp"
#include "model/values.hpp"
#include "readers/hdf5_files.hpp"
#include "readers/header.hpp"
#include "readers/profile_library.hpp"
#include "readers/records.hpp"

namespace halfulp::api {
namespace {

struct TextOption {
  const char* name;
  std::optional<std::string> FileOptions::* value;
};

constexpr std::size_t first_tensor_option = 3;
constexpr auto text_options = std::to_array<TextOption>({
    {"profile", &FileOptions::profile},
    {"inputs", &FileOptions::inputs},
    {"printf", &FileOptions::printf},
    {"format", &FileOptions::format},
    {"scale", &FileOptions::scale},
    {"recipe", &FileOptions::recipe},
    {"packing", &FileOptions::packing},
    {"block", &FileOptions::block},
    {"shape", &FileOptions::shape},
    {"elements-from", &FileOptions::elements_from},
    {"scales-from", &FileOptions::scales_from},
    {"tensor-scale", &FileOptions::tensor_scale},
    {"scale-layout", &FileOptions::scale_layout},
    {"max-error", &FileOptions::max_error},
});

std::vector<Option> options_from(std::size_t first, const FileOptions& options) {
  std::vector<Option> set;
  for (const auto& [name, value] : std::span(text_options).subspan(first)) {
    if (options.*value) set.push_back({name, options.*value});
  }
  return set;
}

bool is_number(std::string_view text) {
  return is_bit_pattern(trim(text)) || parse_numeral(trim(text));
}

}  // namespace

std::vector<Option> tensor_only_options(const FileOptions& options) {
  return options_from(first_tensor_option, options);
}

std::vector<Option> diagnosis_options(const FileOptions& options) {
  std::vector<Option> set = options_from(1, options);
  for (const std::string_view key : Keys::names) {
    if (options.keys.has(key))
      set.push_back({std::string(key), std::string(options.keys.get(key))});
  }
  return set;
}

filing::OptionValues values_of(const FileOptions& options) {
  const Provenance provenance = parse_provenance(options.provenance);
  filing::OptionValues values(provenance.begin(), provenance.end());
  for (const auto& [name, value] : diagnosis_options(options)) values[name] = value.value_or("");
  if (options.profile) values["profile"] = *options.profile;
  return values;
}

FileOptions with_record(const FileOptions& options, const filing::Record& record,
                        const std::string& capture_path) {
  FileOptions merged = options;
  at_line(filing::record_path(capture_path), 0, [&] {
    Setting recorded;
    for (const auto& [name, value] : filing::recorded_options(record, capture_path)) {
      const auto* option = std::ranges::find(text_options, name, &TextOption::name);
      if (const auto key = find_setting_key(name)) {
        set_setting_key(recorded, *key, value);
      } else if (option == text_options.end()) {
        throw std::invalid_argument(quote(name) + " is not a flag that a record can hold");
      } else if (!(options.*option->value)) {
        merged.*option->value = value;
      }
    }
    const Setting setting = overlay(recorded, {options.keys, parse_provenance(options.provenance)});
    merged.keys = setting.keys;
    merged.provenance.clear();
    for (const auto& [key, value] : setting.provenance)
      merged.provenance.push_back(std::string(key).append("=").append(value));
  });
  return merged;
}

bool names_a_file(const std::string& name, const std::string& value, const Context& context) {
  if (name == "profile") return !ProfileLibrary(context.profile_folder(), "none").is_name(value);
  if (name == "tensor-scale" && is_number(value)) return false;
  return name == "inputs" ||
         ((name == "scales-from" || name == "tensor-scale") && !tensors::is_name_pattern(value));
}

std::vector<std::string> files_named_by(const FileOptions& options, const Context& context) {
  std::vector<std::string> paths;
  for (const auto& [name, value] : values_of(options)) {
    if (names_a_file(name, value, context)) paths.push_back(InputsName(value).file);
  }
  return paths;
}

ReadOptions read_options_of(const FileOptions& options) {
  return {options.keys, options.inputs,
          options.printf ? parse_printf(*options.printf) : std::nullopt};
}

tensors::TensorOptions tensor_options_of(const FileOptions& options) {
  tensors::TensorOptions typed{.inputs = options.inputs,
                               .keys = options.keys,
                               .elements_from = options.elements_from,
                               .scales_from = options.scales_from};
  if (options.format) typed.format = parse_block_format(*options.format);
  if (options.scale) typed.scale_rule = tensors::parse_tensor_scale_rule(*options.scale);
  if (options.recipe) typed.recipe = tensors::parse_tensor_recipe(*options.recipe);
  if (options.packing) typed.packing = parse_packing(*options.packing);
  if (options.scale_layout) typed.is_swizzled = tensors::parse_scale_layout(*options.scale_layout);
  if (options.max_error) typed.max_error = tensors::parse_max_error(*options.max_error);
  if (options.shape) typed.shape = tensors::parse_shape({"shape"}, *options.shape);
  if (options.block) typed.block = tensors::parse_shape({"block"}, *options.block);
  if (typed.block && typed.block->size() > 2)
    throw UsageError(
        message("{} takes columns, or rows and columns, such as 128,128", Option{"block"}));
  if (options.elements_from && !tensors::is_name_pattern(options.elements_from))
    throw UsageError(message("{} {}", Option{"elements-from"},
                             "needs {} for the original's name, as in '{}_q'"));
  if (options.tensor_scale && is_number(*options.tensor_scale)) {
    typed.tensor_scale_value =
        std::bit_cast<float>(tensors::parse_tensor_scale(*options.tensor_scale));
  } else {
    typed.tensor_scale = options.tensor_scale;
  }
  return typed;
}

}  // namespace halfulp::api
