#pragma once

// Gives each float of a dump or an HDF5 file its format, its place and its input. Errors are
// std::invalid_argument.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ddl/parser.hpp"
#include "readers/inputs_file.hpp"
#include "readers/read_options.hpp"

namespace halfulp::ddl {

/// A dump prints each float as libhdf5 read it. An HDF5 file has the code itself.
enum class Outputs : bool { printed, codes };

inline const char* holder_of(Outputs outputs) {
  return outputs == Outputs::printed ? "the dump" : "the file";
}

/// What all the floats of one file share.
struct PairingContext {
  const ReadOptions& options;
  const InputsFile& inputs;
  Sink& sink;
  Outputs outputs;
  std::optional<std::int64_t> hex_digits = {};  ///< The N of %.Na, if they were printed so.
};

/// The file and line of `entry`, for messages.
inline std::string location_of(const InputsFile& file, const ObjectInputs& entry) {
  return Location{TextFile::name_for(file.path.value_or("")), entry.line}.text();
}

/// What is known about the elements of one block.
struct BlockInfo {
  std::string name;
  std::size_t line = 0;
  const Type& type;
  const Object* object = nullptr;  ///< Null for fill values and for values behind a reference.
  const ObjectInputs* inputs = nullptr;
  bool is_repeat = false;  ///< Repeated values count only if they are wrong.
};

class FloatColumns {
 public:
  /// Counts floats as they come, and gives each its index in the whole dataspace.
  struct Position {
    std::optional<std::uint64_t> per_element;  ///< None if the number varies or is unknown.
    std::uint64_t seen = 0;

    std::uint64_t advance(const Selection& selection);
  };

  /// The floats of one field.
  struct Column {
    std::string name;
    Extents shape;
    Position position;
    const ObjectInputs* inputs = nullptr;
    InputReader read_input = {};  ///< Empty if it has no inputs.
    Series* series = nullptr;     ///< Null if they cannot be judged.
    bool is_copy = false;         ///< No conversion is known to have made the stored codes.
    Message why_unchecked = {};
  };

  /// `block` must outlive this.
  FloatColumns(const PairingContext& context, const BlockInfo& block);

  [[nodiscard]] bool can_judge_all() const;
  [[nodiscard]] bool can_judge_any() const;
  [[nodiscard]] std::uint64_t seen() const { return all_.seen; }

  /// Takes each float in the order printed, and fills in all but its line and its output. Returns
  /// null if it cannot be judged.
  const Column* next(std::size_t field, Observation& observation);

  /// Leaves the next elements unchecked. Each sequence counts as one float.
  void skip(std::uint64_t elements, const Message& reason);

  /// Even with every element present, a variable-length sequence may be too short or too long.
  void check_sequence_lengths() const;

  /// Reports the floats that could not be judged.
  void finish() const;

 private:
  [[nodiscard]] Position start(std::uint64_t per_element, bool is_variable) const;
  void check_member_names() const;
  Column open_column(const Field& field);
  [[nodiscard]] std::optional<Format> stored_format(const Field& field,
                                                    const ObjectInputs* inputs) const;
  [[nodiscard]] Message why_unchecked(const Field& field, const std::optional<Format>& format,
                                      const ObjectInputs* inputs) const;
  void open_series(const Format& stored, Column& column);
  void check_input_count(const ObjectInputs& inputs, const Position& position) const;

  PairingContext context_;
  const BlockInfo& block_;
  Selection selection_;
  Position all_;
  std::map<std::string, std::unique_ptr<Series>> series_;  // By keys, so columns share them.
  std::vector<Column> columns_;
};

}  // namespace halfulp::ddl
