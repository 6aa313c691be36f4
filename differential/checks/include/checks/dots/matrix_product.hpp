#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checks/judge.hpp"
#include "model/report.hpp"

namespace halfulp {

/// Bit patterns, with result = a * b + c.
struct MatrixProduct {
  using Lines = std::vector<std::vector<std::uint64_t>>;

  Lines rows;                          ///< Of a, for each matrix of a batch in turn.
  Lines columns;                       ///< Of b: either of one matrix, or of each in turn.
  std::vector<std::uint64_t> addends;  ///< One for each result, or none.
  std::vector<std::uint64_t> results;  ///< In row-major order.
  Shape shape;                         ///< Of the results.
  std::size_t rows_in_a_matrix = 0;
};

/// Adds a file with this name to `report`. Machine arithmetic passes what is plainly right, and the
/// oracle decides the rest and a sample of that. `on_progress` is told of each share that is done.
void check_product(const MatrixProduct& product, const Keys& keys, std::size_t threads,
                   const std::function<void(double)>& on_progress, FileReport file, Report& report);

}  // namespace halfulp
