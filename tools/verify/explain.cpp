#include <fmt/core.h>

#include <stdexcept>

#include "api/values.hpp"
#include "command.hpp"
#include "format/strings.hpp"
#include "given_values.hpp"
#include "quantizer_options.hpp"
#include "reports/block_explanation.hpp"
#include "reports/writers.hpp"

namespace halfulp::verify {
namespace {

class ExplainCommand : public Command {
 public:
  void declare(Options& options) override {
    options.list(
        "value", values_, "VALUE",
        "A bit pattern (0x3f800000) or a number (1.5, -inf, 0x1.8p3); for a block format, several");
    options.flag("--json", json_, "Print the explanation as JSON");
    options.group("Block formats");
    options.text("--format", blocks_.keys.format, "NAME", "A block format, as --to also takes");
    options.text("--scale", blocks_.keys.scale, "RULE",
                 "For MX: floor (default), ceil, rceil or even");
    options.text("--recipe", blocks_.keys.recipe, "NAME", "For nvfp4: exact (default) or torchao");
    options.text("--tensor-scale", blocks_.tensor_scale, "VALUE",
                 "For nvfp4: this f32, not the one that the values give");
    options.takes_block_format(blocks_.keys.format);
    options.conversion_keys(keys_);
    options.footer(R"(Without --from, a number is rounded once, straight from its text.

Examples:
  verify explain --to f8e4m3fn 464
  verify explain --to mxfp4 7.5 1 0.1
  verify explain --from f32 --to f16 --round rtz 0x477ff000)");
  }

  Status run(const api::Context& /*context*/) override {
    if (values_.empty())
      throw std::invalid_argument("give a value, as in 'verify explain --to f16 0.1'");
    if (blocks_.keys.format) return explain_blocks();
    refuse_flags({{"scale", blocks_.keys.scale.has_value()},
                  {"recipe", blocks_.keys.recipe.has_value()},
                  {"tensor-scale", blocks_.tensor_scale.has_value()}},
                 "is for a block format, such as mxfp4");
    if (values_.size() > 1)
      throw std::invalid_argument("give one value; only a block format takes several");
    const diagnosis::Explanation explanation = api::explain({keys_, std::string(trim(values_[0]))});
    fmt::print("{}", json_ ? explanation_json(explanation, as_flags)
                           : explanation_text(explanation, as_flags));
    return Status::passed;
  }

 private:
  Status explain_blocks() {
    blocks_.keys.elements = keys_;
    api::quantize(blocks_);  // Bad flags must not wait for input.
    GivenValues given(values_, GivenValues::PerLine::any);
    blocks_.values = given.all();
    const api::Quantized blocks = api::quantize(blocks_);
    given.print(blocks.remarks);
    if (given.status() != Status::passed) return given.status();
    const diagnosis::BlockExplanation explanation = api::explain_blocks(blocks_, blocks);
    fmt::print("{}", json_ ? explanation_json(explanation) : explanation_text(explanation));
    return Status::passed;
  }

  std::vector<std::string> values_;
  api::QuantizeRequest blocks_;
  Keys keys_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace halfulp::verify
