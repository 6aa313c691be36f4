#pragma once

// The code of the kernels. The host build runs the same code, so that it is tested without a GPU.

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../common/scan.hpp"

#if (defined(__CUDACC__) || defined(__HIP__)) && !defined(HALFULP_HOST_ONLY)
#define HALFULP_ON_DEVICE 1
#include "on_device.hpp"
#else
#include "on_host.hpp"
#endif

namespace halfulp::capture {

/// How far apart the lanes of a packed type are. The first is in the lowest bits.
template <typename Packed, std::size_t lanes>
inline constexpr std::size_t lane_bits = 8 * sizeof(Packed) / lanes;

template <std::size_t bits>
using CodeOf = std::conditional_t<
    bits <= 8, std::uint8_t,
    std::conditional_t<bits <= 16, std::uint16_t,
                       std::conditional_t<bits <= 32, std::uint32_t, std::uint64_t>>>;

// NOLINTBEGIN(modernize-avoid-c-arrays): nvcc does not let device code index a std::array.

/// The lanes of a `Packed`, one to an element.
template <typename Packed, std::size_t lanes>
struct Lanes {
  static constexpr std::size_t count = lanes;
  static constexpr std::size_t bits = lane_bits<Packed, lanes>;
  using Code = CodeOf<bits>;

  Code codes[lanes];

  HALFULP_KERNEL_CODE void pack_into(Packed& packed) const {
    if constexpr (bits % 8 == 0) {
      memcpy(static_cast<void*>(&packed), codes, sizeof packed);
    } else {
      std::uint8_t bytes[sizeof packed + 1] = {};
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const unsigned shifted = (codes[lane] % (1U << bits)) << (lane * bits % 8);
        bytes[lane * bits / 8] |= static_cast<std::uint8_t>(shifted);
        bytes[lane * bits / 8 + 1] |= static_cast<std::uint8_t>(shifted >> 8);
      }
      memcpy(static_cast<void*>(&packed), bytes, sizeof packed);
    }
  }

  HALFULP_KERNEL_CODE void unpack_from(const Packed& packed) {
    if constexpr (bits % 8 == 0) {
      memcpy(codes, static_cast<const void*>(&packed), sizeof packed);
    } else {
      std::uint8_t bytes[sizeof packed + 1] = {};
      memcpy(bytes, static_cast<const void*>(&packed), sizeof packed);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const unsigned both = bytes[lane * bits / 8] + 256U * bytes[lane * bits / 8 + 1];
        codes[lane] = static_cast<Code>((both >> (lane * bits % 8)) % (1U << bits));
      }
    }
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

/// One call of `Caller`, from codes to codes.
template <typename Caller, typename In, typename Out, std::size_t lanes>
struct Call {
  using Inputs = Lanes<In, lanes>;
  using Outputs = Lanes<Out, lanes>;

  template <typename... Modes>
  HALFULP_KERNEL_CODE static Outputs on(const Inputs& inputs, const Modes&... modes) {
    In argument;
    inputs.pack_into(argument);
    Outputs outputs;
    outputs.unpack_from(Caller{}(argument, modes...));
    return outputs;
  }
};

/// Makes one call, with inputs from memory.
template <typename Call>
struct ConvertStep {
  template <typename... Modes>
  HALFULP_KERNEL_CODE void operator()(std::size_t index, const typename Call::Inputs* in,
                                      typename Call::Outputs* out, const Modes&... modes) const {
    out[index] = Call::on(in[index], modes...);
  }
};

/// Converts one stretch of a window, as scan.hpp describes.
template <typename Call>
struct ScanStep {
  Window window;
  std::uint32_t* change_count;
  Change* changes;
  std::uint32_t* first_outputs;

  template <typename... Modes>
  HALFULP_KERNEL_CODE void operator()(std::size_t stretch, const Modes&... modes) const {
    const std::uint32_t start = static_cast<std::uint32_t>(stretch) * stretch_length;
    const std::uint32_t rest = window.count - start;
    const std::uint32_t length = rest < stretch_length ? rest : std::uint32_t{stretch_length};
    std::uint32_t previous = 0;
    for (std::uint32_t i = 0; i < length; ++i) {
      const std::uint32_t input = window.first + start + i;
      const std::uint32_t output = output_of(input, modes...);
      if (i == 0) {
        first_outputs[stretch] = output;
      } else if (output != previous) {
        const std::uint32_t slot = take_next(change_count);
        if (slot < window.capacity) changes[slot] = {input, output};
      }
      previous = output;
    }
  }

  /// The lane is chosen by comparing, since an index would move the lanes out of registers.
  template <typename... Modes>
  [[nodiscard]] HALFULP_KERNEL_CODE std::uint32_t output_of(std::uint32_t input,
                                                            const Modes&... modes) const {
    using Inputs = typename Call::Inputs;
    Inputs inputs;
    for (std::size_t lane = 0; lane < Inputs::count; ++lane) {
      const bool is_ours = Inputs::count == 1 || lane == window.lane;
      inputs.codes[lane] = static_cast<typename Inputs::Code>(is_ours ? input : window.other_lanes);
    }
    const auto outputs = Call::on(inputs, modes...);
    std::uint32_t output = outputs.codes[0];
    for (std::size_t lane = 1; lane < Inputs::count; ++lane)
      output = lane == window.lane ? outputs.codes[lane] : output;
    return output;
  }
};

}  // namespace halfulp::capture
