#include "readers/ddl/parser.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "format/strings.hpp"
#include "input/limits.hpp"

namespace halfulp::ddl {
namespace {

/// One line of structure. Its views last until the next line is read.
struct Statement {
  std::string_view line;
  std::string_view keyword;
  std::string_view rest;

  explicit Statement(std::string_view whole) : line(whole) {
    const std::string_view text = trim(whole);
    keyword = text.substr(0, text.find_first_of(" \t{(\""));
    rest = trim(text.substr(keyword.size()));
  }

  [[nodiscard]] bool is_data() const { return keyword == "DATA" && rest.starts_with('{'); }
};

/// A block that has been opened.
struct Block {
  std::string title;
  std::size_t line = 0;
  std::size_t indent = 0;
};

class Parser {
 public:
  Parser(TextFile& file, Visitor& visitor) : file_(file), visitor_(visitor) {}

  void parse_dump() {
    while (const auto line = file_.next_line()) {
      const Statement statement(*line);
      if (!starts_dump(*line)) {
        // Titles and shell prompts around a dump are harmless, but values outside one are not.
        const bool has_started = file_index_ > 0;
        if (statement.is_data() || (has_started && is_stray_structure(statement)))
          refuse(statement);
        report_message(statement);
      } else if (statement.keyword == "HDF5") {
        ++file_index_;
        parse_members(open(statement), "", {}, 0);
      } else {
        file_index_ = std::max<std::size_t>(file_index_, 1);
        parse_member(statement, "", {}, 0);
      }
    }
  }

 private:
  static bool is_stray_structure(const Statement& statement) {
    return statement.keyword == "}" ||
           (statement.keyword.empty() && contains(statement.rest, "):"));
  }

  [[noreturn]] void refuse(const Statement& statement) const {
    throw file_.error(quote(trim(statement.line)) + " is not expected here in h5dump's DDL");
  }

  bool report_message(const Statement& statement) {
    const bool is_message =
        statement.keyword == "h5dump" &&
        (statement.rest.starts_with("error") || statement.rest.starts_with("warning"));
    if (is_message) visitor_.visit_message(trim(statement.line));
    return is_message;
  }

  [[nodiscard]] Block open(const Statement& statement) const {
    std::string_view title = trim(statement.line);
    if (title.ends_with('{')) title.remove_suffix(1);
    return {quote(trim(title)), file_.line_number(), indent_of(statement.line)};
  }

  std::string_view line_in(const Block& block) {
    if (const auto line = file_.next_line()) return *line;
    throw file_.error(
        fmt::format("the file ends inside {}, which starts on line {}", block.title, block.line));
  }

  /// The next statement of `block`, or nothing at its end.
  std::optional<Statement> next_in(const Block& block) {
    while (true) {
      const Statement statement(line_in(block));
      if (trim(statement.line) == "}") return std::nullopt;
      if (!trim(statement.line).empty() && !report_message(statement)) return statement;
    }
  }

  /// Text with the lines after it, up to the first point where `is_whole` holds.
  template <typename Predicate>
  std::string gather(std::string_view first, const Block& block, Predicate is_whole) {
    std::string text(first);
    for (std::string_view last = first; !is_whole(last);) {
      last = line_in(block);
      text.append("\n").append(last);
      if (text.size() > limits::line_bytes)
        throw InputError(file_.name(), block.line, block.title + " does not end");
    }
    return text;
  }

  /// The name in `KEYWORD "name" {`. It is not escaped, and may hold quotes, braces or newlines.
  std::string read_name(const Statement& statement, const Block& block) {
    if (!statement.rest.starts_with('"')) refuse(statement);
    const std::string text = gather(statement.rest, block, [](std::string_view line) {
      return trim(line).ends_with('{') && contains(line, "\"");
    });
    return text.substr(1, text.rfind('"') - 1);
  }

  std::string read_balanced(std::string_view first, const Block& block) {
    int depth = 0;
    bool has_text = false;
    return gather(first, block, [&](std::string_view line) {
      depth += brace_balance(line);
      has_text = has_text || !trim(line).empty();
      return has_text && depth <= 0;
    });
  }

  /// Passes over a statement that holds no values, with its block if it has one.
  void skip(const Statement& statement) {
    const bool is_keyword = !statement.keyword.empty() &&
                            statement.keyword.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") ==
                                std::string_view::npos;
    if (!is_keyword || statement.is_data()) refuse(statement);
    const Block block = open(statement);
    if (statement.keyword == "COMMENT") {
      gather(statement.rest.substr(statement.rest.empty() ? 0 : 1), block,
             [](std::string_view line) { return trim(line).ends_with('"'); });
      return;
    }
    // Its paths are not quoted, so braces in them cannot be told from structure.
    const bool is_listing = statement.keyword == "FILE_CONTENTS";
    for (int depth = brace_balance(statement.line); depth > 0;) {
      const Statement inner(line_in(block));
      if (inner.is_data()) {
        throw InputError(file_.name(), block.line,
                         block.title + " holds DATA, but is not a DATASET or an ATTRIBUTE");
      }
      if (!is_listing || inner.keyword == "}") depth += brace_balance(inner.line);
    }
  }

  /// `link` is the path of the external link whose target these members are, if they are one.
  void parse_members(const Block& block, const std::string& path, const std::string& link,
                     int depth) {
    if (depth > limits::nesting)
      throw file_.error(
          fmt::format("groups are nested deeper than the limit of {}", limits::nesting));
    // A named type has no braces, so its attributes follow it as if they were the group's.
    std::string owner = path;
    while (const auto statement = next_in(block)) {
      if (statement->keyword == "DATATYPE") {
        owner = parse_named_type(*statement, path);
      } else if (statement->keyword == "HARDLINK") {
        parse_hard_link(*statement, path);
      } else {
        parse_member(*statement, statement->keyword == "ATTRIBUTE" ? owner : path, link, depth);
      }
    }
  }

