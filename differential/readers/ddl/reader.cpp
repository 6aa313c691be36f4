#include "readers/ddl/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "readers/ddl/inputs.hpp"
#include "readers/ddl/parser.hpp"
#include "readers/ddl/survey.hpp"

namespace halfulp::ddl {
namespace {

using Content = Type::Content;

/// An object whose type and dataspace are known.
struct Described {
  const Object& object;
  const Type& type;
  const Extents& shape;
  Selection selection;
  std::string name;

  [[nodiscard]] std::uint64_t printed_floats() const {
    return multiply_counts(selection.size(), type.floats_per_element);
  }
};

class Reader : private Visitor {
 public:
  Reader(TextFile& file, const ReadOptions& options, Sink& sink)
      : file_(file),
        options_(options),
        sink_(sink),
        inputs_(Inputs::load(file.path(), options.inputs_path)),
        survey_(file) {}

  void read() {
    for (const auto& [link, target] : survey_.hard_links()) inputs_.follow_link(link, target);
    parse(file_, *this);
    if (objects_without_values_ > 0) {
      sink_.note(
          fmt::format("{} of its floating-point objects show no values; dump without -H, -A or -o "
                      "to check them",
                      objects_without_values_));
    }
    if (const auto unused = inputs_.unused(); !unused.empty()) {
      sink_.note(
          fmt::format("the inputs of {}{} match no values in the dump", quote(unused.front()),
                      unused.size() > 1 ? fmt::format(" and {} more", unused.size() - 1) : ""));
    }
  }

 private:
  void visit_message(std::string_view text) override {
    sink_.note("it holds the message " + quote(text));
  }

  void visit_without_data(const Object& object) override {
    if (object.type && survey_.resolve(object, *object.type).content == Content::floats)
      ++objects_without_values_;
  }

  void visit_data(const Object& object, DataBlock& data) override {
    try {
      if (!object.type) throw std::invalid_argument("it has DATA but no DATATYPE");
      const Type& type = survey_.resolve(object, *object.type);
      if (type.content == Content::references)
        sink_.note("values shown through references are not checked; dump their datasets");
      if (type.content == Content::no_floats || type.content == Content::references) return;
      if (!object.shape) throw std::invalid_argument("it has DATA but no DATASPACE");
      const Selection selection =
          object.subset ? Selection(*object.shape, *object.subset) : Selection(*object.shape);
      read_values({object, type, *object.shape, selection, object.name()}, data);
    } catch (const std::invalid_argument& error) {
      sink_.error(
          {file_.name(), object.line, fmt::format("{}: {}", quote(object.name()), error.what())});
    }
  }

  void read_values(const Described& described, DataBlock& data) {
    const Type& type = described.type;
    if (type.content == Content::compound) {
      leave_unchecked(
          described, data,
          type.is_variable
              ? "floats inside a compound type are not read; each of its sequences counts as one"
              : "floats inside a compound type are not read");
      return;
    }
    const ObjectInputs* inputs = inputs_.find(described.object);
    if (const auto format = stored_format(type, inputs)) {
      observe_values(described, *format, inputs, data);
    } else if (type.width > 64) {
      leave_unchecked(described, data, "floats of more than 64 bits are not supported");
    } else {
      leave_unchecked(
          described, data,
          fmt::format("{} {}; name the format with --to, or with 'to' in the inputs file",
                      quote(type.name),
                      type.content == Content::named ? "is a type that the dump does not define"
                                                     : "could be several formats"));
    }
  }

  void leave_unchecked(const Described& described, DataBlock& data, const std::string& reason) {
    std::uint64_t count = 0;
    if (described.type.content == Content::floats) {
      while (data.next_number(described.type.is_complex)) ++count;
    } else if (data.skip()) {
      count = described.printed_floats();
    }
    if (count > 0) sink_.unchecked({described.object.line, described.name}, count, reason);
  }

  /// From the flag, else the dump, else the inputs. The flag applies only to types of its width.
  std::optional<Format> stored_format(const Type& type, const ObjectInputs* inputs) {
    const auto fits = [&](const Format& format) {
      return detail::is_float(format) && (type.width == 0 || type.width == format.width());
    };
    std::optional<Format> format = type.format;
    if (inputs != nullptr && inputs->keys.has("to")) {
      const Format stated = parse_format(inputs->keys.get("to"));
      if (!fits(stated) || format.value_or(stated) != stated) {
        throw std::invalid_argument(fmt::format("its type is {}, but its inputs ({}) are for {}",
                                                type.name, inputs->location, format_name(stated)));
      }
      format = stated;
    }
    if (!options_.overrides.has("to")) return format;
    const Format flag = parse_format(options_.overrides.get("to"));
    if (!fits(flag)) return format;
    if (format && *format != flag) {
      sink_.note(
          fmt::format("--to {} overrides the file's {}", format_name(flag), format_name(*format)));
    }
    return flag;
  }

