#include "hdf5/reader.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "ddl/float_columns.hpp"
#include "ddl/input_matcher.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "hdf5/file.hpp"

namespace halfulp::hdf5 {
namespace {

class FileReader {
 public:
  FileReader(const TextFile& bytes, const ReadOptions& options, const ddl::InputsFile& inputs,
             Sink& sink)
      : file_(bytes, File::Numbers::floats),
        contents_(file_.list()),
        sink_(sink),
        context_{options, inputs, sink, ddl::Outputs::codes},
        matcher_(inputs, contents_.links, context_.outputs, sink) {
    std::error_code ignored;
    if (!inputs.path || !std::filesystem::equivalent(bytes.path(), *inputs.path, ignored)) return;
    if (!inputs.serves_all) throw InputError(file_.name(), 0, "it cannot be its own inputs");
    own_source_ = inputs.objects.front().name;
  }

  void read() {
    matcher_.mark_shown("/");
    for (const InputError& error : contents_.errors) {
      if (!is_ignored({.path = error.location().object})) fail(error);
    }
    for (const auto& [path, cause] : contents_.left_out) leave_out(path, cause);
    for (const Entry& entry : contents_.entries) visit(entry);
    if (!has_floats_) {
      sink_.error(
          {file_.name(), 0, "nothing was checked: no floating-point values were found in it"});
    } else if (!has_failed_) {
      matcher_.report_leftovers(file_.name());
    }
  }

 private:
  void fail(const InputError& error) {
    has_floats_ = has_failed_ = true;
    sink_.error(error);
  }

  /// An ignored object takes its inputs with it.
  bool is_ignored(const ddl::Object& object) {
    if (!sink_.ignores(object.name())) return false;
    if (const ddl::ObjectInputs* inputs = matcher_.find(object)) matcher_.mark_used(*inputs);
    has_floats_ = true;
    return true;
  }

  void leave_out(const std::string& path, const std::string& cause) {
    if (is_ignored({.path = path})) return;
    matcher_.find({.path = path});
    sink_.gap(Gap::Kind::object, {0, path}, fmt::format("{} is left out: {}", quote(path), cause),
              1);
  }

  void visit(const Entry& entry) {
    const std::string name = entry.object.name();
    if (name == own_source_ || is_ignored(entry.object)) return;
    const ddl::ObjectInputs* inputs = matcher_.find(entry.object, &entry.type);
    if (entry.type.fields.empty()) return;
    if (inputs != nullptr) matcher_.mark_used(*inputs);
    try {
      const ddl::BlockInfo block{name, 0, entry.type, &entry.object, inputs};
      ddl::FloatColumns columns(context_, block);
      read_elements(entry, columns);
      columns.finish();
      has_floats_ = has_floats_ || columns.seen() > 0;
      if (inputs == nullptr && columns.seen() > 0)
        matcher_.mark_without_inputs(entry.object, entry.type, columns.seen());
    } catch (const InputError& error) {
      fail(error);
    } catch (const std::invalid_argument& error) {
      fail({{file_.name(), 0, name}, cause_of(error)});
    }
  }

  void read_elements(const Entry& entry, ddl::FloatColumns& columns) {
    const bool is_variable = entry.type.is_variable();
    if (!entry.why_unreadable.empty() || (!columns.can_judge_any() && !is_variable)) {
      columns.skip(entry.elements, entry.why_unreadable);
      return;
    }
    std::vector<ElementRange> ranges = {{0, entry.elements}};
    if (entry.is_sparse || entry.lacks_fill) {
      // Sequences are paired with their inputs by counting, so none can be left out.
      ranges = is_variable ? std::vector<ElementRange>{} : file_.written_ranges(entry);
    }
    const Message unwritten = ranges.empty() ? "their dataset was not written in full"
                                             : "their chunks were never written";
    BatchReader batches(file_, entry);
    std::uint64_t next = 0;
    for (const auto& [first, count] : ranges) {
      columns.skip(first - next, unwritten);
      for (next = first; next < first + count;) {
        const Batch batch = batches.read(next, first + count);
        for (std::size_t index = 0; index < batch.codes.size(); ++index)
          observe(columns, batch.codes[index], batch.tags[index]);
        next += batch.elements;
      }
    }
    columns.skip(entry.elements - next, unwritten);
    if (!ranges.empty()) columns.check_sequence_lengths();
  }

  void observe(ddl::FloatColumns& columns, std::uint64_t code, Batch::Tag tag) const {
    Observation observation;
    const ddl::FloatColumns::Column* column = columns.next(tag.field, observation);
    if (column == nullptr) return;
    const Conversion& conversion = column->series->conversion();
    code <<= conversion.to.padding_bits;
    observation.output = code;
    const auto* input = std::get_if<std::uint64_t>(&observation.input);
    if (column->inputs != nullptr && column->inputs->kind == ddl::ObjectInputs::Kind::stored) {
      if (input != nullptr && (*input & detail::used_bits(conversion.to)) != code)
        observation.contradiction = "the file holds another code than its inputs say";
    } else if (tag.has_wrong_padding) {
      observation.contradiction = "its padding bits are not what its type declares";
    }
    // A profile says which NaN a conversion writes, but a copy may hold any.
    if (column->is_copy && detail::is_nan(conversion.to, code)) observation.output = &any_nan_;
    column->series->observe(observation);
  }

  File file_;
  Contents contents_;
  Sink& sink_;
  ddl::PairingContext context_;
  ddl::InputMatcher matcher_;
  Printed any_nan_{.text = "nan", .numeral = require_numeral("nan")};
  std::string own_source_;
  bool has_floats_ = false;
  bool has_failed_ = false;
};

}  // namespace
}  // namespace halfulp::hdf5

namespace halfulp {

void read_hdf5(const TextFile& bytes, const ReadOptions& options, Sink& sink) {
  const ddl::InputsFile inputs = ddl::load_inputs_file(bytes.path(), options.inputs_path);
  ddl::report_problems(inputs, sink);
  hdf5::FileReader(bytes, options, inputs, sink).read();
}

}  // namespace halfulp
