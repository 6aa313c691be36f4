#pragma once

#include "model/diagnosis.hpp"

namespace halfulp::diagnosis {

/// Asks it directed dot products of `length` terms. Throws ConverterFailure.
Diagnosis diagnose_dot_function(const Keys& declared, const DotFunction& function,
                                std::size_t length);

}  // namespace halfulp::diagnosis
