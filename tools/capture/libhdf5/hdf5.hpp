#pragma once

// The little of libhdf5's C interface that the capture needs, with errors as exceptions.

#include <hdf5.h>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace halfulp::capture {

template <typename Status>
Status checked(Status status) {
  if (status < 0) throw std::runtime_error("libhdf5 reported the error above");
  return status;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  [[nodiscard]] hid_t id() const { return id_; }

 private:
  hid_t id_;
};

/// A predefined float type, with its layout as libhdf5 reports it.
struct FloatType {
  FloatType(std::string object_name, std::string type_name, hid_t type)
      : name(std::move(object_name)),
        symbol(std::move(type_name)),
        id(type),
        size(H5Tget_size(type)),
        precision(H5Tget_precision(type)),
        bias(H5Tget_ebias(type)),
        big_endian(H5Tget_order(type) == H5T_ORDER_BE) {
    checked(H5Tget_fields(type, &sign_position, &exponent_position, &exponent_bits,
                          &mantissa_position, &mantissa_bits));
  }

  std::string name;
  std::string symbol;
  hid_t id;
  std::size_t size;
  std::size_t precision;
  std::size_t bias;
  bool big_endian;
  std::size_t sign_position = 0;
  std::size_t exponent_position = 0;
  std::size_t exponent_bits = 0;
  std::size_t mantissa_position = 0;
  std::size_t mantissa_bits = 0;
};

inline Handle create_file(const std::string& path) {
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
}

/// Makes a dataset of `stored_type`, which libhdf5 fills from `count` values of `memory_type`.
inline void write_dataset(const Handle& file, const std::string& name, hid_t stored_type,
                          hid_t memory_type, const void* values, hsize_t count) {
  const Handle space(H5Screate_simple(1, &count, nullptr));
  const Handle dataset(H5Dcreate2(file.id(), name.c_str(), stored_type, space.id(), H5P_DEFAULT,
                                  H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(dataset.id(), memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

inline std::string library_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  checked(H5get_libversion(&major, &minor, &release));
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(release);
}

}  // namespace halfulp::capture
