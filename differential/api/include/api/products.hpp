#pragma once

#include <cstdint>
#include <optional>

#include "api/context.hpp"
#include "model/array.hpp"
#include "model/report.hpp"

namespace halfulp::api {

/// result = a @ b + c, with the shapes of numpy's matmul.
struct MatmulRequest {
  Array a;
  Array b;
  Array result;
  std::optional<Array> c = {};  ///< In the result's format, and broadcast to its shape.
  /// Those of a dot product. `from` and `to` may be left to the arrays' formats.
  Keys keys = {};
  std::optional<std::uint64_t> tolerance = {};
};

/// Throws std::invalid_argument if the arrays do not fit each other or the keys.
Report check_matmul(const MatmulRequest& request, const Context& context);

}  // namespace halfulp::api
