#include "shared_options.hpp"

#include <chrono>

namespace halfulp::verify {

void declare_file_options(Options& options, api::FileOptions& values) {
  options.text("--inputs", values.inputs, "FILE",
               "The originals of a tensor file, or the inputs of an HDF5 file or dump");
  options.text("--printf", values.printf, "FORMAT", "What h5dump -m printed with, such as %.3g");
  options.group("Tensor files (what is left out is found from the files)");
  options.text("--format", values.format, "NAME",
               "The block format, where types and shapes leave it open");
  options.text("--scale", values.scale, "RULE",
               "floor, ceil, rceil, even or amax; or given, to check only elements");
  options.text("--recipe", values.recipe, "NAME",
               "A tool, such as modelopt, mlx or ggml; or arithmetic, such as f32-division");
  options.text("--packing", values.packing, "ORDER", "Of FP4: low-first (default) or high-first");
  options.text("--block", values.block, "ROWS,COLUMNS",
               "The values that share a scale, if not a block format's");
  options.text("--shape", values.shape, "SIZE,...", "Of a raw original");
  options.text("--elements-from", values.elements_from, "PATTERN",
               "The elements' names, with {} for the original's");
  options.text("--scales-from", values.scales_from, "PATTERN|FILE",
               "The scales' names, such as '{}_sf', or their file");
  options.text("--tensor-scale", values.tensor_scale, "PATTERN|FILE|VALUE",
               "The same for NVFP4's tensor scale");
  options.text("--scale-layout", values.scale_layout, "ORDER",
               "linear or swizzled, where the scales' shape allows both");
  options.text("--max-error", values.max_error, "E",
               "Fail a tensor whose relative RMS error is above E");
  options.group("Options");
  options.conversion_keys(values.keys);
  options.operation_keys(values.keys);
}

void declare_profile(Options& options, api::FileOptions& values) {
  options.text("--profile", values.profile, "NAME|FILE|none",
               "Use this profile, not the producer's");
}

void ConverterOptions::declare(Options& options) {
  options.group("Converter under test (the default is halfulp's own)");
  options.text("--lib", spec_.lib, "PATH", "A shared library, with --symbol");
  options.text("--symbol", spec_.symbol, "NAME",
               "void NAME(const void *in, void *out, size_t n); with --op, a, b and c replace in");
  options.text("--cmd", spec_.cmd, "COMMAND", "A filter of raw little-endian elements");
  options.text("--text-cmd", spec_.text_cmd, "COMMAND", "A filter of hex lines");
  options.text("--serve-cmd", spec_.serve_cmd, "COMMAND",
               "As --cmd, but started once; each batch follows its 8-byte count");
  options.text("--expr", spec_.expr, "EXPR",
               "A C++ expression in x, or a, b and c; CXX names the compiler");
  options.list("--include", spec_.includes, "HEADER", "A header for --expr; may be repeated");
  options.text("--cxxflags", spec_.cxxflags, "FLAGS", "Compiler and linker flags for --expr");
  options.text(
      "--python", spec_.python, "EXPR",
      "A Python expression in the numpy array x, or a, b and c; PYTHON names the interpreter");
  options.list("--import", spec_.imports, "MODULE", "A module for --python; may be repeated");
  options.text("--engine", spec_.engine, "NAME", "Of halfulp's own: bulk (default) or scalar");
  options.number("--timeout", timeout_, "SECONDS", "How long it may make no progress (default 10)");
  options.number("--length", spec_.length, "N", "Of each dot product (default 64)");
  Wiring& wiring = spec_.wiring;
  options.number("--lanes", wiring.lanes, "N", "It converts N values in each call");
  options.text("--lane-order", wiring.lane_order, "ORDER",
               "Of its result: low-first (default) or high-first");
  options.number("--lane-bits", wiring.lane_bits, "N",
                 "Of a packed lane; the default is 4 for 4-bit formats, and 8 for 6-bit ones");
  options.flag("--supply-random", wiring.supplies_random,
               "Give it each value's random bits, as r or as a second buffer or column");
  options.flag("--ignore-spare-bits", wiring.ignores_spare_bits,
               "Let the unused bits of its results be anything");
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
