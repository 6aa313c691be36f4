#include "model/report.hpp"

#include <algorithm>

namespace halfulp {

Counts& Counts::operator+=(const Counts& other) {
  match += other.match;
  known += other.known;
  unspecified += other.unspecified;
  mismatch += other.mismatch;
  unchecked += other.unchecked;
  weak += other.weak;
  return *this;
}

Counts Report::totals() const {
  Counts sum;
  for (const FileReport& file : files) sum += file.counts;
  return sum;
}

std::uint64_t Report::error_count() const {
  std::uint64_t sum = 0;
  for (const FileReport& file : files) sum += file.error_count;
  return sum;
}

std::uint64_t& Counts::operator[](Verdict verdict) {
  return *std::array{&match, &known, &unspecified, &mismatch}.at(static_cast<std::size_t>(verdict));
}

void Remarks::add_error(const InputError& error) {
  if (++error_count <= most_remarks) errors.push_back({error.location(), error.cause()});
}

void Remarks::add_note(const Message& note) {
  if (notes.size() < most_remarks && std::find(notes.begin(), notes.end(), note) == notes.end())
    notes.push_back(note);
}

std::string TensorModel::keys() const {
  const bool is_scaled = !scale.empty() || !recipe.empty();
  std::string text = "to=" + to;
  const auto add = [&](std::string_view key, const std::string& value, std::string_view usual) {
    if (!value.empty() && value != usual) text.append(" ").append(key).append("=").append(value);
  };
  add("round", round, "rne");
  add("overflow", overflow, is_scaled ? "satfinite" : "nosat");
  add("scale", scale, "");
  add("tensor-scale", tensor_scale, "");
  add("recipe", recipe, "");
  add("packing", packing, "");
  return text;
}

void FileReport::add_gap(const Gap& gap) {
  add_note(gap.text);
  gap_counts_.at(static_cast<std::size_t>(gap.kind)) += gap.count;
  const auto same = std::ranges::find_if(gaps_, [&](const Gap& other) {
    return other.text == gap.text && other.location.object == gap.location.object;
  });
  if (same != gaps_.end()) {
    same->count += gap.count;
  } else if (std::cmp_less(std::ranges::count(gaps_, gap.kind, &Gap::kind), most_remarks)) {
    gaps_.push_back(gap);
  }
}

bool FileReport::is_exhaustive() const {
  return coverage && coverage->is_exhaustive() && error_count == 0 && counts.unchecked == 0;
}

std::vector<Gap> FileReport::gaps() const {
  std::vector<Gap> all = gaps_;
  for (const Remark& remark : unchecked)
    all.push_back({Gap::Kind::unchecked, remark.location, remark.text, remark.count});
  if (counts.weak > 0) all.push_back({Gap::Kind::weak, {path}, "they have no inputs", counts.weak});
  return all;
}

std::optional<Failure> FileReport::add_fairness(const Fairness& tested, const Location& location) {
  if (tested.values == 0 && tested.is_conclusive) return std::nullopt;
  fairness.push_back(tested);
  if (!tested.faults.empty()) {
    const Fairness::Fault& fault = tested.faults.front();
    return Failure{.location = location,
                   .reason = fault.name + ": " + fault.detail,
                   .kind = MismatchKind::unfair};
  }
  if (!tested.is_conclusive) {
    add_gap({Gap::Kind::sampled, location,
             "there are too few inexact values, or too few random bits, to tell stochastic "
             "rounding from any other",
             std::max<std::uint64_t>(tested.values, 1)});
  }
  return std::nullopt;
}

std::uint64_t FileReport::gap_count(Gap::Kind kind) const {
  // Trusted scales are among the unchecked in `counts`, but are a kind of gap of their own.
  const std::uint64_t trusted = gap_counts_.at(static_cast<std::size_t>(Gap::Kind::scale));
  if (kind == Gap::Kind::unchecked) return counts.unchecked - trusted;
  return kind == Gap::Kind::weak ? counts.weak : gap_counts_.at(static_cast<std::size_t>(kind));
}

FileReport& Report::skip(const std::string& path, const Message& cause,
                         std::optional<Gap::Kind> gap) {
  FileReport& file = files.emplace_back(path);
  file.is_skipped = true;
  const Message note = message("skipped, since {}", cause);
  gap ? file.add_gap({*gap, {path}, note}) : file.add_note(note);
  return file;
}

bool Report::ignores_file(const std::string& path) {
  if (!ignore.match_path(path)) return false;
  FileReport& file = files.emplace_back(path);
  file.is_skipped = true;
  file.ignored.push_back({path});
  return true;
}

std::uint64_t Report::gap_count(Gap::Kind kind) const {
  std::uint64_t sum = 0;
  for (const FileReport& file : files) sum += file.gap_count(kind);
  return sum;
}

bool Report::is_complete() const {
  for (std::size_t kind = 0; kind < Gap::kinds.size(); ++kind) {
    if (gap_count(static_cast<Gap::Kind>(kind)) > 0) return false;
  }
  return error_count() == 0 && totals().checked() > 0 && (!sweep || is_exhaustive());
}

bool Report::objects_to(Gap::Kind kind, const FileReport& file) const {
  using Kind = Gap::Kind;
  if (wants_complete) return true;
  if (kind == Kind::inputs) return strict && (file.counts.weak > 0 || file.is_beside_weak_dump);
  return strict && (kind == Kind::unchecked || kind == Kind::scale || kind == Kind::file ||
                    kind == Kind::shard);
}

bool Report::fails(const FileReport& file) const {
  for (std::size_t index = 0; index < Gap::kinds.size(); ++index) {
    const auto kind = static_cast<Gap::Kind>(index);
    if (file.gap_count(kind) > 0 && objects_to(kind, file)) return true;
  }
  return file.counts.mismatch > 0 || (strict && file.counts.known > 0);
}

Status Report::status() const {
  if (!converter_failure.empty()) return Status::converter_failed;
  if (error_count() > 0 || totals().checked() == 0) return Status::unusable;
  const bool has_failed =
      std::ranges::any_of(files, [&](const FileReport& file) { return fails(file); }) ||
      std::ranges::any_of(probes(), [&](const Probe& probe) { return probe.fails(strict); }) ||
      (sweep && sweep->fits_no_version()) || (wants_complete && !is_complete());
  return std::max(writing, has_failed ? Status::failed : Status::passed);
}

std::size_t Report::fairness_tests() const {
  std::size_t sum = 0;
  for (const FileReport& file : files) sum += file.fairness.size();
  return sum;
}

bool Report::has_runs() const {
  return std::ranges::any_of(files,
                             [](const FileReport& file) { return file.coverage.has_value(); });
}

bool Report::is_exhaustive() const {
  const auto is_whole = [](const FileReport& file) {
    return file.is_skipped || file.is_exhaustive();
  };
  if (!sweep) return has_runs() && std::ranges::all_of(files, is_whole);
  return sweep->cover == Cover::all && sweep->shards.size() == sweep->shard_count &&
         sweep->is_complete && sweep->known_by_sample == 0 && !sweep->has_untried_combinations;
}

}  // namespace halfulp
