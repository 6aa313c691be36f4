#pragma once

// The little of OpenCL 1.2 that the capture needs, with errors as exceptions.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "../common/producer.hpp"

namespace halfulp::capture {

inline void require_success(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("cannot " + action + ": OpenCL error " + std::to_string(status));
}

/// Calls `create(arguments..., &status)`, and owns what it returns.
template <typename Handle, typename Create, typename... Arguments>
auto create_owned(const char* action, cl_int (*release)(Handle), Create create,
                  Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Handle handle = create(arguments..., &status);
  require_success(status, action);
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, release);
}

template <typename Query, typename... Arguments>
std::string query_text(Query query, Arguments... arguments) {
  std::size_t size = 0;
  require_success(query(arguments..., 0, nullptr, &size), "query the device");
  std::vector<char> text(size + 1);
  require_success(query(arguments..., size, text.data(), nullptr), "query the device");
  return text.data();
}

inline std::vector<cl_device_id> all_devices() {
  // Both calls give an error, and leave the count alone, where there is nothing to list.
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0)
    require_success(clGetPlatformIDs(count, platforms.data(), nullptr), "list drivers");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    count = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (count == 0) continue;
    devices.resize(devices.size() + count);
    require_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count,
                                   &devices[devices.size() - count], nullptr),
                    "list devices");
  }
  return devices;
}

/// Memory on the device, and the queue that reads it.
struct Buffer {
  std::shared_ptr<_cl_command_queue> queue;
  std::shared_ptr<_cl_mem> memory;

  void read(void* destination, std::size_t size) const {
    require_success(clEnqueueReadBuffer(queue.get(), memory.get(), CL_TRUE, 0, size, destination, 0,
                                        nullptr, nullptr),
                    "read the results");
  }
};

class Device {
 public:
  explicit Device(cl_device_id id) : id_(id) {}

  [[nodiscard]] std::string text(cl_device_info key) const {
    return query_text(clGetDeviceInfo, id_, key);
  }

  [[nodiscard]] std::string platform_name() const {
    return query_text(clGetPlatformInfo, value<cl_platform_id>(CL_DEVICE_PLATFORM),
                      cl_platform_info{CL_PLATFORM_NAME});
  }

  /// A simulator may claim every type at once.
  [[nodiscard]] bool is_gpu() const {
    const auto type = value<cl_device_type>(CL_DEVICE_TYPE);
    return (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
  }

  [[nodiscard]] bool has_doubles() const {
    return text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  }

  /// It starts as a copy of `contents`, unless that is null.
  [[nodiscard]] Buffer allocate(std::size_t size, const void* contents = nullptr) {
    open();
    // With this flag the pointer is only read.
    const cl_mem_flags flags = contents != nullptr ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    return {queue_, create_owned("allocate memory on the device", clReleaseMemObject, clCreateBuffer,
                                 context_.get(), flags, size, const_cast<void*>(contents))};
  }

  /// Builds `source`, and runs its kernel `run_one(arguments...)` on at least `work_items` indices,
  /// which it is told first. Each argument is a Buffer or a 32-bit number.
  template <typename... Arguments>
  void run(const std::string& source, std::size_t work_items, const Arguments&... arguments) {
    if (source != built_source_) build(source);
    cl_uint position = 0;
    pass(position++, static_cast<cl_uint>(work_items));
    (pass(position++, arguments), ...);
    // One size of group, because a driver may compile the kernel again for each.
    const std::size_t groups = (work_items + group_size_ - 1) / group_size_;
    const std::size_t padded = groups * group_size_;
    require_success(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &padded,
                                           &group_size_, 0, nullptr, nullptr),
                    "launch a kernel");
    require_success(clFinish(queue_.get()), "run a kernel");
  }

 private:
  template <typename Value>
  [[nodiscard]] Value value(cl_device_info key) const {
    Value result{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer, and its size is meant.
    require_success(clGetDeviceInfo(id_, key, sizeof result, static_cast<void*>(&result), nullptr),
                    "query the device");
    return result;
  }

  void pass(cl_uint position, cl_uint number) {
    require_success(clSetKernelArg(kernel_.get(), position, sizeof number, &number),
                    "pass a number");
  }

  void pass(cl_uint position, const Buffer& buffer) {
    cl_mem memory = buffer.memory.get();
    require_success(
        clSetKernelArg(kernel_.get(), position, sizeof(cl_mem), static_cast<const void*>(&memory)),
        "pass a buffer");
  }

  void open() {
    if (context_) return;
    context_ = create_owned("open the device", clReleaseContext, clCreateContext, nullptr, 1U, &id_,
                            nullptr, nullptr);
    queue_ = create_owned("make a queue", clReleaseCommandQueue, clCreateCommandQueue,
                          context_.get(), id_, 0U);
  }

  void build(const std::string& source) {
    open();
    const char* text = source.c_str();
    const auto program = create_owned("load a kernel", clReleaseProgram, clCreateProgramWithSource,
                                      context_.get(), 1U, &text, nullptr);
    if (clBuildProgram(program.get(), 1, &id_, "", nullptr, nullptr) != CL_SUCCESS) {
      throw std::runtime_error("cannot build this kernel:\n" + source +
                               query_text(clGetProgramBuildInfo, program.get(), id_,
                                          cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
    }
    kernel_ =
        create_owned("find the kernel", clReleaseKernel, clCreateKernel, program.get(), "run_one");
    require_success(clGetKernelWorkGroupInfo(kernel_.get(), id_, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof group_size_, &group_size_, nullptr),
                    "query the kernel");
    group_size_ = std::min<std::size_t>(group_size_, 64);
    built_source_ = source;
  }

  cl_device_id id_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::shared_ptr<_cl_kernel> kernel_;
  std::string built_source_;
  std::size_t group_size_ = 1;
};

}  // namespace halfulp::capture
