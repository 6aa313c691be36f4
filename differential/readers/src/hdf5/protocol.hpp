#pragma once

// What the HDF5 host and its parent say to each other. Both come from one build, so values travel
// as they lie in memory. The host has the file as standard input, and a socket as standard output.

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace halfulp::hdf5 {

inline constexpr std::uint64_t most_packet_bytes = std::uint64_t{1} << 29;

/// A request stands alone, so that a new host can take over from one that has crashed.
struct Request {
  enum class Kind : std::uint8_t {
    identity,     ///< Gives an Identity.
    links,        ///< Gives a group's Links.
    attributes,   ///< Gives their names.
    description,  ///< Gives a Description.
    written,      ///< Gives the ElementRanges that have storage, in order.
    numbers,      ///< Gives a Batch of at least one element.
  };

  Kind kind = Kind::identity;
  std::string path;
  bool is_attribute = false;
  std::string attribute;
  bool wants_integers = false;
  std::uint64_t first = 0;  ///< An element, in row-major order.
  std::uint64_t most = 0;

  void pack(auto& io) { io(kind, path, is_attribute, attribute, wants_integers, first, most); }
};

struct Identity {
  bool is_group = false;
  bool is_dataset = false;
  std::string token;  ///< The same under each of the object's names.

  void pack(auto& io) { io(is_group, is_dataset, token); }
};

struct Link {
  enum class Kind : std::uint8_t { hard, soft, external };

  Kind kind = Kind::hard;
  std::string name;
  std::string target;

  void pack(auto& io) { io(kind, name, target); }
};

/// The numbers of one member of a compound type, or all those of any other type.
struct NumberField {
  struct Bits {
    bool is_float = false;
    bool is_signed = true;
    bool is_readable = false;  ///< If not, its codes are given as 0.
    std::uint64_t precision = 0;
    std::uint64_t exponent_bits = 0;
    std::uint64_t mantissa_bits = 0;
    std::uint64_t bias = 0;
  };

  std::string member;
  Bits bits;
  std::uint64_t per_element = 1;
  bool is_variable = false;

  void pack(auto& io) { io(member, bits, per_element, is_variable); }
};

/// Of a dataset or an attribute. If it has no fields, the rest is not filled in.
struct Description {
  std::vector<NumberField> fields;
  std::vector<std::uint64_t> shape;  ///< A null dataspace has one extent, of 0.
  std::string why_unreadable;
  bool is_sparse = false;   ///< So little was written that only that is worth reading.
  bool lacks_fill = false;  ///< Some elements were never written, and no fill value stands in.

  void pack(auto& io) { io(fields, shape, why_unreadable, is_sparse, lacks_fill); }
};

struct ElementRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// The numbers of consecutive elements, in the order in which h5dump prints them.
struct Batch {
  struct Tag {
    std::uint16_t field;
    bool has_wrong_padding;
  };

  std::uint64_t elements = 0;
  std::vector<std::uint64_t>
      codes;  ///< A float's is its sign, exponent and mantissa, side by side.
  std::vector<Tag> tags;

  void pack(auto& io) { io(elements, codes, tags); }
};

/// A reply starts with one, and has the answer after it if its cause is empty.
struct Refusal {
  std::string cause;
  bool is_too_new = false;  ///< The object is sound, but this libhdf5 does not know its form.

  void pack(auto& io) { io(cause, is_too_new); }
};

class Packet {
 public:
  template <typename Value>
  void put(Value& value) {
    is_reading_ = false;
    transfer(value);
  }

  /// Throws std::length_error if the packet does not hold one.
  template <typename Value>
  Value take() {
    is_reading_ = true;
    Value value{};
    transfer(value);
    return value;
  }

  void operator()(auto&... values) { (transfer(values), ...); }

  /// Returns false if the other end has gone.
  [[nodiscard]] bool send(int socket) const {
    const auto write = [&](const char* at, std::size_t size) {
      return ::send(socket, at, size, MSG_NOSIGNAL);
    };
    const std::uint64_t size = bytes_.size();
    return move_all(write, reinterpret_cast<const char*>(&size), sizeof size) &&
           move_all(write, bytes_.data(), size);
  }

  static std::optional<Packet> receive(int socket) {
    const auto read = [&](char* at, std::size_t size) { return ::read(socket, at, size); };
    std::uint64_t size = 0;
    if (!move_all(read, reinterpret_cast<char*>(&size), sizeof size) || size > most_packet_bytes)
      return std::nullopt;
    Packet packet;
    packet.bytes_.resize(size);
    if (!move_all(read, packet.bytes_.data(), size)) return std::nullopt;
    return packet;
  }

 private:
  static bool move_all(auto move, auto* at, std::size_t size) {
    while (size > 0) {
      const ssize_t moved = move(at, size);
      if (moved < 0 && errno == EINTR) continue;
      if (moved <= 0) return false;
      at += moved;
      size -= static_cast<std::size_t>(moved);
    }
    return true;
  }

  void require(std::uint64_t count, std::size_t size) const {
    if (count > (bytes_.size() - next_) / size) throw std::length_error("the packet is cut short");
  }

  void transfer_bytes(void* at, std::size_t size) {
    if (size == 0) return;
    if (!is_reading_) {
      bytes_.append(static_cast<const char*>(at), size);
      return;
    }
    require(size, 1);
    std::memcpy(at, bytes_.data() + next_, size);
    next_ += size;
  }

  template <typename List>
  void transfer_list(List& list) {
    using Item = List::value_type;
    constexpr bool is_plain = std::is_trivially_copyable_v<Item>;
    std::uint64_t count = list.size();
    transfer(count);
    if (is_reading_) require(count, is_plain ? sizeof(Item) : 1);
    list.resize(count);
    if constexpr (is_plain) {
      transfer_bytes(list.data(), count * sizeof(Item));
    } else {
      for (Item& item : list) transfer(item);
    }
  }

  template <typename Value>
  void transfer(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      transfer_list(value);
    } else {
      value.pack(*this);
    }
  }

  std::string bytes_;
  std::size_t next_ = 0;
  bool is_reading_ = false;
};

}  // namespace halfulp::hdf5
