#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "command.hpp"
#include "oracle/convert.hpp"
#include "output/whole_file.hpp"
#include "sweeps/cover.hpp"
#include "sweeps/edges.hpp"
#include "sweeps/vectors.hpp"

namespace halfulp::verify {
namespace {

class GenCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("--format", form_, "FORM", "pairs (default), testfloat, raw or readmemh");
    options.text("--part", part_, "PART",
                 "For raw and readmemh: both (default), inputs or outputs");
    options.text("-o,--output", output_, "FILE", "The default is standard output");
    options.text("--cover", cover_, "all|edges",
                 "The default is all up to 16 bits; all takes up to 24");
    options.number("--boundaries", boundaries_, "N",
                   "About how many codes of the target the edges surround (default 4096)");
    options.number("--noise-seed", noise_seed_, "SEED", "For the random inputs among the edges");
    options.conversion_keys(keys_);
    options.footer(R"(Examples:
  verify gen --from f32 --to f8e4m3fn --overflow satfinite > vectors.csv
  verify gen --from f32 --to bf16 --format readmemh -o vectors.hex
  verify gen --from f16 --to f32 --format raw --part inputs | ./my_filter > outputs.bin)");
  }

  Status run() override {
    const VectorLayout layout =
        VectorLayout::parse(form_.value_or("pairs"), part_.value_or("both"));
    if (layout.form == VectorLayout::Form::testfloat)
      keys_ = Keys::parse("integer-inexact=no").overridden_by(keys_);
    const Conversion conversion = keys_.resolve();
    if (conversion.from.kind == FormatKind::text)
      throw std::invalid_argument("vectors are bit patterns, so 'from' cannot be decimal");
    std::vector<TestVector> vectors;
    for (const std::uint64_t input : inputs(conversion))
      vectors.push_back(
          {input, oracle::convert(conversion, input, vectors.size()).result, vectors.size()});
    const std::string text =
        write_vectors({keys_, {{"origin", "expected"}, {"source", "verify gen"}}}, vectors, layout);
    if (output_ && output_ != "-") {
      write_whole_file(*output_, text);
    } else {
      static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
    }
    return Status::passed;
  }

 private:
  [[nodiscard]] std::vector<std::uint64_t> inputs(const Conversion& conversion) const {
    constexpr int widest_by_default = 16;
    constexpr int widest = 24;
    constexpr std::uint64_t most_boundaries = 1 << 20;
    if (choose_cover(cover_, conversion.from, widest_by_default) == Cover::all) {
      if (conversion.from.width() <= widest) return all_inputs(conversion.from);
      throw std::invalid_argument(
          fmt::format("2^{} vectors are too many to write; use --cover edges, or 'verify sweep'",
                      conversion.from.width()));
    }
    const std::uint64_t boundaries = boundaries_.value_or(4096);
    if (boundaries > most_boundaries)
      throw std::invalid_argument(fmt::format("--boundaries can be at most {}", most_boundaries));
    return edge_inputs(conversion, {.boundaries = boundaries,
                                    .sticky_boundaries = boundaries / 128,
                                    .noise = boundaries,
                                    .seed = noise_seed_.value_or(1)});
  }

  Keys keys_;
  std::optional<std::string> form_;
  std::optional<std::string> part_;
  std::optional<std::string> output_;
  std::optional<std::string> cover_;
  std::optional<std::uint64_t> boundaries_;
  std::optional<std::uint64_t> noise_seed_;
};

}  // namespace

std::unique_ptr<Command> gen_command() { return std::make_unique<GenCommand>(); }

}  // namespace halfulp::verify
