#include "tensors/summary.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "reports/phrases.hpp"
#include "tensors/lists.hpp"
#include "tensors/probes.hpp"
#include "tensors/wording.hpp"

namespace halfulp {
namespace {

ScreenList check_list(const TensorList& tensors) {
  return tensor_list("How they were checked", TextInk::bold, "group", group_by_check(tensors),
                     [](const TensorList& group) {
                       const TensorReport& first = *group[0];
                       const Standing standing = standing_of(first);
                       // Those that fail are named with their causes.
                       return ScreenEntry{{clauses({standing_name(standing), checked_as(first)}),
                                           clauses({claim_phrase(first), losses_phrase(group)})},
                                          standing == Standing::mismatch
                                              ? std::vector<NamePattern>()
                                              : name_patterns(group)};
                     });
}

ScreenList departure_list(const TensorList& tensors) {
  return tensor_list("Recipes that depart from the exact rule", TextInk::bold, "departure",
                     group_tensors(tensors, departure_phrase), [](const TensorList& group) {
                       return ScreenEntry{{departure_phrase(*group[0])}};
                     });
}

/// A failure's place is the tensor or one of its scales, whose names share all but the last part.
const Failure* first_failure_of(const TensorReport& tensor, const FileReport& file) {
  const std::size_t dot = tensor.name.rfind('.');
  const std::string stem = dot == std::string::npos ? tensor.name : tensor.name.substr(0, dot + 1);
  for (const std::string& start : {tensor.name, stem}) {
    for (const Failure& failure : file.failures) {
      if (failure.location.object.starts_with(start)) return &failure;
    }
  }
  return nullptr;
}

/// One of each cause says more than several of one.
std::vector<const Failure*> chosen_witnesses(const Report& report, const TensorList& tensors,
                                             const Spelling& spell) {
  constexpr std::size_t most_witnesses = 3;
  std::vector<const Failure*> chosen;
  const auto choose = [&](const Failure* failure) {
    if (failure != nullptr && chosen.size() < most_witnesses &&
        std::ranges::find(chosen, failure) == chosen.end())
      chosen.push_back(failure);
  };
  std::map<const TensorReport*, const FileReport*> files;
  for (const FileReport& file : report.files) {
    for (const TensorReport& tensor : file.tensors) files[&tensor] = &file;
  }
  for (const TensorList& group : group_by_cause(tensors, spell))
    choose(first_failure_of(*group[0], *files.at(group[0])));
  for (const FileReport& file : report.files) {
    if (is_in_summary(file) && !file.failures.empty()) choose(&file.failures.front());
  }
  return chosen;
}

ScreenList witness_list(const Report& report, const TensorList& tensors, const Spelling& spell) {
  const std::vector<const Failure*> witnesses = chosen_witnesses(report, tensors, spell);
  std::uint64_t mismatches = 0;
  for (const TensorReport* tensor : tensors) mismatches += tensor->counts.mismatch;
  const auto entry = [witnesses](std::size_t index) {
    Failure witness = *witnesses.at(index);
    witness.location.file = std::filesystem::path(witness.location.file).filename();
    witness.claim.clear();
    return ScreenEntry{{witness.location.text(), failure_phrase(witness)}};
  };
  const auto rest = [mismatches, has_any = !witnesses.empty()](std::size_t shown) {
    return has_any && mismatches > shown ? counted(mismatches - shown, "mismatch", "mismatches")
                                         : "";
  };
  return {"Witnesses", TextInk::bold, witnesses.size(), entry, rest};
}

ScreenList ignored_list(const Report& report) {
  std::vector<std::string_view> names;
  for (const FileReport& file : report.files) {
    if (!is_in_summary(file)) continue;
    for (const Location& place : file.ignored)
      names.push_back(place.object.empty() ? place.file : place.object);
  }
  const std::string count = counted(names.size(), "tensor or file", "tensors or files");
  return {"Ignored", TextInk::bold, names.empty() ? 0U : 1U,
          [names, count](std::size_t) { return ScreenEntry{{count}, fold_names(names)}; },
          [count, has_any = !names.empty()](std::size_t shown) {
            return has_any && shown == 0 ? count : "";
          }};
}

/// A command is never cut or wrapped, so that it can be pasted.
std::vector<std::string> closing_lines(const Report& report, const Spelling& spell) {
  std::vector<std::string> lines;
  std::set<std::string> commands;
  for (const FileReport& file : report.files) {
    if (!is_in_summary(file) || file.diagnose.empty()) continue;
    commands.insert(spell(file.diagnose));
    if (lines.empty()) lines.push_back("To learn why, run: " + spell(file.diagnose));
  }
  const std::string more =
      commands.size() > 1 ? ", and " + counted(commands.size() - 1, "more such command") : "";
  lines.push_back(spell(message("{} lists every tensor and note{}.", Option{"verbose"}, more)));
  return lines;
}

}  // namespace

void write_tensor_summary(TextPage& page, const Report& report, const Spelling& spell,
                          std::size_t rows) {
  if (is_of_live_quantizer(report)) return write_probe_summary(page, report, spell);
  const TensorList tensors = tensors_of(report);
  const auto files = static_cast<std::uint64_t>(std::ranges::count_if(
      report.files, [](const FileReport& file) { return !file.tensors.empty(); }));
  const std::string opening = fmt::format("{} in {}: {}", counted(tensors.size(), "tensor"),
                                          counted(files, "file"), standings_phrase(tensors));
  const std::vector<std::string> closing = closing_lines(report, spell);
  std::size_t taken = rows_taken(opening);
  for (const std::string& line : closing) taken += rows_taken(printable(line));
  page.line("{}", opening);
  write_lists(page,
              {cause_list(tensors, spell), unchecked_list(tensors, spell), check_list(tensors),
               witness_list(report, tensors, spell), departure_list(tensors),
               note_list(report, spell), ignored_list(report)},
              rows - std::min(rows, taken));
  for (const std::string& line : closing) page.line("{}", line);
}

}  // namespace halfulp
