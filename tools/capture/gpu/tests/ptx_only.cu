// Compiled, not run: the PTX forms alone, which is quick enough to repeat for each architecture.

#include "../ptx.hpp"

void use_every_form(halfulp::capture::Functions& functions) { halfulp::capture::add_ptx(functions); }
