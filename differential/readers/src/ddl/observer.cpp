#include "ddl/observer.hpp"

#include <fmt/core.h>

#include <functional>
#include <limits>

#include "ddl/limits.hpp"
#include "format/strings.hpp"

namespace halfulp::ddl {
namespace {

/// Whether `label` is that of the element at `position`. A SUBSET's labels are often wrong.
bool label_fits(std::string_view label, const Object& object, std::uint64_t position) {
  if (label.empty() || object.subset || !object.shape) return true;
  const Extents indices = parse_extents(label);
  if (indices.size() != object.shape->size()) return true;
  std::uint64_t element = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    element = element * (*object.shape)[axis] + indices[axis];
  return element == position;
}

std::uint64_t expected_floats(const BlockInfo& block) {
  return multiply_counts(block.object->selection().size(), block.type.floats_per_element());
}

BlockResult leave_unchecked(const DumpContext& dump, const BlockInfo& block, std::uint64_t count,
                            const Message& reason) {
  if (count > 0 && !block.is_repeat) dump.sink.unchecked({block.line, block.name}, count, reason);
  return {.floats = count};
}

/// Any of the numbers of an undefined type may be floats.
BlockResult leave_undefined(const DumpContext& dump, const BlockInfo& block,
                            ElementReader& elements) {
  return leave_unchecked(
      dump, block, elements.count_numbers(),
      message("{} is a type that the dump does not define; have h5dump print it too, with -t, or "
              "if it is a plain float, name the format with {}, or with 'to' in the inputs file",
              quote(block.type.name.value_or("")), Option{"to"}));
}

/// Turns the printed floats of one block into observations.
class Observer {
 public:
  Observer(const DumpContext& dump, const BlockInfo& block)
      : dump_(dump),
        block_(block),
        columns_({dump.options, dump.inputs, dump.sink, Outputs::printed, style_.hex_digits()},
                 block) {}

  [[nodiscard]] bool can_judge_all() const { return columns_.can_judge_all(); }

  /// Observes every element, and checks that there are as many as the dataspace has.
  BlockResult read(ElementReader& elements) {
    const Object* object = block_.object;
    const std::uint64_t expected =
        object != nullptr ? object->selection().size() : std::numeric_limits<std::uint64_t>::max();
    const ElementReader::OnFloat observe = std::bind_front(&Observer::observe, this);
    const ElementReader::OnFloat ignore = [](std::size_t /*field*/, std::string_view /*text*/) {};
    const char* unit = block_.type.layout.kind == Layout::Kind::real ? "values" : "elements";
    const auto give_up = [&](const std::string& cause) {
      dump_.sink.error(dump_.file.error(cause));
      return BlockResult{.floats = columns_.seen(), .has_failed = true};
    };
    std::uint64_t count = 0;
    for (; elements.next(); ++count) {
      // Stop here: after a lost value, every later one would meet the wrong input.
      if (object != nullptr && !label_fits(elements.label(), *object, count)) {
        return give_up(
            fmt::format("{} {} of {} come before the label {}; one has been lost or added", count,
                        unit, quote(block_.name), elements.label()));
      }
      elements.read(count < expected ? observe : ignore);
    }
    if (object == nullptr || count == expected) {
      columns_.check_sequence_lengths();
      return {.floats = columns_.seen()};
    }
    if (count > 0)
      return give_up(fmt::format("{} shows {} {}, but should show {}", quote(block_.name), count,
                                 unit, expected));
    const std::uint64_t missing = block_.inputs != nullptr ? expected_floats(block_) : 0;
    leave_unchecked(dump_, block_, missing, "it has inputs, but its DATA is empty");
    return {.floats = missing, .is_empty = true};
  }

  /// Takes each float in the order printed.
  void observe(std::size_t field, std::string_view text) {
    Observation observation;
    const FloatColumns::Column* column = columns_.next(field, observation);
    observation.place.line = dump_.file.line_number();
    if (column != nullptr) judge(*column->series, observation, text);
  }

  void finish() const { columns_.finish(); }

 private:
  void judge(Series& series, Observation& observation, std::string_view text) const {
    if (text.size() > most_number_bytes)
      fail("{} is longer than the limit of {} bytes for a number", quote(text), most_number_bytes);
    auto numeral = parse_numeral(text);
    if (!numeral) {
      dump_.sink.error(dump_.file.error(
          quote(text) + " is not a number; if h5dump's -m format had text in it, leave that out"));
      return;
    }
    const auto& stated = dump_.options.precision;
    const oracle::Precision precision = stated ? *stated : style_.precision_of(*numeral);
    Printed printed{.text = text,
                    .numeral = std::move(*numeral),
                    .precision = precision,
                    .shows_nan_sign = true};
    if (!stated) printed.suspected_precision = style_.suspected_precision();
    observation.output = &printed;
    series.observe(observation);
  }

  const DumpContext& dump_;
  const BlockInfo& block_;
  const PrintStyle& style_ = dump_.first_pass.style();
  FloatColumns columns_;
};

}  // namespace

BlockResult read_block(const DumpContext& dump, const BlockInfo& block, DataBlock& data) {
  const bool is_undefined = block.type.name.has_value();
  ElementReader elements(data, block.type);
  if (is_undefined && !elements.is_at_bare_number()) return leave_undefined(dump, block, elements);
  Observer observer(dump, block);
  if (is_undefined && !observer.can_judge_all() && elements.next())
    return leave_undefined(dump, block, elements);
  if (dump.first_pass.is_ambiguous(data)) {
    return leave_unchecked(
        dump, block, block.object != nullptr ? expected_floats(block) : elements.count_numbers(),
        fmt::format("they cannot be told from the strings beside them, or a line is missing{}; "
                    "dump it again with -e",
                    block.type.is_variable() ? " (each sequence counts as one)" : ""));
  }
  const BlockResult result = observer.read(elements);
  observer.finish();
  return result;
}

std::optional<Message> read_fill_value(const DumpContext& dump, const Object& object,
                                       const Type& type, DataBlock& data) {
  ElementReader elements(data, type);
  if (!elements.find_fill_value()) return std::nullopt;
  const BlockInfo block{
      .name = object.name() + " FILLVALUE", .line = object.line, .type = type, .is_repeat = true};
  Observer observer(dump, block);
  if (type.has_text || type.name || !observer.can_judge_all()) {
    dump.sink.gap(
        Gap::Kind::object, {block.line, block.name},
        "fill values are not checked if their type has strings or the dump does not name it", 1);
    return std::nullopt;
  }
  try {
    while (elements.next()) elements.read(std::bind_front(&Observer::observe, &observer));
  } catch (const std::invalid_argument& error) {
    return cause_of(error);
  }
  return std::nullopt;
}

}  // namespace halfulp::ddl
