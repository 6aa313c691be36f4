// Lists the PTX forms of the architecture that its argument names, which needs no GPU. It holds
// their kernels and the matrix instructions', and no other conversions, so it is quick to build for
// each architecture.

#include <iostream>
#include <string>

#include "../nvidia_matrix.hpp"
#include "../ptx.hpp"

// This is never called. It makes nvcc assemble the kernels.
void add_matrix_kernels(halfulp::capture::Operations& operations) {
  halfulp::capture::add_matrix_instructions(operations);
}

int main(int, char** words) {
  halfulp::capture::Functions functions;
  halfulp::capture::add_ptx(functions, std::stoi(words[1]));
  for (const auto& function : functions) std::cout << function.id() << '\n';
}
