#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/context.hpp"
#include "option_use.hpp"
#include "readers/tensor_set.hpp"
#include "related_originals.hpp"
#include "rule_precedents.hpp"
#include "tensor_statements.hpp"
#include "tensor_verdict.hpp"

namespace halfulp::api {

/// Gives each tensor of a set its claim, and its verdict under that claim.
class TensorJudge {
 public:
  TensorJudge(const tensors::TensorOptions& options, const Context& context, Report& report);

  /// Both must stay as they are until the next call.
  void use(const tensors::TensorSet& set, const tensors::Originals& originals);
  void judge(const TensorParts& parts, FileReport& file);
  /// For a tensor that is in no set, and whose layout is known. It ends the use of a set.
  void judge_alone(const tensors::Layout& layout, const tensors::TensorOptions& options,
                   FileReport& file, std::function<void(double)> on_progress = {});
  /// For a set that is a whole checkpoint: enters a mismatch if nothing in it was quantised as
  /// declared.
  void judge_whole(FileReport& file) const;
  /// Reports the options that applied to nothing, and what only all the tensors together show.
  void finish() const;

 private:
  void judge_without_original(const TensorParts& parts, FileReport& file) const;
  bool is_plain_cast(const TensorParts& parts, const Tensor& original);
  [[nodiscard]] std::vector<tensors::Layout> layouts_for(const TensorParts& parts,
                                                         const Tensor& original,
                                                         const Premises& premises) const;
  std::size_t likeliest_for_experts(std::vector<tensors::Layout> layouts, const Premises& premises);
  TensorVerdict verdict_on(const std::vector<tensors::Layout>& layouts, const Premises& premises);
  void judge_layouts(const std::vector<tensors::Layout>& layouts, const Premises& premises,
                     FileReport& file);

  const tensors::TensorOptions& options_;
  const Context& context_;
  Report& report_;
  tensors::Workers workers_;
  OptionUse option_use_;

  const tensors::TensorSet* set_ = nullptr;
  const tensors::Originals* originals_ = nullptr;
  std::unique_ptr<Statements> statements_;
  std::unique_ptr<RelatedOriginals> related_;
  RulePrecedents precedents_;
  std::unique_ptr<FairnessTally> of_small_tensors_;   // Each too small for a test of fairness.
  std::map<std::string, std::size_t> view_of_stack_;  // The one by which a slice of it has passed.
};

}  // namespace halfulp::api
