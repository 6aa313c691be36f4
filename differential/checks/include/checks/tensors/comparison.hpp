#pragma once

// Comparing the elements of one piece with one claim. A check and a search are both made of this
// step.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "checks/fairness.hpp"
#include "checks/tensors/context.hpp"

namespace halfulp::tensors {

class VectorScreen;

/// Mixes a code's bits, so that a sum of these tells one multiset of codes from another.
constexpr std::uint64_t fingerprint_of(std::uint64_t code) {
  // The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
  code = (code + 1) * 0x9e3779b97f4a7c15;
  code = (code ^ (code >> 30U)) * 0xbf58476d1ce4e5b9;
  code = (code ^ (code >> 27U)) * 0x94d049bb133111eb;
  return code ^ (code >> 31U);
}

/// The elements of a tensor against one claim. Pieces may come in any order, each at most once.
class ElementComparison {
 public:
  struct Miss {
    std::uint64_t input;
    std::uint64_t observed;
    std::uint64_t expected;
    std::uint64_t production;
  };
  struct Tally {
    Counts counts;                               ///< Padding is counted only where it is wrong.
    std::map<std::uint64_t, Miss> first_misses;  ///< By position.
    std::uint64_t largest_distance = 0;          ///< In steps, if a tolerance is set.
    /// Of the observed codes less the expected ones. It is 0 if only their order differs.
    std::uint64_t imbalance = 0;

    void keep(std::uint64_t position, const Miss& miss);
    void add(const Tally& other);
  };
  /// Fills `out` with halfulp's own results for the piece. `scaled` is empty for a cast.
  using Production = std::function<void(std::span<const double> scaled, std::uint8_t* out)>;
  using OnMiss = std::function<void(std::uint64_t position)>;

  /// `context` and `claim` must outlive it.
  ElementComparison(TensorCheckContext& context, const TensorClaim& claim);
  ElementComparison(const ElementComparison&) = delete;
  ElementComparison& operator=(const ElementComparison&) = delete;
  ~ElementComparison();

  /// Counts the piece, if the vector converters give every one of its elements.
  bool add_if_identical(std::size_t index);
  /// The oracle decides. Where `production` differs from it, that is a mismatch too. Returns the
  /// piece's mismatches.
  std::uint64_t add_by_oracle(std::size_t index, const Production& production = {},
                              const OnMiss& on_miss = {});
  std::uint64_t add(std::size_t index) {
    return add_if_identical(index) ? 0 : add_by_oracle(index);
  }

  /// Where the random bits are unknown, `fairness` is then told which way each element went.
  void count_fairness_in(FairnessTally& fairness) { fairness_ = &fairness; }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t mismatches() const { return tally_.counts.mismatch; }

 private:
  struct Buffers;

  void scale_run(const Piece& piece, std::size_t begin, std::size_t end, const Tile& tile,
                 Buffers& buffers) const;
  void predict(const Piece& piece, Buffers& buffers) const;
  void round_elements(const Piece& piece, const Buffers& buffers, OracleMemo& round,
                      std::vector<std::uint64_t>& codes) const;
  void store_elements(const Piece& piece, std::vector<std::uint64_t>& codes) const;
  void allow_neighbours(const Piece& piece, Buffers& buffers) const;
  void decode(const Piece& piece, std::vector<std::uint64_t>& codes) const;
  [[nodiscard]] bool is_open(const Piece& piece, const Buffers& buffers, std::size_t i) const;

  TensorCheckContext& context_;
  const Layout& layout_;
  const TensorClaim& claim_;
  Conversion rounding_;
  OracleMemo& round_;
  std::unique_ptr<VectorScreen> screen_;
  Tally tally_;
  FairnessTally* fairness_ = nullptr;
};

}  // namespace halfulp::tensors
