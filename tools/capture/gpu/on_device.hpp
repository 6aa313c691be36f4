#pragma once

// Runs the vendor's device code in a kernel. Without a GPU it fails: it never falls back to the
// host, so `origin: device` is always true.

#include <stdexcept>
#include <string>

#include "../common/producer.hpp"
#include "vendor.hpp"

namespace halfulp::capture {

inline void require_success(HALFULP_RUNTIME(Error_t) status, const std::string& action) {
  if (status != HALFULP_RUNTIME(Success))
    throw std::runtime_error("cannot " + action + ": " + HALFULP_RUNTIME(GetErrorString)(status));
}

class DeviceBuffer {
 public:
  /// Starts as a copy of `size` bytes of the host's.
  DeviceBuffer(const void* contents, std::size_t size) : size_(size) {
    require_success(HALFULP_RUNTIME(Malloc)(&data_, size), "allocate memory on the GPU");
    const auto status =
        HALFULP_RUNTIME(Memcpy)(data_, contents, size, HALFULP_RUNTIME(MemcpyHostToDevice));
    if (status != HALFULP_RUNTIME(Success)) release();
    require_success(status, "copy to the GPU");
  }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { release(); }

  template <typename Element>
  [[nodiscard]] Element* as() const {
    return static_cast<Element*>(data_);
  }

  /// Waits for the kernel that was just launched.
  void read_results(void* destination) const {
    require_success(HALFULP_RUNTIME(GetLastError)(), "launch a kernel");
    require_success(HALFULP_RUNTIME(DeviceSynchronize)(), "run a kernel");
    require_success(
        HALFULP_RUNTIME(Memcpy)(destination, data_, size_, HALFULP_RUNTIME(MemcpyDeviceToHost)),
        "copy from the GPU");
  }

 private:
  void release() { static_cast<void>(HALFULP_RUNTIME(Free)(data_)); }

  void* data_ = nullptr;
  std::size_t size_;
};

static __global__ void describe_target_kernel(Target* target) { *target = describe_target(); }

inline Target find_target() {
  Target target;
  const DeviceBuffer buffer(&target, sizeof target);
  describe_target_kernel<<<1, 1>>>(buffer.as<Target>());
  buffer.read_results(&target);
  return target;
}

inline KeyValues describe_place() {
  int index = 0;
  require_success(HALFULP_RUNTIME(GetDevice)(&index), "find a GPU");
  std::string compiler = compiler_name();
#ifdef HALFULP_HIP
  hipDeviceProp_t properties{};
  require_success(hipGetDeviceProperties(&properties, index), "find a GPU");
  const std::string architecture = properties.gcnArchName;
#else
  cudaDeviceProp properties{};
  require_success(cudaGetDeviceProperties(&properties, index), "find a GPU");
  const std::string architecture = "sm_" + std::to_string(10 * properties.major + properties.minor);
  // Code for an older architecture runs too, but converts in software.
  compiler += " for sm_" + std::to_string(find_target().cuda_architecture / 10);
#endif
  return {{"origin", "device"},
          {"device", std::string(properties.name) + " (" + architecture + ')'},
          {"compiler", compiler}};
}

template <typename Step, typename... Arguments>
__global__ void step_kernel(const unsigned char* in, unsigned char* out, std::size_t count,
                            Step step, Arguments... arguments) {
  const std::size_t index = static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) step(in, out, index, arguments...);
}

/// Calls `step(in, out, index, arguments...)` for each index below `count`. The modes are kernel
/// arguments and the values are in memory, so the compiler can fold neither.
template <typename Step, typename... Arguments>
void for_each_index(const Bytes& in, Bytes& out, std::size_t count, Step step,
                    Arguments... arguments) {
  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((count + threads - 1) / threads);
  const DeviceBuffer inputs(in.data(), in.size());
  const DeviceBuffer outputs(out.data(), out.size());
  step_kernel<<<blocks, threads>>>(inputs.as<const unsigned char>(), outputs.as<unsigned char>(),
                                   count, step, arguments...);
  outputs.read_results(out.data());
}

}  // namespace halfulp::capture
