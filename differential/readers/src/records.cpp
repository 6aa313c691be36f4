#include "readers/records.hpp"

#include "format/strings.hpp"
#include "support/bytes.hpp"
#include "support/json.hpp"
#include "support/schema.hpp"

namespace halfulp::filing {
namespace {

constexpr std::string_view record_ending = ".provenance.json";

KeptFile read_kept_file(const Json& entry) {
  entry.allow_only({"file", "sha256"});
  KeptFile file{entry.at("file").string(), lower_case(entry.at("sha256").string())};
  if (file.name.empty() || contains(file.name, "/"))
    throw entry.at("file").error(quote(file.name) + " is not the name of a file beside this one");
  return file;
}

/// A link with no record of its own has that of the file which it leads to.
std::string filed_path(const std::string& capture_path) {
  std::error_code error;
  if (!std::filesystem::is_symlink(capture_path, error) ||
      std::filesystem::exists(record_name(capture_path), error))
    return capture_path;
  const std::string target = std::filesystem::canonical(capture_path, error);
  return error ? capture_path : target;
}

std::string path_beside(const std::string& capture_path, const KeptFile& file) {
  return std::filesystem::path(filed_path(capture_path)).replace_filename(file.name);
}

}  // namespace

Record read_record(const std::string& path) {
  TextFile file(path);
  const Json root = Json::read(file);
  require_known_schema(root);
  root.allow_only({"$schema", "schema", "capture", "companions", "flags", "provenance", "added"});
  Record record{.capture = read_kept_file(root.at("capture"))};
  for (const Json& companion : root.at("companions").members())
    record.companions[companion.key()] = read_kept_file(companion);
  for (const Json& flag : root.at("flags").members()) record.options[flag.key()] = flag.scalar();
  return record;
}

OptionValues recorded_options(const Record& record, const std::string& capture_path) {
  OptionValues all = record.options;
  for (const auto& [option, file] : record.companions) {
    // The option may name a part of its companion, as in NAME.inputs.h5:/dataset.
    std::string_view part = all[option];
    all[option] =
        path_beside(capture_path, file) + std::string(consume(part, file.name) ? part : "");
  }
  return all;
}

std::vector<InputError> changes_since(const Record& record, const std::string& capture_path) {
  std::vector<InputError> errors;
  const auto compare = [&](const std::string& path, const KeptFile& file) {
    try {
      if (const std::string now = sha256_of(path); now != file.sha256) {
        errors.emplace_back(
            path, 0,
            fmt::format("it has changed since it was filed: its SHA-256 checksum is {}, but its "
                        "record has {}; restore it, or remove both and add it again",
                        now, file.sha256));
      }
    } catch (const InputError& error) {
      errors.push_back(error);
    }
  };
  compare(capture_path, record.capture);
  for (const auto& [option, file] : record.companions)
    compare(path_beside(capture_path, file), file);
  return errors;
}

std::set<std::string> companions_in(const std::filesystem::path& folder) {
  std::set<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (!capture_recorded_by(entry.path())) continue;
    try {
      for (const auto& [option, file] : read_record(entry.path()).companions)
        names.insert(file.name);
    } catch (const InputError&) {
      continue;  // It is reported with its capture.
    }
  }
  return names;
}

std::string record_name(const std::string& capture_name) {
  return capture_name + std::string(record_ending);
}

std::string record_path(const std::string& capture_path) {
  return record_name(filed_path(capture_path));
}

std::optional<Record> record_of(const std::string& capture_path) {
  std::error_code ignored;
  if (!std::filesystem::exists(record_path(capture_path), ignored)) return std::nullopt;
  return read_record(record_path(capture_path));
}

std::optional<std::string> capture_recorded_by(const std::string& path) {
  if (!path.ends_with(record_ending)) return std::nullopt;
  return path.substr(0, path.size() - record_ending.size());
}

}  // namespace halfulp::filing
