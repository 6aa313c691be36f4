#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "halfulp/format.hpp"

namespace halfulp::bench {

/// Far more than any cache holds, so that memory is what a kernel is measured against.
inline constexpr std::size_t element_count = std::size_t{32} << 20;

/// Normally distributed values, rounded to `format`.
const void* inputs_of(const Format& format);

/// Room for element_count elements of any size.
void* output_buffer();

/// Registers a benchmark of one pass from inputs_of(from) to output_buffer().
void add_benchmark(const std::string& name, const Format& from,
                   const std::function<void(const void* in, void* out)>& pass);

}  // namespace halfulp::bench
