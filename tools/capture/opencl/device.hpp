#pragma once

// The little of OpenCL 1.2 that the capture needs, with errors as exceptions.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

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

  /// Builds `source`, and runs its kernel `convert(in, out)` on `work_items` indices.
  void run(const std::string& source, const Bytes& in, Bytes& out, std::size_t work_items) {
    if (source != built_source_) build(source);
    const auto inputs = copy_to_device(in);
    const auto outputs = copy_to_device(out);
    cl_uint position = 0;
    for (cl_mem buffer : {inputs.get(), outputs.get()}) {
      require_success(clSetKernelArg(kernel_.get(), position++, sizeof(cl_mem),
                                     static_cast<const void*>(&buffer)),
                      "pass a buffer");
    }
    require_success(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &work_items,
                                           nullptr, 0, nullptr, nullptr),
                    "run a kernel");
    require_success(clEnqueueReadBuffer(queue_.get(), outputs.get(), CL_TRUE, 0, out.size(),
                                        out.data(), 0, nullptr, nullptr),
                    "read the results");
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

  void build(const std::string& source) {
    if (!context_) {
      context_ = create_owned("open the device", clReleaseContext, clCreateContext, nullptr, 1U,
                              &id_, nullptr, nullptr);
      queue_ = create_owned("make a queue", clReleaseCommandQueue, clCreateCommandQueue,
                            context_.get(), id_, 0U);
    }
    const char* text = source.c_str();
    const auto program = create_owned("load a kernel", clReleaseProgram, clCreateProgramWithSource,
                                      context_.get(), 1U, &text, nullptr);
    if (clBuildProgram(program.get(), 1, &id_, "", nullptr, nullptr) != CL_SUCCESS) {
      throw std::runtime_error("cannot build this kernel:\n" + source +
                               query_text(clGetProgramBuildInfo, program.get(), id_,
                                          cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
    }
    kernel_ =
        create_owned("find the kernel", clReleaseKernel, clCreateKernel, program.get(), "convert");
    built_source_ = source;
  }

  [[nodiscard]] std::shared_ptr<_cl_mem> copy_to_device(const Bytes& bytes) const {
    // With this flag the pointer is only read.
    return create_owned("copy to the device", clReleaseMemObject, clCreateBuffer, context_.get(),
                        cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes.size(),
                        const_cast<unsigned char*>(bytes.data()));
  }

  cl_device_id id_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::shared_ptr<_cl_kernel> kernel_;
  std::string built_source_;
};

}  // namespace halfulp::capture
