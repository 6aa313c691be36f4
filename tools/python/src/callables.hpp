#pragma once

// Python functions as code under test. _subjects.py has the other side. The handles must outlive
// what is made of them, and the calls take the GIL themselves.

#include "bindings.hpp"
#include "model/converter_spec.hpp"

namespace halfulp::python {

ConverterSpec converter_of(nb::handle subject);
ConverterSpec quantizer_of(nb::handle subject);

/// Copies nothing, so the `HostArray` must outlive it.
Array view_of(nb::handle array);

}  // namespace halfulp::python
