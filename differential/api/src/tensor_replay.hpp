#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "api/context.hpp"
#include "readers/tensor_set.hpp"
#include "tensor_judge.hpp"

namespace halfulp::api {

/// Checks tensor files against their originals, into a report. Bad input goes there too.
class TensorReplay {
 public:
  TensorReplay(tensors::TensorOptions options, const Context& context, Report& report)
      : stated_(std::move(options)),
        options_(stated_),
        report_(report),
        judge_(options_, context, report) {}

  /// A file, or a checkpoint's folder. `is_in_folder` says that a walk came upon it.
  void replay(const std::string& path, bool is_in_folder);
  /// Reports the originals that nothing was a counterpart of, the files that were left out or are
  /// missing, and options that applied to nothing.
  void finish();

 private:
  void replay_checkpoint(const std::string& folder);
  [[nodiscard]] bool is_in_set(const std::string& path) const;
  void replay_file(const std::string& path, const std::vector<std::string>& companions);
  void use_set_of(const std::string& path, std::vector<std::string> paths);
  void use_originals_for(const std::string& path);
  void report_unmatched(const Tensor& original, FileReport& file) const;
  void report_unmatched();
  void excuse_originals_of(const std::string& path);
  bool ignores(const std::string& name, const Tensor& stored, FileReport& file);
  void add_omissions_from(const std::string& path, Gap::Kind kind_of_files);
  void report_omissions();

  tensors::TensorOptions stated_;
  tensors::TensorOptions options_;  // With the claim that generated inputs hold.
  Report& report_;
  TensorJudge judge_;
  std::string originals_path_;
  tensors::Originals originals_;
  tensors::TensorSet set_;
  std::map<std::filesystem::path, std::vector<const TensorParts*>> parts_by_file_;
  std::set<std::string> matched_;
  std::vector<InputError> errors_elsewhere_;  // In an index, a config or a missing shard.
  std::vector<Gap> omissions_;                // Of files that a later path may still account for.
  std::set<std::filesystem::path> accounted_for_;
  std::optional<std::size_t> last_file_;  // In the report.
};

}  // namespace halfulp::api
