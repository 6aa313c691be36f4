#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/engine.hpp"
#include "model/fault_model.hpp"
#include "model/observation.hpp"

namespace halfulp::diagnosis {

/// An observation whose input is known.
struct Row {
  Observation observation;
  History history;
  /// How many inputs just before its own are of its run, and have no row.
  std::uint64_t inputs_before = 0;

  [[nodiscard]] std::uint64_t weight() const { return 1 + inputs_before; }
  [[nodiscard]] Operand operand() const;
};

using Rows = std::vector<const Row*>;

/// All that was seen of one converter under one declared conversion. Its rows never move.
class Sample {
 public:
  /// `file` is empty for a live converter. If the keys have no target, `stand_in` sizes the
  /// outputs. Throws std::invalid_argument.
  Sample(std::string file, Setting setting, const Format& stand_in);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] bool has_declared_target() const { return setting_.keys.has("to"); }

  /// With every default filled in, and the stand-in for a missing target.
  [[nodiscard]] const Keys& keys() const { return keys_; }
  [[nodiscard]] const Conversion& conversion() const { return conversion_; }

  [[nodiscard]] const Rows& rows() const { return rows_; }

  /// In the order of bit patterns, and otherwise as they came. Text is in the order of its values.
  [[nodiscard]] const Rows& rows_by_input() const;

  /// Keeps a copy of everything that `observation` refers to.
  void add(Observation observation, std::uint64_t inputs_before = 0);
  void set_inputs_before(std::size_t row, std::uint64_t count) {
    storage_[row].inputs_before = count;
  }

  /// The next row has no earlier elements.
  void start_buffer() { history_ = {}; }

 private:
  std::string_view keep(std::string_view text);

  std::string file_;
  Setting setting_;
  Keys keys_;
  Conversion conversion_;
  History history_;
  Rows rows_;
  mutable Rows rows_by_input_;
  std::deque<Row> storage_;
  std::deque<std::string> texts_;
  std::deque<Printed> printed_;
  std::deque<std::vector<std::uint64_t>> shapes_;
};

}  // namespace halfulp::diagnosis
