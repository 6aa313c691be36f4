#include <nanobind/stl/string.h>

#include "bindings.hpp"
#include "halfulp/names.hpp"
#include "keywords.hpp"
#include "model/subject.hpp"

namespace halfulp::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](PyObject* type, const std::string& text) {
    PyErr_SetObject(type, to_str(text).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise(PyExc_ValueError, error.location().text() + ": " + as_keywords(error.cause()));
  } catch (const ConverterFailure& failure) {
    raise(PyExc_RuntimeError, as_keywords(failure.cause()));
  } catch (const UsageError& error) {
    raise(PyExc_ValueError, as_keywords(error.cause()));
  }
}

}  // namespace
}  // namespace halfulp::python

// NOLINTNEXTLINE(performance-unnecessary-value-param,modernize-*): the macro is nanobind's.
NB_MODULE(_core, module) {
  using namespace halfulp;
  using namespace halfulp::python;
  // Cached converters and reports in a traceback outlive the module, and are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = HALFULP_VERSION;
  module.def("describe_format", [](const std::string& name) {
    const Format format = parse_format(name);
    return nb::make_tuple(format_name(format), format.element_size(), format.width());
  });
  module.def("operand_count", [](const std::string& op) {
    Keys keys;
    keys.set("op", op);
    return operand_count(keys.op());
  });
  bind_memory(module);
  bind_converters(module);
  bind_outcomes(module);
  bind_commands(module);
}
