#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/report.hpp"
#include "tensors/checking/answers.hpp"
#include "tensors/layouts/naming.hpp"
#include "tensors/originals.hpp"
#include "tensors/stated_flags.hpp"

namespace halfulp::tensors {

/// Checks tensor files against their originals. Bad input goes into the report.
class TensorReplayer {
 public:
  explicit TensorReplayer(TensorOptions options) : options_(std::move(options)) {}

  /// `is_in_folder` says that a search came upon the path.
  [[nodiscard]] bool is_for_tensors(const std::string& path, bool is_in_folder) const;

  /// Checks a file, or a folder if the originals are tensors. Returns false, having done nothing,
  /// if `path` is for another reader.
  bool replay(const std::string& path, bool is_in_folder, Report& report);

  /// Reports the originals that nothing was a counterpart of, and flags that applied to nothing.
  void finish(Report& report);

 private:
  /// Files whose tensors may be parts of each other.
  struct FileSet {
    std::vector<std::string> paths;
    Checkpoint tensors;
    std::vector<InputError> errors;
    std::vector<std::string> notes;
    std::vector<Parts> parts;
    std::deque<Tensor> side_tensors;  // From --scales-from and --tensor-scale.
  };

  void replay_folder(const std::string& folder, Report& report);
  void replay_file(const std::string& path, std::vector<std::string> set, Report& report);
  void use_originals_for(const std::string& path, Report& report);
  void open_set(std::vector<std::string> paths);
  void find_parts(bool is_unnamed);
  void check(const Parts& parts, FileReport& file);
  void report_unmatched(Report& report);

  TensorOptions options_;
  StatedFlags flags_;
  Answers answers_;
  std::string originals_path_;
  Originals originals_;
  std::set<std::string> matched_;
  std::optional<std::size_t> last_file_;  // In the report.
  FileSet set_;
};

}  // namespace halfulp::tensors
