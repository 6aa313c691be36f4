#include "ddl/float_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ddl/limits.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"

namespace halfulp::ddl {
namespace {

bool has_bits(const ObjectInputs* inputs) {
  return inputs != nullptr && inputs->kind != ObjectInputs::Kind::none;
}

const ObjectInputs* inputs_for(const Field& field, const ObjectInputs* inputs) {
  if (inputs == nullptr || inputs->members.empty()) return inputs;
  const auto found = std::ranges::find(inputs->members, field.member, &ObjectInputs::name);
  return found == inputs->members.end() ? nullptr : &*found;
}

/// A flat list fits any shape, and axes of length 1 change no value's neighbours.
bool shapes_agree(Extents a, Extents b) {
  std::erase(a, 1);
  std::erase(b, 1);
  return a == b || a.size() < 2 || b.size() < 2;
}

}  // namespace

std::uint64_t FloatColumns::Position::advance(const Selection& selection) {
  const std::uint64_t position = seen++;
  if (!per_element) return position;
  if (*per_element == 1) return selection.element_at(position);
  return selection.element_at(position / *per_element) * *per_element + position % *per_element;
}

FloatColumns::FloatColumns(const PairingContext& context, const BlockInfo& block)
    : context_(context),
      block_(block),
      selection_(block.object != nullptr ? block.object->selection() : Selection(Extents{})),
      all_(start(block.type.floats_per_element(), block.type.is_variable())) {
  if (block.inputs != nullptr) check_member_names();
  // Columns may refer to earlier ones.
  columns_.reserve(block.type.fields.size());
  for (const Field& field : block.type.fields) columns_.push_back(open_column(field));
}

bool FloatColumns::can_judge_all() const {
  return std::ranges::count(columns_, nullptr, &Column::series) == 0;
}

bool FloatColumns::can_judge_any() const {
  return std::ranges::count(columns_, nullptr, &Column::series) < std::ssize(columns_);
}

const FloatColumns::Column* FloatColumns::next(std::size_t field, Observation& observation) {
  Column& column = columns_[field];
  const std::uint64_t index = column.position.advance(selection_);
  const std::uint64_t index_in_all = all_.advance(selection_);
  if (column.series == nullptr) return nullptr;
  observation.place = {0, column.name, column.shape, index};
  observation.input = UnknownInput{};
  observation.index = column.inputs == block_.inputs ? index_in_all : index;
  observation.is_repeat = block_.is_repeat;
  if (!column.read_input) return &column;
  // check_sequence_lengths() reports values beyond the last input.
  if (observation.index >= column.inputs->count()) return nullptr;
  const std::uint64_t bits = column.read_input(observation.index);
  const Format& source = column.series->conversion().from;
  if (source.kind == FormatKind::text ||
      bits > detail::ones(8 * static_cast<int>(source.element_size()))) {
    fail("its inputs ({}) are not elements of {}", location_of(context_.inputs, *column.inputs),
         format_name(source));
  }
  observation.input = bits;
  return &column;
}

void FloatColumns::skip(std::uint64_t elements, const Message& reason) {
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    Column& column = columns_[field];
    const std::uint64_t count = elements * block_.type.fields[field].per_element;
    column.position.seen += count;
    all_.seen += count;
    if (column.series != nullptr && count > 0)
      context_.sink.unchecked({block_.line, column.name}, count, reason);
  }
}

void FloatColumns::finish() const {
  if (block_.is_repeat) return;
  for (const Column& column : columns_) {
    if (column.series == nullptr && column.position.seen > 0)
      context_.sink.unchecked({block_.line, column.name}, column.position.seen,
                              column.why_unchecked);
  }
}

void FloatColumns::check_sequence_lengths() const {
  for (const Column& column : columns_) {
    if (!column.read_input) continue;
    const Position& position = column.inputs == block_.inputs ? all_ : column.position;
    if (position.per_element || position.seen == column.inputs->count()) continue;
    fail("it shows {} values, but its inputs ({}) have {}", position.seen,
         location_of(context_.inputs, *column.inputs), column.inputs->count());
  }
}

FloatColumns::Position FloatColumns::start(std::uint64_t per_element, bool is_variable) const {
  if (is_variable || block_.object == nullptr) return {};
  // This throws if an index could overflow.
  multiply_counts(Selection(block_.object->extents()).size(), per_element);
  return {per_element};
}

void FloatColumns::check_member_names() const {
  std::vector<std::string_view> names;
  for (const Field& field : block_.type.fields) {
    if (!field.member.empty()) names.emplace_back(field.member);
  }
  for (const ObjectInputs& member : block_.inputs->members) {
    const auto count = std::ranges::count(names, member.name);
    if (count == 1 || (count == 0 && member.is_optional && !names.empty())) continue;
    fail("its inputs ({}) name the member {}, but {}", location_of(context_.inputs, member),
         quote(member.name),
         names.empty()
             ? fmt::format("{} shows no compound type for it", holder_of(context_.outputs))
             : "it is not just one of its floating-point members, " + quote(join(names)));
  }
}

