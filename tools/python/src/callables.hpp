#pragma once

// Python functions as code under test. _subjects.py has the other side. The handles must outlive
// what is made of them, and the calls take the GIL themselves.

#include "keywords.hpp"
#include "model/converter_spec.hpp"

namespace halfulp::python {

/// Takes the keywords that say how it is wired.
ConverterSpec converter_of(nb::handle subject, Op op, Keywords& keywords);
ConverterSpec quantizer_of(nb::handle subject);

/// Copies nothing, so the `HostArray` must outlive it.
Array view_of(nb::handle array);

}  // namespace halfulp::python
