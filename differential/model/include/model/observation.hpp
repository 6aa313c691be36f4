#pragma once

// What every reader yields. Nothing after a reader knows the form of the file.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "format/keys.hpp"
#include "format/numeral.hpp"
#include "halfulp/conversion.hpp"
#include "model/engine.hpp"
#include "model/gap.hpp"
#include "model/tensor.hpp"
#include "oracle/text.hpp"
#include "support/errors.hpp"

namespace halfulp {

/// Who made a capture: producer, version, origin, device, function, compiler and source.
using Provenance = std::map<std::string, std::string, std::less<>>;

/// The claim that a run of observations is checked against, and who made them.
struct Setting {
  Keys keys;
  Provenance provenance;

  /// The same for all settings of one converter under one claim.
  [[nodiscard]] std::string identity() const {
    // A matrix unit has its own default mode.
    std::string text = (keys.op() == Op::dot ? keys : keys.with_defaults()).text();
    for (const auto& [key, value] : provenance) {
      if (key != "source") text.append("\n").append(key).append("=").append(value);
    }
    return text;
  }
};

/// What the runs of a file hold.
struct RunCoverage {
  std::uint64_t converters = 0;
  std::uint64_t whole = 0;      ///< Of those, how many have a result for every input.
  bool has_other_rows = false;  ///< That are no runs, or have their own random bits.

  [[nodiscard]] bool is_exhaustive() const { return whole == converters && !has_other_rows; }
};

struct Place {
  std::size_t line = 0;
  std::string_view object = {};  ///< A dataset or a JSON path, in files that have them.
  std::span<const std::uint64_t> shape = {};  ///< Empty if the place is the object as a whole.
  std::uint64_t element = 0;                  ///< In row-major order.

  [[nodiscard]] Location in(const std::string& file) const {
    const bool has_index =
        !shape.empty() && std::find(shape.begin(), shape.end(), 0) == shape.end();
    return {file, line,
            std::string(object) + (has_index ? list_text(index_at(shape, element)) : "")};
  }
};

/// A result that is known only as a printed number.
struct Printed {
  std::string_view text;
  Numeral numeral;
  oracle::Precision precision;
  bool shows_nan_sign = false;
  /// A coarser precision that the file's look would also allow. It never passes a value.
  std::optional<oracle::Precision> suspected_precision = {};
};

/// The input was not recorded. Check only that the conversion can produce this output.
struct UnknownInput {};

/// Stands for an output with a simulator's x or z in it. It is a code only of 64-bit formats.
inline constexpr std::uint64_t undefined_output = 0x7878'7878'7878'7878;

/// Its views are valid only during the call that it is passed to.
struct Observation {
  Place place;
  std::variant<std::uint64_t, std::string_view, UnknownInput, const Terms*> input;
  std::variant<std::uint64_t, const Printed*> output;
  std::optional<Flags> flags = {};
  std::optional<std::uint64_t> random = {};  ///< R, in place of the setting's.
  std::uint64_t index = 0;                   ///< The position that a seed draws R for.

  /// Something else that the file says of this value and that cannot be true. It is a mismatch.
  std::string_view contradiction = {};
  /// A second record of a value that is already counted. It counts only if it is a mismatch.
  bool is_repeat = false;
  /// Makes it a run: each input up to this one, in the order of bit patterns, gave the output.
  std::optional<std::uint64_t> last_input = {};

  /// The input must be known.
  [[nodiscard]] Operand operand() const {
    if (const auto* bits = std::get_if<std::uint64_t>(&input)) return {*bits, index, random};
    if (const auto* terms = std::get_if<const Terms*>(&input)) return {*terms, index, random};
    return {std::get<std::string_view>(input), index, random};
  }
};

struct TestVector {
  std::uint64_t input = 0;
  Result result = {};
  std::uint64_t index = 0;                   ///< The position that a seed draws R for.
  std::uint64_t length = 1;                  ///< How many consecutive inputs have this result.
  std::optional<std::uint64_t> random = {};  ///< R, in place of the one that `index` draws.
  std::uint64_t free_bits = 0;  ///< Of the result: those that a right converter may choose.
  std::shared_ptr<const Terms> terms = {};  ///< Of an operation, in place of `input`.
};

/// Receives the observations of one setting.
class Series {
 public:
  virtual ~Series() = default;
  [[nodiscard]] virtual const Conversion& conversion() const = 0;
  virtual void observe(const Observation& observation) = 0;
};

/// Receives all that a reader finds in one file.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Throws std::invalid_argument if the keys make no conversion.
  virtual std::unique_ptr<Series> open(const Setting& setting) = 0;

  /// A statement that cannot be true, and that belongs to no single value. It is a mismatch.
  virtual void contradiction(const Place& place, const std::string& cause) = 0;

  /// Floating-point values that were seen but cannot be judged.
  virtual void unchecked(const Place& place, std::uint64_t count, const Message& reason) = 0;

  /// Bad input that the reader can carry on after.
  virtual void error(const InputError& error) = 0;

  /// Only for what leaves nothing out.
  virtual void note(const Message& text) = 0;

  /// A note that says that `count` rows, objects, keys or inputs were left out.
  virtual void gap(Gap::Kind /*kind*/, const Place& /*place*/, const Message& text,
                   std::uint64_t /*count*/) {
    note(text);
  }

  /// Whether the user wants this object left out. The reader must then leave it out.
  virtual bool ignores(const std::string& /*object*/) { return false; }

  virtual void runs_cover(const RunCoverage& /*coverage*/) {}

  /// The HDF5 file that a dump says it shows.
  virtual void dump_of(const std::string& /*file*/) {}
};

}  // namespace halfulp
