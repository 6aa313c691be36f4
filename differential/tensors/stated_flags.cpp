#include "tensors/stated_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "format/block_names.hpp"
#include "format/strings.hpp"
#include "halfulp/names.hpp"
#include "input/text_file.hpp"
#include "tensors/recording.hpp"

namespace halfulp::tensors {
namespace {

bool has_stated_block(const TensorOptions& options, const Layout& layout) {
  if (!options.block || !layout.is_scaled()) return false;
  const Shape& block = *options.block;
  return layout.tile_rows <= (block.size() == 1 ? 1 : block.front()) &&
         layout.tile_columns <= block.back();
}

bool is_plain_copy(const Layout& layout) {
  return !layout.is_scaled() && layout.element == layout.from;
}

std::string kind_of_tensor(const Finding& finding) {
  const std::string& to = finding.report.judged_by.to;
  if (finding.layout.block_format) return to;
  if (finding.layout.is_scaled()) return to + " with " + finding.report.layout;
  return (is_plain_copy(finding.layout) ? "a copy in " : "a cast to ") + to;
}

}  // namespace

void StatedFlags::count(const std::string& flag, bool applies) {
  stated_.insert(flag);
  if (applies) applied_.insert(flag);
}

void StatedFlags::add(const TensorOptions& options, Finding& finding) {
  constexpr std::size_t most_formats = 6;
  const Layout& layout = finding.layout;
  if (formats_.size() < most_formats) formats_.insert(kind_of_tensor(finding));
  add_format(options, finding);
  add_element(options, finding);
  add_tensor_scale(options, layout);
  if (options.scale_rule && options.scale_rule != "given")
    count("--scale " + *options.scale_rule, finding.follows_stated_scale);
  if (options.recipe) count("--recipe " + *options.recipe, finding.follows_stated_recipe);
  if (options.block) count("--block", has_stated_block(options, layout));
  if (options.packing == Packing::high_first)
    count("--packing high-first", layout.packing == Packing::high_first);
}

void StatedFlags::add_format(const TensorOptions& options, Finding& finding) {
  if (!options.format) return;
  const Layout& layout = finding.layout;
  const std::string flag = "--format " + std::string(block_format_name(*options.format));
  const bool applies =
      layout.block_format == options.format ||
      (has_stated_block(options, layout) && layout.element == options.format->element);
  count(flag, applies);
  if (!applies && !is_plain_copy(layout))
    finding.notes.push_back(flag + " does not apply to " + kind_of_tensor(finding));
}

void StatedFlags::add_element(const TensorOptions& options, Finding& finding) {
  if (!options.keys.has("to")) return;
  const Layout& layout = finding.layout;
  const Tensor& stored = *layout.parts.elements;
  const Format stated = parse_format(options.keys.get("to"));
  const std::string flag = fmt::format("--to {}", options.keys.get("to"));
  const bool applies = layout.element == stated;
  count(flag, applies);
  if (applies && stored.is_float() && stored.format != stated)
    finding.notes.push_back(flag + " overrides the file's " + stored.type);
  if (!applies && !is_plain_copy(layout))
    finding.notes.push_back(flag + " does not apply to " + kind_of_tensor(finding));
}

void StatedFlags::add_tensor_scale(const TensorOptions& options, const Layout& layout) {
  if (options.tensor_scale_value) count("--tensor-scale", layout.block_format == nvfp4);
  if (!options.tensor_scale) return;
  const Tensor* stored = layout.parts.tensor_scale;
  count("--tensor-scale " + *options.tensor_scale,
        stored != nullptr && (is_name_pattern(options.tensor_scale) ||
                              std::filesystem::path(stored->file->name()) ==
                                  TextFile::name_for(*options.tensor_scale)));
}

void StatedFlags::finish(Report& report) {
  auto& files = report.files;
  const auto last = std::find_if(files.rbegin(), files.rend(),
                                 [](const FileReport& file) { return !file.tensors.empty(); });
  const bool has_captures = std::any_of(files.begin(), files.end(), [](const FileReport& file) {
    return file.tensors.empty() && file.counts.checked() > 0;
  });
  const std::vector<std::string> formats(formats_.begin(), formats_.end());
  for (const std::string& flag : stated_) {
    // Captures take --to as well.
    const bool is_used = applied_.contains(flag) || (has_captures && flag.starts_with("--to "));
    if (is_used || last == files.rend()) continue;
    record_error({last->path, 0,
                  fmt::format("{} applies to no tensor; found {}", flag, join(formats, "; "))},
                 *last);
  }
  *this = {};
}

}  // namespace halfulp::tensors
