#pragma once

// Wording that several writers share. None of it is escaped.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/report.hpp"

namespace halfulp {

/// By Probe::Result.
inline constexpr auto probe_results =
    std::to_array<std::string_view>({"not-probed", "independent", "dependent"});

/// 1248 as 1,248.
std::string grouped(std::uint64_t number);

/// "1 value", "2 values". `many` is for a plural that is not `one` and an s.
std::string counted(std::uint64_t number, std::string_view one, std::string_view many = {});

/// "3 match, 1 known, 0 unspecified, 0 mismatch".
std::string counts_phrase(const Counts& counts);

/// PASS, FAIL or ERROR.
std::string_view verdict_word(const Report& report);

/// What follows that word.
std::string verdict_phrase(const Report& report);

/// What a reader must know to weigh the verdict: coverage, weak checks and tolerance.
std::vector<std::string> caveats(const Report& report);

/// "0x3c00 (1) [inexact]", with as much of that as is known.
std::string shown_phrase(const Shown& shown);

/// One line: the input, both results and the reason.
std::string failure_phrase(const Failure& failure);

}  // namespace halfulp
