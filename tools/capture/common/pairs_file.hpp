#pragma once

// Writes a function's results. Each function's part is a whole pairs file, so it can be cut out.

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>

#include "elements.hpp"
#include "inputs.hpp"
#include "producer.hpp"
#include "runs.hpp"

namespace halfulp::capture {

inline KeyValues conversion_keys(const Promise& promise) {
  return {{"from", promise.from.name},
          {"to", promise.to.name},
          {"round", promise.round},
          {"overflow", promise.overflow}};
}

inline KeyValues provenance_of(const Producer& producer, const Function& function) {
  KeyValues provenance = producer.provenance;
  provenance.emplace_back("function", function.name);
  return provenance;
}

inline void write_keys(const KeyValues& provenance, const KeyValues& claim, std::ostream& out) {
  for (const KeyValues& keys : {provenance, claim}) {
    for (const auto& [key, value] : keys) out << "# " << key << ": " << value << '\n';
  }
}

/// A stream's own formatting would take longer than the sweep: f32 to tf32 has half a million runs.
inline std::string hex_of(const Layout& format, std::uint64_t code) {
  std::string digits(2 * format.bytes(), '0');
  for (std::size_t i = digits.size(); i-- > 0; code >>= 4)
    digits[i] = "0123456789abcdef"[code % 16];
  return digits;
}

/// The directed inputs. Returns their number.
inline std::size_t write_pairs(const Producer& producer, const Function& function,
                               std::ostream& out) {
  const Promise& promise = function.promise;
  const auto codes = spread_over_lanes(choose_inputs(promise.from, promise.to), function.lanes);
  Bytes inputs;
  for (const std::uint64_t code : codes) append_element(inputs, promise.from, code);
  const Bytes outputs = function.convert(inputs);

  write_keys(provenance_of(producer, function), conversion_keys(function.promise), out);
  out << (function.lanes > 1 ? "input,output,lane\n" : "input,output\n");
  for (std::size_t row = 0; row < codes.size(); ++row) {
    out << hex_of(promise.from, codes[row]) << ','
        << hex_of(promise.to, element_at(outputs, promise.to, row));
    if (function.lanes > 1) out << ',' << row % function.lanes;
    out << '\n';
  }
  return codes.size();
}

struct WrittenRuns {
  std::uint64_t runs = 0;
  std::uint64_t inputs = 0;
  std::uint64_t inputs_left_out = 0;
};

/// Writes runs until a binade has `most_runs`. Returns the input at which it stopped, if it did.
inline std::optional<std::uint32_t> write_until_crowded(const Function& function,
                                                        const Range& range, std::uint64_t most_runs,
                                                        WrittenRuns& written, std::ostream& out) {
  const Layout& from = function.promise.from;
  std::optional<std::uint32_t> stop;
  std::uint32_t binade = 0;
  std::uint64_t runs_in_binade = 0;
  find_runs(function.scan, range, [&](const Run& run) {
    if (run.first >> from.mantissa_bits != binade) runs_in_binade = 0;
    binade = run.first >> from.mantissa_bits;
    if (++runs_in_binade > most_runs) {
      stop = run.first;
      return false;
    }
    ++written.runs;
    written.inputs += std::uint64_t{run.last} - run.first + 1;
    out << hex_of(from, run.first) + ',' + hex_of(from, run.last) + ',' +
               hex_of(function.promise.to, run.output) + '\n';
    return out.good();
  });
  return stop;
}

/// `range` must be within the source's codes. The limit on runs is for each binade, so that one
/// which has a run for every input, as NaNs may, does not cost the rest of the domain.
inline WrittenRuns write_runs(const Producer& producer, const Function& function, Range range,
                              std::uint64_t most_runs, std::ostream& out) {
  const Layout& from = function.promise.from;
  out << "# schema: 2\n";
  write_keys(provenance_of(producer, function), conversion_keys(function.promise), out);
  out << "input,input_last,output\n";
  WrittenRuns written;
  while (const auto stop = write_until_crowded(function, range, most_runs, written, out)) {
    const auto mantissa = static_cast<std::uint32_t>(power_of_two(from.mantissa_bits) - 1);
    const std::uint32_t last = std::min(*stop | mantissa, range.last);
    written.inputs_left_out += last - *stop + 1;
    out << "# note: too many runs, so the inputs from " << hex_of(from, *stop) << " to "
        << hex_of(from, last) << " are left out\n";
    if (last == range.last) break;
    range.first = last + 1;
  }
  return written;
}

}  // namespace halfulp::capture
