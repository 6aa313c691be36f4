#include "hdf5/source.hpp"

#include <algorithm>

#include "ddl/input_matcher.hpp"
#include "halfulp/names.hpp"
#include "hdf5/file.hpp"

namespace halfulp::hdf5 {
namespace {

struct SourceFile {
  TextFile bytes;
  File file{bytes, File::Numbers::floats_and_integers};
  Contents contents = file.list();
};

/// The codes of one field, of which it holds one batch at a time.
class FieldWindow {
 public:
  FieldWindow(const std::shared_ptr<SourceFile>& source, const Entry& entry, std::size_t field)
      : source_(source), entry_(entry), field_(field), batches_(source->file, entry) {}

  std::uint64_t operator()(std::uint64_t index) {
    if (index - first_ >= codes_.size()) move_to(index);
    return codes_[index - first_];
  }

  /// Sequences must be read to be counted.
  std::uint64_t count() {
    const ddl::Field& field = entry_.type.fields[field_];
    if (!field.is_variable) return entry_.elements * field.per_element;
    while (next_element_ < entry_.elements) read_next();
    return first_ + codes_.size();
  }

 private:
  void move_to(std::uint64_t index) {
    const ddl::Field& field = entry_.type.fields[field_];
    if (!field.is_variable || index < first_) {
      next_element_ = field.is_variable ? 0 : index / field.per_element;
      first_ = next_element_ * field.per_element;
      codes_.clear();
    }
    while (index - first_ >= codes_.size()) read_next();
  }

  void read_next() {
    const Batch batch = batches_.read(next_element_, entry_.elements);
    const int padding = entry_.type.fields[field_].format.value_or(Format{}).padding_bits;
    next_element_ += batch.elements;
    first_ += codes_.size();
    codes_.clear();
    for (std::size_t index = 0; index < batch.codes.size(); ++index) {
      if (batch.tags[index].field == field_) codes_.push_back(batch.codes[index] << padding);
    }
  }

  std::shared_ptr<SourceFile> source_;
  const Entry& entry_;
  std::size_t field_;
  BatchReader batches_;
  std::uint64_t next_element_ = 0;
  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> codes_;
};

std::string why_unusable(const Entry& entry, const ddl::Field& field) {
  if (!entry.why_unreadable.empty()) return entry.why_unreadable;
  if (!field.format) return field.type_name + " is not supported";
  const bool is_unwritten = entry.lacks_fill || (entry.is_sparse && field.is_variable);
  return is_unwritten ? "some of them were never written" : "";
}

ddl::ObjectInputs inputs_of_field(const std::shared_ptr<SourceFile>& source, const Entry& entry,
                                  std::size_t index) {
  const ddl::Field& field = entry.type.fields[index];
  ddl::ObjectInputs inputs{.name = field.member,
                           .is_optional = field.is_integer,
                           .why_unusable = why_unusable(entry, field)};
  if (!field.format || !inputs.why_unusable.empty()) return inputs;
  inputs.keys.set("from", format_name(*field.format));
  inputs.kind = ddl::ObjectInputs::Kind::written;
  inputs.in_hdf5 = {.count = FieldWindow(source, entry, index).count(),
                    .shape = entry.object.extents(),
                    .open = [source, &entry, index] { return FieldWindow(source, entry, index); }};
  return inputs;
}

ddl::ObjectInputs inputs_of(const std::shared_ptr<SourceFile>& source, const Entry& entry) {
  ddl::ObjectInputs inputs;
  if (entry.type.fields.front().member.empty()) {
    inputs = inputs_of_field(source, entry, 0);
  } else {
    for (std::size_t index = 0; index < entry.type.fields.size(); ++index)
      inputs.members.push_back(inputs_of_field(source, entry, index));
    inputs.is_optional = std::ranges::all_of(inputs.members, &ddl::ObjectInputs::is_optional);
  }
  inputs.name = entry.object.name();
  inputs.is_optional = inputs.is_optional || entry.elements == 0;
  inputs.covers_attribute = entry.object.attribute.has_value();
  return inputs;
}

ddl::ObjectInputs inputs_named(const std::shared_ptr<SourceFile>& source, const std::string& name) {
  const Contents& contents = source->contents;
  const std::string path = ddl::follow_links(ddl::join_path("/", name), contents.links);
  for (const Entry& entry : contents.entries) {
    if (entry.object.name() == path && !entry.type.fields.empty()) return inputs_of(source, entry);
  }
  for (const InputError& error : contents.errors) {
    if (path.starts_with(error.location().object)) throw error;
  }
  const auto left_out = contents.left_out.find(path);
  throw InputError({source->file.name(), 0, path},
                   left_out != contents.left_out.end()
                       ? left_out->second
                       : "there is no dataset or attribute of numbers with this name");
}

}  // namespace

ddl::InputsFile read_as_inputs(TextFile bytes, const std::optional<std::string>& only) {
  ddl::InputsFile inputs{.path = bytes.path(), .is_hdf5 = true, .serves_all = only.has_value()};
  const std::shared_ptr<SourceFile> source(new SourceFile{std::move(bytes)});
  if (only) {
    inputs.objects.push_back(inputs_named(source, *only));
    inputs.objects.back().is_optional = false;
    return inputs;
  }
  inputs.links = source->contents.links;
  inputs.errors = source->contents.errors;
  for (const Entry& entry : source->contents.entries) {
    try {
      if (!entry.type.fields.empty()) inputs.objects.push_back(inputs_of(source, entry));
    } catch (const InputError& error) {
      inputs.errors.push_back(error);
    }
  }
  for (const auto& [path, cause] : source->contents.left_out)
    inputs.objects.push_back({.name = path, .covers_attribute = false, .why_unusable = cause});
  return inputs;
}

}  // namespace halfulp::hdf5
