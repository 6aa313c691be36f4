// From keywords to the requests of api.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/diagnose.hpp"
#include "api/products.hpp"
#include "api/quantizers.hpp"
#include "api/sweeps.hpp"
#include "callables.hpp"
#include "outcomes.hpp"
#include "reports/vectors.hpp"
#include "work.hpp"

namespace halfulp::python {
namespace {

/// Any report may be shown as HTML later, and its plots need these.
constexpr std::size_t samples_for_plots = std::size_t{1} << 20;

std::optional<Cover> cover_in(Keywords& keywords) {
  const auto cover = keywords.text("cover");
  return cover ? std::optional(parse_cover(*cover)) : std::nullopt;
}

void require_callable(const Keys& keys, const ConverterSpec& spec) {
  if (keys.op() == Op::convert && keys.has("seed") && !keys.has_unknown_bits() &&
      !spec.wiring.supplies_random)
    throw UsageError(
        message("a seed draws R by position, which the function is not told; fix R with {}, or "
                "hand it over with {}",
                Option{"random"}, Option{"supply-random"}));
}

/// Returns the report, and the text of a capture if `save` asks for one.
nb::tuple check_function(nb::handle subject, const nb::dict& given, nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  api::SweepRequest request;
  request.keys = keywords.keys();
  request.converter = converter_of(subject, request.keys.op(), keywords);
  request.cover = cover_in(keywords);
  if (const auto shard = keywords.text("shard")) request.shard = Shard::parse(*shard);
  request.noise_seed = keywords.number("noise-seed").value_or(request.noise_seed);
  request.threads = work.context().threads;
  request.profile = keywords.text("profile");
  request.provenance = keywords.list("provenance");
  request.strict = keywords.flag("strict");
  request.tolerance = keywords.number("tolerance");
  request.samples_wanted = samples_for_plots;
  request.keeps_capture = keywords.flag("save");
  const bool wants_complete = keywords.flag("complete");
  keywords.finish("check");
  require_callable(request.keys, request.converter);
  std::string capture;
  Report report = work.run([&] {
    api::SweepOutcome outcome = api::sweep(request, work.context());
    if (request.keeps_capture)
      capture = write_vectors(outcome.capture.setting, outcome.capture.rows);
    return std::move(outcome.report);
  });
  report.wants_complete = wants_complete;
  return nb::make_tuple(std::move(report), nb::bytes(capture.data(), capture.size()));
}

api::QuantizerRequest quantizer_request(nb::handle subject, Keywords& keywords) {
  api::QuantizerRequest request;
  request.options = keywords.file_options();
  request.converter = quantizer_of(subject);
  request.cover = cover_in(keywords);
  request.has_partial_blocks = keywords.flag("partial-blocks");
  request.noise_seed = keywords.number("noise-seed").value_or(request.noise_seed);
  return request;
}

Report check_quantizer(nb::handle subject, const nb::dict& given, nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  const api::QuantizerRequest request = quantizer_request(subject, keywords);
  const bool strict = keywords.flag("strict");
  const bool wants_complete = keywords.flag("complete");
  keywords.finish("check_quantizer");
  Report report = work.run([&] { return api::sweep_quantizer(request, work.context()); });
  report.strict = strict;
  report.wants_complete = wants_complete;
  return report;
}

Diagnosed diagnose_quantizer(nb::handle subject, const nb::dict& given, nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  const api::QuantizerRequest request = quantizer_request(subject, keywords);
  keywords.finish("diagnose");
  return {work.run([&] { return api::diagnose_quantizer(request, work.context()); })};
}

Report check_arrays(nb::handle original, nb::handle rounded, const nb::dict& given,
                    nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  const api::ArraysRequest request{view_of(original), view_of(rounded), keywords.file_options()};
  const bool wants_complete = keywords.flag("complete");
  keywords.finish("assert_rounded");
  Report report = work.run([&] { return api::check_arrays(request, work.context()); });
  report.wants_complete = wants_complete;
  return report;
}

Report check_matmul(nb::handle a, nb::handle b, nb::handle result, nb::handle c,
                    const nb::dict& given, nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  const api::MatmulRequest request{.a = view_of(a),
                                   .b = view_of(b),
                                   .result = view_of(result),
                                   .c = c.is_none() ? std::nullopt : std::optional(view_of(c)),
                                   .keys = keywords.keys(),
                                   .tolerance = keywords.number("tolerance")};
  const bool wants_complete = keywords.flag("complete");
  keywords.finish("check_matmul");
  Report report = work.run([&] { return api::check_matmul(request, work.context()); });
  report.wants_complete = wants_complete;
  return report;
}

Report replay_files(const nb::dict& given, nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  api::ReplayRequest request;
  request.paths = keywords.list("paths");
  request.options = keywords.file_options();
  request.options.profile = keywords.text("profile");
  request.options.provenance = keywords.list("provenance");
  request.strict = keywords.flag("strict");
  request.tolerance = keywords.number("tolerance");
  request.samples_wanted = samples_for_plots;
  request.wants_complete = keywords.flag("complete");
  request.ignore = keywords.list("ignore");
  request.only = keywords.list("only");
  keywords.finish("replay");
  return work.run([&] { return api::replay(request, work.context()); });
}

/// Without a subject, `path` names a file.
Diagnosed diagnose_either(nb::handle subject, const nb::dict& given, nb::object on_progress) {
  Keywords keywords(given);
  Work work(keywords, std::move(on_progress));
  api::DiagnoseRequest request;
  request.path = keywords.text("path");
  request.options = keywords.file_options();
  request.output_bits = keywords.number("output-bits");
  if (!subject.is_none()) {
    request.converter = converter_of(subject, request.options.keys.op(), keywords);
    require_callable(request.options.keys, request.converter);
  }
  keywords.finish("diagnose");
  return {work.run([&] { return api::diagnose(request, work.context()); })};
}

bool names_quantizer(const nb::dict& given) {
  return api::names_quantizer(Keywords(given).file_options());
}

}  // namespace

void bind_commands(nb::module_& module) {
  const auto or_none = [] { return nb::arg().none(); };
  module.def("names_quantizer", names_quantizer);
  module.def("check", check_function, nb::arg(), nb::arg(), or_none());
  module.def("check_quantizer", check_quantizer, nb::arg(), nb::arg(), or_none());
  module.def("diagnose_quantizer", diagnose_quantizer, nb::arg(), nb::arg(), or_none());
  module.def("check_arrays", check_arrays, nb::arg(), nb::arg(), nb::arg(), or_none());
  module.def("check_matmul", check_matmul, nb::arg(), nb::arg(), nb::arg(), or_none(), nb::arg(),
             or_none());
  module.def("replay", replay_files, nb::arg(), or_none());
  module.def("diagnose", diagnose_either, or_none(), nb::arg(), or_none());
}

}  // namespace halfulp::python
