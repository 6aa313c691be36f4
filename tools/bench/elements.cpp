// Bulk conversions, named "bulk/FROM/TO/MODE", or "avx2/..." with dispatch limited to that.

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include "baselines.hpp"
#include "format/registry.hpp"
#include "format/strings.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/names.hpp"
#include "workload.hpp"

namespace halfulp::bench {
namespace {

void add_conversion(std::string_view group, std::string_view from, std::string_view to,
                    std::string_view round) {
  std::string keys = "random-bits=16 seed=1 from=";
  keys.append(from).append(" to=").append(to).append(" round=").append(round);
  const Converter converter(parse_conversion(keys));
  add_benchmark(
      join(std::array{group, from, to, round}, "/"), converter.conversion().from,
      [converter](const void* in, void* out) { converter.convert(in, out, element_count); });
}

void add_format(const NamedFormat& row) {
  add_conversion("bulk", row.name, "f32", "rne");
  for (const std::string_view round : split("rne rna rnz rtz raz rup rdn rto src"))
    add_conversion("bulk", "f32", row.name, round);
  for (const std::string_view round : split("rne rup"))
    add_conversion("bulk", "f64", row.name, round);
  if (row.format.width() != 8) return;
  for (const std::string_view from : split("f16 bf16"))
    add_conversion("bulk", from, row.name, "rne");
#if HWY_ARCH_X86
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) return;
  hwy::SetSupportedTargetsForTest(HWY_AVX2);
  add_conversion("avx2", "f32", row.name, "rne");
  hwy::SetSupportedTargetsForTest(0);
#endif
}

bool add_element_benchmarks() {
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  benchmark::AddCustomContext("target", hwy::TargetName(targets & -targets));
  for (const NamedFormat& row : named_formats()) {
    if (row.format.kind == FormatKind::floating && row.format.width() <= 16) add_format(row);
  }
  for (const Baseline& baseline : baselines()) {
    // A copy reads the bytes of any format of its size.
    const Format from = baseline.name.starts_with("copy/8") ? f64 : f32;
    add_benchmark(baseline.name, from, [loop = baseline.loop](const void* in, void* out) {
      loop(in, out, element_count);
    });
  }
  benchmark::RegisterBenchmark("f16c/sweep", [](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      if (!sweep_with_f16c()) state.SkipWithError("this CPU has no F16C");
    }
  })->Iterations(1);
  return true;
}

[[maybe_unused]] const bool has_element_benchmarks = add_element_benchmarks();

}  // namespace
}  // namespace halfulp::bench
