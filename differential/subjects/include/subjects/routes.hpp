#pragma once

// The ways to reach a converter under test.

#include "halfulp/operation.hpp"
#include "model/converter_spec.hpp"

namespace halfulp {

/// A foreign converter is told only the source's type and the size of the target's elements.
/// Throws UsageError for options that do not fit together, and ConverterFailure.
SubjectFactory prepare_converter(const ConverterSpec& spec, const Operation& operation,
                                 const Hosts& hosts);

/// For dot products of the spec's length. Throws as prepare_converter() does.
DotFunction prepare_dot(const ConverterSpec& spec, const Conversion& conversion,
                        const Hosts& hosts);

/// A quantiser of rows of `source`. After a failure, the next call starts it again.
/// Throws UsageError for options that name no quantiser, and ConverterFailure.
QuantizerFunction prepare_quantizer(const ConverterSpec& spec, Format source, const Hosts& hosts);

/// Runs in the child process that hosts a library, with the arguments that were added to
/// Hosts::library_host. It serves calls until the parent is done.
/// Throws std::runtime_error if the library or its symbol cannot be loaded.
void serve_library(std::span<const std::string> arguments);

}  // namespace halfulp
