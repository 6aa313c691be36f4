#include "laws/arithmetic.hpp"

#include <fmt/core.h>

#include <array>

#include "generators/draw.hpp"
#include "halfulp/arithmetic.hpp"
#include "halfulp/calculator.hpp"
#include "impl/elements.hpp"
#include "laws/targets.hpp"
#include "model/values.hpp"
#include "oracle/compute.hpp"

namespace halfulp::props {

std::string show_operation(Op op, const Keys& keys, const Operands& operands) {
  constexpr std::array names = {"convert", "add", "sub", "mul", "div", "sqrt", "fma", "dot"};
  return fmt::format("op={} {} with a={:#x} b={:#x} c={:#x}",
                     names.at(static_cast<std::size_t>(op)), keys.text(), operands.a, operands.b,
                     operands.c);
}

std::vector<Operands> draw_operand_buffer(const Operation& operation) {
  std::vector<Operands> buffer;
  for (int left = draw_between(1, 9); left > 0; --left) buffer.push_back(draw_operands(operation));
  for (std::size_t i = 0; buffer.size() < 70; ++i) buffer.push_back(buffer[i]);
  return buffer;
}

std::vector<Operands> every_operand(Op op, const Format& from) {
  const int width = from.width();
  const std::uint64_t mask = detail::ones(width);
  std::vector<Operands> all(std::size_t{1} << (width * operand_count(op)));
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = {i & mask, (i >> width) & mask, i >> (2 * width)};
  }
  return all;
}

std::string find_arithmetic_disagreement(Op op, const Keys& keys,
                                         const std::vector<Operands>& buffer) {
  const Operation operation = {op, keys.resolve()};
  const std::size_t in_size = operation.conversion.from.element_size();
  const std::size_t out_size = operation.conversion.to.element_size();
  const std::size_t count = buffer.size();
  std::vector<Result> expected(count);
  const auto report = [&](std::string_view engine, std::size_t i, const Result& got) {
    return fmt::format("{} gives {:#x} [{}], but the oracle gives {:#x} [{}], at {} of {}", engine,
                       got.bits, show_flags(got.flags), expected[i].bits,
                       show_flags(expected[i].flags), i, show_operation(op, keys, buffer[i]));
  };
  std::vector<std::uint8_t> a(count * in_size);
  std::vector<std::uint8_t> b(a.size());
  std::vector<std::uint8_t> c(a.size());
  for (std::size_t i = 0; i < count; ++i) {
    store_element(a.data(), in_size, i, buffer[i].a);
    store_element(b.data(), in_size, i, buffer[i].b);
    store_element(c.data(), in_size, i, buffer[i].c);
    expected[i] = oracle::compute(operation, buffer[i], i).result;
    const Result got = compute(operation, buffer[i], i);
    if (got != expected[i]) return report("scalar", i, got);
  }
  std::string difference;
  on_every_target([&](const char* target) {
    std::vector<std::uint8_t> out(count * out_size);
    Calculator(operation).compute(a.data(), b.data(), c.data(), out.data(), count);
    for (std::size_t i = 0; i < count && difference.empty(); ++i) {
      const Result got = {load_element(out.data(), out_size, i), expected[i].flags};
      if (got != expected[i]) difference = report(fmt::format("bulk on {}", target), i, got);
    }
  });
  return difference;
}

}  // namespace halfulp::props
