#pragma once

// What the JSON of reports, diagnoses and records has in common.

#include <string>

#include "reports/documents.hpp"
#include "reports/phrases.hpp"

namespace halfulp {

const char* result_name(Status status);
Document fairness_document(const Fairness& fairness);
Document summary_document(const Counts& counts);
/// Adds nothing if `text` is empty.
void put_text(Document& object, const std::string& key, const std::string& text);
/// Adds KEY, which is the bits if there are any, else the text, else null; KEY_value; and
/// KEY_flags.
void put_number(Document& object, const std::string& key, const Shown& shown);
void append_remark(Document& list, const Location& location, const std::string& text);
Document tensor_model_document(const TensorModel& model);
/// Adds "tensors", if there are any.
void put_tensors(Document& document, const Report& report, const Spelling& spell);

}  // namespace halfulp
