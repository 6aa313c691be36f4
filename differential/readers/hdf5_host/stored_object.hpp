#pragma once

#include <cstdint>
#include <vector>

#include "element_type.hpp"

namespace halfulp::hdf5 {

/// A dataset or an attribute. It is read in its own type, so libhdf5 converts no number.
class StoredObject {
 public:
  StoredObject(hid_t file, const Request& request);

  [[nodiscard]] Description describe() const;
  /// Empty if they are too many to list.
  [[nodiscard]] std::vector<ElementRange> written_ranges() const;
  [[nodiscard]] Batch read(std::uint64_t first, std::uint64_t most) const;

 private:
  using Indices = std::vector<hsize_t>;

  void read_extents();
  void read_chunk_shape();
  [[nodiscard]] double chunk_bytes() const;
  [[nodiscard]] Id access_with_cache() const;
  [[nodiscard]] std::string why_unreadable() const;
  [[nodiscard]] hsize_t written_chunks() const;
  [[nodiscard]] double written_share() const;
  void append_rows(const Indices& corner, std::size_t axis, std::uint64_t outer,
                   std::vector<ElementRange>& rows) const;
  [[nodiscard]] Id select(std::uint64_t first, std::uint64_t most) const;

  bool is_attribute_;
  Id id_;
  Id type_;
  ElementType element_;
  Id space_;
  Id creation_;
  Indices extents_;
  Indices chunk_;  // Empty unless it is chunked.
};

}  // namespace halfulp::hdf5
