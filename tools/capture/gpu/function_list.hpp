#pragma once

// Turns one of the vendor's functions into a Function, if the installed headers have it.

#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "../common/producer.hpp"
#include "kernels.hpp"

#define HALFULP_TEXT(name) #name

// A caller's result type is asked for on the host, and it is called in a kernel.
#ifdef HALFULP_ON_DEVICE
#define HALFULP_CALLER_CODE __host__ __device__
#else
#define HALFULP_CALLER_CODE
#endif

// Defines a type that calls `function`. The call depends on the arguments' types, so where the
// headers lack the function it is merely not invocable. That is the feature check: no macro says
// whether a ROCm release has E8M0.
#define HALFULP_CALLER(Caller, function)                                     \
  struct Caller {                                                            \
    static constexpr const char* name = HALFULP_TEXT(function);              \
    template <typename... Arguments>                                         \
    HALFULP_CALLER_CODE auto operator()(const Arguments&... arguments) const \
        -> decltype(function(arguments...)) {                                \
      return function(arguments...);                                         \
    }                                                                        \
  }

namespace halfulp::capture {

using Functions = std::vector<Function>;

/// Kept from call to call, because allocating on a GPU takes longer than most kernels.
struct Buffers {
  Buffer inputs;
  Buffer outputs;
  Buffer change_count;
  Buffer changes;
};

inline Buffers& shared_buffers() {
  static Buffers buffers;
  return buffers;
}

template <typename Call, typename... Modes>
Bytes convert_elements(const Bytes& in, Modes... modes) {
  using Inputs = typename Call::Inputs;
  using Outputs = typename Call::Outputs;
  Buffers& buffers = shared_buffers();
  const std::size_t calls = in.size() / sizeof(Inputs);
  const auto* inputs = buffers.inputs.make_room<Inputs>(calls);
  buffers.inputs.write(in.data(), calls * sizeof(Inputs));
  for_each_index(calls, ConvertStep<Call>{}, inputs, buffers.outputs.make_room<Outputs>(calls),
                 modes...);
  Bytes out(calls * sizeof(Outputs));
  buffers.outputs.read(out.data(), out.size());
  return out;
}

template <typename Call, typename... Modes>
Findings scan_window(const Window& window, Modes... modes) {
  Buffers& buffers = shared_buffers();
  const ScanStep<Call> step{window, buffers.change_count.make_room<std::uint32_t>(1),
                            buffers.changes.make_room<Change>(window.capacity),
                            buffers.outputs.make_room<std::uint32_t>(window.stretches())};
  std::uint32_t change_count = 0;
  buffers.change_count.write(&change_count, sizeof change_count);
  for_each_index(window.stretches(), step, modes...);
  buffers.change_count.read(&change_count, sizeof change_count);
  return read_findings(window, change_count, buffers.changes, buffers.outputs);
}

/// Adds `Caller(In, modes...)`, which converts `lanes` values at once.
template <typename Caller, typename In, std::size_t lanes = 1, typename... Modes>
void add(Functions& functions, const Promise& promise, Modes... modes) {
  if constexpr (std::is_invocable_v<Caller, In, Modes...>) {
    using Out = std::invoke_result_t<Caller, In, Modes...>;
    using ThisCall = Call<Caller, In, Out, lanes>;
    Function function{Caller::name, promise, lanes,
                      [=](const Bytes& in) { return convert_elements<ThisCall>(in, modes...); }};
    if (sizeof(typename ThisCall::Inputs) != lanes * promise.from.bytes() ||
        sizeof(typename ThisCall::Outputs) != lanes * promise.to.bytes())
      throw std::logic_error("the types of " + function.id() + " do not have its formats' sizes");
    if constexpr (lane_bits<In, lanes> <= 32 && lane_bits<Out, lanes> <= 32)
      function.scan = [=](const Window& window) { return scan_window<ThisCall>(window, modes...); };
    functions.push_back(function);
  }
}

}  // namespace halfulp::capture
