// General tests of how stored elements differ from the right ones.

#include <algorithm>
#include <cmath>

#include "impl/elements.hpp"
#include "tensors/general_faults.hpp"

namespace halfulp::tensors {
namespace {

/// Whether the first stored elements that are not zero all have the signs of another original's.
bool has_signs_of(const Tensor& original, TensorCheckContext& context) {
  constexpr std::size_t least_compared = 16;
  const Layout& layout = context.layout;
  const Piece& piece = context.pieces.with_elements(0);
  const auto count = std::min<std::uint64_t>({piece.count, layout.columns, 256});
  const std::size_t size = layout.from.element_size();
  std::vector<std::uint8_t> bytes(count * size);
  original.reader(layout.is_transposed)(piece.first / layout.pitch * layout.columns * size,
                                        bytes.size(), bytes.data());
  Numbers& values = context.answers.numbers(layout.from);
  Numbers& elements = context.answers.numbers(layout.stored_format());
  for (std::size_t i = 0; i < count; ++i) {
    if (elements.value_of(piece.observed[i]) *
            values.value_of(load_element(bytes.data(), size, i)) <
        0)
      return false;
  }
  return count >= least_compared;
}

}  // namespace

Explanations test_zeros(const Suspect& suspect) {
  constexpr std::size_t group = 16;
  TensorCheckContext& context = suspect.context;
  Numbers& elements = context.answers.numbers(context.layout.stored_format());
  const auto is_zero = [&](std::uint64_t code) { return elements.value_of(code) == 0; };
  const Explanation whole{suspect.model_of(suspect.found.claim, "all-zero"), 0,
                          "every element is zero"};
  bool has_only_zeros = true;
  bool should_have_more = false;
  for (std::size_t index = 0; index < context.pieces.count() && has_only_zeros; ++index) {
    const Piece& piece = context.pieces.with_elements(index);
    has_only_zeros = std::ranges::all_of(piece.observed, is_zero);
    should_have_more |= std::ranges::any_of(piece.values, [](double x) { return x != 0; });
  }
  if (has_only_zeros && suspect.options.is_whole_claim) {
    // A probe's values may be so tiny that zeros are right under a scale with a lower bound.
    ElementSearch search(context, suspect.claims_by_stored_scales());
    should_have_more = should_have_more && search.mismatches(search.best()) > 0;
  }
  if (has_only_zeros) return should_have_more ? Explanations{whole} : Explanations{};

  // A lone zero could be any fault, so only whole groups of them count.
  ElementComparison comparison(context, suspect.found.claim);
  std::uint64_t explained = 0;
  for (std::size_t index = 0; index < context.pieces.count(); ++index) {
    if (comparison.add_if_identical(index)) continue;
    const Piece& piece = context.pieces.with_elements(index);
    comparison.add_by_oracle(index, {}, [&](std::uint64_t position) {
      const std::size_t start = (position - piece.first) / group * group;
      const std::uint64_t* const codes = piece.observed.data() + start;
      explained +=
          start + group <= piece.count && std::all_of(codes, codes + group, is_zero) ? 1 : 0;
    });
    // Such a tensor has another fault, and need not be read to its end.
    if (comparison.mismatches() - explained > suspect.found.mismatches / 2) return {};
  }
  if (explained < group / 2) return {};
  return {{whole.model, suspect.found.mismatches - std::min(explained, suspect.found.mismatches)}};
}

Explanations test_element_order(const Suspect& suspect) {
  // A few wrong codes may balance by chance.
  constexpr std::uint64_t least_moved = 8;
  constexpr std::uint64_t most_values_tried = 1 << 24;
  TensorCheckContext& context = suspect.context;
  if (suspect.found.unexplained < least_moved) return {};
  const std::uint64_t wrong_scales = suspect.wrong_scales();
  // Rows may have moved together with their scales.
  const bool may_have_moved = wrong_scales > 0 || suspect.found.claim.trusts_scales;
  const auto moved_rule = may_have_moved ? rule_with_permuted_scales(suspect) : std::nullopt;
  std::uint64_t tried = 0;
  for (TensorClaim claim : suspect.claims_by_stored_scales()) {
    if (moved_rule) {
      claim.scale = *moved_rule;
      claim.basis = TensorClaim::Basis::expected;
      claim.trusts_scales = false;
    }
    ElementComparison comparison(context, claim);
    for (std::size_t index = 0; index < context.pieces.count(); ++index) comparison.add(index);
    if (comparison.tally().imbalance == 0 && comparison.mismatches() >= least_moved) {
      Explanation found{suspect.model_of(claim, "permuted-elements"),
                        moved_rule ? 0 : wrong_scales};
      if (moved_rule) found.model.faults.emplace_back("permuted-scales");
      return {found};
    }
    tried += context.layout.own_count();
    if (tried > most_values_tried) break;
  }
  return {};
}

Explanations test_other_originals(const Suspect& suspect,
                                  const std::vector<const Tensor*>& originals) {
  constexpr std::size_t most_tried = 4;
  Explanations explanations;
  for (const Tensor* original : originals) {
    if (!has_signs_of(*original, suspect.context)) continue;
    Layout layout = suspect.context.layout;
    layout.original = original;
    // A tensor scale that the two share is the one that was already found.
    for (int attempt = suspect.context.layout.peak ? 0 : 1; attempt < 2; ++attempt) {
      if (attempt == 1) layout.peak.reset();
      const Identification found = suspect.identified_as(layout, suspect.options);
      explanations.push_back(
          {found.claim.describe(layout), found.mismatches, "they are those of " + original->name});
      if (found.unexplained == layout.own_count())
        explanations.back().unexplained = found.unexplained;
      explanations.back().model.faults.emplace_back("swapped-tensors");
    }
    if (explanations.size() >= most_tried) break;
  }
  return explanations;
}

}  // namespace halfulp::tensors
