#pragma once

#include <map>
#include <string>
#include <utility>

#include "readers/ddl/parser.hpp"
#include "readers/ddl/print_style.hpp"

namespace halfulp::ddl {

/// The first pass over a dump. It learns what must be known before any value is judged: the named
/// types, which may be defined after they are used, the hard links, and how the numbers were
/// printed.
class Survey : private Visitor {
 public:
  explicit Survey(TextFile& file);

  /// The object's type, looked up if it is named and the dump defines it.
  [[nodiscard]] const Type& resolve(const Object& object, const Type& type) const;

  [[nodiscard]] const PrintStyle& style() const { return style_; }

  /// Each second name, with the first that it stands for.
  [[nodiscard]] const std::map<std::string, std::string>& hard_links() const { return hard_links_; }

 private:
  void visit_hard_link(const std::string& path, const std::string& target) override {
    hard_links_[path] = target;
  }
  void visit_data(const Object& object, DataBlock& data) override;
  void visit_named_type(std::size_t file_index, const std::string& path, const Type& type) override;

  std::map<std::pair<std::size_t, std::string>, Type> named_types_;
  std::map<std::string, std::string> hard_links_;
  PrintStyle style_;
  bool met_undefined_type_ = false;
};

}  // namespace halfulp::ddl
