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
    for (std::size_t* size : {&columns, &rows}) {
      if (is_vector && (size == &columns) != is_row_if_vector) continue;
      *size = batch.back();
      batch.pop_back();
    }
  }
};

Shape shape_of_result(const MatmulRequest& request, const Matrices& a, const Matrices& b) {
  if (a.columns != b.rows || (!b.batch.empty() && a.batch != b.batch)) {
    throw std::invalid_argument(fmt::format(
        "a has the shape {} and b {}, but b must have {} rows, and either no batch or that of a",
        list_text(request.a.shape), list_text(request.b.shape), a.columns));
  }
  Shape shape = a.batch;
  if (request.a.shape.size() > 1) shape.push_back(a.rows);
  if (request.b.shape.size() > 1) shape.push_back(b.columns);
  if (shape != request.result.shape) {
    throw std::invalid_argument(fmt::format("the result must have the shape {}, but has {}",
                                            list_text(shape), list_text(request.result.shape)));
  }
  if (request.c &&
      (request.c->shape.size() > shape.size() ||
       !std::equal(request.c->shape.rbegin(), request.c->shape.rend(), shape.rbegin()))) {
    throw std::invalid_argument(fmt::format("c must have the shape {} or the end of it, but has {}",
                                            list_text(shape), list_text(request.c->shape)));
  }
  return shape;
}

MatrixProduct product_of(const MatmulRequest& request) {
  const Matrices a(request.a, true);
  const Matrices b(request.b, false);
  MatrixProduct product{.shape = shape_of_result(request, a, b), .rows_in_a_matrix = a.rows};
  const auto count = [](const Array& array) { return array.bytes.size() / array.element_size; };
  product.rows.resize(count(request.a) / a.columns);
  for (std::size_t i = 0; i < count(request.a); ++i)
    product.rows[i / a.columns].push_back(element_of(request.a, i));
  product.columns.resize(count(request.b) / b.rows);
  for (std::size_t i = 0; i < count(request.b); ++i)
    product.columns[i / (b.rows * b.columns) * b.columns + i % b.columns].push_back(
        element_of(request.b, i));
  for (std::size_t i = 0; i < count(request.result); ++i) {
    product.results.push_back(element_of(request.result, i));
    if (request.c) product.addends.push_back(element_of(*request.c, i % count(*request.c)));
  }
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
  return report;
}

}  // namespace halfulp::api
