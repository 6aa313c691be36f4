#pragma once

// Runs kernels on the GPU. Without one it fails: it never falls back to the host, so
// `origin: device` is always true.

#include <cstdint>
#include <stdexcept>
#include <string>

#include "../common/compiler.hpp"
#include "../common/producer.hpp"
#include "runtime.hpp"

#define HALFULP_KERNEL_CODE __device__

namespace halfulp::capture {

inline void require_success(HALFULP_RUNTIME(Error_t) status, const std::string& action) {
  if (status != HALFULP_RUNTIME(Success))
    throw std::runtime_error("cannot " + action + ": " + HALFULP_RUNTIME(GetErrorString)(status));
}

class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  /// Its contents are then unknown.
  template <typename Element>
  Element* make_room(std::size_t count) {
    const std::size_t size = count * sizeof(Element);
    if (size > size_) {
      release();
      require_success(HALFULP_RUNTIME(Malloc)(&data_, size), "allocate memory on the GPU");
      size_ = size;
    }
    return static_cast<Element*>(data_);
  }

  void write(const void* source, std::size_t size) {
    require_success(
        HALFULP_RUNTIME(Memcpy)(data_, source, size, HALFULP_RUNTIME(MemcpyHostToDevice)),
        "copy to the GPU");
  }

  void read(void* destination, std::size_t size) const {
    require_success(
        HALFULP_RUNTIME(Memcpy)(destination, data_, size, HALFULP_RUNTIME(MemcpyDeviceToHost)),
        "copy from the GPU");
  }

 private:
  void release() {
    if (size_ > 0) static_cast<void>(HALFULP_RUNTIME(Free)(data_));
    size_ = 0;
  }

  void* data_ = nullptr;
  std::size_t size_ = 0;
};

__device__ inline std::uint32_t take_next(std::uint32_t* counter) { return atomicAdd(counter, 1U); }

inline constexpr unsigned threads_in_a_block = 256;

// The bound keeps a function with many lanes from taking more registers than a block may have.
template <typename Step, typename... Arguments>
__global__ void __launch_bounds__(threads_in_a_block)
    step_kernel(std::size_t count, Step step, Arguments... arguments) {
  const std::size_t index = static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) step(index, arguments...);
}

/// Calls `step(index, arguments...)` for each index below `count`, which is not 0, and waits. The
/// arguments are the kernel's, so the compiler cannot fold them.
template <typename Step, typename... Arguments>
void for_each_index(std::size_t count, Step step, Arguments... arguments) {
  const auto blocks = static_cast<unsigned>((count - 1) / threads_in_a_block + 1);
  step_kernel<<<blocks, threads_in_a_block>>>(count, step, arguments...);
  require_success(HALFULP_RUNTIME(GetLastError)(), "launch a kernel");
  require_success(HALFULP_RUNTIME(DeviceSynchronize)(), "run a kernel");
}

#ifndef HALFULP_HIP
struct TellArchitecture {
  __device__ void operator()(std::size_t, int* architecture) const {
#ifdef __CUDA_ARCH__
    *architecture = __CUDA_ARCH__ / 10;
#else
    *architecture = 0;
#endif
  }
};

/// The N of the sm_N whose code the GPU runs. Code for an older one runs too, but lacks
/// instructions.
inline int compiled_architecture() {
  Buffer buffer;
  for_each_index(1, TellArchitecture{}, buffer.make_room<int>(1));
  int architecture = 0;
  buffer.read(&architecture, sizeof architecture);
  return architecture;
}
#endif

struct Device {
  std::string name;
  std::string architecture;
};

inline Device find_device() {
  int index = 0;
  require_success(HALFULP_RUNTIME(GetDevice)(&index), "find a GPU");
#ifdef HALFULP_HIP
  hipDeviceProp_t properties{};
  require_success(hipGetDeviceProperties(&properties, index), "find a GPU");
  return {properties.name, properties.gcnArchName};
#else
  cudaDeviceProp properties{};
  require_success(cudaGetDeviceProperties(&properties, index), "find a GPU");
  return {properties.name, "sm_" + std::to_string(10 * properties.major + properties.minor)};
#endif
}

inline KeyValues describe_place() {
  const Device device = find_device();
  std::string compiler = compiler_name();
#ifndef HALFULP_HIP
  compiler += " for sm_" + std::to_string(compiled_architecture());
#endif
  return {{"origin", "device"},
          {"device", device.name + " (" + device.architecture + ')'},
          {"compiler", compiler}};
}

}  // namespace halfulp::capture
