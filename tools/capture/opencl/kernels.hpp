#pragma once

// The kernels, in OpenCL C. They do what ConvertStep and ScanStep of gpu/kernels.hpp do. Each
// follows a definition of LANES, STRETCH_LENGTH, the unsigned types In and Out, and
// `void call(const In* in, Out* out)`, which converts LANES codes. The arrays are aligned as
// vectors, since some drivers count on that.

namespace halfulp::capture {

inline constexpr const char* convert_kernel = R"(
kernel void run_one(uint calls, global const In* inputs, global Out* outputs) {
  const size_t index = get_global_id(0);
  if (index >= calls) return;
  In in[LANES] __attribute__((aligned(32)));
  Out out[LANES] __attribute__((aligned(32)));
  for (uint lane = 0; lane < LANES; ++lane) in[lane] = inputs[index * LANES + lane];
  call(in, out);
  for (uint lane = 0; lane < LANES; ++lane) outputs[index * LANES + lane] = out[lane];
}
)";

inline constexpr const char* scan_kernel = R"(
kernel void run_one(uint stretches, uint first, uint count, uint capacity, uint our_lane,
                    uint other_lanes, volatile global uint* change_count, global uint* changes,
                    global uint* first_outputs) {
  const uint stretch = (uint)get_global_id(0);
  if (stretch >= stretches) return;
  const uint start = stretch * STRETCH_LENGTH;
  const uint inputs = min(count - start, STRETCH_LENGTH);
  uint previous = 0;
  for (uint i = 0; i < inputs; ++i) {
    const uint input = first + start + i;
    In in[LANES] __attribute__((aligned(32)));
    Out out[LANES] __attribute__((aligned(32)));
    for (uint lane = 0; lane < LANES; ++lane) in[lane] = (In)(lane == our_lane ? input : other_lanes);
    call(in, out);
    const uint output = out[our_lane];
    if (i == 0) {
      first_outputs[stretch] = output;
    } else if (output != previous) {
      const uint slot = atomic_inc(change_count);
      if (slot < capacity) vstore2((uint2)(input, output), slot, changes);
    }
    previous = output;
  }
}
)";

}  // namespace halfulp::capture