  void parse_member(const Statement& statement, const std::string& parent, const std::string& link,
                    int depth) {
    const std::string keyword(statement.keyword);
    if (keyword != "GROUP" && keyword != "DATASET" && keyword != "ATTRIBUTE" &&
        keyword != "EXTERNAL_LINK") {
      skip(statement);
      return;
    }
    const Block block = open(statement);
    const std::string name = read_name(statement, block);
    const std::string path = link.empty() ? join_path(parent, name) : link;
    if (keyword == "ATTRIBUTE") {
      parse_object(block, {file_index_, block.line, parent, name}, depth + 1);
    } else if (keyword == "DATASET") {
      parse_object(block, {file_index_, block.line, path}, depth + 1);
    } else {
      parse_members(block, path, keyword == "GROUP" ? "" : path, depth + 1);
    }
  }

  std::string parse_named_type(const Statement& statement, const std::string& parent) {
    const Block block = open(statement);
    std::string_view rest = statement.rest;
    if (!consume(rest, "\"") || !contains(rest, "\"")) refuse(statement);
    const std::size_t link = rest.find("\" HARDLINK \"");
    const std::size_t close = link == std::string_view::npos ? rest.rfind('"') : link;
    std::string path = join_path(parent, rest.substr(0, close));
    if (link == std::string_view::npos) {
      visitor_.visit_named_type(file_index_, path, read_type(rest.substr(close + 1), block));
    }
    return path;
  }

  void parse_hard_link(const Statement& statement, const std::string& path) {
    std::string_view target = statement.rest;
    if (!consume(target, "\"") || !target.ends_with('"')) refuse(statement);
    visitor_.visit_hard_link(path, join_path("/", target.substr(0, target.size() - 1)));
  }

  Type read_type(std::string_view first, const Block& block) {
    const std::string text = read_balanced(first, block);
    return at_line(file_.name(), block.line, [&] { return parse_type(text); });
  }

  Extents read_extents(const Statement& statement) {
    const Block block = open(statement);
    const std::string text = read_balanced(statement.rest, block);
    if (text.starts_with("SCALAR")) return {};
    if (text.starts_with("NULL")) return {0};
    return at_line(file_.name(), block.line, [&] { return parse_extents(text); });
  }

  void parse_object(const Block& block, Object object, int depth) {
    if (depth > limits::nesting + 2) throw file_.error("attributes are nested in each other");
    bool has_data = false;
    while (const auto statement = next_in(block)) {
      if (statement->keyword == "DATATYPE") {
        object.type = read_type(statement->rest, open(*statement));
      } else if (statement->keyword == "DATASPACE") {
        object.shape = read_extents(*statement);
      } else if (statement->keyword == "SUBSET") {
        has_data = parse_subset(open(*statement), object);
      } else if (statement->is_data()) {
        has_data = true;
        parse_data(*statement, block, object);
      } else if (statement->keyword == "HARDLINK") {
        parse_hard_link(*statement, object.path);
      } else if (statement->keyword == "ATTRIBUTE") {
        parse_member(*statement, object.path, {}, depth);
      } else if (statement->keyword == "DATASET" || statement->keyword == "GROUP") {
        throw file_.error(
            fmt::format("{} on line {} is not closed before this line", block.title, block.line));
      } else {
        skip(*statement);
      }
    }
    if (!has_data) visitor_.visit_without_data(object);
  }

  bool parse_subset(const Block& block, Object object) {
    Subset& subset = object.subset.emplace();
    bool has_data = false;
    while (const auto statement = next_in(block)) {
      if (statement->is_data()) {
        has_data = true;
        parse_data(*statement, block, object);
      } else if (statement->keyword == "START") {
        subset.start = read_extents(*statement);
      } else if (statement->keyword == "STRIDE") {
        subset.stride = read_extents(*statement);
      } else if (statement->keyword == "COUNT") {
        subset.count = read_extents(*statement);
      } else if (statement->keyword == "BLOCK") {
        subset.block = read_extents(*statement);
      } else if (statement->keyword != "PACKED_BITS") {
        refuse(*statement);
      }
    }
    return has_data;
  }

  void parse_data(const Statement& statement, const Block& parent, const Object& object) {
    DataBlock data(file_, statement.line, indent_of(statement.line) > parent.indent);
    visitor_.visit_data(object, data);
    data.skip();
  }

  TextFile& file_;
  Visitor& visitor_;
  std::size_t file_index_ = 0;
};

}  // namespace

bool starts_dump(std::string_view line) {
  const Statement statement(line);
  return statement.rest.starts_with('"') && statement.rest.ends_with('{') &&
         (statement.keyword == "HDF5" || statement.keyword == "GROUP" ||
          statement.keyword == "DATASET" || statement.keyword == "ATTRIBUTE");
}

void parse(TextFile& file, Visitor& visitor) {
  file.rewind();
  Parser(file, visitor).parse_dump();
}

std::string join_path(const std::string& parent, std::string_view name) {
  std::string path = name.starts_with('/') || parent == "/" ? "" : parent;
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find('/', start), name.size());
    const std::string_view step = name.substr(start, end - start);
    if (!step.empty() && step != ".") path.append("/").append(step);
    start = end + 1;
  }
  return path.empty() ? "/" : path;
}

}  // namespace halfulp::ddl
