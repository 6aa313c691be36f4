#pragma once

// The commands of a capture program.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <iterator>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "dot_self_check.hpp"
#include "filter.hpp"
#include "lanes.hpp"
#include "operations_file.hpp"
#include "pairs_file.hpp"
#include "producer.hpp"
#include "request.hpp"
#include "shell_word.hpp"

namespace halfulp::capture {

struct Streams {
  std::istream& in = std::cin;
  std::ostream& out = std::cout;
  std::ostream& errors = std::cerr;
};

inline void require_written(std::ostream& out) {
  if (!out.flush()) throw std::runtime_error("cannot write standard output");
}

inline void write_sweep(const Producer& producer, const Function& function,
                        const std::string& program, std::ostream& out) {
  for (const auto& [key, value] : conversion_keys(function.promise))
    out << "--" << key << ' ' << value << ' ';
  for (const auto& [key, value] : provenance_of(producer, function))
    out << "--provenance " << key << '=' << shell_word(value) << ' ';
  const bool is_plain = program.find_first_of(" \t'\"\\$`&|;<>()*?[#~") == std::string::npos;
  out << "--serve-cmd "
      << shell_word((is_plain ? program : shell_word(program)) + " serve " + function.id()) << '\n';
}

/// Those with these IDs, or all if there are none.
inline std::vector<Function> choose_functions(const Producer& producer,
                                              const std::vector<std::string>& ids) {
  std::vector<Function> all = with_single_lanes(producer.functions);
  if (ids.empty()) return all;
  std::vector<Function> chosen;
  for (const std::string& id : ids) {
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const Function& one) { return one.id() == id; });
    if (found == all.end())
      throw std::invalid_argument("there is no function '" + id + "'; the list command has them");
    chosen.push_back(*found);
  }
  return chosen;
}

/// Logs each function with its time. A packed one gets the directed inputs, which vary all its
/// lanes at once; its single lanes are swept. Returns the exit status.
inline int capture_runs(const Producer& producer, const Request& request, const Streams& streams) {
  int partial = 0;
  bool has_written = false;
  for (const Function& function : choose_functions(producer, request.ids)) {
    const auto start = std::chrono::steady_clock::now();
    std::string result;
    if (function.lanes > 1 || !function.scan) {
      result = std::to_string(write_pairs(producer, function, streams.out)) + " directed inputs";
    } else {
      const auto last_code =
          static_cast<std::uint32_t>(power_of_two(function.promise.from.width) - 1);
      const Range range{request.range.first, std::min(request.range.last, last_code)};
      if (range.first > range.last) {
        streams.errors << function.id() << ": left out, with no input in the range\n";
        continue;
      }
      const WrittenRuns written =
          write_runs(producer, function, range, request.most_runs, streams.out);
      result =
          std::to_string(written.inputs) + " inputs in " + std::to_string(written.runs) + " runs";
      if (written.inputs_left_out > 0) {
        result += ", " + std::to_string(written.inputs_left_out) + " LEFT OUT";
        ++partial;
      }
    }
    require_written(streams.out);
    has_written = true;
    const auto time = std::chrono::steady_clock::now() - start;
    streams.errors << function.id() + ": " + result + ", " +
                          std::to_string(time / std::chrono::milliseconds(1)) + " ms\n";
  }
  if (!has_written) throw std::invalid_argument("no function has an input in the range");
  if (partial == 0) return 0;
  streams.errors << partial << " of the functions had more runs than --max-runs allows, and are "
                 << "captured only in part\n";
  return 1;
}

/// Those with these names, or all if there are none.
inline Operations choose_operations(const Producer& producer, const Request& request) {
  const auto& list = request.command == "matrix" ? producer.matrix : producer.arithmetic;
  const Operations all = list ? list() : Operations{};
  if (all.empty())
    throw std::invalid_argument("this build has nothing for the " + request.command + " command");
  Operations chosen;
  for (const std::string& name : request.ids) {
    const std::size_t before = chosen.size();
    std::copy_if(all.begin(), all.end(), std::back_inserter(chosen),
                 [&](const Operation& one) { return one.name == name; });
    if (chosen.size() > before) continue;
    std::set<std::string> names;
    for (const Operation& one : all) names.insert(one.name);
    std::string message = "there is no function '" + name + "'; this build has:";
    for (const std::string& each : names) message += ' ' + each;
    throw std::invalid_argument(message);
  }
  return request.ids.empty() ? all : chosen;
}

inline void capture_operations(const Producer& producer, const Request& request,
                               const Streams& streams) {
  for (const Operation& operation : choose_operations(producer, request)) {
    if (operation.op == "dot") require_exact_on_integers(operation);
    const std::size_t rows = write_operation(producer.provenance, operation, streams.out);
    require_written(streams.out);
    streams.errors << operation.name << ", " << operation.from.name << " into " << operation.to.name
                   << ": " << rows << " rows\n";
  }
}

inline int carry_out(const Request& request, const Producer& producer, const std::string& program,
                     const Streams& streams) {
  const std::string& command = request.command;
  if (command == "runs") return capture_runs(producer, request, streams);
  if (command == "arithmetic" || command == "matrix") {
    capture_operations(producer, request, streams);
  } else if (command == "pairs" || command == "sweeps") {
    for (const Function& function : producer.functions) {
      if (command == "pairs") write_pairs(producer, function, streams.out);
      if (command == "sweeps") write_sweep(producer, function, program, streams.out);
    }
  } else {
    for (const Function& function : choose_functions(producer, request.ids)) {
      if (command == "list") streams.out << function.id() << '\n';
      if (command == "filter") run_filter(function, streams.in, streams.out);
      if (command == "serve") serve_batches(function, streams.in, streams.out);
    }
  }
  require_written(streams.out);
  return 0;
}

/// `words` starts with the program's name. Returns the exit status.
inline int run_command(const std::vector<std::string>& words,
                       const std::function<Producer()>& open_producer,
                       const Streams& streams = {}) {
  const bool wants_help = std::count(words.begin(), words.end(), "--help") > 0;
  if (wants_help || !has_valid_command(words)) {
    (wants_help ? streams.out : streams.errors) << "usage: " << words[0] << usage_of_commands;
    return wants_help ? 0 : 2;
  }
  try {
    const Request request = read_request(words);
    return carry_out(request, open_producer(), words[0], streams);
  } catch (const std::exception& error) {
    streams.errors << words[0] << ": " << error.what() << '\n';
    return 2;
  }
}

}  // namespace halfulp::capture
