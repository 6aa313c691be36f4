// Uses every public C++ function through the shared library alone, as a user's program would.

#include "halfulp/bulk.hpp"
#include "halfulp/calculator.hpp"
#include "halfulp/float.hpp"
#include "halfulp/names.hpp"
#include "halfulp/text.hpp"

int main() {
  using namespace halfulp;
  const Converter converter(parse_conversion("from=f32 to=f8e4m3fn"));
  const float in = 1.125F;
  const std::uint8_t random = 0;
  Float<f8e4m3fn> first{};
  Float<f8e4m3fn> second{};
  converter.convert(&in, &first, 1);
  converter.convert_with_random(&in, &second, 1, &random);
  const Calculator calculator(parse_operation("op=add from=f8e4m3fn to=f32"));
  float sum = 0;
  calculator.compute(&first, &second, nullptr, &sum, 1);
  const bool works =
      sum == 2.25F && calculator.operation().op == Op::add && first.bits() == 0x39 &&
      second.bits() == 0x39 && format_name(converter.conversion().to) == "f8e4m3fn" &&
      convert_text({decimal, parse_format("half")}, "0.1").bits == 0x2e66 &&
      shortest_text(f16, 0x2e66) == "0.1" && exact_text(f16, 0x2e66) == "0.0999755859375";
  return works ? 0 : 1;
}
