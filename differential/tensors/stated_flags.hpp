#pragma once

#include <set>
#include <string>

#include "tensors/checking/finding.hpp"

namespace halfulp::tensors {

/// Keeps a flag from being dropped in silence. A checkpoint mixes formats, so a flag need not apply
/// to every tensor, but one that applies to none has checked nothing of what the user meant.
class StatedFlags {
 public:
  /// Counts the flags that a tensor was judged by, and notes where they and its file differ.
  void add(const TensorOptions& options, Finding& finding);

  /// Adds an error for each flag that has applied to nothing.
  void finish(Report& report);

 private:
  void count(const std::string& flag, bool applies);
  void add_format(const TensorOptions& options, Finding& finding);
  void add_element(const TensorOptions& options, Finding& finding);
  void add_tensor_scale(const TensorOptions& options, const Layout& layout);

  std::set<std::string> stated_;
  std::set<std::string> applied_;
  std::set<std::string> formats_;
};

}  // namespace halfulp::tensors
