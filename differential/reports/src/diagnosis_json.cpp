#include <algorithm>

#include "cause_totals.hpp"
#include "json_parts.hpp"
#include "reports/writers.hpp"

namespace halfulp::diagnosis {
namespace {

std::string diagnosis_json(Status status, const Document& diagnosis,
                           const std::vector<std::pair<std::string, const Remarks*>>& files,
                           const Spelling& spell) {
  Document document = {{"schema", 1},
                       {"result", result_name(status)},
                       {"diagnosis", diagnosis},
                       {"errors", Document::array()},
                       {"notes", Document::array()}};
  for (const auto& [name, remarks] : files) {
    for (const Remark& error : remarks->errors)
      append_remark(document["errors"], error.location, spell(error.text));
    for (const Message& note : remarks->notes)
      append_remark(document["notes"], {name}, spell(note));
  }
  return document_text(document);
}

Document witness_document(const Witness& witness) {
  Document object = Document::object();
  put_text(object, "location", witness.location.text());
  put_number(object, "input", show(witness.input));
  put_number(object, "observed", show_output(witness.observed));
  put_number(object, "expected", show_output(witness.expected));
  return object;
}

Document region_document(const Region& region) {
  Document object = Document::object();
  put_number(object, "first", show(Number{region.first}));
  put_number(object, "last", show(Number{region.last}));
  object["count"] = region.count;
  object["seen"] = region.seen;
  object["pattern"] = region.pattern.name;
  object["rule"] = region.pattern.rule;
  object["witness"] = witness_document(region.witness);
  return object;
}

Document cause_document(const Cause& cause) {
  Document object = Document::object();
  object["name"] = cause.name;
  object["rule"] = cause.rule;
  if (cause.witness || cause.count > 0) object["count"] = cause.count;
  if (cause.witness) object["witness"] = witness_document(*cause.witness);
  return object;
}

Document total_document(const CauseTotal& total) {
  Document object = cause_document(*total.example);
  object["count"] = total.values;
  object["conversions"] = total.conversions;
  if (total.example->witness)
    put_text(object["witness"], "function", total.example_from->provenance("function"));
  return object;
}

Document model_document(const FittedModel& model) {
  Document object = Document::object();
  for (const std::string_view key : Keys::names) {
    const bool is_always_shown =
        key == "from" || key == "to" || key == "round" || key == "overflow" || key == "preset";
    if (model.keys.has(key) &&
        (is_always_shown ||
         std::ranges::find(model.causes, key, &Cause::key) != model.causes.end()))
      object[std::string(key)] = model.keys.get(key);
  }
  object["faults"] = Document::array();
  object["causes"] = Document::array();
  for (const Cause& cause : model.causes) {
    if (cause.fault != nullptr) object["faults"].push_back(cause.fault->name);
    if (cause.is_statistical()) object["faults"].push_back(cause.name);
    object["causes"].push_back(cause_document(cause));
  }
  if (model.separation) {
    Document& separation = object["separation"];
    put_number(separation, "input", show(model.separation->input));
    put_number(separation, "first", show_output(model.separation->first_gives));
    put_number(separation, "this", show_output(model.separation->this_gives));
    separation["after_subnormal"] = model.separation->is_after_subnormal;
  }
  return object;
}

Document conversion_document(const Diagnosis& diagnosis) {
  Document object = Document::object();
  object["declared"] = diagnosis.declared.keys.text();
  put_text(object, "function", diagnosis.provenance("function"));
  object["explained"] = diagnosis.explained;
  object["of"] = diagnosis.of;
  object["unspecified"] = diagnosis.unspecified;
  object["confirmed"] = diagnosis.confirmed;
  object["order_dependent"] = diagnosis.depends_on_order();
  if (const auto& conflict = diagnosis.conflict) {
    put_number(object["conflict"], "input", show(conflict->input));
    put_number(object["conflict"], "first", show_output(conflict->first));
    put_number(object["conflict"], "second", show_output(conflict->second));
  }
  if (diagnosis.fairness) {
    object["stochastic"] = fairness_document(*diagnosis.fairness);
    object["stochastic"]["not_neighbours"] = diagnosis.not_neighbours;
  }
  object["models"] = Document::array();
  for (const FittedModel& model : diagnosis.models)
    object["models"].push_back(model_document(model));
  object["remainder"] = Document::array();
  for (const RemainderGroup& group : diagnosis.remainder) {
    Document& entry = object["remainder"].emplace_back();
    entry["kind"] = group.kind;
    entry["count"] = group.count;
    entry["witness"] = witness_document(group.witness);
  }
  object["regions"] = Document::array();
  for (const Region& region : diagnosis.regions)
    object["regions"].push_back(region_document(region));
  return object;
}

}  // namespace

std::string findings_json(const Findings& findings, const Spelling& spell) {
  Document summary = Document::object();
  summary["explained"] = findings.explained();
  summary["of"] = findings.of();
  summary["order_dependent"] =
      std::ranges::any_of(findings.conversions, &Diagnosis::depends_on_order);
  summary["causes"] = Document::array();
  for (const CauseTotal& total : cause_totals(findings))
    summary["causes"].push_back(total_document(total));
  summary["models"] = Document::array();
  summary["conversions"] = Document::array();
  for (const Diagnosis& diagnosis : findings.conversions) {
    if (diagnosis.of == 0) continue;
    summary["conversions"].push_back(conversion_document(diagnosis));
    for (const FittedModel& model : diagnosis.models) {
      summary["models"].push_back(model_document(model));
      if (findings.conversions.size() > 1) break;
    }
  }
  summary["contradictions"] = Document::array();
  for (const Remark& remark : findings.contradictions)
    append_remark(summary["contradictions"], remark.location, spell(remark.text));
  return diagnosis_json(findings.status(), summary, {{spell(findings.subject), &findings}}, spell);
}

std::string findings_json(const Report& report, const Spelling& spell) {
  const TensorFindings findings(report);
  Document summary = {
      {"explained", findings.explained}, {"of", findings.of}, {"models", Document::array()}};
  for (const TensorFindings::Group& group : findings.groups) {
    Document& model = summary["models"].emplace_back(tensor_model_document(group.model));
    for (const TensorReport* tensor : group.tensors) model["tensors"].push_back(tensor->name);
  }
  put_tensors(summary, report, spell);
  std::vector<std::pair<std::string, const Remarks*>> files;
  files.reserve(report.files.size());
  for (const FileReport& file : report.files) files.emplace_back(file.path, &file);
  return diagnosis_json(findings.status, summary, files, spell);
}

}  // namespace halfulp::diagnosis
