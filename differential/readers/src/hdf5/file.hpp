#pragma once

// An HDF5 file, in the terms that a dump of it would have. Errors are InputErrors.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ddl/parser.hpp"
#include "hdf5/host.hpp"
#include "support/text_file.hpp"

namespace halfulp::hdf5 {

/// A dataset or an attribute.
struct Entry {
  ddl::Object object;  ///< Its type is kept apart.
  ddl::Type type;      ///< Only its fields are filled in.
  std::uint64_t elements = 0;
  std::string why_unreadable;
  bool is_sparse = false;
  bool lacks_fill = false;
};

struct Contents {
  std::vector<Entry> entries;                ///< Each under the first of its names, as in a dump.
  std::map<std::string, std::string> links;  ///< Soft links and further names, with their targets.
  std::map<std::string, std::string> left_out;  ///< Why each is, such as an external link.
  std::vector<InputError> errors;               ///< One for each object that could not be listed.
};

class File {
 public:
  enum class Numbers : bool { floats, floats_and_integers };

  /// `bytes` must outlive this.
  File(const TextFile& bytes, Numbers numbers)
      : name_(bytes.name()), host_(bytes.descriptor(), name_), numbers_(numbers) {}

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Throws only if the file cannot be opened.
  Contents list();

  /// The elements that have storage, in order. None if they are too many to list.
  std::vector<ElementRange> written_ranges(const Entry& entry);

  /// At least one element, and at most `most`.
  Batch read(const Entry& entry, std::uint64_t first, std::uint64_t most);

 private:
  class Lister;

  [[nodiscard]] Request request_for(Request::Kind kind, const ddl::Object& object) const;

  std::string name_;
  Host host_;
  Numbers numbers_;
};

/// Reads an entry in batches of bounded size, which grow for as long as each follows the last.
class BatchReader {
 public:
  BatchReader(File& file, const Entry& entry) : file_(file), entry_(entry) {}

  /// Some of the elements from `first` up to `end`.
  Batch read(std::uint64_t first, std::uint64_t end);

 private:
  File& file_;
  const Entry& entry_;
  std::uint64_t next_ = 0;
  std::uint64_t most_ = 0;
};

}  // namespace halfulp::hdf5
