#include "passed_over.hpp"

#include <filesystem>
#include <utility>

#include "readers/data_files.hpp"
#include "readers/hdf5_files.hpp"
#include "readers/inputs_file.hpp"

namespace halfulp::api {
namespace {

namespace fs = std::filesystem;

fs::path without_gz(fs::path path) {
  return path.extension() == ".gz" ? path.replace_extension() : path;
}

/// Such a file is an error if it cannot be read, however little of a capture is left in it.
bool is_named_as_capture(const fs::path& path) {
  const std::string extension = extension_of(without_gz(path));
  return extension == ".csv" || extension == ".json" || extension == ".ddl";
}

}  // namespace

bool PassedOver::takes(const std::string& path, const CaptureFile& file) {
  const FileKind kind = file.kind();
  if (kind == FileKind::inputs) found_inputs_.push_back(path);
  if (kind == FileKind::hdf5) return takes_hdf5(path);
  if (kind == FileKind::inputs || kind == FileKind::profile) return true;
  if (is_capture(kind) || (kind != FileKind::report && is_named_as_capture(path))) return false;
  const bool is_data =
      kind != FileKind::report && (file.likely_origin() || may_be_data(path, file.start()));
  const std::string_view cause = kind == FileKind::empty ? "it is empty" : "it is not a capture";
  report_
      .skip(path, file.likely_origin().value_or(cause),
            is_data ? std::optional(Gap::Kind::file) : std::nullopt)
      .may_be_old_report = !file.likely_origin();
  return true;
}

bool PassedOver::takes_hdf5(const std::string& path) {
  if (is_given_as_inputs(path)) {
    if (InputsName(inputs_.value_or("")).object)
      report_.skip(path, "one of its datasets is the inputs; name it to check any others",
                   Gap::Kind::file);
  } else if (ddl::is_named_as_hdf5_inputs(path)) {
    found_inputs_.push_back(path);
  } else if (inputs_ || ddl::inputs_beside(path)) {
    return false;
  } else {
    found_hdf5_.push_back(path);
  }
  return true;
}

bool PassedOver::is_given_as_inputs(const std::string& path) const {
  std::error_code ignored;
  return inputs_ && fs::equivalent(InputsName(*inputs_).file, path, ignored);
}

void PassedOver::add_dump(const std::string& path, const std::set<std::string>& shown) {
  const fs::path dump = without_gz(path);
  if (shown.empty()) dumped_.insert(fs::path(dump).replace_extension());
  for (const fs::path file : shown) {
    const fs::path beside = dump.parent_path() / file.filename();
    // If the file that it names is not here, that may have been renamed along with the dump.
    std::error_code ignored;
    dumped_.insert(exists(beside, ignored) ? beside : fs::path(dump).replace_extension());
  }
}

void PassedOver::excuse_inputs_of(const std::string& dump) {
  used_inputs_.insert(ddl::file_named_as_inputs(dump).value_or(""));
}

void PassedOver::finish(bool has_weak_dump) {
  for (const std::string& path : std::exchange(found_inputs_, {})) {
    if (used_inputs_.contains(path) || is_given_as_inputs(path)) continue;
    report_
        .skip(path,
              "no dump uses these inputs, nor does an HDF5 file; NAME.inputs.json or "
              "NAME.inputs.h5 serves NAME.ddl or NAME.h5 beside it",
              Gap::Kind::inputs)
        .is_beside_weak_dump = has_weak_dump;
  }
  for (const std::string& path : std::exchange(found_hdf5_, {})) {
    const fs::path file = without_gz(path);
    if (!dumped_.contains(file) && !dumped_.contains(fs::path(file).replace_extension()))
      report_.skip(path,
                   "this HDF5 file has no inputs; put NAME.inputs.h5 or NAME.inputs.json beside it",
                   Gap::Kind::file);
  }
}

}  // namespace halfulp::api
