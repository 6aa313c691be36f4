#pragma once

#include "model/diagnosis.hpp"
#include "model/subject.hpp"

namespace halfulp::diagnosis {

/// As diagnose_converter(), for an operation other than a dot product.
Diagnosis diagnose_operation(const Keys& declared, Subject& subject);

}  // namespace halfulp::diagnosis
