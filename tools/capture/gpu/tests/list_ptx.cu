// Lists the PTX forms of the architecture that its argument names, which needs no GPU. It holds
// their kernels and no others, so it is quick to build for each architecture.

#include <iostream>
#include <string>

#include "../ptx.hpp"

int main(int, char** words) {
  halfulp::capture::Functions functions;
  halfulp::capture::add_ptx(functions, std::stoi(words[1]));
  for (const auto& function : functions) std::cout << function.id() << '\n';
}
