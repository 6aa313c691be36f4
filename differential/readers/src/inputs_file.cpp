#include "readers/inputs_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "hdf5/source.hpp"
#include "libhdf5_json.hpp"
#include "model/values.hpp"
#include "near_misses.hpp"
#include "readers/file_kind.hpp"
#include "readers/hdf5_files.hpp"
#include "readers/header.hpp"
#include "support/schema.hpp"

namespace halfulp::ddl {
namespace {

Setting setting_in(const Json& object) {
  Setting setting;
  for (const Json& member : object.members()) {
    if (const auto key = find_setting_key(member.key())) {
      member.located([&] { set_setting_key(setting, *key, member.scalar()); });
    }
  }
  return setting;
}

std::vector<std::uint64_t> read_bits(const Json& list, const Format& element) {
  std::vector<std::uint64_t> bits;
  bits.reserve(list.items().size());
  for (const Json& item : list.items())
    bits.push_back(item.located([&] { return parse_bits(element, trim(item.string())); }));
  return bits;
}

Format source_format(const Json& entry, const Keys& keys) {
  if (!keys.has("from")) throw entry.error(quote(entry.key()) + " has 'input' but no 'from'");
  const Format source = parse_format(keys.get("from"));
  if (source == decimal)
    throw entry.error("'input' holds bit patterns, so 'from' cannot be decimal");
  return source;
}

/// A misspelt or misplaced key leaves its default in force, or an object without its inputs.
void note_unknown_keys(const Json& object, OtherKeys known, InputsFile& file) {
  for (const Json& member : object.members()) {
    // Provenance is read only at the top, where the objects are.
    const bool is_read = std::ranges::count(known, "objects") > 0
                             ? find_setting_key(member.key()).has_value()
                             : Keys::find_name(member.key()).has_value();
    if (is_read || std::ranges::count(known, member.key()) > 0) continue;
    if (is_free_name(member.key()) && !member.is(Json::Type::object)) continue;
    file.missed_keys.insert(
        missed_key_note(member, known)
            .value_or(fmt::format("the unknown key {} is ignored", quote(member.key()))));
  }
}

ObjectInputs read_entry(const Json& entry, const Keys& shared_keys, InputsFile& file) {
  note_unknown_keys(entry, {"stored", "input", "members"}, file);
  const Keys own_keys = setting_in(entry).keys;
  ObjectInputs inputs{entry.key(), entry.line(), shared_keys.overridden_by(own_keys)};
  const Json* stored = entry.find("stored");
  const Json* written = entry.find("input");
  const Json* members = entry.find("members");
  if (stored != nullptr && written == nullptr && members == nullptr) {
    inputs.kind = ObjectInputs::Kind::stored;
    // They are checked for size later, when the dump has named their type.
    inputs.bits = read_bits(*stored, u64);
  } else if (written != nullptr && stored == nullptr && members == nullptr) {
    inputs.kind = ObjectInputs::Kind::written;
    inputs.bits = read_bits(*written, source_format(entry, inputs.keys));
  } else if (members != nullptr && stored == nullptr && written == nullptr) {
    for (const Json& member : members->members()) {
      if (const Json* nested = member.find("members"))
        throw nested->error("'members' cannot be nested; name the member as 'outer.inner'");
      inputs.members.push_back(read_entry(member, inputs.keys, file));
    }
  } else if (!own_keys.has("to") || entry.members().size() > 1) {
    // `to` must stand alone, or a misspelt 'stored' would silently leave the values without inputs.
    throw entry.error(quote(entry.key()) +
                      " needs either 'stored', or 'from' and 'input', or 'members', or 'to' alone");
  }
  return inputs;
}

void read_entries(const Json& root, InputsFile& inputs) {
  require_known_schema(root);
  const Setting shared = overlay({{}, inputs.provenance}, setting_in(root));
  inputs.provenance = shared.provenance;
  note_unknown_keys(root, {"schema", "$schema", "objects"}, inputs);
  for (const Json& entry : root.at("objects").members())
    inputs.objects.push_back(read_entry(entry, shared.keys, inputs));
}

void read_raw_codes(const Json& root, InputsFile& inputs) {
  inputs.provenance = libhdf5_provenance(root);
  inputs.missed_keys = libhdf5_missed_keys(root);
  for (const Json& entry : root.at("objects").members()) {
    StoredCodes stored = read_stored_codes(entry);
    const Json* attribute = entry.find("attribute");
    inputs.objects.push_back({.name = entry.key(),
                              .line = entry.line(),
                              .keys = Keys::parse("to=" + format_name(stored.format)),
                              .kind = ObjectInputs::Kind::stored,
                              .bits = std::move(stored.codes),
                              .covers_attribute = attribute == nullptr || attribute->boolean()});
  }
}

std::optional<std::string> file_beside(const std::string& dump_path, std::string_view ending) {
  if (dump_path == "-") return std::nullopt;
  std::filesystem::path base = dump_path;
  if (lower_case(base.extension().string()) == ".gz") base.replace_extension();
  base.replace_extension();
  for (const std::string_view compressed : {"", ".gz"}) {
    std::string path = fmt::format("{}{}{}", base.string(), ending, compressed);
    // Find broken links too, so that they give an error and not a check without inputs.
    std::error_code ignored;
    if (path != dump_path && exists(std::filesystem::symlink_status(path, ignored))) return path;
  }
  return std::nullopt;
}

std::optional<std::string> file_meant_as_inputs(const std::string& dump_path) {
  for (const char* ending : {".inputs.json", ".inputs.h5", ".inputs.hdf5"}) {
    if (auto path = file_beside(dump_path, ending)) return path;
  }
  return std::nullopt;
}

}  // namespace

bool is_inputs_file(const Json& root) {
  return root.find("objects") != nullptr && !is_libhdf5_json(root);
}

std::optional<std::string> file_named_as_inputs(const std::string& dump_path) {
  const auto meant = file_meant_as_inputs(dump_path);
  return meant ? meant : file_beside(dump_path, ".json");
}

InputsFile load_inputs_file(const std::string& dump_path, const std::optional<std::string>& given) {
  const bool is_named_as_inputs = given || file_meant_as_inputs(dump_path);
  const auto stated = given ? given : file_named_as_inputs(dump_path);
  if (!stated) return {};

  const auto [path, object] = InputsName(*stated);
  TextFile file(path);
  if (has_hdf5_signature(file.descriptor()) || is_named_as_hdf5(path))
    return hdf5::read_as_inputs(std::move(file), object);
  if (object)
    throw InputError(file.name(), 0, "it is no HDF5 file, so it has no " + quote(*object));
  if (is_tensor_file(tensor_kind(path, file.start())))
    throw InputError(file.name(), 0,
                     "the inputs must be an HDF5 file or an inputs file, not tensors");
  const Json root = Json::read(file);
  InputsFile inputs{.path = path};
  if (root.is(Json::Type::object) && is_libhdf5_json(root)) {
    read_raw_codes(root, inputs);
  } else if (is_named_as_inputs || (root.is(Json::Type::object) && is_inputs_file(root))) {
    read_entries(root, inputs);
  } else {
    return {};
  }
  return inputs;
}

std::optional<std::string> inputs_beside(const std::string& dump_path) {
  const auto meant = file_meant_as_inputs(dump_path);
  return meant ? meant : load_inputs_file(dump_path, std::nullopt).path;
}

void report_problems(const InputsFile& inputs, Sink& sink) {
  for (const std::string& note : inputs.missed_keys)
    sink.gap(Gap::Kind::key, {}, "in its inputs, " + note, 1);
  for (const InputError& error : inputs.errors) {
    if (!sink.ignores(error.location().object)) sink.error(error);
  }
}

bool is_named_as_hdf5_inputs(const std::string& path) {
  std::filesystem::path name = path;
  if (extension_of(name) == ".gz") name.replace_extension();
  return is_named_as_hdf5(path) && name.stem().extension() == ".inputs";
}

}  // namespace halfulp::ddl
