#pragma once

// The blocks that each probe of a quantiser is made of.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "model/quantizer_claim.hpp"

namespace halfulp::tensors {

/// The values that share a scale, as codes of the source.
struct Sketch {
  std::uint32_t maximum = 0;
  std::vector<std::uint32_t> others;  ///< They are repeated, in the remaining lanes.
  std::size_t lane = 0;               ///< Of the maximum.
};
using Sketches = std::vector<Sketch>;

/// Unless a probe is about them, the maximum is positive and comes first, and the other values are
/// neither zeros nor close to it.
class BlockSketcher {
 public:
  /// `lanes` is how many values share a scale.
  BlockSketcher(const QuantizerClaim& claim, std::size_t lanes);

  /// The code of the nearest finite value of the source.
  [[nodiscard]] std::uint32_t code_of(double value) const;
  /// The block that gives an NVFP4 tensor the scale `t`.
  [[nodiscard]] Sketch anchor(double t) const;
  [[nodiscard]] Sketch plain(double maximum) const { return around(code_of(maximum)); }

  // For NVFP4, these are aimed at the tensor scale `t`. Otherwise `t` is 1.
  [[nodiscard]] Sketches lanes(double t) const;
  /// The same, with a maximum in each of these lanes.
  [[nodiscard]] Sketches maxima_in(const std::vector<std::size_t>& lanes, double t) const;
  [[nodiscard]] Sketches signs(double t) const;
  [[nodiscard]] Sketches boundaries(double t) const;
  [[nodiscard]] Sketches ties(double t) const;
  [[nodiscard]] Sketches clipping(double t) const;
  [[nodiscard]] Sketches zero_elements(double t) const;
  /// `run` blocks make a row.
  [[nodiscard]] Sketches zero_blocks(double t, std::size_t run) const;
  [[nodiscard]] Sketches tiny(double t) const;
  [[nodiscard]] Sketches subnormal() const;
  [[nodiscard]] Sketches huge() const;
  [[nodiscard]] Sketches infinities(double t) const;
  [[nodiscard]] Sketches nans(double t) const;
  [[nodiscard]] Sketches only_nans() const;
  /// Zeros of each sign, and of both.
  [[nodiscard]] Sketches zeros() const;

  [[nodiscard]] double value_of(std::uint32_t code) const;
  [[nodiscard]] std::uint32_t sign() const { return sign_; }
  [[nodiscard]] std::uint32_t largest() const { return largest_; }
  [[nodiscard]] std::uint32_t least_normal() const { return least_normal_; }

 private:
  using Codes = std::vector<std::uint32_t>;

  [[nodiscard]] Sketch around(std::uint32_t maximum) const;
  [[nodiscard]] Sketches around_each(const Codes& maxima) const;
  [[nodiscard]] std::vector<std::size_t> tried_lanes() const;
  /// The nearest code and those so many steps to each side, as far as they are finite and not zero.
  void add_beside(Codes& codes, double value, std::initializer_list<std::int64_t> steps) const;
  /// The maxima near which some rule changes its scale, for exponents from `low` to `high`.
  [[nodiscard]] Codes binade_edges(int low, int high) const;
  /// Where NVFP4's block scale is, or is halfway to, one of the E4M3 codes from `low` to `high`.
  [[nodiscard]] Codes e4m3_edges(double t, unsigned low, unsigned high) const;
  void add_elements(Sketches& sketches, std::uint32_t maximum, const Codes& elements) const;
  /// Elements and the midpoints between them, times `unit`, under a maximum of `reach` units.
  void add_ties(Sketches& sketches, double unit, double reach) const;
  [[nodiscard]] Sketches special(double t, std::uint32_t code) const;

  Format from_;
  bool is_mx_;
  bool is_nvfp4_;
  std::size_t lanes_;
  std::uint32_t sign_;
  std::uint32_t largest_;
  std::uint32_t least_normal_;
  std::vector<double> elements_;  // Those from zero up.
  double top_;                    // What a rule scales a maximum to.
  int least_exponent_;            // Of a normal value of the source.
  int most_exponent_;
  int least_plain_exponent_;  // Below it, a scale may meet a lower bound.
};

}  // namespace halfulp::tensors
