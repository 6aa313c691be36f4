#pragma once

// Runs one function on raw little-endian elements, for verify sweep.

#include <cstdint>
#include <istream>
#include <ostream>
#include <stdexcept>
#include <string>

#include "elements.hpp"
#include "producer.hpp"

namespace halfulp::capture {

/// Gives fewer bytes only at the end of the input.
inline Bytes read_bytes(std::istream& in, std::size_t size) {
  Bytes bytes(size);
  in.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  if (in.bad()) throw std::runtime_error("cannot read standard input");
  bytes.resize(static_cast<std::size_t>(in.gcount()));
  return bytes;
}

inline void answer(const Function& function, Bytes inputs, std::ostream& out) {
  const std::size_t in_size = function.promise.from.bytes();
  if (inputs.size() % in_size != 0) {
    throw std::runtime_error("standard input ends inside an element of " + std::to_string(in_size) +
                             " bytes");
  }
  const std::size_t count = inputs.size() / in_size;
  if (count == 0) return;
  inputs.resize((count + function.lanes - 1) / function.lanes * function.lanes * in_size);
  out.write(reinterpret_cast<const char*>(function.convert(inputs).data()),
            static_cast<std::streamsize>(count * function.promise.to.bytes()));
}

/// Converts all of the input.
inline void run_filter(const Function& function, std::istream& in, std::ostream& out) {
  constexpr std::size_t elements_at_once = std::size_t{1} << 20;
  while (in && out)
    answer(function, read_bytes(in, elements_at_once * function.promise.from.bytes()), out);
}

/// Answers each batch before it waits for the next, so one process and one GPU context serve a whole
/// sweep. A batch is a count, in 8 bytes, and that many elements.
inline void serve_batches(const Function& function, std::istream& in, std::ostream& out) {
  constexpr std::uint64_t longest_batch = std::uint64_t{1} << 24;
  while (out.flush()) {
    const Bytes prefix = read_bytes(in, f64.bytes());
    if (prefix.empty()) return;
    if (prefix.size() < f64.bytes()) throw std::runtime_error("standard input ends inside a count");
    const std::uint64_t count = element_at(prefix, f64, 0);
    if (count > longest_batch) {
      throw std::runtime_error("a batch of " + std::to_string(count) +
                               " elements is over the limit of " + std::to_string(longest_batch));
    }
    const std::size_t size = count * function.promise.from.bytes();
    Bytes inputs = read_bytes(in, size);
    if (inputs.size() < size) throw std::runtime_error("standard input ends inside a batch");
    answer(function, std::move(inputs), out);
  }
}

}  // namespace halfulp::capture
