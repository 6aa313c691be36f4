#include "laws/agreement.hpp"

#include <fmt/core.h>

#include "format/registry.hpp"
#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "tests/check_holds.hpp"

using namespace halfulp;
using namespace halfulp::props;

namespace {

std::vector<std::string> modes_and_policies(std::initializer_list<const char*> policies) {
  std::vector<std::string> variations;
  for (const char* round :
       {"rne", "rna", "rnz", "rtz", "raz", "rup", "rdn", "rto", "src random-bits=3 seed=5"}) {
    for (const char* policy : policies)
      variations.push_back(fmt::format("round={} {}", round, policy));
  }
  return variations;
}

/// With `all` false, each target gets one variation, and they are taken in turn.
void check_every_code(const Format& from, const std::vector<std::string>& variations, bool all) {
  std::size_t turn = 0;
  for (const NamedFormat& to : named_formats()) {
    if (to.format == decimal) continue;
    const std::vector<std::string> one = {variations[(turn += 5) % variations.size()]};
    const std::string difference =
        find_disagreement_on_every_code(from, to.format, all ? variations : one);
    INFO(difference);
    REQUIRE(difference.empty());
  }
}

void check_sixteen_bit_source(const Format& from) {
  if (is_reduced_run()) WARN("reduced run: one mode and policy for each target");
  check_every_code(from, modes_and_policies({"", "overflow=satfinite negative=abs"}),
                   !is_reduced_run());
}

void require_buffer_agreement(const Format& from, const Format& to) {
  const Case drawn = draw_case(from, to);
  std::vector<std::uint64_t> inputs = {drawn.bits};
  for (int more = draw_between(0, 20); more > 0; --more) inputs.push_back(draw_input(from, to));
  const std::string difference = find_disagreement(drawn.keys, inputs);
  if (!difference.empty()) throw std::runtime_error(difference);
}

}  // namespace

TEST_CASE("the scalar converter agrees with the oracle on any formats and policy") {
  check_holds(60'000, [] {
    const Format from = draw_format();
    const Case drawn = draw_case(from, draw_format());
    require_agreement(drawn, scalar_engine(drawn.keys.resolve()));
  });
}

TEST_CASE("text is rounded as the oracle rounds it") {
  check_holds(8'000, [] {
    const Case drawn = draw_case(decimal, draw_format());
    require_agreement(drawn, scalar_engine(drawn.keys.resolve()));
  });
}

TEST_CASE("bulk narrowing agrees with the oracle on every target") {
  check_holds(12'000, [] {
    const Format from = draw_between(0, 1) == 0 ? f32 : f64;
    require_buffer_agreement(from, draw_float_format());
  });
}

TEST_CASE("bulk widening agrees with the oracle on every target") {
  check_holds(4'000, [] {
    const Format from = draw_float_format();
    require_buffer_agreement(from, draw_between(0, 1) == 0 ? f32 : f64);
  });
}

TEST_CASE("bulk conversion between any formats agrees with the oracle on every target") {
  check_holds(6'000, [] {
    const Format from = draw_format();
    require_buffer_agreement(from, draw_format());
  });
}

TEST_CASE("every code of every one-byte source agrees") {
  const auto variations =
      modes_and_policies({"", "overflow=satfinite negative=abs", "overflow=satpropagate flush=both",
                          "preset=hip overflow=satfinite"});
  if (is_reduced_run()) WARN("reduced run: one mode and policy for each target");
  for (const NamedFormat& from : named_formats()) {
    if (from.format != decimal && from.format.element_size() == 1)
      check_every_code(from.format, variations, !is_reduced_run());
  }
}

TEST_CASE("every code of f16 agrees", "[full]") { check_sixteen_bit_source(f16); }
TEST_CASE("every code of bf16 agrees", "[full]") { check_sixteen_bit_source(bf16); }

TEST_CASE("every code of i16 and u16 agrees") {
  for (const Format& from : {i16, u16})
    check_every_code(from, modes_and_policies({"", "overflow=satfinite"}), false);
}

// Kernels may choose a path for many lanes at once, so each kind of input gets a long run too.
TEST_CASE("runs of ties and of large values agree in f16 and tf32 on every target") {
  std::vector<std::uint64_t> inputs;
  for (const std::uint64_t centre :
       {0x0000'1000U, 0x007f'f000U, 0x3300'0000U, 0x33c0'0000U, 0x387f'e000U, 0x3f80'0000U,
        0x3f80'1000U, 0x3f80'2000U, 0x3f80'3000U, 0x477f'e000U, 0x477f'f000U, 0x7f7f'd000U,
        0x7f7f'e000U, 0x7f7f'f000U, 0x7f80'0000U, 0x7fc0'0000U}) {
    for (std::uint64_t bits = centre - 64; bits < centre + 64; ++bits)
      inputs.insert(inputs.end(), {bits, bits | 0x8000'0000});
  }
  for (const Format& to : {f16, tf32}) {
    for (const std::string& variation : modes_and_policies({"", "overflow=satfinite"})) {
      const std::string difference =
          find_disagreement(keys_between(f32, to).overridden_by(Keys::parse(variation)), inputs);
      INFO(difference);
      CHECK(difference.empty());
    }
  }
}
