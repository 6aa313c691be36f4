#include "sample.hpp"

#include <algorithm>
#include <utility>

#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"

namespace halfulp::diagnosis {

Operand Row::operand() const {
  Operand operand{.index = observation.index, .random = observation.random};
  if (const auto* bits = std::get_if<std::uint64_t>(&observation.input)) {
    operand.input = *bits;
  } else {
    operand.input = std::get<std::string_view>(observation.input);
  }
  return operand;
}

Sample::Sample(std::string file, Setting setting, const Format& stand_in)
    : file_(std::move(file)), setting_(std::move(setting)), keys_(setting_.keys) {
  if (!has_declared_target()) keys_.set("to", format_name(stand_in));
  keys_ = keys_.with_defaults();
  conversion_ = keys_.resolve();
}

const Rows& Sample::rows_by_input() const {
  if (rows_by_input_.size() == rows_.size()) return rows_by_input_;
  const Engine to_double = scalar_engine({decimal, f64});
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(rows_.size());
  for (const Row* row : rows_) {
    const auto* bits = std::get_if<std::uint64_t>(&row->observation.input);
    order.emplace_back(bits != nullptr ? *bits : to_double.run({row->operand().input}).bits,
                       order.size());
  }
  std::sort(order.begin(), order.end());
  rows_by_input_.clear();
  for (const auto& [bits, place] : order) rows_by_input_.push_back(rows_[place]);
  return rows_by_input_;
}

std::string_view Sample::keep(std::string_view text) {
  if (text.empty()) return {};
  if (texts_.empty() || texts_.back() != text) texts_.emplace_back(text);
  return texts_.back();
}

void Sample::add(Observation observation, std::uint64_t inputs_before) {
  Place& place = observation.place;
  place.object = keep(place.object);
  if (!place.shape.empty()) {
    if (shapes_.empty() || !std::ranges::equal(shapes_.back(), place.shape))
      shapes_.emplace_back(place.shape.begin(), place.shape.end());
    place.shape = shapes_.back();
  }
  observation.contradiction = keep(observation.contradiction);
  if (auto* text = std::get_if<std::string_view>(&observation.input)) *text = keep(*text);
  if (auto* printed = std::get_if<const Printed*>(&observation.output)) {
    Printed& copy = printed_.emplace_back(**printed);
    copy.text = keep(copy.text);
    *printed = &copy;
  }
  storage_.push_back({observation, history_, inputs_before});
  rows_.push_back(&storage_.back());
  history_.add(conversion_, storage_.back().operand());
}

}  // namespace halfulp::diagnosis
