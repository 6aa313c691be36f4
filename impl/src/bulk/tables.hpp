#pragma once

#include <optional>

#include "plan.hpp"

namespace halfulp::bulk {

/// From a one-byte float to f32, f16 or bf16, if tables can give the scalar converter's every
/// result.
std::optional<WidenTables> plan_tables(const Conversion& conversion);

}  // namespace halfulp::bulk
