#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>

#include "checks/capture_check.hpp"
#include "file_options.hpp"
#include "format/strings.hpp"
#include "passed_over.hpp"
#include "readers/capture_file.hpp"
#include "readers/folder.hpp"
#include "readers/header.hpp"
#include "readers/profile_library.hpp"
#include "readers/records.hpp"
#include "tensor_replay.hpp"

namespace halfulp::api {
namespace {

/// Checks files of every kind under one set of options.
class Replay {
 public:
  Replay(const ReplayRequest& request, const FileOptions& options, const Context& context,
         Report& report)
      : request_(request), options_(options), context_(context), report_(report) {}

  /// A file that has a record is checked under that record's options too.
  void replay_path(const std::string& path) {
    if (!leaves_out(path) && !replay_recorded(path, false)) replay_unrecorded(path);
  }

  void finish() {
    tensors_.finish();
    for (std::size_t index = first_file_; index < report_.files.size(); ++index) {
      if (!recorded_files_.contains(index)) remark_on(report_.files[index]);
    }
    if (options_.inputs && has_read_capture_ && !has_read_inputs_)
      report_.skip(*options_.inputs, "only HDF5 files, their dumps and tensor files take inputs",
                   Gap::Kind::inputs);
  }

 private:
  void fail(const std::string& path, const InputError& error) {
    report_.files.emplace_back(path).add_error(error);
  }

  /// An ignored dump takes its inputs with it.
  bool leaves_out(const std::string& path) {
    if (!report_.ignores_file(path)) return false;
    passed_over_.excuse_inputs_of(path);
    return true;
  }

  void replay_unrecorded(const std::string& path) {
    std::error_code ignored;
    if (holds_tensors(path, options_.inputs)) {
      has_read_inputs_ = true;
      tensors_.replay(path, false);
    } else if (path != "-" && std::filesystem::is_directory(path, ignored)) {
      replay_folder(path);
    } else {
      replay_capture(path, false);
    }
  }

  void replay_folder(const std::string& folder) {
    bool has_data = false;
    const std::uint64_t earlier_weak = report_.totals().weak;
    walk(folder,
         {.leaves_out =
              [&](const std::string& path) {
                const bool is_left_out = leaves_out(path);
                has_data = has_data || is_left_out;
                return is_left_out;
              },
          .on_file = [&](const std::string& path) { has_data = replay_found(path) || has_data; },
          .on_stray = [&](const std::string& path,
                          const char* cause) { report_.skip(path, cause, Gap::Kind::file); },
          .on_error = [&](const InputError& error) { fail(error.location().file, error); }});
    passed_over_.finish(report_.totals().weak > earlier_weak);
    if (!has_data) fail(folder, {folder, 0, "nothing was checked: the folder holds no captures"});
  }

  /// Returns false for a file that is not data.
  bool replay_found(const std::string& path) {
    if (replay_recorded(path, true)) return true;
    if (!is_tensor_file(tensor_kind(path))) return replay_capture(path, true);
    tensors_.replay(path, true);
    return true;
  }

  bool replay_capture(const std::string& path, bool is_in_folder) {
    if (context_.stop.stop_requested()) throw Stopped();
    const std::string name = TextFile::name_for(path);
    JudgeOptions judging = judging_;
    CaptureCheck check(name, std::bind_front(&ProfileLibrary::for_producer, &profiles_), judging,
                       report_);
    bool is_passed_over = false;
    bool is_hdf5 = false;
    read_into(check, name, [&] {
      CaptureFile capture(path);
      is_passed_over = is_in_folder && passed_over_.takes(path, capture);
      if (is_passed_over) return;
      const FileKind kind = capture.kind();
      is_hdf5 = kind == FileKind::hdf5;
      judging.is_read_back = is_hdf5;
      (takes_inputs(kind) ? has_read_inputs_ : has_read_capture_) = true;
      if (takes_inputs(kind) && !options_.inputs) passed_over_.excuse_inputs_of(path);
      capture.read(reading_, check);
      if (kind == FileKind::ddl || kind == FileKind::libhdf5_json)
        passed_over_.add_dump(path, check.dumped_files());
    });
    if (is_passed_over) return false;
    check.finish();
    if (is_hdf5) remark_on_version(report_.files.back());
    return true;
  }

  static void remark_on_version(FileReport& file) {
    if (file.counts.known == 0 || file.provenance.contains("version")) return;
    file.notes.push_back(
        message("it does not say which libhdf5 wrote it, so the known deviations of any one "
                "version pass; {} names the version",
                Option{"provenance", "version=VERSION"}));
  }

