#include "halfulp/check.hpp"

#include <fmt/core.h>

#include "checks/sweep.hpp"
#include "halfulp/names.hpp"
#include "readers/profile_library.hpp"
#include "reports/writers.hpp"
#include "subjects/function.hpp"

namespace halfulp::detail {

CheckResult check_buffers(std::string_view conversion, std::size_t in_size, std::size_t out_size,
                          const std::function<void(const void*, void*, std::size_t)>& convert,
                          const CheckOptions& options) {
  return check_buffers_with_profile(conversion, in_size, out_size, convert,
                                    {options.exhaustive, options.tolerance, options.threads});
}

CheckResult check_buffers_with_profile(
    std::string_view conversion, std::size_t in_size, std::size_t out_size,
    const std::function<void(const void*, void*, std::size_t)>& convert,
    const CheckOptions& options) {
  constexpr int widest_quick_source = 20;
  Setting setting{Keys::parse(conversion), {{"origin", "host"}}};
  if (!options.version.empty()) setting.provenance["version"] = options.version;
  const Profile profile = options.profile.empty() ? Profile{} : read_profile(options.profile);
  const Conversion resolved = setting.keys.resolve();
  if (resolved.from.kind == FormatKind::text || resolved.random.seeded)
    throw std::invalid_argument(
        "a callable is given only bits, so it can take neither from=decimal nor a seed");
  if (operand_count(setting.keys.op()) > 1)
    throw std::invalid_argument(fmt::format(
        "a callable is given one value, so it cannot do op={}; sweep a library or an expression",
        setting.keys.get("op")));
  if (setting.keys.op() != Op::convert && setting.keys.has_unknown_bits())
    throw std::invalid_argument("live arithmetic cannot be checked under round=stochastic");
  if (in_size != resolved.from.element_size() || out_size != resolved.to.element_size()) {
    throw std::invalid_argument(
        fmt::format("the callable takes {} bytes and returns {}, but {} has {} and {} has {}",
                    in_size, out_size, format_name(resolved.from), resolved.from.element_size(),
                    format_name(resolved.to), resolved.to.element_size()));
  }
  SweepOptions sweeping{
      .cover = choose_cover(options.exhaustive ? std::optional(Cover::all) : std::nullopt,
                            setting.keys.operation(), widest_quick_source),
      .threads = options.threads,
      .profile = &profile,
      // The callable is given one value at a time.
      .probes_long_buffers = false};
  if (options.tolerance > 0) sweeping.judging.tolerance = options.tolerance;
  const auto start = [&] {
    return std::make_unique<FunctionConverter>(ElementSizes{in_size, out_size},
                                               [&](const void* in, void* out, std::size_t count,
                                                   std::uint64_t) { convert(in, out, count); });
  };
  Report report = blank_sweep_report("", sweeping, false);
  sweep(setting, start, sweeping, report);
  return {.passed = report.status() == Status::passed,
          .exhaustive = report.is_exhaustive(),
          .checked = report.totals().checked(),
          .mismatches = report.totals().mismatch,
          .report = text_report(report, plain_spelling)};
}

}  // namespace halfulp::detail
