#include "json_parts.hpp"

#include <algorithm>
#include <limits>

#include "tensors/wording.hpp"

namespace halfulp {
namespace {

/// JSON has no infinity.
double json_number(double number) { return std::min(number, std::numeric_limits<double>::max()); }

void put_comparison(Document& object, const TensorReport& tensor) {
  object["from"] = tensor.from;
  object.update(tensor_model_document(tensor.judged_by));
  object.erase("faults");
  put_text(object, "layout", tensor.layout);
  put_text(object, "departure", tensor.departure);
  object.update({{"scales", tensor.scales},
                 {"trusted_scales", tensor.trusted_scales},
                 {"clipped", tensor.clipped},
                 {"clipped_share", share_of(tensor.clipped, value_count(tensor))},
                 {"zeroed", tensor.zeroed},
                 {"zeroed_share", share_of(tensor.zeroed, value_count(tensor))},
                 {"largest_error", tensor.largest_error}});
  put_text(object, "largest_error_at", tensor.largest_error_at);
  object["relative_error"] = json_number(relative_error_of(tensor));
  if (tensor.error_limit) object["error_limit"] = json_number(*tensor.error_limit);
}

Document tensor_document(const std::string& path, const TensorReport& tensor,
                         const Spelling& spell) {
  Document object = {{"name", tensor.name},
                     {"file", path},
                     {"verdict", verdict_word(tensor)},
                     {"summary", summary_document(tensor.counts)},
                     {"values", value_count(tensor)},
                     {"claim", claim_name(tensor)}};
  put_text(object, "declared_in", tensor.declared_in);
  put_text(object, "reason", spell(tensor.reason));
  if (was_compared(tensor)) put_comparison(object, tensor);
  put_text(object, "extent", tensor.extent);
  if (was_compared(tensor) || tensor.counts.mismatch > 0)
    object["unexplained"] = tensor.unexplained;
  for (const TensorModel& model : tensor.models)
    object["models"].push_back(tensor_model_document(model));
  if (!tensor.models.empty()) put_text(object, "fault_detail", tensor.fault_detail);
  return object;
}

}  // namespace

std::string document_text(const Document& document) {
  return document.dump(2, ' ', false, Document::error_handler_t::replace) + '\n';
}

const char* result_name(Status status) {
  if (status == Status::passed) return "pass";
  return status == Status::failed ? "fail" : "error";
}

Document fairness_document(const Fairness& fairness) {
  Document faults = Document::array();
  for (const auto& [name, detail] : fairness.faults)
    faults.push_back({{"name", name}, {"detail", detail}});
  return {{"values", fairness.values},
          {"bias", fairness.bias},
          {"allowed_bias", fairness.allowed_bias},
          {"least_visible_bias", fairness.least_visible_bias},
          {"conclusive", fairness.is_conclusive},
          {"faults", faults}};
}

Document summary_document(const Counts& counts) {
  return {{"checked", counts.checked()}, {"match", counts.match},
          {"known", counts.known},       {"unspecified", counts.unspecified},
          {"mismatch", counts.mismatch}, {"unchecked", counts.unchecked}};
}

void put_text(Document& object, const std::string& key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void put_number(Document& object, const std::string& key, const Shown& shown) {
  object[key] = nullptr;
  put_text(object, key, shown.bits.empty() ? shown.value : shown.bits);
  put_text(object, key + "_value", shown.value);
  put_text(object, key + "_flags", shown.flags);
}

void append_remark(Document& list, const Location& location, const std::string& text) {
  list.push_back({{"location", location.text()}, {"message", text}});
}

Document tensor_model_document(const TensorModel& model) {
  Document object = Document::object();
  for (const auto& [key, text] : {std::pair{"to", model.to},
                                  {"round", model.round},
                                  {"overflow", model.overflow},
                                  {"scale", model.scale},
                                  {"tensor_scale", model.tensor_scale},
                                  {"recipe", model.recipe},
                                  {"packing", model.packing}})
    put_text(object, key, text);
  object["faults"] = Document::array();
  for (const std::string& id : model.faults) object["faults"].push_back(id.substr(0, id.find(':')));
  return object;
}

void put_tensors(Document& document, const Report& report, const Spelling& spell) {
  for (const FileReport& file : report.files) {
    for (const TensorReport& tensor : file.tensors)
      document["tensors"].push_back(tensor_document(file.path, tensor, spell));
  }
}

}  // namespace halfulp
