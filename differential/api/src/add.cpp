#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "draft.hpp"
#include "file_options.hpp"
#include "format/strings.hpp"
#include "readers/capture_file.hpp"
#include "readers/folder.hpp"
#include "readers/hdf5_files.hpp"
#include "readers/inputs_file.hpp"
#include "readers/originals.hpp"
#include "readers/records.hpp"
#include "reports/writers.hpp"

namespace halfulp::api {
namespace {

namespace fs = std::filesystem;
using filing::Record;

/// Text from a file must not choose a place outside the corpus, or one that is hidden.
std::string plain_name(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string name(text.substr(0, longest));
  const auto is_odd = [](char c) {
    return !is_digit(c) && ((c | ' ') < 'a' || (c | ' ') > 'z') && c != '-' && c != '.';
  };
  std::replace_if(name.begin(), name.end(), is_odd, '_');
  return is_ignored_in_folders(name) ? '_' + name : name;
}

/// a.ddl.gz gives "a" and ".ddl.gz".
std::pair<std::string, std::string> stem_and_ending(fs::path path) {
  const std::string name = path.filename();
  if (path.extension() == ".gz") path.replace_extension();
  const std::string stem = path.stem();
  return {stem, name.substr(stem.size())};
}

std::string producer_folder(const FileReport& file) {
  const auto producers = file.provenance.find("producer");
  if (producers == file.provenance.end()) return "unknown";
  if (producers->second.size() > 1) return "mixed";
  const std::string& producer = *producers->second.begin();
  return producer.empty() ? "unknown" : plain_name(producer);
}

void require_single_file(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || fs::is_other(path, ignored))
    throw InputError(TextFile::name_for(path), 0,
                     "a pipe cannot be filed; save it to a file first");
  if (!checkpoint_folder(path).empty() || tensors::shards_beside(path).size() > 1)
    throw InputError(path, 0, "only single files can be filed, not folders or sets of shards");
}

/// The options that `path` was checked with, and the inputs that a replay found for itself.
filing::OptionValues options_to_record(const std::string& path, const FileOptions& stated) {
  const auto earlier = filing::record_of(path);
  FileOptions options = earlier ? with_record(stated, *earlier, path) : stated;
  if (options.inputs) return values_of(options);
  if (is_tensor_file(tensor_kind(path))) {
    options.inputs = tensors::originals_beside(path);
  } else if (takes_inputs(CaptureFile(path).kind())) {
    options.inputs = ddl::inputs_beside(path);
  }
  return values_of(options);
}

Record record_for(const std::string& path, const filing::OptionValues& options,
                  const Context& context) {
  Record record{{fs::path(path).filename(), sha256_of(path)}};
  for (const auto& [name, value] : options) {
    if (!names_a_file(name, value, context)) {
      record.options[name] = value;
      continue;
    }
    const InputsName named(value);
    require_single_file(named.file);
    const std::string kept = fmt::format("{}.{}{}", stem_and_ending(path).first, name,
                                         stem_and_ending(named.file).second);
    record.companions[name] = {kept, sha256_of(named.file)};
    if (named.object) record.options[name] = named.in(kept);
  }
  return record;
}

void require_same_verdicts(const std::string& path, const Report& original, const Report& copy) {
  const auto broken =
      std::ranges::find_if(copy.files, [](const FileReport& file) { return !file.errors.empty(); });
  if (broken == copy.files.end() && copy.totals() == original.totals()) return;
  throw InputError(
      path, 0,
      message("not filed, since its copy does not replay as it did: {}",
              broken == copy.files.end() ? "the counts differ" : broken->errors[0].text));
}

/// Files it as PRODUCER/STEM-CHECKSUM/NAME, if the copy replays as the original did in `checked`.
void file_capture(const AddRequest& request, const Context& context, Report& checked) {
  constexpr std::size_t digits_in_name = 8;
  const std::string& path = request.path;
  FileReport& file = checked.files.at(0);
  const filing::OptionValues options = options_to_record(path, request.options);
  const Record record = record_for(path, options, context);
  const std::string& name = record.capture.name;
  if (is_ignored_in_folders(name))
    throw InputError(path, 0, "not filed: replay passes over such a name, so rename it");
  const fs::path place =
      fs::path(producer_folder(file)) / (plain_name(stem_and_ending(name).first) + '-' +
                                         record.capture.sha256.substr(0, digits_in_name));
  const fs::path filed = request.corpus / place / name;

  std::error_code ignored;
  bool is_there = fs::exists(fs::symlink_status(filed.parent_path(), ignored));
  if (!is_there) {
    filing::Draft draft(request.corpus, place, context.watch_temporary_path);
    draft.copy(path, name);
    for (const auto& [option, companion] : record.companions)
      draft.copy(InputsName(options.at(option)).file, companion.name);
    draft.write(filing::record_name(name), record_json(record, checked));
    require_same_verdicts(path, checked, replay({{draft.root()}}, context));
    is_there = !draft.publish();
  }
  if (is_there &&
      (filing::record_of(filed) != record || !filing::changes_since(record, filed).empty())) {
    throw InputError(path, 0,
                     "not filed: " + filed.parent_path().string() +
                         " is there already, with other inputs, flags or content; remove it, or "
                         "rename this capture");
  }
  if (is_there) file.notes.emplace_back("the corpus has it already, and was not changed");
  file.filed_as = filed;
  if (!file.provenance.contains("origin") && !file.provenance.contains("source"))
    file.notes.push_back(message(
        "nothing says where it came from; {} records an origin or a source", Option{"provenance"}));
}

}  // namespace

Report add(const AddRequest& request, const Context& context) {
  if (request.corpus.empty()) throw UsageError(message("{} needs a folder", Option{"corpus"}));
  require_single_file(request.path);
  Report report = replay({.paths = {request.path},
                          .options = request.options,
                          .strict = request.strict,
                          .wants_complete = request.wants_complete},
                         context);
  const Status verdict = report.status();
  try {
    if (verdict == Status::passed || (verdict == Status::failed && request.allows_failing)) {
      file_capture(request, context, report);
    } else {
      report.files.front().notes.push_back(
          verdict == Status::failed
              ? message("not filed, since it fails; {} files it anyway", Option{"allow-failing"})
              : "not filed, since it has errors");
    }
  } catch (const InputError& error) {
    report.files.front().add_error(error);
  }
  return report;
}

}  // namespace halfulp::api
