// The only program that calls libhdf5, which can crash, hang or allocate without bound on a damaged
// file. It answers requests about one file, under limits on its memory and its time.

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <new>
#include <tuple>

#include "stored_object.hpp"

namespace halfulp::hdf5 {
namespace {

struct stat file_status() {
  struct stat status = {};
  fstat(STDIN_FILENO, &status);
  return status;
}

void lower_limit(int resource, rlim_t most) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

void limit_this_process() {
  constexpr rlim_t most_new_bytes = rlim_t{3} << 29;
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  lower_limit(RLIMIT_AS, pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + most_new_bytes);
  lower_limit(RLIMIT_CORE, 0);
}

/// SIGPROF ends a loop, however busy the machine is, and SIGALRM a wait. 0 stops both clocks.
void allow_seconds(time_t seconds) {
  constexpr time_t wait_factor = 100;
  const itimerval processor_time{.it_value = {.tv_sec = seconds}};
  const itimerval real_time{.it_value = {.tv_sec = wait_factor * seconds}};
  setitimer(ITIMER_PROF, &processor_time, nullptr);
  setitimer(ITIMER_REAL, &real_time, nullptr);
}

Id open_file() {
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  // The default driver wants the file's name, and a temporary file has none.
  if (file_status().st_nlink == 0) checked(H5Pset_fapl_stdio(access));
#if H5_VERSION_GE(1, 10, 7)
  checked(H5Pset_file_locking(access, false, true));
#endif
  return Id(H5Fopen("/proc/self/fd/0", H5F_ACC_RDONLY, access));
}

Identity identity_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info = {};
  checked(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  const auto& token = info.token;
#else
  H5O_info_t info = {};
  checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  const auto& token = info.addr;
#endif
  return {info.type == H5O_TYPE_GROUP,
          info.type == H5O_TYPE_DATASET,
          {reinterpret_cast<const char*>(&token), sizeof token}};
}

std::string target_of(hid_t group, const Link& link) {
  H5L_info_t info = {};
  checked(H5Lget_info(group, link.name.c_str(), &info, H5P_DEFAULT));
  std::string value(info.u.val_size, '\0');
  checked(H5Lget_val(group, link.name.c_str(), value.data(), value.size(), H5P_DEFAULT));
  if (info.type == H5L_TYPE_SOFT) return value.substr(0, value.find('\0'));
  if (info.type != H5L_TYPE_EXTERNAL) return "a place that its writer defined";
  const char* file = nullptr;
  const char* path = nullptr;
  checked(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &path));
  return std::string(file) + ':' + path;
}

std::vector<Link> links_of(hid_t group) {
  const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* info,
                       void* list) noexcept -> herr_t {
    Link& link = static_cast<std::vector<Link>*>(list)->emplace_back(Link{.name = name});
    if (info->type != H5L_TYPE_HARD)
      link.kind = info->type == H5L_TYPE_SOFT ? Link::Kind::soft : Link::Kind::external;
    return 0;
  };
  std::vector<Link> links;
  checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &links));
  std::ranges::sort(links, {}, &Link::name);
  require_sound(std::ranges::adjacent_find(links, {}, &Link::name) == links.end(),
                "two of its links have one name");
  for (Link& link : links) {
    require_sound(
        !link.name.empty() && link.name != "." && link.name.find('/') == std::string::npos,
        "a link has a name that HDF5 does not allow");
    if (link.kind != Link::Kind::hard) link.target = target_of(group, link);
  }
  return links;
}

std::vector<std::string> attributes_of(hid_t object) {
  const auto keep = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/,
                       void* list) noexcept -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  std::vector<std::string> names;
  checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, keep, &names));
  std::ranges::sort(names);
  require_sound(std::ranges::adjacent_find(names) == names.end(), "two attributes have one name");
  return names;
}

bool has_sound_checksum(hid_t file, const std::string& path) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_native_info_t info = {};
  const herr_t status =
      H5Oget_native_info_by_name(file, path.c_str(), &info, H5O_NATIVE_INFO_HDR, H5P_DEFAULT);
#else
  H5O_info_t info = {};
  const herr_t status = H5Oget_info_by_name2(file, path.c_str(), &info, H5O_INFO_HDR, H5P_DEFAULT);
#endif
  return status >= 0 && info.hdr.version >= 2;
}

Packet reply_with(Refusal refusal, auto... answer) {
  Packet packet;
  packet.put(refusal);
  (packet.put(answer), ...);
  return packet;
}

class Server {
 public:
  Packet reply_to(const Request& request) {
    try {
      return answer(request);
    } catch (const std::runtime_error& error) {
      const bool is_too_new = std::strstr(error.what(), "bad version number") != nullptr &&
                              file_ >= 0 && has_sound_checksum(file_, request.path);
      if (!is_too_new) return reply_with({error.what()});
      return reply_with({"its type or layout, such as a complex type, is too new for " +
                             library_name() + "; check a newer h5dump's output instead",
                         true});
    } catch (const std::exception&) {
      return reply_with({"it needs more memory than the limit of 1.5 GiB, so it may be damaged"});
    }
  }

 private:
  Packet answer(const Request& request) {
    if (file_ < 0) file_ = open_file();
    const auto open = [&] { return Id(H5Oopen(file_, request.path.c_str(), H5P_DEFAULT)); };
    switch (request.kind) {
      case Request::Kind::identity: return reply_with({}, identity_of(open()));
      case Request::Kind::links: return reply_with({}, links_of(open()));
      case Request::Kind::attributes: return reply_with({}, attributes_of(open()));
      case Request::Kind::description: return reply_with({}, object_for(request).describe());
      case Request::Kind::written: return reply_with({}, object_for(request).written_ranges());
      default: return reply_with({}, object_for(request).read(request.first, request.most));
    }
  }

  /// The last one stays open, with its cache of chunks.
  const StoredObject& object_for(const Request& request) {
    const auto name = [](const Request& of) {
      return std::tie(of.path, of.is_attribute, of.attribute, of.wants_integers);
    };
    if (object_ && name(request) == name(opener_)) return *object_;
    opener_ = request;
    return object_.emplace(file_, request);
  }

  Id file_;
  Request opener_;
  std::optional<StoredObject> object_;
};

[[noreturn]] void serve() {
  constexpr time_t least_seconds = 5;
  const time_t seconds = least_seconds + (file_status().st_size >> 20);
  // Whatever a filter plugin prints must stay out of the replies.
  const int socket = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  limit_this_process();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Server server;
  while (auto packet = Packet::receive(socket)) {
    allow_seconds(seconds);
    const Packet reply = server.reply_to(packet->take<Request>());
    allow_seconds(0);
    if (!reply.send(socket)) break;
  }
  // Closing a damaged file can crash or hang too, and nothing was written.
  std::_Exit(0);
}

}  // namespace
}  // namespace halfulp::hdf5

int main() {
  try {
    halfulp::hdf5::serve();
  } catch (const std::exception&) {
    return 1;
  }
}
