#include <stdexcept>

#include "c_opening.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/calculator.hpp"
#include "halfulp/halfulp.h"
#include "halfulp/names.hpp"

struct halfulp_converter {
  halfulp::Converter bulk;
};

halfulp_converter* halfulp_open(const char* conversion, char* error, size_t error_size) {
  const auto make = [conversion] {
    if (conversion == nullptr) throw std::invalid_argument("the conversion is NULL");
    return halfulp::Converter(halfulp::parse_conversion(conversion));
  };
  return halfulp::open_handle<halfulp_converter>(make, error, error_size);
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

struct halfulp_calculator {
  halfulp::Calculator bulk;
};

halfulp_calculator* halfulp_calculator_open(const char* operation, char* error, size_t error_size) {
  const auto make = [operation] {
    if (operation == nullptr) throw std::invalid_argument("the operation is NULL");
    return halfulp::Calculator(halfulp::parse_operation(operation));
  };
  return halfulp::open_handle<halfulp_calculator>(make, error, error_size);
}

void halfulp_compute(const halfulp_calculator* calculator, const void* a, const void* b,
                     const void* c, void* out, size_t n, uint64_t first_index) {
  calculator->bulk.compute(a, b, c, out, n, first_index);
}

void halfulp_calculator_close(halfulp_calculator* calculator) { delete calculator; }
