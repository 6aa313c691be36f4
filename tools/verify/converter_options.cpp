#include "converter_options.hpp"

#include <stdexcept>

namespace halfulp::verify {

void ConverterOptions::declare(Options& options) {
  options.group("Converter under test (the default is halfulp's own)");
  options.text("--lib", spec_.lib, "PATH", "A shared library, with --symbol");
  options.text("--symbol", spec_.symbol, "NAME", "void NAME(const void *in, void *out, size_t n)");
  options.text("--cmd", spec_.cmd, "COMMAND", "A filter of raw little-endian elements");
  options.text("--text-cmd", spec_.text_cmd, "COMMAND", "A filter of hex lines");
  options.text("--expr", spec_.expr, "EXPR", "A C++ expression in x; CXX names the compiler");
  options.list("--include", spec_.includes, "HEADER", "A header for --expr; may be repeated");
  options.text("--cxxflags", spec_.cxxflags, "FLAGS", "Compiler and linker flags for --expr");
  options.text("--python", spec_.python, "EXPR",
               "A Python expression in the numpy array x; PYTHON names the interpreter");
  options.list("--import", spec_.imports, "MODULE", "A module for --python; may be repeated");
  options.text("--engine", spec_.engine, "NAME", "Of halfulp's own: bulk (default) or scalar");
  options.number("--timeout", timeout_, "SECONDS", "How long it may make no progress (default 10)");
  options.group("Options");
}

ConverterSpec ConverterOptions::spec() const {
  constexpr std::uint64_t day = 86'400;
  ConverterSpec spec = spec_;
  if (!timeout_) return spec;
  if (*timeout_ == 0 || *timeout_ > day)
    throw std::invalid_argument("--timeout must be from 1 to 86400 seconds");
  spec.timeout = std::chrono::seconds(*timeout_);
  return spec;
}

}  // namespace halfulp::verify
