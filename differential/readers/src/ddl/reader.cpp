#include "ddl/reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "ddl/input_matcher.hpp"
#include "ddl/limits.hpp"
#include "ddl/observer.hpp"
#include "format/strings.hpp"

namespace halfulp::ddl {
namespace {

class Reader : private Visitor {
 public:
  Reader(TextFile& file, const ReadOptions& options, const InputsFile& inputs, Sink& sink)
      : file_(file),
        sink_(sink),
        first_pass_(file),
        inputs_(inputs, first_pass_.links(), Outputs::printed, sink),
        dump_{file, options, first_pass_, inputs, sink} {}

  void read() {
    parse(file_, *this);
    if (!has_shown_floats_) {
      sink_.error({file_.name(), 1, "nothing was checked: " + why_no_floats()});
      return;
    }
    if (objects_without_values_ > 0)
      sink_.gap(Gap::Kind::object, {}, why_no_floats(), objects_without_values_);
    inputs_.report_leftovers(file_.name());
  }

 private:
  [[nodiscard]] std::string why_no_floats() const {
    if (objects_without_values_ > 0) {
      return fmt::format(
          "it has no values for {} of its floating-point objects; dump without -H, -A or -o, and "
          "see that h5dump can read the data, which may need a filter plugin",
          objects_without_values_);
    }
    if (is_listing_) return "it only lists a file's contents, with no values; dump without -n";
    if (has_references_) return "it shows values only through references; dump their datasets";
    return "it holds no floating-point values; dump an object that has some, and see that h5dump "
           "gives no error";
  }

  /// An ignored object takes its inputs with it.
  bool is_ignored(const Object& object) {
    if (!sink_.ignores(object.name())) return false;
    if (const ObjectInputs* inputs = inputs_.find(object)) inputs_.mark_used(*inputs);
    has_shown_floats_ = true;
    return true;
  }

  void visit_file(std::string_view name) override { sink_.dump_of(std::string(name)); }
  void visit_listing() override { is_listing_ = true; }
  void visit_outer_group(const std::string& path) override { inputs_.mark_shown(path); }

  void visit_message(std::string_view text) override {
    const std::string note = "it holds the message " + quote(text);
    // h5dump gives an error for what it could not show.
    text.starts_with("h5dump error") ? sink_.gap(Gap::Kind::object, {}, note, 1) : sink_.note(note);
  }

  void visit_without_data(const Object& object) override {
    if (is_ignored(object) || !object.type) return;
    inputs_.find(object);
    if (first_pass_.float_type_of(object) != nullptr) ++objects_without_values_;
  }

  /// The error is placed at the line last read, or at the object's if no data has been read.
  void report(const Object& object, const DataBlock& data, const Message& cause) {
    has_shown_floats_ = true;
    const std::size_t line = file_.line_number();
    sink_.error({file_.name(), line > data.first_line_number() ? line : object.line,
                 message("{}: {}", quote(object.name()), cause)});
  }

  void visit_data(const Object& object, DataBlock& data) override {
    if (is_ignored(object)) return;
    try {
      if (!object.type) fail("it has DATA but no DATATYPE");
      const Type* type = first_pass_.float_type_of(object);
      const ObjectInputs* inputs = inputs_.find(object, type);
      if (first_pass_.type_of(object)->layout.kind == Layout::Kind::reference)
        note_reference(object);
      if (type == nullptr) return;
      if (!object.shape) fail("it has DATA but no DATASPACE");
      if (inputs != nullptr) inputs_.mark_used(*inputs);
      const std::uint64_t count = read_floats(
          {object.name(), object.line, *type, &object, inputs, object.has_shown_data}, data);
      if (inputs != nullptr) check_subset(object);
      if (inputs == nullptr && count > 0) inputs_.mark_without_inputs(object, *type, count);
    } catch (const std::invalid_argument& error) {
      report(object, data, cause_of(error));
    }
  }

  void check_subset(const Object& object) {
    if (object.has_shown_data || object.selection().size() >= Selection(object.extents()).size())
      return;
    sink_.gap(
        Gap::Kind::inputs, {object.line, object.name()},
        "only a subset of " + quote(object.name()) + " is shown, so not all its inputs were used",
        1);
  }

  void note_reference(const Object& object) {
    has_references_ = true;
    if (std::exchange(last_reference_, object.name()) == object.name()) return;
    sink_.gap(
        Gap::Kind::object, {object.line, object.name()},
        "datasets shown through references have no type there, so their values are checked only "
        "where they are dumped themselves",
        1);
  }

  void visit_referenced_data(const Object& object, DataBlock& data) override {
    if (is_ignored(object)) return;
    if (!object.type) note_reference(object);
    const Type* type = first_pass_.float_type_of(object);
    if (type == nullptr) return;
    try {
      read_floats({object.name(), object.line, *type}, data);
    } catch (const std::invalid_argument& error) {
      report(object, data, cause_of(error));
    }
  }

  void visit_fill_value(const Object& object, DataBlock& data) override {
    const Type* type = first_pass_.float_type_of(object);
    if (type == nullptr || is_ignored(object)) return;
    if (const auto error = read_fill_value(dump_, object, *type, data))
      report(object, data, *error);
  }

  /// Returns how many floats there were.
  std::uint64_t read_floats(const BlockInfo& block, DataBlock& data) {
    const BlockResult result = read_block(dump_, block, data);
    has_shown_floats_ = has_shown_floats_ || result.floats > 0 || result.has_failed;
    if (result.is_empty) ++objects_without_values_;
    return result.floats;
  }

  TextFile& file_;
  Sink& sink_;
  FirstPass first_pass_;
  InputMatcher inputs_;
  DumpContext dump_;
  std::uint64_t objects_without_values_ = 0;
  bool has_shown_floats_ = false;
  std::string last_reference_;
  bool has_references_ = false;
  bool is_listing_ = false;
};

}  // namespace
}  // namespace halfulp::ddl

namespace halfulp {

void read_ddl(TextFile& file, const ReadOptions& options, Sink& sink) {
  const ddl::InputsFile inputs = ddl::load_inputs_file(file.path(), options.inputs_path);
  ddl::report_problems(inputs, sink);
  ddl::Reader(file, options, inputs, sink).read();
}

}  // namespace halfulp
