// halfulp's own converters and quantisers, over the bytes of arrays.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "format/block_names.hpp"
#include "halfulp/blocks.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"
#include "memory.hpp"
#include "scalars.hpp"
#include "support/parallel.hpp"
#include "work.hpp"

namespace halfulp::python {
namespace {

/// Calls `task` with the first and the count of each piece, which starts on a block. Long work
/// runs on several threads, without the GIL, and stops at Ctrl-C.
template <typename Task>
void in_pieces(std::size_t count, std::size_t threads, const Task& task) {
  constexpr std::size_t worth_unlocking = 1 << 14;
  constexpr std::size_t worth_a_thread = 1 << 20;
  // Long enough for the converter to write past the cache, and short enough to stop soon.
  constexpr std::size_t longest = (1 << 24) + 4096;
  constexpr std::size_t grain = 4096;
  if (count < worth_unlocking) return task(0, count);
  threads = std::clamp<std::size_t>(count / worth_a_thread, 1, api::checked_threads(threads));
  if (threads == 1 && count <= longest) {
    const nb::gil_scoped_release unlocked;
    return task(0, count);
  }
  const std::size_t pieces = threads * std::max<std::size_t>(count / (threads * longest), 1);
  const auto start_of = [&](std::size_t piece) {
    return piece == pieces ? count : count / pieces / grain * grain * piece;
  };
  Work work;
  work.run([&] {
    for_each_index(pieces, threads, [&](std::size_t /*thread*/, std::size_t piece) {
      work.poll();
      task(start_of(piece), start_of(piece + 1) - start_of(piece));
    });
  });
}

Converter make_converter(const nb::dict& given) {
  Keywords keywords(given);
  const Keys keys = keywords.keys();
  keywords.finish("convert");
  keys.require_conversion("convert()");
  keys.require_one_answer();
  return Converter(keys.resolve());
}

std::size_t random_size(const Converter& converter) {
  const Conversion& conversion = converter.conversion();
  return detail::is_stochastic(conversion.round)
             ? detail::unsigned_integer(conversion.random.bits).element_size()
             : 0;
}

void convert_bytes(const Converter& converter, nb::handle values, nb::handle results,
                   nb::handle random, std::size_t threads) {
  const std::size_t in_size = converter.conversion().from.element_size();
  const std::size_t out_size = converter.conversion().to.element_size();
  const Bytes in(values);
  const Bytes out(results, Bytes::Access::write);
  const std::size_t count = in.size() / in_size;
  out.require_size(count * out_size);
  if (random.is_none()) {
    return in_pieces(count, threads, [&](std::size_t first, std::size_t length) {
      converter.convert(in.data() + first * in_size, out.data() + first * out_size, length, first);
    });
  }
  const Bytes draws(random);
  const std::size_t draw_size = random_size(converter);
  draws.require_size(count * draw_size);
  in_pieces(count, threads, [&](std::size_t first, std::size_t length) {
    converter.convert_with_random(in.data() + first * in_size, out.data() + first * out_size,
                                  length, draws.data() + first * draw_size);
  });
}

Quantizer make_quantizer(const nb::dict& given) {
  Keywords keywords(given);
  const BlockKeys keys{keywords.text("format"), keywords.text("scale"), keywords.text("recipe"),
                       keywords.text("packing"), keywords.keys()};
  keywords.finish("quantize");
  keys.elements.require_conversion("quantize()");
  keys.elements.require_one_answer();
  return Quantizer(keys.resolve());
}

/// The buffers of `count` values, which are whole blocks.
struct BlockBuffers {
  BlockBuffers(const Quantizer& quantizer, nb::handle value_array, nb::handle scale_array,
               nb::handle element_array, bool writes_values)
      : values(value_array, writes_values ? Bytes::Access::write : Bytes::Access::read),
        scales(scale_array, writes_values ? Bytes::Access::read : Bytes::Access::write),
        elements(element_array, writes_values ? Bytes::Access::read : Bytes::Access::write),
        value_size(quantizer.quantization().from.element_size()),
        count(values.size() / value_size) {
    scales.require_size(quantizer.scale_bytes(count));
    elements.require_size(quantizer.element_bytes(count));
  }

  Bytes values;
  Bytes scales;
  Bytes elements;
  std::size_t value_size;
  std::size_t count;
};

/// Returns the tensor scale.
double quantize_bytes(const Quantizer& quantizer, nb::handle values, nb::handle scales,
                      nb::handle elements, std::optional<double> stated, std::size_t threads) {
  const BlockBuffers buffers(quantizer, values, scales, elements, false);
  float tensor_scale = narrowed(stated.value_or(1));
  if (!stated && quantizer.quantization().format.has_tensor_scale) {
    const nb::gil_scoped_release unlocked;
    tensor_scale = quantizer.tensor_scale(buffers.values.data(), buffers.count);
  }
  in_pieces(buffers.count, threads, [&](std::size_t first, std::size_t length) {
    quantizer.quantize(buffers.values.data() + first * buffers.value_size, length,
                       buffers.scales.data() + quantizer.scale_bytes(first),
                       buffers.elements.data() + quantizer.element_bytes(first), tensor_scale,
                       first);
  });
  return widened(tensor_scale);
}

void dequantize_bytes(const Quantizer& quantizer, nb::handle scales, nb::handle elements,
                      nb::handle values, double stated, std::size_t threads) {
  const BlockBuffers buffers(quantizer, values, scales, elements, true);
  const float tensor_scale = narrowed(stated);
  in_pieces(buffers.count, threads, [&](std::size_t first, std::size_t length) {
    quantizer.dequantize(buffers.scales.data() + quantizer.scale_bytes(first),
                         buffers.elements.data() + quantizer.element_bytes(first),
                         buffers.values.data() + first * buffers.value_size, length, tensor_scale);
  });
}

nb::dict layout_of(const Quantizer& quantizer) {
  const Quantization& quantization = quantizer.quantization();
  const BlockFormat& format = quantization.format;
  nb::dict layout;
  layout["format"] = block_format_name(format);
  layout["element"] = format_name(format.element);
  layout["scale"] = format_name(format.scale);
  layout["packing"] = packing_name(actual_packing(format.element, quantization.packing));
  layout["block_size"] = format.block_size;
  layout["block_bytes"] = quantizer.element_bytes(format.block_size);
  return layout;
}

}  // namespace

void bind_converters(nb::module_& module) {
  nb::class_<Converter>(module, "Converter")
      .def_static("open", make_converter)
      .def_prop_ro("random_size", random_size)
      .def_prop_ro("is_seeded",
                   [](const Converter& converter) { return converter.conversion().random.seeded; })
      .def("convert", convert_bytes, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Quantizer>(module, "Quantizer")
      .def_static("open", make_quantizer)
      .def_prop_ro("layout", layout_of)
      .def("quantize", quantize_bytes, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("dequantize", dequantize_bytes);
}

}  // namespace halfulp::python
