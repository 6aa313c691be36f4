#pragma once

#include <sys/types.h>

#include <string>

#include "hdf5/protocol.hpp"
#include "support/errors.hpp"

namespace halfulp::hdf5 {

/// For an object that is sound, but that this build of libhdf5 cannot read.
class TooNew : public InputError {
 public:
  using InputError::InputError;
};

/// The child process that reads one file with libhdf5. If it dies, the next request starts another.
class Host {
 public:
  /// `file` is a descriptor that outlives this.
  Host(int file, std::string file_name) : file_(file), file_name_(std::move(file_name)) {}
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { stop(); }

  /// Throws an InputError about `object`.
  template <typename Answer>
  Answer ask(Request request, const std::string& object) {
    const Location place{file_name_, 0, object};
    try {
      return exchange(request, place).template take<Answer>();
    } catch (const std::length_error&) {
      throw InputError(place, death());
    }
  }

 private:
  Packet exchange(Request& request, const Location& place);
  void start();
  /// Returns its status, as waitpid() gives it.
  int stop();
  /// Stops it, and says what became of it.
  std::string death();

  int file_;
  std::string file_name_;
  int socket_ = -1;
  pid_t pid_ = 0;
  int deaths_ = 0;
};

}  // namespace halfulp::hdf5
