#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/observation.hpp"
#include "support/json.hpp"

namespace halfulp::ddl {

/// Gives the input at an index. It is quickest if the indices rise.
using InputReader = std::function<std::uint64_t(std::uint64_t index)>;

/// Inputs that stay in an HDF5 file until they are needed.
struct Hdf5Inputs {
  std::uint64_t count = 0;
  std::vector<std::uint64_t> shape = {};
  std::function<InputReader()> open = {};
};

/// What went into one dataset or attribute, or into one member of its compound type.
struct ObjectInputs {
  enum class Kind : std::uint8_t { none, stored, written };

  std::string name;
  std::size_t line = 0;
  Keys keys;  ///< `to` is the stored type, and `from` is set if the values were written.
  Kind kind = Kind::none;
  std::vector<std::uint64_t> bits = {};
  std::vector<ObjectInputs> members = {};
  bool covers_attribute = true;  ///< Whether an attribute of the same path holds the same values.
  Hdf5Inputs in_hdf5 = {};       ///< In place of `bits`, if it can be opened.
  bool is_optional = false;      ///< Integers and empty objects need not be any float's inputs.
  std::string why_unusable = {};

  [[nodiscard]] std::uint64_t count() const { return bits.size() + in_hdf5.count; }
};

/// The inputs of a dump or an HDF5 file, which itself holds only outputs.
struct InputsFile {
  std::optional<std::string> path = {};  ///< None if the dump has no inputs.
  Provenance provenance = {{"producer", "libhdf5"}};
  std::vector<ObjectInputs> objects = {};
  std::set<std::string> missed_keys = {};  ///< A note on each.
  bool is_hdf5 = false;
  bool serves_all = false;                        ///< Its one object is the input of every dataset.
  std::map<std::string, std::string> links = {};  ///< The target of each, by its path.
  std::vector<InputError> errors = {};            ///< One for each object that could not be read.
};

/// Loads `given`, which is an InputsName, or else NAME.inputs.json, NAME.inputs.h5 or a libhdf5
/// NAME.json beside the dump. These may also end in .gz.
InputsFile load_inputs_file(const std::string& dump_path, const std::optional<std::string>& given);

/// Tells `sink` what could not be read of them.
void report_problems(const InputsFile& inputs, Sink& sink);

/// Whether `path` is named NAME.inputs.h5, or in the same way with another HDF5 ending.
bool is_named_as_hdf5_inputs(const std::string& path);

/// The file that load_inputs_file() would look into when none is given.
std::optional<std::string> file_named_as_inputs(const std::string& dump_path);

/// The file that a dump takes its inputs from when none is given.
std::optional<std::string> inputs_beside(const std::string& dump_path);

/// Whether `root` has the form of an inputs file.
bool is_inputs_file(const Json& root);

}  // namespace halfulp::ddl
