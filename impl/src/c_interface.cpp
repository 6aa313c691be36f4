#include <cstdio>
#include <exception>
#include <stdexcept>

#include "halfulp/bulk.hpp"
#include "halfulp/halfulp.h"
#include "halfulp/names.hpp"

struct halfulp_converter {
  halfulp::Converter bulk;
};

halfulp_converter* halfulp_open(const char* conversion, char* error, size_t error_size) {
  const auto report = [&](const char* message) {
    if (error != nullptr) static_cast<void>(std::snprintf(error, error_size, "%s", message));
  };
  try {
    if (conversion == nullptr) throw std::invalid_argument("the conversion is NULL");
    report("");
    return new halfulp_converter{halfulp::Converter(halfulp::parse_conversion(conversion))};
  } catch (const std::exception& cause) {
    report(cause.what());
    return nullptr;
  }
}

void halfulp_convert(const halfulp_converter* converter, const void* in, void* out, size_t n) {
  converter->bulk.convert(in, out, n);
}

void halfulp_convert_at(const halfulp_converter* converter, const void* in, void* out, size_t n,
                        uint64_t first_index) {
  converter->bulk.convert(in, out, n, first_index);
}

void halfulp_convert_with_random(const halfulp_converter* converter, const void* in, void* out,
                                 size_t n, const void* random) {
  converter->bulk.convert_with_random(in, out, n, random);
}

void halfulp_close(halfulp_converter* converter) { delete converter; }
