#include "reports/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>

#include "format/matrix_unit.hpp"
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

struct VectorField {
  std::string_view name;
  std::size_t bytes;
  std::function<std::uint64_t(const TestVector&)> of;
  const std::vector<std::uint64_t> Terms::* list = nullptr;  ///< If set, it stands in for `of`.
};

std::vector<VectorField> input_fields(const Operation& operation) {
  const std::size_t size = operation.conversion.from.element_size();
  if (operation.op == Op::convert) return {{"input", size, &TestVector::input}};
  std::vector<VectorField> fields = {
      {"a", size, [](const TestVector& vector) { return vector.terms->operands.a; }},
      {"b", size, [](const TestVector& vector) { return vector.terms->operands.b; }},
      {"c", size, [](const TestVector& vector) { return vector.terms->operands.c; }}};
  if (operation.op == Op::dot) {
    fields[0].list = &Terms::a;
    fields[1].list = &Terms::b;
    fields[2].bytes = operation.conversion.to.element_size();
  }
  fields.resize(static_cast<std::size_t>(operand_count(operation.op)));
  return fields;
}

void require_place_for_dots(const Keys& keys, const VectorLayout& layout) {
  if (layout.form != Form::pairs)
    throw UsageError(message("the lists of a dot product need {}", Option{"format", "pairs"}));
  if (matrix_unit_of(keys) && (layout.has_flags || layout.has_mask))
    throw UsageError("a matrix unit's results have neither flags nor a mask");
}

/// In the order of a pairs file's columns.
std::vector<VectorField> fields_of_vectors(const Setting& setting, const VectorLayout& layout,
                                           bool has_runs) {
  const Conversion conversion = setting.keys.resolve();
  const std::size_t in = conversion.from.element_size();
  const std::size_t out = conversion.to.element_size();
  const bool has_inputs = layout.part != Part::outputs;
  const bool has_outputs = layout.part != Part::inputs;
  const bool draws_random = conversion.random.seeded && !setting.keys.has_unknown_bits();
  std::vector<VectorField> fields;
  if (has_inputs) fields = input_fields(setting.keys.operation());
  const auto add_if = [&](bool is_wanted, std::string_view name, std::size_t bytes, auto of) {
    if (is_wanted) fields.push_back({name, bytes, of});
  };
  add_if(has_runs, "input_last", in,
         [](const TestVector& vector) { return vector.input + vector.length - 1; });
  add_if(has_outputs, "output", out, [](const TestVector& vector) { return vector.result.bits; });
  add_if(has_inputs && (layout.has_random || (draws_random && layout.form == Form::pairs)),
         "random", conversion.random.bits <= 32 ? 4U : 8U, [conversion](const TestVector& vector) {
           return vector.random.value_or(detail::random_at(conversion.random, vector.index));
         });
  add_if(has_outputs && (layout.has_flags || layout.form == Form::testfloat), "flags", 1U,
         [](const TestVector& vector) { return testfloat_flags(vector.result.flags); });
  add_if(has_outputs && layout.has_mask, "mask", out, [out](const TestVector& vector) {
    return ~vector.free_bits & detail::ones(8 * static_cast<int>(out));
  });
  return fields;
}

class VectorWriter {
 public:
  VectorWriter(const Setting& setting, const VectorLayout& layout, bool has_runs)
      : form_(layout.form), fields_(fields_of_vectors(setting, layout, has_runs)) {
    if (form_ == Form::pairs) {
      text_ = fmt::format(
          "# schema: {}\n{}{}\n",
          has_runs || layout.has_flags || layout.has_mask || setting.keys.has("op") ? 2 : 1,
          header_comments(setting, "#", false), join(names(), ","));
    } else if (form_ == Form::readmemh) {
      // Further fields go above the input and the output, so that those keep their bits.
      const auto further = std::ranges::find_if(fields_, [](const VectorField& field) {
        return field.name == "random" || field.name == "flags" || field.name == "mask";
      });
      const bool has_further = further != fields_.end();
      std::rotate(fields_.begin(), further, fields_.end());
      text_ = header_comments(setting, "//", true) +
              (has_further || setting.keys.op() != Op::convert ? word_comment() : "");
    }
  }

