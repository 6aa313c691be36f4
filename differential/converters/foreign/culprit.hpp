#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "converters/batch.hpp"

namespace halfulp {

/// Starts a foreign converter that may go without progress for so long.
using ForeignStarter = std::function<std::unique_ptr<BatchConverter>(std::chrono::seconds)>;

/// A converter whose failures name the input that is responsible, where fresh instances can find
/// one.
std::unique_ptr<BatchConverter> with_culprit_search(const ForeignStarter& start,
                                                    std::chrono::seconds patience);

}  // namespace halfulp
