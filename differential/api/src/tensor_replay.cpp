#include "tensor_replay.hpp"

#include <algorithm>
#include <filesystem>

#include "quantizer_options.hpp"
#include "readers/folder.hpp"
#include "readers/generated_claim.hpp"
#include "readers/omissions.hpp"
#include "support/text_file.hpp"
#include "tensor_entries.hpp"

namespace halfulp::api {
namespace {

/// The same for each spelling of a path. A file's own link is not followed, since a cache may link
/// several names to one blob.
std::filesystem::path place_of(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path whole = absolute(path, ignored);
  return is_directory(whole, ignored)
             ? canonical(whole, ignored)
             : weakly_canonical(whole.parent_path(), ignored) / whole.filename();
}

}  // namespace

void TensorReplay::replay(const std::string& path, bool is_in_folder) {
  if (is_in_folder && tensors::is_named_as_originals(path)) {
    if (options_.inputs || !tensors::has_counterpart_beside(path))
      report_.skip(path, "no file beside it has these originals", Gap::Kind::file);
    return;
  }
  if (is_in_folder && !options_.inputs && !tensors::originals_beside(path)) {
    report_.skip(path, message("its originals are not known; pass {}", Option{"inputs"}),
                 Gap::Kind::file);
    accounted_for_.insert(place_of(path));
    return;
  }
  try {
    const std::string folder = checkpoint_folder(path);
    // What is missing from a set is found once, and not for each of its shards.
    const bool is_known = folder.empty() && is_in_set(path);
    folder.empty() ? replay_file(path, {}) : replay_checkpoint(folder);
    if (!is_known) add_omissions_from(path, Gap::Kind::file);
  } catch (const InputError& error) {
    report_.files.emplace_back(TextFile::name_for(path)).add_error(error);
  }
}

void TensorReplay::replay_checkpoint(const std::string& folder) {
  std::vector<std::string> paths = tensors::tensor_files_in(folder);
  accounted_for_.insert(place_of(folder));
  const bool holds_own_originals =
      options_.inputs && place_of(*options_.inputs) == place_of(folder);
  std::erase_if(paths, [&](const std::string& path) {
    if (!tensors::is_named_as_originals(path)) return false;
    if (!holds_own_originals)
      omissions_.push_back(
          {Gap::Kind::inputs, {path}, "skipped, since these originals were not used"});
    return true;
  });
  if (paths.empty())
    throw InputError(folder, 0,
                     "nothing was checked: the folder holds no safetensors, GGUF or .npy files");
  const auto is_array = [](const std::string& path) { return tensor_kind(path) == FileKind::npy; };
  std::vector<std::string> arrays;
  std::ranges::copy_if(paths, std::back_inserter(arrays), is_array);
  for (const std::string& path : paths) {
    if (report_.ignores_file(path)) {
      excuse_originals_of(path);
    } else {
      const std::size_t first = report_.files.size();
      replay_file(path, is_array(path) ? arrays : std::vector<std::string>());
      if (report_.files.size() > first && set_.paths.size() > 1)
        report_.files.back().part_of = folder;
    }
  }
  if (set_.paths.size() == paths.size() && last_file_)
    judge_.judge_whole(report_.files[*last_file_]);
}

/// An ignored file takes the originals of its tensors with it.
void TensorReplay::excuse_originals_of(const std::string& path) {
  accounted_for_.insert(place_of(path));
  use_originals_for(path);
  if (originals_.is_unnamed) return;
  for (const TensorParts& parts : open_tensor_set({path}, originals_, options_).parts)
    matched_.insert(parts.name);
}

bool TensorReplay::is_in_set(const std::string& path) const {
  return parts_by_file_.size() > 1 && parts_by_file_.contains(path);
}

/// `companions` may be parts of each other. If there are none, the file's shards are looked for.
void TensorReplay::replay_file(const std::string& path,
                               const std::vector<std::string>& companions) {
  FileReport file(TextFile::name_for(path));
  accounted_for_.insert(place_of(path));
  use_originals_for(path);
  if (!is_in_set(path)) use_set_of(path, companions);

  file.notes = originals_.notes;
  for (const Message& note : set_.notes) file.add_note(note);
  for (const InputError& error : set_.errors) {
    if (set_.paths.size() == 1 || error.location().file == file.path) {
      file.add_error(error);
    } else {
      file.add_note(message("a file of its set cannot be read: {}: {}", error.location().text(),
                            error.cause()));
    }
  }
  if (originals_path_.empty() && file.error_count == 0)
    throw InputError(file.path, 0,
                     message("nothing was checked: pass the originals with {}", Option{"inputs"}));
  for (const TensorParts* parts : parts_by_file_[file.path]) {
    if (!ignores(parts->name, *parts->elements, file)) judge_.judge(*parts, file);
  }
  // One shard may well hold only scales, or nothing that can be judged.
  const bool is_plain = file.error_count == 0 && file.ignored.empty();
  if (set_.paths.size() > 1 && file.tensors.empty() && is_plain) return;
  if (set_.paths.size() == 1 && file.counts.checked() == 0 && is_plain)
    file.add_error(
        {file.path, 0,
         message("nothing was checked: {}",
                 file.unchecked.empty() ? "it holds no values" : file.unchecked[0].text)});
  // If a file cannot be read, nobody knows which originals it would have matched.
  last_file_ = set_.errors.empty() ? std::optional(report_.files.size()) : std::nullopt;
  report_.files.push_back(std::move(file));
}

/// Each file of the set is an omission until it has had its own turn.
void TensorReplay::use_set_of(const std::string& path, std::vector<std::string> paths) {
  if (paths.empty()) paths = tensors::shards_beside(path);
  const auto listing = tensors::shards_listed_with(paths.empty() ? std::vector{path} : paths);
  std::set<std::filesystem::path> members(paths.begin(), paths.end());
  for (const auto& [shard, names] : listing) {
    if (members.insert(shard).second) paths.push_back(shard);
  }
  if (!members.contains(path)) paths = {path};
  set_ = open_tensor_set(std::move(paths), originals_, options_);
  judge_.use(set_, originals_);
  if (set_.errors.empty()) {
    for (InputError& error : tensors::disagreements(listing, set_.paths, set_.tensors))
      errors_elsewhere_.push_back(std::move(error));
  }
  parts_by_file_.clear();
  for (const std::string& member : set_.paths) parts_by_file_[TextFile::name_for(member)];
  for (const TensorParts& parts : set_.parts) {
    matched_.insert(parts.name);
    parts_by_file_[parts.elements->source->name()].push_back(&parts);
  }
  for (const InputError& error : set_.errors) {
    if (parts_by_file_.contains(error.location().file)) {
      omissions_.push_back({Gap::Kind::shard,
                            {error.location().file},
                            message("it cannot be read: {}", error.cause())});
    } else if (set_.paths.size() > 1) {
      errors_elsewhere_.push_back(error);
    }
  }
  std::set<std::string> holders;
  for (const TensorParts& parts : set_.parts) holders.insert(parts.elements->source->name());
  for (const std::string& holder : holders)
    omissions_.push_back(
        {Gap::Kind::inputs,
         {holder},
         "skipped, since it was not named, though it holds other tensors of the set"});
}

void TensorReplay::use_originals_for(const std::string& path) {
  const std::string wanted = options_.inputs.value_or(tensors::originals_beside(path).value_or(""));
  if (wanted == originals_path_) return;
  report_unmatched();
  set_ = {};
  parts_by_file_.clear();
  originals_path_.clear();
  options_ = stated_;
  originals_ = wanted.empty() ? tensors::Originals{} : open_originals(wanted, options_);
  if (const auto claim = tensors::generated_claim(originals_.tensors)) {
    options_ = with_claim_of_inputs(stated_, *claim, wanted);
    originals_.notes.push_back(message(
        "its inputs were generated for {}, which holds unless an option overrides it", *claim));
  }
  originals_path_ = wanted;
  if (wanted.empty()) return;
  accounted_for_.insert(place_of(wanted));
  for (const auto& [name, tensor] : originals_.tensors)
    accounted_for_.insert(place_of(tensor.source->name()));
  add_omissions_from(wanted, Gap::Kind::inputs);
}

bool TensorReplay::ignores(const std::string& name, const Tensor& stored, FileReport& file) {
  const auto matches = [&](IgnorePatterns& patterns) {
    return patterns.match_name(name) || patterns.match_name(stored.name);
  };
  const bool is_chosen = !report_.only || matches(*report_.only);
  if (!matches(report_.ignore) && is_chosen) return false;
  file.ignored.push_back({stored.source->name(), 0, name});
  return true;
}

void TensorReplay::add_omissions_from(const std::string& path, Gap::Kind kind_of_files) {
  tensors::Omissions omissions = tensors::omissions_from(path);
  errors_elsewhere_.insert(errors_elsewhere_.end(), omissions.errors.begin(),
                           omissions.errors.end());
  for (Gap& gap : omissions.gaps) {
    if (gap.kind == Gap::Kind::file) gap.kind = kind_of_files;
    omissions_.push_back(std::move(gap));
  }
}

void TensorReplay::report_omissions() {
  for (const Tensor& side : set_.side_tensors) accounted_for_.insert(place_of(side.source->name()));
  for (const FileReport& file : report_.files) accounted_for_.insert(place_of(file.path));
  for (const Gap& gap : std::exchange(omissions_, {})) {
    const std::string& path = gap.location.file;
    if (!accounted_for_.insert(place_of(path)).second || report_.ignores_file(path)) continue;
    FileReport& file = report_.files.emplace_back(path);
    file.is_skipped = true;
    file.add_gap(gap);
  }
  std::map<std::filesystem::path, std::size_t> listed;
  for (std::size_t i = 0; i < report_.files.size() && !errors_elsewhere_.empty(); ++i)
    listed[place_of(report_.files[i].path)] = i;
  for (const InputError& error : std::exchange(errors_elsewhere_, {})) {
    const Location& place = error.location();
    if (report_.ignore.match_path(place.file) ||
        (!place.object.empty() && report_.ignore.match_name(place.object)))
      continue;
    const auto [entry, is_new] = listed.try_emplace(place_of(place.file), report_.files.size());
    FileReport& file =
        is_new ? report_.files.emplace_back(place.file) : report_.files[entry->second];
    if (file.error_count == 0) file.add_error(error);
  }
}

void TensorReplay::finish() {
  report_unmatched();
  if (!omissions_.empty() || !errors_elsewhere_.empty()) report_omissions();
  judge_.finish();
}

/// A config calls for every original that it does not tie to another or leave out.
void TensorReplay::report_unmatched(const Tensor& original, FileReport& file) const {
  using Kind = tensors::Declaration::Kind;
  const tensors::Declarations& declarations = set_.declarations;
  const auto declared = declarations.of(original.name);
  const bool is_tied =
      original.name.ends_with("lm_head.weight") &&
      (declarations.ties_word_embeddings || originals_.declarations.ties_word_embeddings);
  Message reason = "only the originals have a tensor of its name";
  if (is_tied) {
    reason = "it is tied to the embedding, and not stored";
  } else if (declared && declared->kind == Kind::cannot_follow) {
    reason = declared->reason;
  } else if (declared && declared->kind == Kind::quantised) {
    return enter_refused(
        original.location(), original.count(),
        "the checkpoint has no counterpart of it, though " + declared->source + " names it", file);
  } else if (!declarations.whole_model_source.empty() && original.count() > 0 &&
             (!declared || declared->kind != Kind::unquantised)) {
    return enter_refused(original.location(), original.count(),
                         "the checkpoint has no counterpart of it, though " +
                             declarations.whole_model_source + " describes the whole model",
                         file);
  }
  enter_unchecked(original.location(), original.count(), reason, file);
}

void TensorReplay::report_unmatched() {
  if (last_file_ && !originals_.is_unnamed) {
    FileReport& file = report_.files[*last_file_];
    for (const auto& [name, tensor] : originals_.tensors) {
      try {
        if (!matched_.contains(name) && !ignores(name, tensor, file))
          report_unmatched(tensor, file);
      } catch (const InputError& error) {
        file.add_error(error);
      }
    }
  }
  matched_.clear();
  last_file_.reset();
}

}  // namespace halfulp::api
