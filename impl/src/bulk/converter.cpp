// Cuts a buffer of any length and alignment into the whole groups that kernels take.

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "format/validity.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/scalar.hpp"
#include "impl/elements.hpp"
#include "kernels.hpp"
#include "plan.hpp"

namespace halfulp {
namespace {

using bulk::Batch;
using bulk::group_size;
using bulk::RandomSource;

/// Elements that pass between two kernels at a time: few enough to stay in the first-level cache.
constexpr std::size_t block_size = 512;

/// Larger outputs would push everything else out of the cache before anyone read them.
constexpr std::size_t bypass_cache_bytes = std::size_t{16} << 20;

template <std::size_t count>
struct alignas(group_size) Scratch {
  std::array<std::uint8_t, count * sizeof(std::uint64_t)> bytes;
};

std::uint64_t random_of(const RandomSource& source, std::size_t index) {
  if (source.buffer == nullptr) return detail::random_at(source.random, source.first_index + index);
  const std::size_t size = detail::unsigned_integer(source.random.bits).element_size();
  return load_element(source.buffer, size, index) & detail::ones(source.random.bits);
}

}  // namespace

struct Converter::State {
  explicit State(const Conversion& wanted)
      : conversion(wanted),
        route(bulk::plan_route(wanted)),
        widen(route.widen ? bulk::select_kernel(*route.widen) : nullptr),
        narrow(route.narrow ? bulk::select_kernel(*route.narrow) : nullptr) {}

  void run(const void* in, void* out, std::size_t count, const RandomSource& random) const {
    const Batch whole{static_cast<const std::uint8_t*>(in), static_cast<std::uint8_t*>(out), count};
    if (!is_vectorised()) {
      run_scalar(whole, random);
      return;
    }
    const auto address = reinterpret_cast<std::uintptr_t>(out);
    const bool bypass_cache = count * out_size >= bypass_cache_bytes && address % out_size == 0;
    const std::size_t head = bypass_cache ? (0 - address) % group_size / out_size : 0;
    const std::size_t body = (count - head) / group_size * group_size;
    run_padded(whole, 0, head, random);
    run_groups(slice(whole, head, body, bypass_cache), head, body, random);
    if (bypass_cache) hwy::FlushStream();
    run_padded(whole, head + body, count - head - body, random);
  }

  Conversion conversion;

 private:
  [[nodiscard]] bool is_vectorised() const {
    return (widen != nullptr || narrow != nullptr) &&
           (widen != nullptr) == route.widen.has_value() &&
           (narrow != nullptr) == route.narrow.has_value();
  }

  [[nodiscard]] Batch slice(const Batch& batch, std::size_t first, std::size_t count,
                            bool bypass_cache) const {
    return {batch.in + first * in_size, batch.out + first * out_size, count, nullptr, bypass_cache};
  }

  void run_scalar(const Batch& batch, const RandomSource& random) const {
    Conversion each = conversion;
    for (std::size_t i = 0; i < batch.count; ++i) {
      if (stochastic) each.random = {conversion.random.bits, random_of(random, i)};
      const Result result = halfulp::convert(each, load_element(batch.in, in_size, i));
      store_element(batch.out, out_size, i, result.bits);
    }
  }

  /// Less than a group goes through a copy, so that nothing outside the buffers is touched.
  void run_padded(const Batch& whole, std::size_t first, std::size_t count,
                  const RandomSource& random) const {
    if (count == 0) return;
    Scratch<group_size> in;
    Scratch<group_size> out;
    std::memset(in.bytes.data(), 0, group_size * in_size);
    std::memcpy(in.bytes.data(), whole.in + first * in_size, count * in_size);
    run_groups({in.bytes.data(), out.bytes.data(), group_size}, first, count, random);
    std::memcpy(whole.out + first * out_size, out.bytes.data(), count * out_size);
  }

  /// The batch starts at element `first` of the call, and its first `real` elements are not
  /// padding.
  void run_groups(const Batch& batch, std::size_t first, std::size_t real,
                  const RandomSource& random) const {
    if (!route.narrow) {
      if (route.widen) widen(*route.widen, batch);
      return;
    }
    if (!route.widen && !stochastic) {
      narrow(*route.narrow, batch);
      return;
    }
    Scratch<block_size> widened;
    Scratch<block_size> draws;
    for (std::size_t done = 0; done < batch.count; done += block_size) {
      Batch block =
          slice(batch, done, std::min(block_size, batch.count - done), batch.bypass_cache);
      if (route.widen) {
        widen(*route.widen, {block.in, widened.bytes.data(), block.count});
        block.in = widened.bytes.data();
      }
      if (stochastic) {
        const std::size_t lane_size = route.widen ? route.widen->out_size : in_size;
        bulk::draw_random(random, first + done, std::min(block.count, real - done), lane_size,
                          draws.bytes.data());
        block.random = draws.bytes.data();
      }
      narrow(*route.narrow, block);
    }
  }

  bulk::Route route;
  bulk::WidenKernel widen;
  bulk::NarrowKernel narrow;
  std::size_t in_size = conversion.from.element_size();
  std::size_t out_size = conversion.to.element_size();
  bool stochastic = detail::is_stochastic(conversion.round);
};

Converter::Converter(const Conversion& conversion) {
  require_valid(conversion);
  if (conversion.from.kind == FormatKind::text) {
    throw std::invalid_argument("from=decimal is text, which has no buffer form");
  }
  state_ = std::make_shared<const State>(conversion);
}

const Conversion& Converter::conversion() const { return state_->conversion; }

void Converter::convert(const void* in, void* out, std::size_t count,
                        std::uint64_t first_index) const {
  state_->run(in, out, count, {state_->conversion.random, first_index});
}

void Converter::convert_with_random(const void* in, void* out, std::size_t count,
                                    const void* random) const {
  state_->run(in, out, count, {state_->conversion.random, 0, random});
}

}  // namespace halfulp
