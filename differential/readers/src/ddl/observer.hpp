#pragma once

// Turns the floats that a dump prints into observations. Errors are std::invalid_argument.

#include <cstdint>
#include <string>

#include "ddl/first_pass.hpp"
#include "ddl/float_columns.hpp"

namespace halfulp::ddl {

/// What all the values of one dump share.
struct DumpContext {
  const TextFile& file;
  const ReadOptions& options;
  const FirstPass& first_pass;
  const InputsFile& inputs;
  Sink& sink;
};

/// The result of reading one DATA block.
struct BlockResult {
  std::uint64_t floats = 0;  ///< Observed, or counted as unchecked.
  bool is_empty = false;     ///< It has no elements, but its dataspace has some.
  bool has_failed = false;   ///< The sink has been told why.
};

/// Observes each float of `data`, or counts it as unchecked, and checks that none is missing.
BlockResult read_block(const DumpContext& dump, const BlockInfo& block, DataBlock& data);

/// A fill value is no element of the dataset, so it counts only if it is wrong. Returns the
/// error if its text does not fit the type.
std::optional<Message> read_fill_value(const DumpContext& dump, const Object& object,
                                       const Type& type, DataBlock& data);

}  // namespace halfulp::ddl
