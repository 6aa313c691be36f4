#include "quantizers/block_sketches.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "halfulp/detail/layout.hpp"
#include "halfulp/scalar.hpp"
#include "model/recipes.hpp"
#include "support/ordering.hpp"

namespace halfulp::tensors {
namespace {

constexpr unsigned least_normal_e4m3 = 0x08;
constexpr unsigned largest_e4m3 = 0x7e;

double double_of(const Format& format, std::uint64_t code) {
  return std::bit_cast<double>(convert({format, f64}, code).bits);
}

std::vector<double> element_magnitudes(const Layout& layout) {
  std::vector<double> values;
  for (std::uint64_t code = 0; code <= detail::max_code(layout.element); ++code)
    values.push_back(double_of(layout.element, code) * layout.element_unit());
  return values;
}

double top_of(const QuantizerClaim& claim, double element_max) {
  const std::string rule = claim.options.scale_rule.value_or("");
  if (rule.ends_with("-240")) return 240;
  return rule.ends_with("-224") ? 224 : element_max;
}

double power_below(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace

BlockSketcher::BlockSketcher(const QuantizerClaim& claim, std::size_t lanes)
    : from_(claim.from),
      is_mx_(claim.options.format && !claim.has_tensor_scale()),
      is_nvfp4_(claim.has_tensor_scale()),
      lanes_(lanes),
      sign_(static_cast<std::uint32_t>(detail::sign_bit(from_))),
      largest_(static_cast<std::uint32_t>(detail::max_code(from_))),
      least_normal_(static_cast<std::uint32_t>(detail::ones(from_.mantissa_bits) + 1)),
      elements_(element_magnitudes(claim.layout(1, 1))),
      top_(top_of(claim, elements_.back())),
      least_exponent_(std::ilogb(value_of(least_normal_))),
      most_exponent_(std::ilogb(value_of(largest_))),
      least_plain_exponent_(is_mx_ ? std::max(least_exponent_ + 3, std::ilogb(top_) - 124) : -6) {}

std::uint32_t BlockSketcher::code_of(double value) const {
  return static_cast<std::uint32_t>(
      convert({f64, from_, Rounding::rne, satfinite}, std::bit_cast<std::uint64_t>(value)).bits);
}

double BlockSketcher::value_of(std::uint32_t code) const { return double_of(from_, code); }

Sketch BlockSketcher::anchor(double t) const { return plain(t * 448 * top_); }

Sketch BlockSketcher::around(std::uint32_t maximum) const {
  // A prime number of them, so that no lane always has the same.
  constexpr std::array shares = {0.44, -0.23, 0.37, 0.29, -0.41, -0.33, 0.21};
  Sketch sketch{maximum, {}};
  const double value = value_of(maximum);
  for (const double share : shares) sketch.others.push_back(code_of(share * value));
  return sketch;
}

Sketches BlockSketcher::around_each(const Codes& maxima) const {
  Sketches sketches;
  sketches.reserve(maxima.size());
  for (const std::uint32_t maximum : maxima) sketches.push_back(around(maximum));
  return sketches;
}

/// In a large tile: the corners, and each lane of a vector somewhere.
std::vector<std::size_t> BlockSketcher::tried_lanes() const {
  constexpr std::size_t most_for_all = 256;
  constexpr std::size_t vector = 32;
  std::vector<std::size_t> tried;
  if (lanes_ <= most_for_all) {
    for (std::size_t lane = 0; lane < lanes_; ++lane) tried.push_back(lane);
    return tried;
  }
  tried = {lanes_ - 1, 127, lanes_ - 128};
  for (std::size_t i = 0; i < vector; ++i)
    tried.push_back((rounded_up(i * lanes_ / vector, vector) + i % 4 * vector + i) % lanes_);
  std::ranges::sort(tried);
  return tried;
}

void BlockSketcher::add_beside(Codes& codes, double value,
                               std::initializer_list<std::int64_t> steps) const {
  const std::int64_t nearest = code_of(value);
  for (const std::int64_t step : steps) {
    const std::int64_t code = nearest + step;
    if (code > 0 && std::cmp_less_equal(code, largest_) && std::abs(step) < least_normal_ / 4)
      codes.push_back(static_cast<std::uint32_t>(code));
  }
}

BlockSketcher::Codes BlockSketcher::binade_edges(int low, int high) const {
  const double power = power_below(top_);
  const double step = (elements_.back() - elements_[elements_.size() - 2]) / power;
  // floor and ceil step up at 1, rceil at max, and even half a step under 2. Tools also borrow
  // FP4's thresholds for other elements, or round the logarithm to nearest.
  std::vector<double> significands = {1, top_ / power};
  for (const double more : {2 - step / 2, 1.5, 1.75, top_ / power * std::numbers::sqrt2}) {
    const double significand = more / power_below(more);
    if (std::ranges::count(significands, significand) == 0) significands.push_back(significand);
  }
  std::vector<int> exponents;
  for (int exponent = low; exponent <= high; ++exponent) exponents.push_back(exponent);
  sort_by(exponents, [](int exponent) { return std::abs(exponent); });
  Codes codes;
  for (const int exponent : exponents) {
    for (const double significand : significands)
      add_beside(codes, std::ldexp(significand, exponent), {0, 1, -1, 3, -3, 0x4000, -0x4000});
  }
  return codes;
}

BlockSketcher::Codes BlockSketcher::e4m3_edges(double t, unsigned low, unsigned high) const {
  Codes codes;
  for (unsigned code = high + 1; code-- > low;) {
    const double scale = double_of(f8e4m3fn, code);
    const double next = code == largest_e4m3 ? 480 : double_of(f8e4m3fn, code + 1);
    for (const double edge : {scale, (scale + next) / 2})
      add_beside(codes, edge * top_ * t, {0, 1, -1, 2, -2});
  }
  return codes;
}

void BlockSketcher::add_elements(Sketches& sketches, std::uint32_t maximum,
                                 const Codes& elements) const {
  const std::size_t room = std::max<std::size_t>(lanes_ - 1, 1);
  bool is_open = false;
  for (const std::uint32_t magnitude : elements) {
    if (magnitude > maximum) continue;
    for (const std::uint32_t code : {magnitude, magnitude | sign_}) {
      if (!is_open) sketches.push_back({maximum, {}});
      sketches.back().others.push_back(code);
      is_open = sketches.back().others.size() < room;
    }
  }
}

void BlockSketcher::add_ties(Sketches& sketches, double unit, double reach) const {
  if (unit * reach > value_of(largest_)) return;
  Codes codes;
  for (std::size_t i = 1; i < elements_.size(); ++i) {
    add_beside(codes, unit * (elements_[i - 1] + elements_[i]) / 2, {0, 1, -1, 2, -2});
    add_beside(codes, unit * elements_[i], {0, 1, -1});
  }
  add_elements(sketches, code_of(unit * reach), codes);
}

Sketches BlockSketcher::lanes(double t) const { return maxima_in(tried_lanes(), t); }

Sketches BlockSketcher::maxima_in(const std::vector<std::size_t>& lanes, double t) const {
  Sketches sketches;
  for (const std::size_t lane : lanes) {
    // Neighbours differ, so that a scale in the wrong place shows.
    sketches.push_back(plain(std::ldexp(1.25 * t, static_cast<int>(sketches.size() % 7))));
    sketches.back().lane = lane;
  }
  return sketches;
}

Sketches BlockSketcher::signs(double t) const {
  Sketches sketches = lanes(t);
  for (Sketch& sketch : sketches) sketch.maximum |= sign_;
  Sketch negative = plain(-2.5 * t);
  for (std::uint32_t& code : negative.others) code |= sign_;
  sketches.push_back(negative);
  // The same magnitude in both signs.
  sketches.push_back(plain(-5 * t));
  sketches.back().others.push_back(code_of(5 * t));
  return sketches;
}

Sketches BlockSketcher::boundaries(double t) const {
  return around_each(is_nvfp4_ ? e4m3_edges(t, least_normal_e4m3 + 1, largest_e4m3)
                               : binade_edges(least_plain_exponent_, most_exponent_ - 2));
}

Sketches BlockSketcher::ties(double t) const {
  Sketches sketches;
  if (is_nvfp4_) {
    for (const unsigned code :
         {0x38U, 0x39U, 0x3aU, 0x3bU, 0x3cU, 0x3dU, 0x3eU, 0x3fU, 0x09U, 0x7eU})
      add_ties(sketches, t * double_of(f8e4m3fn, code), top_);
    return sketches;
  }
  for (const double unit : {1.0, 0x1p-7, 0x1p5}) {
    add_ties(sketches, unit, top_);
    // All four rules of powers of two give this maximum the same scale.
    add_ties(sketches, unit, power_below(top_));
  }
  for (const double maximum : {1.0, 3.3, 0.0217, 57.0}) {
    if (!is_mx_) add_ties(sketches, value_of(code_of(maximum)) / top_, top_);
  }
  return sketches;
}

Sketches BlockSketcher::clipping(double t) const {
  constexpr int steps = 24;
  const double power = power_below(top_);
  Sketches sketches;
  // NVFP4's scale is rounded down for the first. For the others, `floor` clips.
  for (const double maximum :
       {1.06 * top_, (top_ + 2 * power) / 2, 1.99 * power, 1.99 * power / 64}) {
    Codes codes;
    add_beside(codes, maximum * t, {0, -1});
    for (int step = 1; step < steps; ++step)
      add_beside(codes, maximum * t * (1 - step / (4.0 * steps)), {0});
    add_elements(sketches, code_of(maximum * t), codes);
  }
  return sketches;
}

Sketches BlockSketcher::zero_elements(double t) const {
  const std::uint32_t maximum = code_of(power_below(top_) * t);
  Codes vanishing = {1, least_normal_ - 1, least_normal_};
  for (int shift = 2; shift < 150; shift += 1 + shift / 4)
    add_beside(vanishing, std::ldexp(elements_[1] * t, -shift), {0});
  Sketches sketches = {{maximum, {0}}, {maximum, {sign_}}, plain(value_of(maximum))};
  sketches.back().others.insert(sketches.back().others.end(), {0, sign_});
  add_elements(sketches, maximum, vanishing);
  return sketches;
}

Sketches BlockSketcher::zeros() const { return {{0, {0}}, {sign_, {sign_}}, {0, {sign_, 0}}}; }

Sketches BlockSketcher::zero_blocks(double t, std::size_t run) const {
  Sketches sketches;
  for (const Sketch& zero : zeros()) {
    sketches.insert(sketches.end(), run, plain(2.5 * t));
    sketches.back() = zero;
    sketches.insert(sketches.end(), run, zero);
  }
  sketches.insert(sketches.end(), run, plain(2.5 * t));
  return sketches;
}

Sketches BlockSketcher::tiny(double t) const {
  if (is_nvfp4_) {
    Codes maxima = e4m3_edges(t, 0, least_normal_e4m3);
    for (const double scale : {0x1p-12, 0x1p-20, 0x1p-60})
      add_beside(maxima, std::max(scale * t, value_of(least_normal_)), {0});
    Sketches sketches = around_each(maxima);
    add_ties(sketches, 0x1p-6 * t, top_ / 2);
    return sketches;
  }
  Codes maxima = binade_edges(least_exponent_, least_plain_exponent_ - 1);
  std::erase_if(maxima, [&](std::uint32_t code) { return code < least_normal_; });
  std::ranges::sort(maxima);
  Sketches sketches = around_each(maxima);
  add_ties(sketches, std::max(0x1p-127, value_of(least_normal_) / power_below(top_)), top_);
  // The reciprocal of this scale overflows, and zero times that is NaN.
  if (!is_mx_) sketches.push_back({least_normal_, {0}});
  return sketches;
}

Sketches BlockSketcher::subnormal() const {
  constexpr std::uint32_t most_for_all = 1024;
  Codes maxima;
  if (least_normal_ > most_for_all) {
    maxima = binade_edges(least_exponent_ - from_.mantissa_bits, least_exponent_ - 1);
    maxima.insert(maxima.begin(), least_normal_ - 1);
  } else {
    for (std::uint32_t code = least_normal_ - 1; code > 0; --code) maxima.push_back(code);
  }
  // No rule says what scale to give where an f32 one would be zero.
  std::erase_if(maxima, [&](std::uint32_t code) {
    return code >= least_normal_ || (!is_mx_ && !is_nvfp4_ && value_of(code) < 0x1p-149 * top_);
  });
  Sketches sketches = around_each(maxima);
  if (is_mx_) add_ties(sketches, 0x1p-127, value_of(least_normal_ - 1) / 0x1p-127);
  return sketches;
}

Sketches BlockSketcher::huge() const {
  // Each value of the top binade that has 8 significant bits, from the largest down.
  const std::uint32_t stride = least_normal_ / 128;
  Codes maxima = {largest_};
  for (std::uint32_t i = 1; i <= 128; ++i) maxima.push_back(largest_ + 1 - i * stride);
  const Codes edges = binade_edges(most_exponent_ - 1, most_exponent_);
  maxima.insert(maxima.end(), edges.begin(), edges.end());
  Sketches sketches = around_each(maxima);
  sketches.push_back(around(largest_ | sign_));
  sketches.push_back({largest_, {largest_ | sign_, largest_}});
  add_ties(sketches, std::ldexp(1.0, most_exponent_) / power_below(top_), power_below(top_));
  return sketches;
}

/// Each is followed by a block of numbers, which it must not spoil.
Sketches BlockSketcher::special(double t, std::uint32_t code) const {
  Sketches sketches;
  for (const std::size_t lane : tried_lanes()) {
    for (const std::uint32_t sign : {0U, sign_}) {
      sketches.push_back({code | sign, plain(2.5 * t).others, lane});
      if (lanes_ <= 256) sketches.push_back(plain(2.5 * t));
    }
  }
  sketches.push_back({code, {0}});
  return sketches;
}

Sketches BlockSketcher::infinities(double t) const {
  const std::uint32_t infinity = largest_ + 1;
  Sketches sketches = special(t, infinity);
  sketches.push_back({infinity, {infinity | sign_, infinity}});
  return sketches;
}

Sketches BlockSketcher::only_nans() const {
  const std::uint32_t nan = largest_ + 1 + least_normal_ / 2;
  return {{nan, {nan | sign_, nan}}};
}

Sketches BlockSketcher::nans(double t) const {
  const std::uint32_t infinity = largest_ + 1;
  Sketches sketches = special(t, infinity + least_normal_ / 2);
  // Rounding the bits of a NaN may make it an infinity, or carry into the sign.
  for (const std::uint32_t nan : {infinity + 1, sign_ - 1, sign_ | (sign_ - 1)})
    sketches.push_back({nan, plain(2.5 * t).others});
  sketches.push_back({infinity + least_normal_ / 2, {infinity, code_of(t)}});
  return sketches;
}

}  // namespace halfulp::tensors
