#pragma once

// Writes a function's results. Each function's part is a whole pairs file, so it can be cut out.

#include <cstdint>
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

inline void write_keys(const Producer& producer, const Function& function, std::ostream& out) {
  for (const KeyValues& keys :
       {provenance_of(producer, function), conversion_keys(function.promise)}) {
    for (const auto& [key, value] : keys) out << "# " << key << ": " << value << '\n';
  }
}

/// A stream's own formatting would take longer than the sweep: f32 to tf32 has half a million runs.
inline std::string hex_of(const Layout& format, std::uint64_t code) {
  std::string digits(2 * format.bytes(), '0');
  for (std::size_t i = digits.size(); i-- > 0; code >>= 4) digits[i] = "0123456789abcdef"[code % 16];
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

  write_keys(producer, function, out);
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
  bool is_whole = true;
};

/// `range` must be within the source's codes, and `most_runs` not 0.
inline WrittenRuns write_runs(const Producer& producer, const Function& function,
                              const Range& range, std::uint64_t most_runs, std::ostream& out) {
  const Promise& promise = function.promise;
  out << "# schema: 2\n";
  write_keys(producer, function, out);
  out << "input,input_last,output\n";
  WrittenRuns written;
  written.is_whole = find_runs(function.scan, range, [&](const Run& run) {
    if (written.runs == most_runs || !out) return false;
    ++written.runs;
    written.inputs += std::uint64_t{run.last} - run.first + 1;
    out << hex_of(promise.from, run.first) + ',' + hex_of(promise.from, run.last) + ',' +
               hex_of(promise.to, run.output) + '\n';
    return true;
  });
  if (!written.is_whole) out << "# note: there were too many runs, so the rest is not recorded\n";
  return written;
}

}  // namespace halfulp::capture
