#include "callables.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>

#include "halfulp/names.hpp"
#include "impl/elements.hpp"
#include "memory.hpp"
#include "subjects/buffers.hpp"

namespace halfulp::python {
namespace {

/// The function may change its argument or keep it, so it never sees the caller's buffer.
nb::object copy_for_python(const void* bytes, std::size_t size) {
  const NewBytes copy(size, reinterpret_cast<std::uintptr_t>(bytes) % cache_line);
  std::copy_n(static_cast<const std::uint8_t*>(bytes), size, copy.data);
  return copy.array;
}

std::vector<OutputRun> runs_on_host(nb::handle subject, std::size_t out_size, std::uint32_t first,
                                    std::uint64_t count) {
  // Long enough to hide the cost of a call, and short enough to stay in the cache.
  constexpr std::uint64_t longest = 1 << 18;
  const std::size_t length = std::min(count, longest);
  const NewBytes in(length * sizeof first);
  fill_counting(in.data, first, length);
  const Bytes out(subject.attr("convert")(in.array));
  out.require_size(length * out_size);
  std::vector<OutputRun> runs;
  append_runs(runs, out.data(), out_size, length);
  return runs;
}

std::vector<OutputRun> runs_on_device(nb::handle subject, std::uint32_t first,
                                      std::uint64_t count) {
  const Bytes pairs(subject.attr("find_runs")(first, count));
  std::vector<OutputRun> runs(pairs.size() / sizeof(OutputRun));
  pairs.require_size(runs.size() * sizeof(OutputRun));
  std::copy_n(pairs.data(), pairs.size(), reinterpret_cast<std::uint8_t*>(runs.data()));
  return runs;
}

/// `method` takes a list with the bytes of each operand.
WiredFunction wired_function_of(nb::handle subject, const char* method, auto... more) {
  return [=](std::span<const std::span<const std::uint8_t>> operands, std::span<std::uint8_t> out) {
    const nb::gil_scoped_acquire locked;
    nb::list arrays;
    for (const auto& bytes : operands) arrays.append(copy_for_python(bytes.data(), bytes.size()));
    const Bytes results(subject.attr(method)(arrays, more...));
    results.require_size(out.size());
    std::ranges::copy(results.span(), out.begin());
  };
}

DotFunction dot_function_of(nb::handle subject, ElementSizes sizes) {
  return [=](std::span<const Terms> rows) {
    std::vector<std::uint64_t> sums(rows.size());
    if (rows.empty()) return sums;
    const std::size_t length = rows.front().a.size();
    const nb::gil_scoped_acquire locked;
    const NewBytes a(rows.size() * length * sizes.in);
    const NewBytes b(rows.size() * length * sizes.in);
    const NewBytes c(rows.size() * sizes.out);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t i = 0; i < length; ++i) {
        store_element(a.data, sizes.in, row * length + i, rows[row].a.at(i));
        store_element(b.data, sizes.in, row * length + i, rows[row].b.at(i));
      }
      store_element(c.data, sizes.out, row, rows[row].operands.c);
    }
    const Bytes results(subject.attr("dot")(a.array, b.array, c.array));
    results.require_size(rows.size() * sizes.out);
    for (std::size_t row = 0; row < rows.size(); ++row)
      sums[row] = load_element(results.data(), sizes.out, row);
    return sums;
  };
}

/// The function may write over its results in its next call.
Array copy_of(nb::handle host_array) {
  Array array = view_of(host_array);
  const auto bytes =
      std::make_shared<const std::vector<std::uint8_t>>(array.bytes.begin(), array.bytes.end());
  array.bytes = *bytes;
  array.owner = bytes;
  return array;
}

}  // namespace

ConverterSpec converter_of(nb::handle subject, Op op, Keywords& keywords) {
  const ElementSizes sizes{nb::cast<std::size_t>(subject.attr("in_size")),
                           nb::cast<std::size_t>(subject.attr("out_size"))};
  const bool finds_runs = nb::cast<bool>(subject.attr("finds_runs"));
  ConverterSpec spec;
  spec.wiring = {.lanes = keywords.number("lanes"),
                 .lane_order = keywords.text("lane-order"),
                 .supplies_random = keywords.flag("supply-random"),
                 .ignores_spare_bits = keywords.flag("ignore-spare-bits")};
  spec.length = keywords.number("length");
  if (op == Op::dot) {
    spec.dot = dot_function_of(subject, sizes);
    return spec;
  }
  if (op != Op::convert) {
    spec.wired_function = wired_function_of(subject, "operate");
    return spec;
  }
  spec.function = [=](const void* in, void* out, std::size_t count, std::uint64_t /*index*/) {
    const nb::gil_scoped_acquire locked;
    const Bytes results(subject.attr("convert")(copy_for_python(in, count * sizes.in)));
    results.require_size(count * sizes.out);
    std::copy_n(results.data(), results.size(), static_cast<std::uint8_t*>(out));
  };
  if (spec.wiring.has_other_operands()) {
    // An array has whole bytes for each element.
    if (spec.wiring.lanes && nb::cast<bool>(subject.attr("has_narrow_lanes")))
      spec.wiring.lane_bits = 8;
    spec.wired_function = wired_function_of(subject, "convert_wired", spec.wiring.lane_count());
  }
  spec.range = [=](std::uint32_t first, std::uint64_t count) {
    const nb::gil_scoped_acquire locked;
    return finds_runs ? runs_on_device(subject, first, count)
                      : runs_on_host(subject, sizes.out, first, count);
  };
  return spec;
}

ConverterSpec quantizer_of(nb::handle subject) {
  ConverterSpec spec;
  spec.quantizer = [=](const QuantizerCall& call) {
    const HostEnvironment default_environment;
    const nb::gil_scoped_acquire locked;
    const NewBytes values(call.values.bytes.size());
    std::ranges::copy(call.values.bytes, values.data);
    const auto results =
        nb::cast<nb::tuple>(subject.attr("quantize")(values.array, call.values.shape));
    return QuantizerOutput{copy_of(results[0]), copy_of(results[1]),
                           nb::cast<std::optional<std::uint32_t>>(results[2])};
  };
  return spec;
}

Array view_of(nb::handle array) {
  const nb::object codes = array.attr("codes");
  const auto format = nb::cast<std::optional<std::string>>(array.attr("format"));
  return {.shape = nb::cast<Shape>(codes.attr("shape")),
          .format = format ? std::optional(parse_format(*format)) : std::nullopt,
          .element_size = nb::cast<std::size_t>(codes.attr("itemsize")),
          .bytes = Bytes(codes).span()};
}

}  // namespace halfulp::python