  /// Written values are judged as stored, since reading them as double is exact.
  std::unique_ptr<Series> open_series(const Format& stored, const ObjectInputs* inputs) {
    Keys keys;
    Keys overrides = without_formats(options_.overrides);
    if (inputs != nullptr && inputs->were_written) {
      keys = inputs->keys;
      keys.set("to", format_name(stored));
      if (options_.overrides.has("from")) overrides.set("from", options_.overrides.get("from"));
    } else {
      keys = Keys::parse("to=f64 from=" + format_name(stored));
      // The other flags describe the write, which a stored code says nothing of.
      overrides = {};
    }
    return sink_.open({override_keys(keys, overrides, sink_), inputs_.provenance()});
  }

  static void check_inputs(const Described& described, const ObjectInputs& inputs,
                           const Format& source) {
    const std::uint64_t total =
        multiply_counts(Selection(described.shape).size(), described.type.floats_per_element);
    if (described.type.is_variable ? described.object.subset.has_value()
                                   : inputs.bits.size() != total) {
      throw std::invalid_argument(
          described.type.is_variable
              ? "inputs cannot be matched to a SUBSET of variable-length sequences; dump it whole"
              : fmt::format("its dataspace has {} values, but its inputs ({}) have {}", total,
                            inputs.location, inputs.bits.size()));
    }
    const std::uint64_t largest = detail::ones(8 * static_cast<int>(source.element_size()));
    const auto wide = std::find_if(inputs.bits.begin(), inputs.bits.end(),
                                   [&](std::uint64_t bits) { return bits > largest; });
    if (source.kind == FormatKind::text || wide != inputs.bits.end()) {
      throw std::invalid_argument(fmt::format("its inputs ({}) are not elements of {}",
                                              inputs.location, format_name(source)));
    }
  }

  /// A label that disagrees means that a value was lost or added, and all after it would be
  /// misread.
  [[nodiscard]] bool is_labelled_rightly(const Described& described, const DataBlock::Token& token,
                                         std::uint64_t position) const {
    if (token.label.empty() || described.object.subset || described.type.is_nested) return true;
    const Extents label = parse_extents(token.label);
    if (label.size() != described.shape.size()) return true;
    std::uint64_t element = 0;
    for (std::size_t axis = 0; axis < label.size(); ++axis)
      element = element * described.shape[axis] + label[axis];
    if (element * described.type.floats_per_element == position) return true;
    sink_.error({file_.name(), token.line,
                 fmt::format("{} values of {} come before the label {}; one has been lost or added",
                             position, quote(described.name), token.label)});
    return false;
  }

  void observe_values(const Described& described, const Format& stored, const ObjectInputs* inputs,
                      DataBlock& data) {
    const Type& type = described.type;
    const auto series = open_series(stored, inputs);
    if (inputs != nullptr) check_inputs(described, *inputs, series->conversion().from);
    std::optional<std::uint64_t> due;
    if (!type.is_variable) due = described.printed_floats();
    if (type.is_variable && inputs != nullptr) due = inputs->bits.size();
    // Floats inside an element take one more index.
    Extents shape = type.is_variable ? Extents{due.value_or(detail::ones(63))} : described.shape;
    if (!type.is_variable && type.floats_per_element != 1) shape.push_back(type.floats_per_element);

    std::uint64_t position = 0;
    for (; const auto token = data.next_number(type.is_complex); ++position) {
      if (!is_labelled_rightly(described, *token, position)) return;
      if (due && position >= *due) continue;
      const std::uint64_t each = type.floats_per_element;
      const std::uint64_t element =
          type.is_variable
              ? position
              : described.selection.element_at(position / each) * each + position % each;
      Observation observation{.place = {token->line, described.name, shape, element},
                              .input = UnknownInput{},
                              .index = element};
      if (inputs != nullptr) observation.input = inputs->bits[element];
      observe_token(*token, observation, *series);
    }
    if (position == 0 && due.value_or(0) > 0) {
      ++objects_without_values_;
      if (inputs != nullptr)
        sink_.unchecked({described.object.line, described.name}, due.value_or(0),
                        "it has inputs, but its DATA is empty");
    } else if (due && position != *due) {
      sink_.error(file_.error(fmt::format("{} shows {} values, but should show {}",
                                          quote(described.name), position, *due)));
    }
  }

  void observe_token(const DataBlock::Token& token, Observation observation, Series& series) {
    auto numeral = parse_numeral(token.text);
    if (!numeral) {
      sink_.error({file_.name(), token.line, quote(token.text) + " is not a number"});
      return;
    }
    const oracle::Precision precision =
        options_.precision.value_or(survey_.style().precision_of(*numeral));
    Printed printed{.text = token.text,
                    .numeral = std::move(*numeral),
                    .precision = precision,
                    .shows_nan_sign = true};
    if (!options_.precision) printed.suspected_precision = survey_.style().suspected_precision();
    observation.output = &printed;
    series.observe(observation);
  }

  TextFile& file_;
  const ReadOptions& options_;
  Sink& sink_;
  Inputs inputs_;
  Survey survey_;
  std::uint64_t objects_without_values_ = 0;
};

}  // namespace
}  // namespace halfulp::ddl

namespace halfulp {

void read_ddl(TextFile& file, const ReadOptions& options, Sink& sink) {
  ddl::Reader(file, options, sink).read();
}

}  // namespace halfulp
