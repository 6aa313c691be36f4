#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/report.hpp"
#include "readers/capture_file.hpp"

namespace halfulp::api {

/// Accounts for the files in folders that are no captures, and for HDF5 files without inputs. Some
/// only serve a dump or an HDF5 file, and leave a gap if none turns up.
class PassedOver {
 public:
  /// `inputs` is the file that the user gave as every dump's inputs.
  PassedOver(std::optional<std::string> inputs, Report& report)
      : inputs_(std::move(inputs)), report_(report) {}

  /// Returns false if the file must be read as a capture.
  bool takes(const std::string& path, const CaptureFile& file);
  /// Records a dump that was read, with the HDF5 files that it says it shows.
  void add_dump(const std::string& path, const std::set<std::string>& shown);
  void add_dumps_of(PassedOver& other) { dumped_.merge(other.dumped_); }
  /// Records that the inputs beside `dump` need no other use.
  void excuse_inputs_of(const std::string& dump);
  /// Lists the files that no dump needed.
  void finish(bool has_weak_dump);

 private:
  bool takes_hdf5(const std::string& path);
  [[nodiscard]] bool is_given_as_inputs(const std::string& path) const;

  std::optional<std::string> inputs_;
  Report& report_;
  std::vector<std::string> found_inputs_;
  std::vector<std::string> found_hdf5_;
  std::set<std::string> used_inputs_;
  std::set<std::string> dumped_;  // HDF5 files, with or without their endings.
};

}  // namespace halfulp::api
