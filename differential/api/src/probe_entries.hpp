#pragma once

#include <string>

#include "model/layout.hpp"
#include "model/report.hpp"

namespace halfulp::api {

/// Adds the findings of one call, whose report is `call`, to its probe's entry in `file`. A call
/// that fails for another cause gets an entry of its own. An entry keeps one witness of each kind.
void enter_call(const std::string& probe, const tensors::Layout& layout, FileReport call,
                FileReport& file);

}  // namespace halfulp::api
