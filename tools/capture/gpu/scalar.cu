// Captures halfulp's own scalar header, in a kernel or on the host: see docs/guides/gpu.md.

#include "halfulp/scalar.hpp"

#include <utility>

#include "../common/commands.hpp"
#include "function_list.hpp"

namespace halfulp::capture {

/// The formats are constants, as in most uses. The mode and policy are the kernel's arguments.
template <Format from, Format to, typename Out>
struct ScalarConvert {
  static constexpr const char* name = "halfulp::convert";

  HALFULP_CALLER_CODE Out operator()(std::uint64_t bits, Rounding round, Policy policy) const {
    return static_cast<Out>(convert({from, to, round, policy}, bits).bits);
  }
};

template <Format format, typename Code>
void add_format(Functions& functions, const Layout& layout) {
  using Narrowing = ScalarConvert<halfulp::f32, format, Code>;
  const auto add_narrowing = [&](const char* round, Rounding rounding, const char* overflow,
                                 const Policy& policy) {
    add<Narrowing, std::uint32_t>(functions, {f32, layout, round, overflow}, rounding, policy);
  };
  add_narrowing("rne", Rounding::rne, "nosat", nosat);
  add_narrowing("rna", Rounding::rna, "nosat", nosat);
  // Each conversion into tf32 is 14 MB of runs, and the other modes share their code with bf16's.
  if (layout.padding > 0) return;
  for (const auto& [round, rounding] :
       {std::pair{"rnz", Rounding::rnz}, std::pair{"rtz", Rounding::rtz},
        std::pair{"raz", Rounding::raz}, std::pair{"rup", Rounding::rup},
        std::pair{"rdn", Rounding::rdn}, std::pair{"rto", Rounding::rto}})
    add_narrowing(round, rounding, "nosat", nosat);
  add_narrowing("rne", Rounding::rne, "satfinite", satfinite);
  add_narrowing("rne", Rounding::rne, "satpropagate", satpropagate);
  if constexpr (sizeof(Code) < 4) {
    add<ScalarConvert<format, halfulp::f32, std::uint32_t>, Code>(functions, {layout, f32},
                                                                  Rounding::rne, nosat);
  }
}

static Producer open_scalar_header() {
  Producer producer{{{"producer", "halfulp"}}, {}};
  for (const auto& fact : describe_place()) producer.provenance.push_back(fact);
  Functions& functions = producer.functions;
  add_format<halfulp::tf32, std::uint32_t>(functions, tf32);
  add_format<halfulp::f16, std::uint16_t>(functions, f16);
  add_format<halfulp::bf16, std::uint16_t>(functions, bf16);
  add_format<halfulp::f8e4m3fn, std::uint8_t>(functions, f8e4m3fn);
  add_format<halfulp::f8e5m2, std::uint8_t>(functions, f8e5m2);
  add_format<halfulp::f8e4m3, std::uint8_t>(functions, f8e4m3);
  add_format<halfulp::f8e3m4, std::uint8_t>(functions, f8e3m4);
  add_format<halfulp::f8e4m3fnuz, std::uint8_t>(functions, f8e4m3fnuz);
  add_format<halfulp::f8e5m2fnuz, std::uint8_t>(functions, f8e5m2fnuz);
  add_format<halfulp::f8e4m3b11fnuz, std::uint8_t>(functions, f8e4m3b11fnuz);
  add_format<halfulp::f8e8m0fnu, std::uint8_t>(functions, f8e8m0fnu);
  add_format<halfulp::f6e2m3fn, std::uint8_t>(functions, f6e2m3fn);
  add_format<halfulp::f6e3m2fn, std::uint8_t>(functions, f6e3m2fn);
  add_format<halfulp::f4e2m1fn, std::uint8_t>(functions, f4e2m1fn);
  return producer;
}

}  // namespace halfulp::capture

int main(int count, char** words) {
  return halfulp::capture::run_command({words, words + count},
                                       halfulp::capture::open_scalar_header);
}
