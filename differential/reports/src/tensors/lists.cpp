#include "tensors/lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "support/counts.hpp"
#include "support/ordering.hpp"
#include "tensors/probes.hpp"
#include "tensors/wording.hpp"

namespace halfulp {
namespace {

/// The text that they share, or else that of the first.
std::string typical_text(const TensorList& group, const TensorText& text_of) {
  return (all_share(group, text_of) ? "" : "such as: ") + text_of(*group[0]);
}

/// What they share goes with the cause, and the rest into examples.
ScreenEntry cause_entry(const std::string& cause, const TensorList& group) {
  constexpr std::size_t most_examples = 3;
  const TensorReport& first = *group[0];
  const bool shares_numbers = all_share(group, cause_numbers);
  const bool shares_extent = all_share(group, &TensorReport::extent);
  ScreenEntry entry{{clauses({cause, shares_numbers ? cause_numbers(first) : "",
                              shares_extent ? first.extent : ""})},
                    name_patterns(group)};
  for (const TensorReport* tensor : group) {
    const std::string own = clauses(
        {shares_numbers ? "" : cause_numbers(*tensor), shares_extent ? "" : tensor->extent});
    if (!own.empty() && entry.examples.size() < most_examples)
      entry.examples.push_back(fmt::format("e.g. {}: {}", tensor->name, own));
  }
  return entry;
}

/// Notes that differ at most in their numbers.
struct NoteGroup {
  std::string text;
  std::vector<std::string_view> paths = {};
  std::uint64_t others = 0;  ///< How many other texts it has than the first.
  bool is_of_gap = false;
};

std::vector<NoteGroup> note_groups(const Report& report, const Spelling& spell) {
  std::vector<NoteGroup> groups;
  std::map<std::string, std::size_t> positions;
  std::set<std::string> seen;
  for (const FileReport& file : report.files) {
    if (!is_in_summary(file)) continue;
    const auto add = [&](const std::string& text, bool is_of_gap) {
      const auto [position, is_new] = positions.try_emplace(without_numbers(text), groups.size());
      NoteGroup& group = is_new ? groups.emplace_back(NoteGroup{text}) : groups[position->second];
      if (group.paths.empty() || group.paths.back() != file.path) group.paths.push_back(file.path);
      if (seen.insert(text).second && !is_new) ++group.others;
      group.is_of_gap = group.is_of_gap || is_of_gap;
    };
    const std::vector<Gap> gaps = file.gaps();
    for (const Message& note : file.notes)
      add(spell(note), std::ranges::find(gaps, note, &Gap::text) != gaps.end());
    if (!file.filed_as.empty()) add("filed as " + file.filed_as, false);
  }
  move_to_front(groups, [](const NoteGroup& group) { return group.is_of_gap; });
  return groups;
}

}  // namespace

bool is_in_summary(const FileReport& file) {
  return !file.tensors.empty() || (file.counts == Counts{} && file.stale.empty());
}

bool has_many_tensors(const Report& report) {
  constexpr std::size_t most_in_a_table = 20;
  if (is_of_live_quantizer(report)) return true;
  std::size_t tensors = 0;
  std::size_t remarks = 0;
  for (const FileReport& file : report.files) {
    tensors += file.tensors.size();
    if (is_in_summary(file)) remarks += file.notes.size() + file.ignored.size();
  }
  return tensors > most_in_a_table || (tensors > 0 && remarks > screen_rows);
}

ScreenList tensor_list(const std::string& title, TextInk ink, const std::string& noun,
                       std::vector<TensorList> groups,
                       const std::function<ScreenEntry(const TensorList&)>& entry_of) {
  const auto kept = std::make_shared<const std::vector<TensorList>>(std::move(groups));
  const auto entry = [kept, entry_of](std::size_t index) {
    ScreenEntry made = entry_of(kept->at(index));
    made.sentences.at(0).insert(0, counted(kept->at(index).size(), "tensor") + ": ");
    return made;
  };
  const auto rest = [kept, noun](std::size_t shown) {
    std::uint64_t tensors = 0;
    for (const TensorList& group : std::span(*kept).subspan(shown)) tensors += group.size();
    return tensors == 0 ? ""
                        : counted(tensors, "tensor") + ", " + counted(kept->size() - shown, noun);
  };
  return {title, ink, kept->size(), entry, rest};
}

ScreenList cause_list(const TensorList& tensors, const Spelling& spell) {
  ScreenList list = tensor_list("Mismatches, by cause", TextInk::red, "cause",
                                group_by_cause(tensors, spell), [spell](const TensorList& group) {
                                  const auto cause = [&](const TensorReport& tensor) {
                                    return cause_phrase(tensor, spell);
                                  };
                                  return cause_entry(typical_text(group, cause), group);
                                });
  list.entries_per_turn = 4;
  return list;
}

ScreenList unchecked_list(const TensorList& tensors, const Spelling& spell) {
  const auto reason = [spell](const TensorReport& tensor) {
    const Standing standing = standing_of(tensor);
    if (standing == Standing::error) return clauses({"error", spell(tensor.reason)}, ": ");
    return standing == Standing::unchecked ? spell(tensor.reason) : "";
  };
  return tensor_list("Not checked, by reason", TextInk::yellow, "reason",
                     group_alike(tensors, reason), [reason](const TensorList& group) {
                       return ScreenEntry{{typical_text(group, reason)}, name_patterns(group)};
                     });
}

ScreenList note_list(const Report& report, const Spelling& spell) {
  const auto groups = std::make_shared<const std::vector<NoteGroup>>(note_groups(report, spell));
  const auto entry = [groups](std::size_t index) {
    const NoteGroup& group = groups->at(index);
    const std::string count =
        group.others == 0 ? "" : counted(group.others + 1, "note") + " such as: ";
    return ScreenEntry{{count + group.text}, fold_names(group.paths)};
  };
  const auto rest = [groups](std::size_t shown) {
    std::uint64_t notes = 0;
    for (const NoteGroup& group : std::span(*groups).subspan(shown)) notes += 1 + group.others;
    return notes == 0 ? "" : counted(notes, "note");
  };
  return {"Notes", TextInk::bold, groups->size(), entry, rest};
}

}  // namespace halfulp
