#pragma once

// Wording that several writers share. None of it is escaped.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"
#include "support/counts.hpp"

namespace halfulp {

/// A number as text. What is not known of it is empty.
struct Shown {
  std::string bits;
  std::string value;
  std::string flags;

  /// "0x3c00 (1) [inexact]", with as much of that as is known.
  [[nodiscard]] std::string phrase() const;
};

enum class Digits : std::uint8_t { enough, all };
Shown show(const Number& number, Digits digits = Digits::enough);
/// For a diagnosis, where an output's format is in doubt: bits that are no code get no value.
Shown show_output(const Number& number);

/// "3 match, 1 known, 0 unspecified, 0 mismatch".
std::string counts_phrase(const Counts& counts);

/// PASS, FAIL or ERROR.
std::string_view verdict_word(const Report& report);
/// match, mismatch, unchecked or error.
std::string_view verdict_word(const TensorReport& tensor);
/// What follows a report's word.
std::string verdict_phrase(const Report& report);
/// What a reader must know to weigh the verdict: coverage, weak checks and tolerance.
std::vector<std::string> caveats(const Report& report);

/// One line: the input, both results and the reason.
std::string fairness_phrase(const Fairness& fairness);
std::string failure_phrase(const Failure& failure);
/// "3 values unchecked: " and the reason.
std::string unchecked_phrase(const Remark& remark, const Spelling& spell);
/// The same for a gap of any kind.
std::string gap_phrase(const Gap& gap, const Spelling& spell);
/// A table, with a row for each tensor.
std::vector<std::string> tensor_lines(const FileReport& file, const Spelling& spell);

}  // namespace halfulp
