// H5Tconvert, which reading and writing a dataset also go through.

#include <hdf5.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "../../capture/libhdf5/hdf5.hpp"
#include "adapter.hpp"

namespace {

void reverse_elements_if_big_endian(hid_t type, std::vector<char>& buffer, std::size_t count) {
  if (H5Tget_order(type) != H5T_ORDER_BE) return;
  const std::size_t size = H5Tget_size(type);
  for (std::size_t i = 0; i < count; ++i) std::reverse(&buffer[i * size], &buffer[i * size] + size);
}

void convert(hid_t from, hid_t to, const void* in, void* out, std::size_t count) {
  if (count == 0) return;
  // It converts in place.
  std::vector<char> buffer(count * std::max(H5Tget_size(from), H5Tget_size(to)));
  std::memcpy(buffer.data(), in, count * H5Tget_size(from));
  reverse_elements_if_big_endian(from, buffer, count);
  if (H5Tconvert(from, to, count, buffer.data(), nullptr, H5P_DEFAULT) < 0) std::abort();
  reverse_elements_if_big_endian(to, buffer, count);
  std::memcpy(out, buffer.data(), count * H5Tget_size(to));
}

}  // namespace

#define HALFULP_HDF5_TYPE(name, type)                                                \
  HALFULP_BATCH(f32_to_##name) { convert(H5T_NATIVE_FLOAT, type, in, out, count); }  \
  HALFULP_BATCH(f64_to_##name) { convert(H5T_NATIVE_DOUBLE, type, in, out, count); } \
  HALFULP_BATCH(name##_to_f32) { convert(type, H5T_NATIVE_FLOAT, in, out, count); }

HALFULP_PEER_VERSION(halfulp::capture::library_version())

HALFULP_HDF5_TYPE(f16, H5T_IEEE_F16LE)
HALFULP_HDF5_TYPE(f16be, H5T_IEEE_F16BE)
HALFULP_BATCH(f64_to_f32be) { convert(H5T_NATIVE_DOUBLE, H5T_IEEE_F32BE, in, out, count); }

#if H5_VERSION_GE(2, 2, 0)
HALFULP_HDF5_TYPE(bf16, H5T_FLOAT_BFLOAT16LE)
HALFULP_HDF5_TYPE(f8e4m3fn, H5T_FLOAT_F8E4M3)
HALFULP_HDF5_TYPE(f8e5m2, H5T_FLOAT_F8E5M2)
HALFULP_HDF5_TYPE(f6e2m3fn, H5T_FLOAT_F6E2M3)
HALFULP_HDF5_TYPE(f6e3m2fn, H5T_FLOAT_F6E3M2)
HALFULP_HDF5_TYPE(f4e2m1fn, H5T_FLOAT_F4E2M1)
#endif
