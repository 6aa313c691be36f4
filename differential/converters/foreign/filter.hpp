#pragma once

// Shell commands as converters. Each batch gets a new process, whose input is then closed, so a
// filter may hold back its output for as long as it likes.

#include <chrono>
#include <memory>
#include <string>

#include "converters/batch.hpp"

namespace halfulp {

/// For raw little-endian elements.
std::unique_ptr<BatchConverter> raw_filter(const std::string& command, ElementSizes sizes,
                                           std::chrono::seconds patience);

/// For lines of hex.
std::unique_ptr<BatchConverter> text_filter(const std::string& command, ElementSizes sizes,
                                            std::chrono::seconds patience);

}  // namespace halfulp
