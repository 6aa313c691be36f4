#pragma once

// The parts of halfulp._core. It sees arrays only as bytes; the package knows their types.

#include <nanobind/nanobind.h>

namespace halfulp::python {

namespace nb = nanobind;

void bind_memory(nb::module_& module);
void bind_converters(nb::module_& module);
void bind_outcomes(nb::module_& module);
void bind_commands(nb::module_& module);

}  // namespace halfulp::python
