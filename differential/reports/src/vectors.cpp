#include "reports/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "format/strings.hpp"
#include "halfulp/detail/round.hpp"
#include "model/values.hpp"

namespace halfulp {
namespace {

using Form = VectorLayout::Form;
using Part = VectorLayout::Part;

std::string header_comments(const Setting& setting, std::string_view mark, bool with_seed) {
  std::string text;
  for (auto [key, value] : setting.provenance) {
    std::replace_if(value.begin(), value.end(), is_blank, ' ');
    text += fmt::format("{} {}: {}\n", mark, key, value);
  }
  for (const std::string_view key : Keys::names) {
    if (setting.keys.has(key) && (with_seed || key != "seed"))
      text += fmt::format("{} {}: {}\n", mark, key, setting.keys.get(key));
  }
  return text;
}

class VectorWriter {
 public:
  VectorWriter(const Setting& setting, const VectorLayout& layout, bool has_runs)
      : conversion_(setting.keys.resolve()), layout_(layout), has_runs_(has_runs) {
    if (setting.keys.has_unknown_bits()) conversion_.random.seeded = false;
    if (has_runs) {
      text_ = "# schema: 2\n" + header_comments(setting, "#", false) + "input,input_last,output\n";
    } else if (layout.form == Form::pairs) {
      text_ = "# schema: 1\n" + header_comments(setting, "#", false) +
              (conversion_.random.seeded ? "input,output,random\n" : "input,output\n");
    } else if (layout.form == Form::readmemh) {
      text_ = header_comments(setting, "//", true);
    }
  }

  void write(const TestVector& vector) {
    const auto out = std::back_inserter(text_);
    const std::size_t in_digits = 2 * conversion_.from.element_size();
    const std::size_t out_digits = 2 * conversion_.to.element_size();
    const std::uint64_t output = vector.result.bits;
    switch (layout_.form) {
      case Form::pairs:
        fmt::format_to(out, "{:0{}x},", vector.input, in_digits);
        if (has_runs_) fmt::format_to(out, "{:0{}x},", vector.input + vector.length - 1, in_digits);
        output == undefined_output&& out_digits < 16
            ? fmt::format_to(out, "x")
            : fmt::format_to(out, "{:0{}x}", output, out_digits);
        if (conversion_.random.seeded)
          fmt::format_to(out, ",{}", detail::random_at(conversion_.random, vector.index));
        break;
      case Form::testfloat:
        fmt::format_to(out, "{:0{}X} {:0{}X} {:02X}", vector.input, in_digits, output, out_digits,
                       testfloat_flags(vector.result.flags));
        break;
      case Form::readmemh:
        // Verilog ignores the underscore, so a line is one word: {input, output}.
        if (layout_.part != Part::outputs) fmt::format_to(out, "{:0{}x}", vector.input, in_digits);
        if (layout_.part == Part::both) text_.push_back('_');
        if (layout_.part != Part::inputs) fmt::format_to(out, "{:0{}x}", output, out_digits);
        break;
      case Form::raw:
        if (layout_.part != Part::outputs) append_bytes(vector.input, in_digits / 2);
        if (layout_.part != Part::inputs) append_bytes(output, out_digits / 2);
        return;
    }
    text_.push_back('\n');
  }

  std::string take() { return std::move(text_); }

 private:
  void append_bytes(std::uint64_t bits, std::size_t count) {
    for (std::size_t byte = 0; byte < count; ++byte)
      text_.push_back(static_cast<char>(bits >> (8 * byte)));
  }

  Conversion conversion_;
  VectorLayout layout_;
  bool has_runs_;
  std::string text_;
};

}  // namespace

VectorLayout VectorLayout::parse(std::string_view form, std::string_view part) {
  const VectorLayout layout{
      static_cast<Form>(choice_among("pairs testfloat raw readmemh", Option{"format"}, form)),
      static_cast<Part>(choice_among("both inputs outputs", Option{"part"}, part))};
  if (layout.part != Part::both && layout.form != Form::raw && layout.form != Form::readmemh)
    throw UsageError(message("{} needs {} or readmemh", Option{"part"}, Option{"format", "raw"}));
  return layout;
}

std::string write_vectors(const Setting& setting, std::span<const TestVector> vectors,
                          const VectorLayout& layout) {
  VectorWriter writer(setting, layout, std::ranges::any_of(vectors, [](const TestVector& vector) {
                        return vector.length > 1;
                      }));
  for (const TestVector& vector : vectors) writer.write(vector);
  return writer.take();
}

}  // namespace halfulp
