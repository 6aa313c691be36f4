#include <halfulp/check.hpp>
#include <halfulp/float.hpp>
#include <halfulp/text.hpp>
#include <iostream>

int main() {
  const auto narrow = [](float x) { return halfulp::Float<halfulp::f8e5m2>::from_value(x); };
  const halfulp::CheckResult result = halfulp::check("from=f32 to=f8e5m2", narrow);
  std::cout << result.report;
  return result && halfulp::exact_text(halfulp::f8e5m2, 0x3d) == "1.25" ? 0 : 1;
}
