#pragma once

// Turns one of the vendor's functions into a Function, if the installed headers have it.

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "../common/producer.hpp"
#include "vendor.hpp"

#if (defined(__CUDACC__) || defined(__HIP__)) && !defined(HALFULP_HOST_ONLY)
#include "on_device.hpp"
#else
#include "on_host.hpp"
#endif

#define HALFULP_TEXT(name) #name

// Defines a type that calls `function`. The call depends on the arguments' types, so where the
// headers lack the function it is merely not invocable. That is the feature check: no macro says
// whether a ROCm release has E8M0.
#define HALFULP_CALLER(Caller, function)                                     \
  struct Caller {                                                            \
    static constexpr const char* name = HALFULP_TEXT(function);              \
    template <typename... Arguments>                                         \
    __host__ __device__ auto operator()(const Arguments&... arguments) const \
        -> decltype(function(arguments...)) {                                \
      return function(arguments...);                                         \
    }                                                                        \
  }

namespace halfulp::capture {

template <typename Caller, typename In, typename Out>
struct CallOnce {
  template <typename... Modes>
  __host__ __device__ void operator()(const unsigned char* in, unsigned char* out,
                                      std::size_t index, Modes... modes) const {
    In value;
    memcpy(static_cast<void*>(&value), in + index * sizeof(In), sizeof(In));
    const Out result = Caller{}(value, modes...);
    memcpy(out + index * sizeof(Out), static_cast<const void*>(&result), sizeof(Out));
  }
};

/// Two FP4 lanes share a byte, with the first in the low half.
inline Bytes pack_nibbles(const Bytes& codes) {
  Bytes packed(codes.size() / 2);
  for (std::size_t i = 0; i < packed.size(); ++i)
    packed[i] = static_cast<unsigned char>((codes[2 * i] & 0xf) | (codes[2 * i + 1] << 4));
  return packed;
}

inline Bytes unpack_nibbles(const Bytes& packed) {
  Bytes codes(packed.size() * 2);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = (packed[i / 2] >> (i % 2 * 4)) & 0xf;
  return codes;
}

/// Adds `Caller(In, modes...)`, which converts `lanes` values at once.
template <typename Caller, typename In, std::size_t lanes = 1, typename... Modes>
void add(std::vector<Function>& functions, const Promise& promise, Modes... modes) {
  if constexpr (std::is_invocable_v<Caller, In, Modes...>) {
    using Out = std::invoke_result_t<Caller, In, Modes...>;
    const auto convert = [=](const Bytes& elements) {
      const Bytes packed = sizeof(In) < lanes ? pack_nibbles(elements) : Bytes{};
      const Bytes& in = sizeof(In) < lanes ? packed : elements;
      const std::size_t calls = in.size() / sizeof(In);
      Bytes out(calls * sizeof(Out));
      for_each_index(in, out, calls, CallOnce<Caller, In, Out>{}, modes...);
      return sizeof(Out) < lanes ? unpack_nibbles(out) : out;
    };
    functions.push_back({Caller::name, promise, lanes, convert});
  }
}

}  // namespace halfulp::capture
