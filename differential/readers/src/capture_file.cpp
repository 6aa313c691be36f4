#include "readers/capture_file.hpp"

#include "ddl/reader.hpp"
#include "ddl/recognition.hpp"
#include "decimal_vectors.hpp"
#include "format/strings.hpp"
#include "hdf5/reader.hpp"
#include "libhdf5_json.hpp"
#include "pairs.hpp"
#include "pairs_columns.hpp"
#include "readers/hdf5_files.hpp"
#include "readers/header.hpp"
#include "readers/inputs_file.hpp"
#include "support/limits.hpp"
#include "support/schema.hpp"
#include "testfloat.hpp"

namespace halfulp {
namespace {

/// Even a broken pairs file shows itself by these, and must be an error, not a file passed over.
bool hints_at_pairs(std::string_view line) {
  if (const auto comment = comment_text(line)) {
    const auto parts = split(*comment, ":=");
    if (parts.size() == 2 && lower_case(parts[0]) == "schema") return is_newer_schema(parts[1]);
    return Keys::find_name(comment->substr(0, comment->find_first_of(":="))).has_value();
  }
  const std::string lowered = lower_case(line);
  for (const std::string_view cell : split(lowered, ",;\t\"")) {
    if (cell == "input" || cell == "output" || cell == "input_value" || cell == "output_value")
      return true;
  }
  return false;
}

std::string why_unknown(std::string_view start) {
  const std::string cause =
      "this is not a capture that verify knows: a pairs file with a header row such as "
      "'input,output', libhdf5 JSON, h5dump DDL, TestFloat lines or decimal vectors";
  return start.find('\0') == std::string_view::npos
             ? cause
             : cause + "; it has NUL bytes, so it is binary, or only partly UTF-16";
}

}  // namespace

CaptureFile::CaptureFile(const std::string& path) : file_(path), kind_(detect()) {
  file_.rewind();
  const Packaging* packaging = packaging_of(file_.start());
  if (kind_ == FileKind::unknown && !likely_origin_ && packaging != nullptr)
    likely_origin_ = packaging->advice_for_captures;
  // One that has lost its signature still gets its own reader's message.
  if ((kind_ == FileKind::unknown || kind_ == FileKind::empty) && !likely_origin_ &&
      is_named_as_hdf5(path))
    kind_ = FileKind::hdf5;
}

FileKind CaptureFile::detect() {
  const std::string_view start = trim(file_.start());
  if (start.starts_with("\x89HDF") || has_hdf5_signature(file_.descriptor())) return FileKind::hdf5;
  if (start.empty()) return FileKind::empty;
  if (contains(start.substr(0, 64), std::string_view("\0", 1))) return FileKind::unknown;
  if (!start.starts_with('{')) return detect_by_lines(Hints::count);
  try {
    json_ = Json::read(file_);
  } catch (const InputError&) {
    if (const FileKind kind = detect_below_log(); kind != FileKind::unknown) return kind;
    throw;
  }
  if (is_libhdf5_json(json_)) return FileKind::libhdf5_json;
  if (ddl::is_inputs_file(json_)) return FileKind::inputs;
  if (json_.find("entries") != nullptr) return FileKind::profile;
  return json_.find("summary") != nullptr && json_.find("failures") != nullptr ? FileKind::report
                                                                               : FileKind::unknown;
}

// A log of JSON lines may stand above the data.
FileKind CaptureFile::detect_below_log() {
  try {
    file_.rewind();
    return detect_by_lines(Hints::do_not_count);
  } catch (const InputError&) {
    return FileKind::unknown;  // What is wrong with it as JSON is the likelier cause.
  }
}

FileKind CaptureFile::detect_by_lines(Hints hints) {
  FileKind best_guess = FileKind::unknown;
  // A date in a title can look like one line of vectors, so a header below it still wins.
  constexpr int convincing_vectors = 10;
  int vectors = 0;
  while (file_.line_number() < limits::title_lines && vectors < convincing_vectors) {
    const auto line = file_.next_line();
    if (!line) break;
    if (ddl::starts_dump(*line)) return FileKind::ddl;
    if (is_decimal_vector(*line)) {
      ++vectors;
      best_guess = FileKind::decimal_vectors;
    } else if (is_testfloat_line(*line) && vectors++ == 0) {
      best_guess = FileKind::testfloat;
    }
    const std::string_view text = comment_text(*line).value_or(*line);
    if (at_line(name(), file_.line_number(), [&] { return PairsColumns::parse(text); }))
      return FileKind::pairs;
    if (hints == Hints::count && vectors == 0 && hints_at_pairs(*line))
      best_guess = FileKind::pairs;
    if (ddl::starts_xml(*line))
      throw file_.error("this is h5dump's XML; dump it again without -x or -u");
    if (!likely_origin_) likely_origin_ = ddl::explain_other_output(*line);
  }
  has_unread_lines_ = file_.line_number() >= limits::title_lines;
  return best_guess;
}

void CaptureFile::read(const ReadOptions& options, Sink& sink) {
  const auto refusal = [&](const Message& cause) { return InputError(name(), 1, cause); };
  if (is_capture(kind_) && !takes_inputs(kind_) && options.inputs_path)
    sink.note(message("{} does not apply to this kind of capture", Option{"inputs"}));
  if (is_capture(kind_) && kind_ != FileKind::ddl && options.precision)
    sink.note(message("{} applies only to DDL", Option{"printf"}));
  if (json_.is(Json::Type::object) && kind_ != FileKind::libhdf5_json) require_known_schema(json_);
  switch (kind_) {
    case FileKind::pairs: read_pairs(file_, options, sink); break;
    case FileKind::libhdf5_json: read_libhdf5_json(json_, options, sink); break;
    case FileKind::ddl: read_ddl(file_, options, sink); break;
    case FileKind::hdf5: read_hdf5(file_, options, sink); break;
    case FileKind::testfloat: read_testfloat(file_, options, sink); break;
    case FileKind::decimal_vectors: read_decimal_vectors(file_, options, sink); break;
    case FileKind::inputs:
      throw refusal(
          "this is an inputs file, with no outputs; name the DDL or HDF5 file that it belongs to");
    case FileKind::profile:
      throw refusal(message("this is a profile; pass it with {}", Option{"profile"}));
    case FileKind::report: throw refusal("this is one of verify's reports, and not a capture");
    case FileKind::empty: throw refusal("the file is empty");
    default:
      if (likely_origin_) throw refusal(std::string(*likely_origin_));
      throw refusal(why_unknown(file_.start()) +
                    (has_unread_lines_ ? "; a header must be within the first 100,000 lines" : ""));
  }
}

void read_into(Sink& sink, const std::string& name, const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    sink.error(error);
  } catch (const std::invalid_argument& error) {
    sink.error({name, 0, cause_of(error)});
  } catch (const std::bad_alloc&) {
    sink.error({name, 0, "there is not enough memory to read it"});
  }
}

}  // namespace halfulp
