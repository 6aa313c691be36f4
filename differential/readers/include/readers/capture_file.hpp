#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/observation.hpp"
#include "readers/file_kind.hpp"
#include "readers/read_options.hpp"
#include "support/json.hpp"
#include "support/text_file.hpp"

namespace halfulp {

/// A text file or an HDF5 file, whose kind has been found from its content.
class CaptureFile {
 public:
  /// "-" is standard input. Throws InputError.
  explicit CaptureFile(const std::string& path);

  [[nodiscard]] FileKind kind() const { return kind_; }
  [[nodiscard]] const std::string& name() const { return file_.name(); }
  /// Its first bytes, until it is read.
  [[nodiscard]] std::string_view start() const { return file_.start(); }

  /// For a file of unknown kind that shows what it is: that, and what to do about it.
  [[nodiscard]] std::optional<std::string_view> likely_origin() const { return likely_origin_; }

  /// Throws InputError if it is not a capture, or where it cannot go on.
  void read(const ReadOptions& options, Sink& sink);

 private:
  /// Whether a key or a column's name, with no whole header, makes it a pairs file.
  enum class Hints : bool { do_not_count, count };

  FileKind detect();
  FileKind detect_below_log();
  FileKind detect_by_lines(Hints hints);

  TextFile file_;
  Json json_;
  std::optional<std::string_view> likely_origin_;
  bool has_unread_lines_ = false;
  FileKind kind_;
};

/// Runs `read`, and gives `sink` whatever error stops it.
void read_into(Sink& sink, const std::string& name, const std::function<void()>& read);

}  // namespace halfulp
