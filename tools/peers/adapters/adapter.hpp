#pragma once

// An adapter is a shared library for `verify sweep --lib`. It only moves bits to and from the peer.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "../../capture/common/compiler.hpp"

namespace halfulp::peers {

using capture::dotted;

/// `In` and the result may be any of the peer's types that has the size of an element.
template <typename In, typename Convert>
void convert_each(const void* in, void* out, std::size_t count, Convert convert) {
  for (std::size_t i = 0; i < count; ++i) {
    In value;
    std::memcpy(static_cast<void*>(&value), static_cast<const char*>(in) + i * sizeof value,
                sizeof value);
    const auto result = convert(value);
    std::memcpy(static_cast<char*>(out) + i * sizeof result, static_cast<const void*>(&result),
                sizeof result);
  }
}

/// For a vector instruction: `convert(in, out)` takes `lanes` elements. The last few are padded.
template <std::size_t lanes, std::size_t in_size, std::size_t out_size, typename Convert>
void convert_vectors(const void* in, void* out, std::size_t count, Convert convert) {
  const auto* from = static_cast<const char*>(in);
  auto* to = static_cast<char*>(out);
  for (; count >= lanes; count -= lanes, from += lanes * in_size, to += lanes * out_size)
    convert(from, to);
  if (count == 0) return;
  std::array<char, lanes * in_size> last_in{};
  std::array<char, lanes * out_size> last_out{};
  std::memcpy(last_in.data(), from, count * in_size);
  convert(last_in.data(), last_out.data());
  std::memcpy(to, last_out.data(), count * out_size);
}

template <typename Element>
Element element_at(const void* array, std::size_t index) {
  Element value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(array) + index * sizeof value,
              sizeof value);
  return value;
}

}  // namespace halfulp::peers

#define HALFULP_BATCH(name) extern "C" void name(const void* in, void* out, std::size_t count)

/// Defines the symbol `name` from an expression in `x`.
#define HALFULP_EACH(name, In, ...)                                                     \
  HALFULP_BATCH(name) {                                                                 \
    halfulp::peers::convert_each<In>(in, out, count, [](In x) { return __VA_ARGS__; }); \
  }

/// An operation ignores the operands that it lacks.
#define HALFULP_OPERATION(name)                                       \
  extern "C" void name(const void* a, [[maybe_unused]] const void* b, \
                       [[maybe_unused]] const void* c, void* out, std::size_t count)

/// Defines the symbol `name` from an operator, such as +.
#define HALFULP_OPERATOR(name, Element, symbol)                                          \
  HALFULP_OPERATION(name) {                                                              \
    using halfulp::peers::element_at;                                                    \
    for (std::size_t i = 0; i < count; ++i) {                                            \
      const Element result = element_at<Element>(a, i) symbol element_at<Element>(b, i); \
      std::memcpy(static_cast<char*>(out) + i * sizeof result, &result, sizeof result);  \
    }                                                                                    \
  }

/// Defines the symbols that the provenance is read from. An instruction set has no version.
#define HALFULP_PEER_VERSION(...)                                      \
  extern "C" const char* peer_version() {                              \
    static const std::string text = __VA_ARGS__;                       \
    return text.c_str();                                               \
  }                                                                    \
  extern "C" const char* peer_compiler() {                             \
    static const std::string text = halfulp::capture::compiler_name(); \
    return text.c_str();                                               \
  }