  void write(const TestVector& vector) {
    for (const VectorField& field : fields_) {
      if (field.list == nullptr) {
        write_field(field, field.of(vector));
        continue;
      }
      for (const std::uint64_t bits : (*vector.terms).*field.list) {
        write_field(field, bits);
        text_.back() = ' ';
      }
      text_.back() = ',';
    }
    if (form_ != Form::raw) text_.back() = '\n';
  }

  std::string take() { return std::move(text_); }

 private:
  [[nodiscard]] std::vector<std::string_view> names() const {
    std::vector<std::string_view> all(fields_.size());
    std::ranges::transform(fields_, all.begin(), &VectorField::name);
    return all;
  }

  [[nodiscard]] std::string word_comment() const {
    std::vector<std::string> parts(fields_.size());
    std::ranges::transform(fields_, parts.begin(), [](const VectorField& field) {
      return fmt::format("{}[{}:0]", field.name, 8 * field.bytes - 1);
    });
    return fmt::format("// word: {{{}}}\n", join(parts));
  }

  /// With a separator after it, unless it is raw.
  void write_field(const VectorField& field, std::uint64_t bits) {
    const auto out = std::back_inserter(text_);
    const std::size_t digits = 2 * field.bytes;
    switch (form_) {
      case Form::pairs:
        if (field.name == "random") {
          fmt::format_to(out, "0x{:x},", bits);
        } else if (bits == undefined_output && digits < 16) {
          text_ += "x,";
        } else {
          fmt::format_to(out, "{:0{}x},", bits, digits);
        }
        break;
      case Form::testfloat: fmt::format_to(out, "{:0{}X} ", bits, digits); break;
      // Verilog ignores the underscore, so a line is one word.
      case Form::readmemh: fmt::format_to(out, "{:0{}x}_", bits, digits); break;
      case Form::raw:
        for (std::size_t byte = 0; byte < field.bytes; ++byte)
          text_.push_back(static_cast<char>(bits >> (8 * byte)));
    }
  }

  Form form_;
  std::vector<VectorField> fields_;
  std::string text_;
};

}  // namespace

VectorLayout VectorLayout::parse(std::string_view form, std::string_view part,
                                 std::string_view further) {
  VectorLayout layout{
      static_cast<Form>(choice_among("pairs testfloat raw readmemh", Option{"format"}, form)),
      static_cast<Part>(choice_among("both inputs outputs", Option{"part"}, part))};
  if (layout.part != Part::both && layout.form != Form::raw && layout.form != Form::readmemh)
    throw UsageError(message("{} needs {} or readmemh", Option{"part"}, Option{"format", "raw"}));
  const std::array wanted = {&layout.has_random, &layout.has_flags, &layout.has_mask};
  for (const std::string_view name : split(further, ","))
    *wanted.at(choice_among("random flags mask", Option{"with"}, name)) = true;
  if (layout.form == Form::testfloat && (layout.has_random || layout.has_mask))
    throw UsageError(message("TestFloat's lines have no place for random bits or a mask; use {}",
                             Option{"format", "pairs"}));
  return layout;
}

std::string write_vectors(const Setting& setting, std::span<const TestVector> vectors,
                          const VectorLayout& layout) {
  if (setting.keys.op() == Op::dot) require_place_for_dots(setting.keys, layout);
  VectorWriter writer(setting, layout, std::ranges::any_of(vectors, [](const TestVector& vector) {
                        return vector.length > 1;
                      }));
  for (const TestVector& vector : vectors) writer.write(vector);
  return writer.take();
}

}  // namespace halfulp
