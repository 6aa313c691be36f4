#pragma once

#include <string>
#include <vector>

#include "reports/report.hpp"

namespace halfulp {

/// Adds the findings of another part of the same sweep.
void add_sweep(Report& whole, const Report& part);

/// Reads and adds up the JSON reports of a sweep's shards. A missing shard is an error in the
/// report. Throws InputError for a report that is damaged, repeated or of another sweep.
Report merge_shards(const std::vector<std::string>& paths);

}  // namespace halfulp
