#include "hdf5/host.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "support/bytes.hpp"

extern "C" const char halfulp_hdf5_host_start;
extern "C" const char halfulp_hdf5_host_end;

namespace halfulp::hdf5 {
namespace {

constexpr const char* cannot_start = "cannot start the process that reads HDF5 files";

/// A copy of a descriptor, with a number that the child's standard streams do not overwrite.
class SpareDescriptor {
 public:
  explicit SpareDescriptor(int original)
      : number_(original < 0 ? -1 : fcntl(original, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {}
  SpareDescriptor(const SpareDescriptor&) = delete;
  SpareDescriptor& operator=(const SpareDescriptor&) = delete;
  ~SpareDescriptor() {
    if (number_ >= 0) close(number_);
  }

  /// Closes `original`.
  static SpareDescriptor replacing(int original) {
    struct Closer {
      int number;
      ~Closer() {
        if (number >= 0) close(number);
      }
    } const closer{original};
    return SpareDescriptor(original);
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

int create_program_file() {
  constexpr unsigned executable = 0x10;  // MFD_EXEC, which Linux has had since 6.3.
  const int file = memfd_create("halfulp-hdf5", MFD_CLOEXEC | executable);
  return file >= 0 ? file : memfd_create("halfulp-hdf5", MFD_CLOEXEC);
}

bool write_program(int file) {
  const char* next = &halfulp_hdf5_host_start;
  std::size_t left = reinterpret_cast<std::uintptr_t>(&halfulp_hdf5_host_end) -
                     reinterpret_cast<std::uintptr_t>(next);
  while (left > 0) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file, next, left));
    if (written <= 0) return false;
    next += written;
    left -= static_cast<std::size_t>(written);
  }
  return true;
}

/// Returns an errno. The parent may be any program, so its signal settings are not passed on.
int spawn_host(pid_t& pid, int program, int file, int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPROF);
  sigaddset(&signals, SIGALRM);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::string name = "halfulp-hdf5";
  const std::array<char*, 2> arguments = {name.data(), nullptr};
  const int error = posix_spawn(&pid, fmt::format("/proc/self/fd/{}", program).c_str(), &actions,
                                &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

void Host::start() {
  const auto program = SpareDescriptor::replacing(create_program_file());
  const SpareDescriptor file(file_);
  std::array<int, 2> ends = {};
  if (program.number() < 0 || file.number() < 0 || !write_program(program.number()) ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_failure(file_name_, cannot_start);
  socket_ = ends[0];
  const auto far_end = SpareDescriptor::replacing(ends[1]);
  pid_t pid = 0;
  if (const int error = spawn_host(pid, program.number(), file.number(), far_end.number())) {
    stop();
    errno = error;
    throw system_failure(file_name_, cannot_start);
  }
  pid_ = pid;
}

int Host::stop() {
  int status = 0;
  if (socket_ >= 0) {
    // It ends when the socket does, which a forked copy of this process must not put off.
    shutdown(socket_, SHUT_RDWR);
    close(std::exchange(socket_, -1));
  }
  if (pid_ > 0) TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
  return status;
}

std::string Host::death() {
  constexpr int not_loaded = 127;
  ++deaths_;
  const int status = stop();
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_loaded)
    return fmt::format("{}: a shared library that it needs is missing", cannot_start);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGPROF || signal == SIGALRM)
    return "libhdf5 did not finish reading it in time, so it is probably damaged";
  return fmt::format("libhdf5 crashed on it{}, so it is probably damaged",
                     signal == 0 ? "" : fmt::format(" with signal {}", signal));
}

Packet Host::exchange(Request& request, const Location& place) {
  constexpr int most_deaths = 3;
  if (deaths_ >= most_deaths)
    throw InputError(place, "it was not read, since libhdf5 keeps failing on this file");
  if (pid_ == 0) start();
  Packet question;
  question.put(request);
  std::optional<Packet> reply = question.send(socket_) ? Packet::receive(socket_) : std::nullopt;
  if (!reply) throw InputError(place, death());
  const auto refusal = reply->take<Refusal>();
  if (refusal.is_too_new) throw TooNew(place, refusal.cause);
  if (!refusal.cause.empty()) throw InputError(place, refusal.cause);
  return std::move(*reply);
}

}  // namespace halfulp::hdf5
