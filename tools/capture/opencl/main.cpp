// Captures an OpenCL device's vstore_half and vload_half. See docs/guides/gpu.md.

#include <cstdlib>
#include <memory>

#include "../common/commands.hpp"
#include "device.hpp"
#include "kernels.hpp"

namespace halfulp::capture {
namespace {

using SharedDevice = std::shared_ptr<Device>;

/// The first device whose platform's name or own name holds $HALFULP_OPENCL_DEVICE.
SharedDevice choose_device() {
  const char* variable = std::getenv("HALFULP_OPENCL_DEVICE");
  const std::string wanted = variable != nullptr ? variable : "";
  std::string names;
  for (cl_device_id id : all_devices()) {
    auto device = std::make_shared<Device>(id);
    const std::string name = device->platform_name() + ": " + device->text(CL_DEVICE_NAME);
    if (name.find(wanted) != std::string::npos) return device;
    names.append("\n  ").append(name);
  }
  if (names.empty()) throw std::runtime_error("no OpenCL device is installed");
  throw std::runtime_error("HALFULP_OPENCL_DEVICE is '" + wanted +
                           "', but the devices are:" + names);
}

/// OpenCL C's suffix for a vector of this many lanes.
std::string width_suffix(std::size_t lanes) { return lanes > 1 ? std::to_string(lanes) : ""; }

std::string unsigned_type(const Layout& format) {
  return format.width == 64 ? "ulong" : format.width == 32 ? "uint" : "ushort";
}

/// `call` is the body of the function `call` that kernels.hpp describes.
Function kernel_function(const SharedDevice& device, const std::string& name,
                         const Promise& promise, std::size_t lanes, const std::string& call) {
  const std::string start =
      std::string(promise.from.width == 64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                           : "") +
      "#define LANES " + std::to_string(lanes) + "\n#define STRETCH_LENGTH " +
      std::to_string(stretch_length) + "u\ntypedef " + unsigned_type(promise.from) +
      " In;\ntypedef " + unsigned_type(promise.to) +
      " Out;\nvoid call(const In* in, Out* out) { " + call + "; }\n";

  const auto convert = [=](const Bytes& in) {
    const std::size_t count = in.size() / promise.from.bytes();
    Bytes out(count * promise.to.bytes());
    const Buffer outputs = device->allocate(out.size());
    device->run(start + convert_kernel, count / lanes, device->allocate(in.size(), in.data()),
                outputs);
    outputs.read(out.data(), out.size());
    return out;
  };
  const auto scan = [=](const Window& window) {
    std::uint32_t change_count = 0;
    const Buffer counter = device->allocate(sizeof change_count, &change_count);
    const Buffer changes = device->allocate(window.capacity * sizeof(Change));
    const Buffer first_outputs = device->allocate(window.stretches() * sizeof(std::uint32_t));
    device->run(start + scan_kernel, window.stretches(), window.first, window.count,
                window.capacity, window.lane, window.other_lanes, counter, changes, first_outputs);
    counter.read(&change_count, sizeof change_count);
    return read_findings(window, change_count, changes, first_outputs);
  };
  Function function{name, promise, lanes, convert};
  if (promise.from.width <= 32) function.scan = scan;
  return function;
}

Function store_function(const SharedDevice& device, const Layout& from, std::size_t lanes,
                        const std::string& mode_suffix, const std::string& round) {
  const std::string suffix = width_suffix(lanes);
  const std::string name = "vstore_half" + suffix + mode_suffix;
  const std::string bits = lanes > 1 ? "vload" + suffix + "(0, in)" : "*in";
  const std::string value = (from.width == 64 ? "as_double" : "as_float") + suffix + '(' + bits + ')';
  return kernel_function(device, name, {from, f16, round}, lanes,
                         name + '(' + value + ", 0, (half*)out)");
}

Function load_function(const SharedDevice& device, std::size_t lanes) {
  const std::string suffix = width_suffix(lanes);
  const std::string name = "vload_half" + suffix;
  const std::string bits = "as_uint" + suffix + '(' + name + "(0, (const half*)in))";
  return kernel_function(device, name, {f16, f32}, lanes,
                         lanes > 1 ? "vstore" + suffix + '(' + bits + ", 0, out)" : "*out = " + bits);
}

Producer open_device() {
  const SharedDevice device = choose_device();
  Producer producer{{{"producer", "opencl"},
                     {"version", device->text(CL_DRIVER_VERSION)},
                     {"origin", device->is_gpu() ? "device" : "host"},
                     {"device", device->text(CL_DEVICE_NAME)},
                     {"compiler", device->platform_name()}},
                    {}};
  std::vector<Layout> sources = {f32};
  if (device->has_doubles()) sources.push_back(f64);
  const KeyValues modes = {{"_rte", "rne"}, {"_rtz", "rtz"}, {"_rtp", "rup"}, {"_rtn", "rdn"}};
  for (const std::size_t lanes : {1U, 4U}) {
    for (const Layout& from : sources) {
      for (const auto& [suffix, round] : modes)
        producer.functions.push_back(store_function(device, from, lanes, suffix, round));
    }
    producer.functions.push_back(load_function(device, lanes));
  }
  return producer;
}

}  // namespace
}  // namespace halfulp::capture

int main(int count, char** words) {
  return halfulp::capture::run_command({words, words + count}, halfulp::capture::open_device);
}
