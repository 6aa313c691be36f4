#include "api/diagnose.hpp"

#include "conversion_to_run.hpp"
#include "diagnosis/conversions.hpp"
#include "diagnosis/dots.hpp"
#include "diagnosis/lanes.hpp"
#include "file_options.hpp"
#include "halfulp/catalogue.hpp"
#include "readers/capture_file.hpp"
#include "readers/records.hpp"
#include "subjects/routes.hpp"
#include "tensor_replay.hpp"

namespace halfulp::api {
namespace {

/// A foreign converter needs only the size of its results, so an integer stands in for them.
Operation operation_to_prepare(const DiagnoseRequest& request) {
  const auto refuse = [](std::string_view pattern, auto... options) {
    throw UsageError(message(pattern, Option{options}...));
  };
  const auto& bits = request.output_bits;
  Keys keys = request.converter.wiring.with_source_of_random(request.options.keys);
  if (request.options.inputs || request.options.printf)
    refuse("{} and {} apply only to a DDL file", "inputs", "printf");
  if (!keys.has("from")) refuse("name a capture, or a converter with its {} and {}", "from", "to");
  if (keys.has_unknown_bits() && !keys.has("to")) refuse("stochastic rounding needs its {}", "to");
  if (keys.op() != Op::convert && !keys.has("to")) refuse("an operation needs its {}", "to");
  if (bits && (*bits == 0 || *bits > 64)) refuse("{} must be from 1 to 64", "output-bits");
  if (request.converter.wiring.ignores_spare_bits && !keys.has("to"))
    refuse("{} needs {}, which says what bits are spare", "ignore-spare-bits", "to");
  const std::size_t size =
      detail::unsigned_integer(static_cast<int>(bits.value_or(0))).element_size();
  if (!keys.has("to") && (request.converter.is_foreign() || request.converter.is_function())) {
    if (!bits) refuse("give {}, or {} if the format is unknown", "to", "output-bits");
    keys.set("to", "u" + std::to_string(8 * size));
  }
  const Operation operation = operation_to_run(request.converter, keys);
  const Conversion& conversion = operation.conversion;
  if (bits && conversion.to.element_size() != size)
    throw UsageError(message("{} does not go with {}", Option{"output-bits", std::to_string(*bits)},
                             Option{"to", std::string(keys.get("to"))}));
  if (conversion.from == decimal)
    refuse("a converter from decimal can be diagnosed only from a capture");
  return operation;
}

diagnosis::Findings diagnose_converter(const DiagnoseRequest& request, const Context& context) {
  const ConverterSpec& spec = request.converter;
  const Operation operation = operation_to_prepare(request);
  const Keys keys = spec.wiring.with_source_of_random(request.options.keys);
  diagnosis::Findings findings;
  if (operation.op == Op::dot) {
    findings.conversions = {diagnosis::diagnose_dot_function(
        keys, prepare_dot(spec, operation.conversion, context.hosts),
        choose_length(spec.length, Op::dot))};
  } else if (const auto converter = prepare_converter(spec, operation, context.hosts)();
             converter->lanes() > 1) {
    findings = diagnosis::diagnose_lanes(keys, *converter);
  } else {
    findings.conversions = {diagnosis::diagnose_converter(keys, *converter)};
  }
  findings.subject = spec.is_function() ? "the function" : "halfulp";
  if (spec.is_foreign()) findings.subject = Invocation{.options = spec.options()};
  return findings;
}

}  // namespace

std::variant<diagnosis::Findings, Report> diagnose(const DiagnoseRequest& request,
                                                   const Context& context) {
  const HostEnvironment default_environment;
  const std::string path = request.path.value_or("");
  const auto record = request.path ? filing::record_of(path) : std::nullopt;
  const FileOptions options =
      record ? with_record(request.options, *record, path) : request.options;
  // Spare bits may be ignored in a capture too.
  const bool ignores_spare_bits = request.converter.wiring.ignores_spare_bits;
  const bool has_converter = request.converter.options().size() > (ignores_spare_bits ? 1U : 0U) ||
                             request.converter.is_function();
  if (request.path && holds_tensors(path, options.inputs)) {
    if (request.is_for_profile || request.output_bits || options.printf || has_converter)
      throw UsageError(message("{}, {}, {} and converters do not apply to tensor files",
                               Option{"save-profile"}, Option{"output-bits"}, Option{"printf"}));
    Report report;
    TensorReplay tensors(tensor_options_of(options), context, report);
    tensors.replay(path, false);
    tensors.finish();
    return report;
  }
  if (const auto unused = tensor_only_options(options); !unused.empty())
    throw UsageError(
        message("these apply only to tensor files: {}", Invocation{.options = unused}));
  if (!request.path) return diagnose_converter(request, context);

  if (has_converter) throw UsageError("give either a capture or a converter, not both");
  if (request.output_bits)
    throw UsageError(
        message("{} is for a converter; a capture shows its own width", Option{"output-bits"}));
  ReadOptions reading = read_options_of(options);
  reading.needs_target = false;
  reading.ignores_spare_bits = reading.ignores_spare_bits || ignores_spare_bits;
  const std::string name = TextFile::name_for(path);
  return diagnosis::diagnose_capture(name, [&](Sink& sink) {
    read_into(sink, name, [&] { CaptureFile(path).read(reading, sink); });
  });
}

}  // namespace halfulp::api
