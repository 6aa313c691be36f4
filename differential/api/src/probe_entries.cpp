#include "probe_entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "impl/elements.hpp"
#include "reports/phrases.hpp"

namespace halfulp::api {
namespace {

std::uint64_t stored_code(const Tensor& tensor, std::uint64_t index) {
  std::array<std::uint8_t, 8> bytes = {};
  tensor.reader()(index * tensor.bits / 8, tensor.bits / 8, bytes.data());
  return load_element(bytes.data(), tensor.bits / 8, 0);
}

struct Peak {
  std::uint64_t code = 0;
  std::uint64_t lane = 0;
};

Peak peak_of_tile(const tensors::Layout& layout, std::uint64_t tile) {
  const std::uint64_t top = tile / layout.tiles_across() * layout.tile_rows;
  const std::uint64_t left = tile % layout.tiles_across() * layout.tile_columns;
  const std::uint64_t width = std::min(layout.tile_columns, layout.columns - left);
  const std::uint64_t magnitude = detail::sign_bit(layout.from) - 1;
  const std::size_t size = layout.from.element_size();
  const TensorSource::Reader read = layout.original->reader();
  std::vector<std::uint8_t> bytes(width * size);
  Peak peak;
  for (std::uint64_t row = 0; row < std::min(layout.tile_rows, layout.rows - top); ++row) {
    read(((top + row) * layout.columns + left) * size, bytes.size(), bytes.data());
    for (std::uint64_t i = 0; i < width; ++i) {
      const std::uint64_t code = load_element(bytes.data(), size, i);
      if (row + i == 0 || (code & magnitude) > (peak.code & magnitude))
        peak = {code, row * layout.tile_columns + i};
    }
  }
  return peak;
}

/// Nobody has the inputs in a file to look at, so the witness says what its block holds.
void describe_block(const tensors::Layout& layout, Failure& failure) {
  const auto words = split(failure.location.object, "[,]");
  if (words.size() != 3) return;
  const std::uint64_t row = parse_unsigned(words[1]).value_or(0);
  const std::uint64_t column = parse_unsigned(words[2]).value_or(0);
  const bool is_scale = words[0] == layout.parts.scales->name;
  const std::uint64_t tile =
      is_scale ? row * layout.tiles_across() + column : layout.tile_at(row * layout.pitch + column);
  const Peak peak = peak_of_tile(layout, tile);
  if (is_scale) {
    failure.input = Number::of(layout.from, peak.code);
    failure.reason =
        fmt::format("the scale of the block whose maximum is the input, in lane {}", peak.lane);
  } else {
    const std::uint64_t scale = stored_code(*layout.parts.scales, layout.scale_position(tile));
    failure.reason = fmt::format("an element under the maximum {} and the scale {}{}{}",
                                 show(Number::of(layout.from, peak.code)).phrase(),
                                 show(Number::of(layout.scale, scale)).phrase(),
                                 failure.reason.empty() ? "" : "; ", failure.reason);
  }
  if (const Tensor* t = layout.parts.tensor_scale)
    failure.reason += "; the tensor scale is " + show(Number::of(f32, stored_code(*t, 0))).phrase();
}

/// The first of the tensor scale, of the scales and of the elements, and of each that is no number.
std::vector<Failure> first_of_each_kind(const std::vector<Failure>& failures) {
  std::set<std::pair<std::string, bool>> kinds;
  std::vector<Failure> kept;
  for (const Failure& failure : failures) {
    const auto& code = failure.observed.code;
    const bool is_lost = code && (detail::is_nan(code->format, code->bits) ||
                                  detail::is_infinite(code->format, code->bits));
    const std::string& place = failure.location.object;
    if (kinds.emplace(place.substr(0, place.find('[')), is_lost).second) kept.push_back(failure);
  }
  return kept;
}

bool has_same_cause(const TensorReport& a, const TensorReport& b) {
  if (a.models.empty() || b.models.empty()) return a.models.empty() && b.models.empty();
  return (a.unexplained > 0) == (b.unexplained > 0) &&
         (a.models[0] == b.models[0] ||
          (a.unexplained > 0 && a.models[0].faults == b.models[0].faults));
}

void add_call(TensorReport& entry, const TensorReport& call) {
  if (call.counts.mismatch > 0) {
    if (entry.counts.mismatch == 0) {
      entry.models = call.models;
      entry.fault_detail = call.fault_detail;
      entry.error_limit = call.error_limit;
    }
    if (entry.fault_detail != call.fault_detail) entry.fault_detail.clear();
    entry.unexplained += has_same_cause(entry, call) ? call.unexplained : call.counts.mismatch;
  }
  entry.counts += call.counts;
  entry.values += call.values;
  entry.scales += call.scales;
  entry.trusted_scales += call.trusted_scales;
  entry.clipped += call.clipped;
  entry.zeroed += call.zeroed;
  entry.relative_error = std::max(entry.relative_error, call.relative_error);
  if (call.largest_error <= entry.largest_error) return;
  entry.largest_error = call.largest_error;
  entry.largest_error_at = call.largest_error_at;
}

}  // namespace

void enter_call(const std::string& probe, const tensors::Layout& layout, FileReport call,
                FileReport& file) {
  constexpr std::ptrdiff_t most_causes = 3;
  TensorReport& found = call.tensors.back();
  const bool has_failed = found.counts.mismatch > 0;
  file.counts += call.counts;
  for (const Gap& gap : call.gaps()) file.add_gap(gap);
  // Those of a call that fails are advice about a checkpoint.
  for (const Message& note : has_failed ? std::vector<Message>() : call.notes) file.add_note(note);
  found.extent.clear();
  if (found.error_limit && std::isinf(*found.error_limit)) found.error_limit.reset();

  std::vector<TensorReport>& entries = file.tensors;
  const auto first = std::ranges::find(entries, probe, &TensorReport::name);
  auto entry = std::find_if(first, entries.end(), [&](const TensorReport& each) {
    return !has_failed || each.counts.mismatch == 0 || has_same_cause(each, found);
  });
  if (entry == entries.end() && entries.end() - first >= most_causes) --entry;
  if (entry == entries.end() || entry->counts.mismatch == 0) {
    for (Failure& failure : first_of_each_kind(call.failures)) {
      describe_block(layout, failure);
      file.failures.push_back(std::move(failure));
    }
  }
  if (entry != entries.end()) return add_call(*entry, found);
  if (first == entries.end()) found.name = probe;
  entries.push_back(std::move(found));
}

}  // namespace halfulp::api
