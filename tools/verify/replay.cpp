#include "replay/replay.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "commands.hpp"
#include "format/strings.hpp"
#include "observations/printed.hpp"
#include "reports/writers.hpp"

namespace halfulp::verify {
namespace {

std::filesystem::path corpus_folder() {
  const char* chosen = std::getenv("HALFULP_CORPUS");  // NOLINT(concurrency-mt-unsafe): one thread.
  return chosen != nullptr && *chosen != '\0' ? chosen : HALFULP_SOURCE_CORPUS;
}

}  // namespace

int ReplayCommand::run() const {
  const std::filesystem::path corpus = corpus_folder();
  ReplayOptions options{.profile_folder = corpus / "profiles",
                        .profile = profile,
                        .strict = strict,
                        .reading = {.overrides = keys, .inputs_path = inputs}};
  if (printf_format) options.reading.precision = parse_printf(*printf_format);
  if (tolerance) {
    options.judging.tolerance = parse_unsigned(*tolerance);
    if (!options.judging.tolerance) {
      throw std::invalid_argument("--tolerance is a whole number of steps between codes, not " +
                                  quote(*tolerance));
    }
  }
  const Report report = replay(paths.empty() ? std::vector{corpus.string()} : paths, options);
  fmt::print(stderr, "{}", error_lines(report));
  fmt::print("{}", json ? json_report(report) : text_report(report));
  return static_cast<int>(report.status());
}

}  // namespace halfulp::verify
