#pragma once

// libhdf5's errors as std::runtime_error, and its identifiers as owners.

#include <hdf5.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace halfulp::hdf5 {

inline std::string library_name() {
  return "libhdf5 " + std::to_string(H5_VERS_MAJOR) + '.' + std::to_string(H5_VERS_MINOR) + '.' +
         std::to_string(H5_VERS_RELEASE);
}

/// Throws the innermost cause on libhdf5's error stack.
[[noreturn]] inline void throw_library_error() {
  const auto keep_first = [](unsigned /*depth*/, const H5E_error2_t* error, void* cause) -> herr_t {
    auto& text = *static_cast<std::string*>(cause);
    if (text.empty() && error->desc != nullptr) text = error->desc;
    return 0;
  };
  std::string cause;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  cause = cause.empty() ? "it gives no cause" : cause.substr(0, cause.find('\n'));
  if (cause.starts_with("truncated file")) throw std::runtime_error("it is cut short: " + cause);
  const char* guess = ", so it is damaged: ";
  if (cause.find("version") != std::string::npos) guess = ", so it is damaged or too new: ";
  if (cause.starts_with("unable to open file")) guess = ", so it is damaged or cut short: ";
  if (cause.find("open for write") != std::string::npos) guess = ": ";
  throw std::runtime_error(library_name() + " cannot read it" + guess + cause);
}

template <typename Status>
Status checked(Status status) {
  if (static_cast<long long>(status) < 0) throw_library_error();
  return status;
}

/// For what libhdf5 takes on trust.
inline void require_sound(bool is_sound, const char* fault) {
  if (!is_sound) throw std::runtime_error(std::string("it is damaged: ") + fault);
}

class Id {
 public:
  Id() = default;
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_ = -1;
};

}  // namespace halfulp::hdf5