FloatColumns::Column FloatColumns::open_column(const Field& field) {
  Column column{.name = field.member.empty() ? block_.name : block_.name + '.' + field.member,
                .shape = {limits::elements},
                .position = start(field.per_element, field.is_variable),
                .inputs = inputs_for(field, block_.inputs)};
  if (column.position.per_element) {
    column.shape = block_.object->extents();
    // Floats inside an element take one more index.
    if (field.per_element != 1) column.shape.push_back(field.per_element);
  }
  const auto format = stored_format(field, column.inputs);
  column.why_unchecked = why_unchecked(field, format, column.inputs);
  if (!format || !column.why_unchecked.empty()) return column;
  open_series(*format, column);
  if (!has_bits(column.inputs)) return column;
  const ObjectInputs& inputs = *column.inputs;
  check_input_count(inputs, &inputs == block_.inputs ? all_ : column.position);
  column.read_input = [&inputs](std::uint64_t index) { return inputs.bits[index]; };
  if (inputs.in_hdf5.open) column.read_input = inputs.in_hdf5.open();
  // Columns that share inputs share the batch of them that is in memory too.
  const auto sharer = std::ranges::find_if(
      columns_, [&](const Column& other) { return other.inputs == &inputs && other.read_input; });
  if (sharer != columns_.end()) column.read_input = std::cref(sharer->read_input);
  return column;
}

/// The `to` option wins, for types of its width. Then comes the type, and then the inputs file.
std::optional<Format> FloatColumns::stored_format(const Field& field,
                                                  const ObjectInputs* inputs) const {
  if (context_.outputs == Outputs::codes && !field.format) return std::nullopt;
  const auto fits = [&](const Format& format) {
    return detail::is_float(format) && (field.width == 0 || field.width == format.width());
  };
  std::optional<Format> format = field.format;
  if (inputs != nullptr && inputs->keys.has("to") && !field.is_too_wide()) {
    const Format stated = parse_format(inputs->keys.get("to"));
    if (!fits(stated) || format.value_or(stated) != stated) {
      fail("{} is {}, but its inputs ({}) are for {}",
           field.member.empty() ? "its type" : "its member " + quote(field.member), field.type_name,
           location_of(context_.inputs, *inputs), format_name(stated));
    }
    format = stated;
  }
  if (!context_.options.overrides.has("to")) return format;
  const Format flag = parse_format(context_.options.overrides.get("to"));
  if (!fits(flag)) return format;
  if (format && *format != flag) {
    context_.sink.note(message("{} overrides the file's {}", Option{"to", format_name(flag)},
                               format_name(*format)));
  }
  return flag;
}

/// Why such floats cannot be judged, or "".
Message FloatColumns::why_unchecked(const Field& field, const std::optional<Format>& format,
                                    const ObjectInputs* inputs) const {
  if (field.is_too_wide()) return "floats of more than 64 bits are not supported";
  if (!format && context_.outputs == Outputs::codes)
    return "the layout of " + field.type_name + " is not supported";
  if (!format) {
    return message(
        "{} could be several formats; name the format with {}, or with 'to' in the inputs file",
        quote(field.type_name), Option{"to"});
  }
  if (inputs != nullptr && !inputs->why_unusable.empty())
    return fmt::format("their inputs ({}) cannot be read: {}",
                       location_of(context_.inputs, *inputs), inputs->why_unusable);
  const auto digits = context_.hex_digits;
  if (!digits || 4 * *digits >= format->mantissa_bits) return "";
  return fmt::format("%.{}a rounds away bits of {}; dump it again with -m %a", *digits,
                     format_name(*format));
}

/// Written values are judged as stored, since reading them as double is exact.
void FloatColumns::open_series(const Format& stored, Column& column) {
  const ObjectInputs* inputs = column.inputs;
  const Keys& flags = context_.options.overrides;
  const bool has_codes = context_.outputs == Outputs::codes;
  const std::string name = format_name(stored);
  Setting setting{Keys::parse(fmt::format("from={} to={}", name, has_codes ? name : "f64")),
                  context_.inputs.provenance};
  column.is_copy = true;
  if (inputs != nullptr && inputs->kind == ObjectInputs::Kind::written) {
    Keys keys = inputs->keys;
    keys.set("to", name);
    // The other options describe the write, so they apply only to written values.
    Keys overrides = without_formats(flags);
    if (flags.has("from")) overrides.set("from", flags.get("from"));
    keys = override_keys(keys, overrides, context_.sink);
    column.is_copy =
        (has_codes || context_.inputs.is_hdf5) && parse_format(keys.get("from")) == stored;
    if (!column.is_copy) setting.keys = keys;
  }
  // Between such inputs and their codes libhdf5 converted nothing, so its profile does not apply.
  const bool lacks_producer = has_codes && column.is_copy && has_bits(inputs);
  if (lacks_producer) {
    setting.provenance.erase("producer");
    context_.sink.note("where inputs have the stored type, the codes are only compared with them");
  }
  std::unique_ptr<Series>& series = series_[setting.keys.text() + (lacks_producer ? " " : "")];
  if (!series) series = context_.sink.open(setting);
  column.series = series.get();
}

void FloatColumns::check_input_count(const ObjectInputs& inputs, const Position& position) const {
  if (!position.per_element) {
    if (!block_.object->subset) return;
    fail("inputs cannot be matched to a SUBSET of variable-length sequences; dump it whole");
  }
  const Extents shape = block_.object->extents();
  const std::uint64_t elements = Selection(shape).size();
  if (inputs.count() != elements * *position.per_element) {
    fail("its dataspace has {} values, but its inputs ({}) have {}",
         elements * *position.per_element, location_of(context_.inputs, inputs), inputs.count());
  }
  const Extents& stated = inputs.in_hdf5.shape;
  if (elements > 0 && Selection(stated).size() == elements && !shapes_agree(shape, stated)) {
    fail("its shape is {}, but that of its inputs ({}) is {}", list_text(shape),
         location_of(context_.inputs, inputs), list_text(stated));
  }
}

}  // namespace halfulp::ddl
