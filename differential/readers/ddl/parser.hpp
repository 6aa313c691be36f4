#pragma once

// The structure of h5dump's DDL: files, groups, datasets, attributes and named types.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "input/text_file.hpp"
#include "readers/ddl/data_block.hpp"
#include "readers/ddl/selection.hpp"
#include "readers/ddl/type.hpp"

namespace halfulp::ddl {

/// A dataset or an attribute.
struct Object {
  std::size_t file_index = 0;  ///< Which of the dump's HDF5 blocks it is in.
  std::size_t line = 0;
  std::string path;  ///< A dataset's own, or an attribute's owner's, which `h5dump -a` leaves out.
  std::optional<std::string> attribute = {};
  std::optional<Type> type = {};
  std::optional<Extents> shape = {};
  std::optional<Subset> subset = {};

  /// "/group/dataset", or "/group/dataset@attribute".
  [[nodiscard]] std::string name() const { return attribute ? path + '@' + *attribute : path; }
};

class Visitor {
 public:
  virtual ~Visitor() = default;

  /// Whatever it leaves unread of `data` is skipped.
  virtual void visit_data(const Object& object, DataBlock& data) = 0;

  virtual void visit_without_data(const Object& /*object*/) {}
  virtual void visit_named_type(std::size_t /*file_index*/, const std::string& /*path*/,
                                const Type& /*type*/) {}

  virtual void visit_hard_link(const std::string& /*path*/, const std::string& /*target*/) {}

  /// One of h5dump's own error messages, caught in the dump.
  virtual void visit_message(std::string_view /*text*/) {}
};

/// Whether a dump, or an excerpt of one, could start with `line`.
bool starts_dump(std::string_view line);

/// Reads the whole file. Throws InputError where the structure is broken.
void parse(TextFile& file, Visitor& visitor);

std::string join_path(const std::string& parent, std::string_view name);

}  // namespace halfulp::ddl
