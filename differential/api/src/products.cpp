#include "api/products.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "checks/dots/matrix_product.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "impl/elements.hpp"
#include "support/host_environment.hpp"

namespace halfulp::api {
namespace {

/// Sets `key` from the array, unless it is stated. Then the array must be able to hold that format.
void take_format(Keys& keys, const char* key, const Array& array, std::string_view name) {
  if (!keys.has(key) && !array.format)
    throw UsageError(
        message("{} holds plain codes, so {} must name their format", name, Option{key}));
  if (!keys.has(key)) keys.set(key, format_name(array.format.value_or(Format{})));
  const Format format = parse_format(keys.get(key));
  // tf32 has no type of its own, and a unit reads only the top bits of an f32.
  const bool fits = array.format
                        ? *array.format == format || (*array.format == f32 && format == tf32)
                        : array.element_size == format.element_size();
  if (fits) return;
  throw std::invalid_argument(
      fmt::format("{} must hold {}, but holds {}", name, format_name(format),
                  array.format ? format_name(*array.format)
                               : fmt::format("codes of {} bytes", array.element_size)));
}

std::uint64_t element_of(const Array& array, std::size_t index) {
  return load_element(array.bytes.data(), array.element_size, index);
}

/// With a vector as one row or one column.
struct Matrices {
  Shape batch;
  std::size_t rows = 1;
  std::size_t columns = 1;

  Matrices(const Array& array, bool is_row_if_vector) : batch(array.shape) {
    if (batch.empty() || array.bytes.empty())
      throw std::invalid_argument("a and b must each have an axis, and may not be empty");
    const bool is_vector = batch.size() == 1;
    const auto take_last_axis = [&] {
      const std::size_t size = batch.back();
      batch.pop_back();
      return size;
    };
    if (!is_vector || is_row_if_vector) columns = take_last_axis();
    if (!is_vector || !is_row_if_vector) rows = take_last_axis();
  }
};

/// As numpy broadcasts, if it can.
std::optional<Shape> common_shape(Shape x, Shape y) {
  if (x.size() < y.size()) std::swap(x, y);
  auto size = x.rbegin();
  for (auto other = y.rbegin(); other != y.rend(); ++other, ++size) {
    if (*size != *other && *size != 1 && *other != 1) return std::nullopt;
    if (*size == 1) *size = *other;
  }
  return x;
}

/// Which element of `shape` is at `index` once it is broadcast to `whole`.
std::size_t index_before_broadcast(std::size_t index, const Shape& shape, const Shape& whole) {
  std::size_t found = 0;
  std::size_t stride = 1;
  auto length = whole.rbegin();
  for (auto size = shape.rbegin(); size != shape.rend(); ++size, ++length) {
    found += index % *length % *size * stride;
    stride *= *size;
    index /= *length;
  }
  return found;
}

Shape batch_of(const MatmulRequest& request, const Matrices& a, const Matrices& b) {
  const auto batch = common_shape(a.batch, b.batch);
  if (batch && a.columns == b.rows) return *batch;
  throw std::invalid_argument(fmt::format(
      "a has the shape {} and b {}, but {}", list_text(request.a.shape), list_text(request.b.shape),
      batch ? fmt::format("b must have {} rows", a.columns) : "their batches must broadcast"));
}

Shape shape_of_result(const MatmulRequest& request, Shape shape, const Matrices& a,
                      const Matrices& b) {
  if (request.a.shape.size() > 1) shape.push_back(a.rows);
  if (request.b.shape.size() > 1) shape.push_back(b.columns);
  if (shape != request.result.shape) {
    throw std::invalid_argument(fmt::format("the result must have the shape {}, but has {}",
                                            list_text(shape), list_text(request.result.shape)));
  }
  if (request.c && common_shape(request.c->shape, shape) != shape) {
    throw std::invalid_argument(fmt::format("c has the shape {}, which does not broadcast to {}",
                                            list_text(request.c->shape), list_text(shape)));
  }
  return shape;
}

std::vector<std::uint64_t> line_of(const Array& array, std::size_t first, std::size_t stride,
                                   std::size_t length) {
  std::vector<std::uint64_t> line(length);
  for (std::size_t i = 0; i < length; ++i) line[i] = element_of(array, first + i * stride);
  return line;
}

MatrixProduct product_of(const MatmulRequest& request) {
  const Matrices a(request.a, true);
  const Matrices b(request.b, false);
  const Shape batch = batch_of(request, a, b);
  MatrixProduct product{.shape = shape_of_result(request, batch, a, b), .rows_in_a_matrix = a.rows};
  const std::size_t count = request.result.bytes.size() / request.result.element_size;
  for (std::size_t matrix = 0; matrix < count / (a.rows * b.columns); ++matrix) {
    const std::size_t in_a = index_before_broadcast(matrix, a.batch, batch) * a.rows * a.columns;
    const std::size_t in_b = index_before_broadcast(matrix, b.batch, batch) * b.rows * b.columns;
    for (std::size_t row = 0; row < a.rows; ++row)
      product.rows.push_back(line_of(request.a, in_a + row * a.columns, 1, a.columns));
    if (matrix > 0 && b.batch.empty()) continue;
    for (std::size_t column = 0; column < b.columns; ++column)
      product.columns.push_back(line_of(request.b, in_b + column, b.columns, b.rows));
  }
  product.results = line_of(request.result, 0, 1, count);
  for (std::size_t i = 0; request.c && i < count; ++i)
    product.addends.push_back(
        element_of(*request.c, index_before_broadcast(i, request.c->shape, product.shape)));
  return product;
}

}  // namespace

Report check_matmul(const MatmulRequest& request, const Context& context) {
  const HostEnvironment default_environment;
  Keys keys = Keys::parse("op=dot").overridden_by(request.keys);
  if (keys.op() != Op::dot) throw std::invalid_argument("a matrix product's op is dot");
  if (keys.has_unknown_bits())
    throw std::invalid_argument("the fairness of a matrix product's rounding cannot be checked");
  take_format(keys, "from", request.a, "a");
  take_format(keys, "from", request.b, "b");
  take_format(keys, "to", request.result, "the result");
  if (request.c) take_format(keys, "to", *request.c, "c");
  Report report{.tolerance = request.tolerance};
  std::atomic<double> done = 0;
  check_product(
      product_of(request), keys, context.threads,
      [&](double share) { context.reach("checking", done += share); }, FileReport("matmul"),
      report);
  // An element's place names its row and column, which are too long to list.
  for (Failure& failure : report.files.back().failures) failure.input.operands.clear();
  if (report.bound) report.bound->worst.input.operands.clear();
  return report;
}

}  // namespace halfulp::api
