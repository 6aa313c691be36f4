#include <algorithm>

#include "reports/ordering.hpp"
#include "reports/tensor_writers.hpp"

namespace halfulp {

TensorDiagnosis diagnose_tensors(const Report& report) {
  TensorDiagnosis diagnosis;
  std::vector<TensorGroup>& groups = diagnosis.groups;
  for (const FileReport& file : report.files) {
    for (const TensorReport& tensor : file.tensors) {
      diagnosis.of += tensor.explained_of();
      diagnosis.explained += tensor.explained();
      for (const TensorModel& model : tensor.models) {
        auto group = std::find_if(groups.begin(), groups.end(),
                                  [&](const TensorGroup& other) { return other.model == model; });
        if (group == groups.end()) group = groups.insert(group, {model});
        group->tensors.push_back(&tensor);
      }
    }
  }
  // Tensors that were only copied say nothing of the quantiser.
  move_to_front(groups,
                [](const TensorGroup& group) { return group.model.to != group.tensors[0]->from; });
  if (diagnosis.explained < diagnosis.of) diagnosis.status = Status::failed;
  if (report.status() == Status::unusable) diagnosis.status = Status::unusable;
  return diagnosis;
}

}  // namespace halfulp
