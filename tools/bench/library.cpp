// halfulp's own converter as a foreign library, to measure what the child process costs.

#include "halfulp/bulk.hpp"

extern "C" HALFULP_API void f32_to_f8e4m3fn(const void* in, void* out, std::size_t n) {
  static const halfulp::Converter converter({halfulp::f32, halfulp::f8e4m3fn});
  converter.convert(in, out, n);
}