  /// Returns false, having done nothing, for a file that no record is about.
  bool replay_recorded(const std::string& path, bool is_in_folder) {
    if (const auto capture = filing::capture_recorded_by(path)) {
      std::error_code ignored;
      if (!std::filesystem::exists(*capture, ignored)) {
        fail(path, {path, 0,
                    "its capture " + *capture + " is missing; restore it, or remove this record"});
      } else if (!is_in_folder) {
        fail(path, {path, 0, "this is a record; name its capture, " + *capture});
      }
      return true;
    }
    try {
      const auto record = filing::record_of(path);
      if (!record) return is_in_folder && is_companion(path);
      replay_under(*record, path);
    } catch (const InputError& error) {
      fail(path, error);
    } catch (const std::invalid_argument& error) {
      fail(path, {filing::record_path(path), 0, cause_of(error)});
    }
    return true;
  }

  void replay_under(const filing::Record& record, const std::string& path) {
    const FileOptions options = with_record(options_, record, path);
    Replay as_filed(request_, options, context_, report_);
    as_filed.replay_unrecorded(path);
    as_filed.finish();
    has_read_inputs_ = has_read_inputs_ || as_filed.has_read_inputs_;
    passed_over_.add_dumps_of(as_filed.passed_over_);
    for (std::size_t index = as_filed.first_file_; index < report_.files.size(); ++index)
      recorded_files_.insert(index);
    // A shard that holds only scales is not listed.
    FileReport& file = report_.files.size() > as_filed.first_file_
                           ? report_.files[as_filed.first_file_]
                           : report_.files.emplace_back(path);
    const filing::OptionValues recorded = filing::recorded_options(record, path);
    for (const auto& [name, value] : values_of(options_)) {
      if (recorded.contains(name) && recorded.at(name) != value)
        file.notes.push_back(
            message("{} {} overrides its record's {}: {}", name, value, name, recorded.at(name)));
    }
    for (const InputError& change : filing::changes_since(record, path)) file.add_error(change);
  }

  bool is_companion(const std::filesystem::path& path) {
    const auto [folder, is_new] = companions_by_folder_.try_emplace(path.parent_path());
    if (is_new) folder->second = filing::companions_in(folder->first);
    return folder->second.contains(path.filename());
  }

  /// Says what the options meant for a file.
  void remark_on(FileReport& file) const {
    if (file.counts.mismatch > 0) {
      const std::string& whole = file.part_of.empty() ? file.path : file.part_of;
      const std::string path = whole.starts_with('-') ? "./" + whole : whole;
      file.diagnose =
          Invocation{"diagnose", path == "<stdin>" ? "-" : path, diagnosis_options(options_)};
    }
    if (file.is_skipped || file.counts.checked() == 0) return;
    if (const auto options = tensor_only_options(options_);
        file.tensors.empty() && !options.empty())
      file.notes.push_back(
          message("these apply only to tensor files: {}", Invocation{.options = options}));
    if (!file.tensors.empty() && (options_.profile.value_or("none") != "none" || options_.printf))
      file.notes.push_back(
          message("{} and {} do not apply to tensor files", Option{"profile"}, Option{"printf"}));
  }

  const ReplayRequest& request_;
  const FileOptions& options_;
  const Context& context_;
  Report& report_;
  TensorReplay tensors_{tensor_options_of(options_), context_, report_};
  ReadOptions reading_ = read_options_of(options_);
  JudgeOptions judging_{.tolerance = request_.tolerance,
                        .provenance = parse_provenance(options_.provenance)};
  ProfileLibrary profiles_{context_.profile_folder(), options_.profile};
  std::size_t first_file_ = report_.files.size();
  std::set<std::size_t> recorded_files_;
  PassedOver passed_over_{options_.inputs, report_};
  bool has_read_capture_ = false;
  bool has_read_inputs_ = false;
  std::map<std::filesystem::path, std::set<std::string>> companions_by_folder_;
};

}  // namespace

Report replay(const ReplayRequest& request, const Context& context) {
  const HostEnvironment default_environment;
  Report report{.strict = request.strict,
                .wants_complete = request.wants_complete,
                .ignore = IgnorePatterns(request.ignore),
                .tolerance = request.tolerance,
                .samples_wanted = request.samples_wanted};
  if (!request.only.empty()) report.only.emplace(request.only);
  Replay replay(request, request.options, context, report);
  for (const std::string& path : request.paths) replay.replay_path(path);
  if (request.paths.empty()) replay.replay_path(context.corpus);
  replay.finish();
  for (const std::string& pattern : report.ignore.unmatched()) {
    if (!report.files.empty())
      report.files.back().notes.push_back(
          message("{} matches nothing in this run", Option{"ignore", quote(pattern)}));
  }
  // A mistyped pattern would leave its tensors unchecked, and the run would pass.
  for (const std::string& pattern : report.only.value_or(IgnorePatterns()).unmatched()) {
    if (!report.files.empty())
      report.files.back().add_error(
          {report.files.back().path, 0,
           message("{} matches no tensor", Option{"only", quote(pattern)})});
  }
  return report;
}

}  // namespace halfulp::api
