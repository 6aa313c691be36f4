#pragma once

// The text for a live quantiser, whose tensors are named by what they probe.

#include "text_page.hpp"

namespace halfulp {

bool is_of_live_quantizer(const Report& report);

/// The claim, the probes that pass, and each cause with its smallest witnesses.
void write_probe_summary(TextPage& page, const Report& report, const Spelling& spell);

/// Each model, with its faults, the probes that it explains, and their witnesses.
void write_probe_findings(TextPage& page, const Report& report, const Spelling& spell);

}  // namespace halfulp
