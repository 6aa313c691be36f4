// Reports and diagnoses as text. Their JSON is what verify prints; the rest names keywords.

#include "outcomes.hpp"

#include <nanobind/stl/string.h>

#include "flag_spelling.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "keywords.hpp"
#include "model/values.hpp"
#include "reports/diagnoses.hpp"
#include "reports/phrases.hpp"
#include "reports/writers.hpp"

namespace halfulp::python {
namespace {

/// Binds a writer. Numbers are printed with the host's arithmetic, whatever the caller has set.
template <typename Outcome, typename... Arguments>
auto written_by(std::string (*write)(const Outcome&, Arguments...)) {
  return [write](const Outcome& outcome, Arguments... arguments) {
    const HostEnvironment default_environment;
    return to_str(write(outcome, arguments...));
  };
}

std::string report_json(const Report& report) { return json_report(report, verify::as_flags); }
std::string report_html(const Report& report) { return html_report(report, as_keywords); }
std::string report_junit(const Report& report) { return junit_report(report, as_keywords); }

std::string report_text(const Report& report, bool is_verbose) {
  const Detail detail = is_verbose ? Detail::all : Detail::brief;
  return error_lines(report, as_keywords, detail) +
         text_report(report, as_keywords, Colour::none, detail);
}

std::string report_verdict(const Report& report) {
  return std::string(verdict_word(report)) + ": " + verdict_phrase(report);
}

/// It orders magnitudes, with NaN after infinity.
std::uint64_t magnitude_of(const Number& number) {
  if (!number.code) return ~std::uint64_t{0};
  const auto& [format, bits] = *number.code;
  const std::uint64_t sign = detail::sign_bit(format);
  if (detail::is_float(format) || (bits & sign) == 0) return bits & ~sign;
  return (0 - bits) & detail::ones(format.width());
}

/// The failure with the least input, as a sentence and the input's format and bits.
nb::object smallest_witness(const Report& report) {
  const HostEnvironment default_environment;
  const Failure* least = nullptr;
  for (const FileReport& file : report.files) {
    for (const Failure& failure : file.failures) {
      if (!failure.deviation.empty() && !report.strict) continue;
      if (least == nullptr || magnitude_of(failure.input) < magnitude_of(least->input))
        least = &failure;
    }
  }
  if (least == nullptr) return nb::none();
  // A sweep's place only repeats the input.
  const bool has_place = !least->location.object.starts_with("input ");
  const std::string place = has_place ? least->location.object + ": " : "";
  return nb::make_tuple(to_str(place + failure_phrase(*least)), show(least->input).bits);
}

std::string diagnosis_json(const Diagnosed& diagnosed) {
  return std::visit(
      [](const auto& findings) { return diagnosis::findings_json(findings, verify::as_flags); },
      diagnosed.findings);
}

std::string diagnosis_text(const Diagnosed& diagnosed, bool is_verbose) {
  if (const auto* tensors = std::get_if<Report>(&diagnosed.findings))
    return error_lines(*tensors, as_keywords, Detail::brief) +
           diagnosis::findings_text(*tensors, as_keywords);
  const auto& findings = std::get<diagnosis::Findings>(diagnosed.findings);
  std::string text;
  for (const Remark& error : findings.errors)
    text += printable(error.location.text() + ": error: " + as_keywords(error.text)) + '\n';
  return text + (is_verbose ? diagnosis::verbose_findings_text(findings, as_keywords)
                            : diagnosis::findings_text(findings, as_keywords));
}

std::string diagnosis_profile(const Diagnosed& diagnosed) {
  const auto* findings = std::get_if<diagnosis::Findings>(&diagnosed.findings);
  if (findings == nullptr) throw UsageError("a profile cannot describe tensors");
  if (!findings->errors.empty()) throw UsageError("the capture has errors");
  return diagnosis::profile_json(*findings, verify::as_flags);
}

bool is_explained(const Diagnosed& diagnosed) {
  const auto* tensors = std::get_if<Report>(&diagnosed.findings);
  return (tensors != nullptr
              ? diagnosis::TensorFindings(*tensors).status
              : std::get<diagnosis::Findings>(diagnosed.findings).status()) == Status::passed;
}

}  // namespace

void bind_outcomes(nb::module_& module) {
  nb::class_<Diagnosed>(module, "Diagnosis")
      .def_prop_ro("is_explained", is_explained)
      .def("json", written_by(diagnosis_json))
      .def("text", written_by(diagnosis_text))
      .def("profile", written_by(diagnosis_profile));
  nb::class_<Report>(module, "Report")
      .def_prop_ro("has_passed",
                   [](const Report& report) { return report.status() == Status::passed; })
      .def("json", written_by(report_json))
      .def("html", written_by(report_html))
      .def("junit", written_by(report_junit))
      .def("text", written_by(report_text))
      .def("verdict", written_by(report_verdict))
      .def("smallest_witness", smallest_witness)
      .def("diagnosis_of_tensors", [](const Report& report) { return Diagnosed{report}; });
}

}  // namespace halfulp::python
