#include "logcrunch/format/format_detector.h"

#include <algorithm>

#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/builtin.h"
#include "logcrunch/format/colour_codes.h"
#include "logcrunch/format/date_inference.h"
#include "logcrunch/format/format_score.h"
#include "logcrunch/format/layer_detection.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/mixed_formats.h"
#include "logcrunch/format/table.h"
#include "logcrunch/format/table_header.h"
#include "logcrunch/format/words.h"

namespace logcrunch {
namespace {

FileFormat make_text_format() {
  auto record_format = std::make_shared<RecordFormat>();
  record_format->name = "text";
  return {record_format};
}

// The cells of such a table are data, and its preamble is measured in the file's own bytes.
bool has_header_row(const RecordFormat& format) {
  const BuiltinFormat* builtin = builtin_formats().find_format(format.name);
  return format.table && (builtin == nullptr || builtin->make_format == nullptr);
}

// For a sample that no format matches well: a format with weight 0, or one whose first record is
// followed mostly by continuation lines.
FileFormat detect_fallback_format(std::string_view sample, const Sample& lines,
                                  std::size_t line_count) {
  for (const BuiltinFormat& builtin : builtin_formats()) {
    if (builtin.weight > 0) continue;
    const std::shared_ptr<RecordFormat> format = builtin.make_format(lines);
    if (count_plausible_records(*format, builtin.required_field, sample) * 3 > line_count)
      return {format};
  }
  if (lines.empty() || !leading_stamp(lines[0])) return make_text_format();
  for (const BuiltinFormat& builtin : builtin_formats()) {
    if (builtin.make_format == nullptr ||
        (builtin.is_candidate != nullptr && !builtin.is_candidate(lines))) {
      continue;
    }
    const std::shared_ptr<RecordFormat> format = builtin.make_format(lines);
    if (format->continuation == Continuation::any &&
        count_plausible_records(*format, builtin.required_field, lines[0]) > 0) {
      return {format};
    }
  }
  return make_text_format();
}

}  // namespace

FormatDetector::FormatDetector(std::string format, std::vector<std::string> columns,
                               const std::optional<std::string>& separator, bool has_year)
    : format_(std::move(format)), columns_(std::move(columns)), has_year_(has_year) {
  separators_ = format_ == "tsv" ? "\t" : ",\t;|";
  if (!columns_.empty() && format_.empty()) separators_ += ' ';
  const std::size_t colon = std::min(format_.find(':'), format_.size());
  const std::string name = format_.substr(0, colon);
  const bool table = name == "csv" || name == "tsv" || (name.empty() && !columns_.empty());
  if (separator) {
    const std::optional<char> byte = separator_byte(*separator);
    if (!byte && table) throw Error("a table's separator (-F) must be one byte");
    separators_ = byte && (table || *byte != ' ') ? std::string(1, *byte) : "";
  }
  if (!columns_.empty() && !table && name != "regex") {
    throw Error("--columns has no effect on --format " + printable(name) +
                "; it is for tables and regex:");
  }
  if (colon < format_.size())
    declared_formats_ = make_declared_formats(name, format_.substr(colon + 1), columns_);
  if (!declared_formats_.empty() || format_.empty() ||
      builtin_formats().find_format(format_) != nullptr)
    return;
  const std::vector<std::string> names = builtin_formats().get_names();
  throw Error("unknown format '" + printable(format_) + "'" + suggest_name(format_, names) +
              "\n  formats: " + join(names, ", ") +
              ",\n  apache:LOGFORMAT, nginx:LOG_FORMAT, log4j:PATTERN, regex:PATTERN");
}

FileFormat FormatDetector::choose(std::string_view sample, const PrefixReader& read_prefix) const {
  // `read_prefix` may invalidate `sample`.
  Arena arena;
  const Cell written = arena.keep(sample);
  sample = remove_colour_codes(written, arena).text();
  FileFormat format = select_format(sample);
  const bool is_coloured = sample.size() < written.size();
  if (is_coloured && has_header_row(*format.record_format)) {
    format = refine_format(select_format(written.text()), written.text(), read_prefix);
  } else {
    format = refine_format(std::move(format), sample, read_prefix);
    if (is_coloured && format.record_format->reader) {
      const std::shared_ptr<RecordFormat> coloured = copy_format(format.record_format);
      coloured->has_colour_codes = true;
      format.record_format = coloured;
    }
  }
  if (!unwraps_envelopes || format_ == "text") return format;
  FileFormat layered = choose_layers(sample, format);
  if (!seeks_requests || !read_prefix || !may_have_later_requests(*layered.record_format))
    return layered;
  const std::string requests = find_request_lines(read_prefix);
  if (requests.empty()) return layered;
  return choose_layers(
      remove_colour_codes(arena.keep(std::string(sample) + '\n' + requests), arena).text(), format);
}

FileFormat FormatDetector::choose_layers(std::string_view sample,
                                         const FileFormat& unwrapped) const {
  SampleDetectors detectors{
      [this](std::string_view text) { return refine_format(select_format(text), text); }};
  if (given()) {
    detectors.detect_format = [this](std::string_view text) {
      return refine_format(detect_format(text), text);
    };
  }
  if (auto format = detect_envelope(sample, unwrapped.record_format, detectors))
    return {std::move(format)};
  FileFormat format = unwrapped;
  if (given()) return format;
  if (auto mixed = attach_companion_formats(sample, unwrapped.record_format, detectors))
    format.record_format = std::move(mixed);
  return format;
}

FileFormat FormatDetector::refine_format(FileFormat format, std::string_view sample,
                                         const PrefixReader& read_prefix) const {
  const RecordFormat& selected = *format.record_format;
  if (!selected.reader) return format;
  const std::string_view records = sample.substr(format.preamble);
  const int year_start = has_year_ ? infer_year_start(selected, records) : 0;
  if (selected.table && !selected.directed)
    format.totals_detector = std::make_shared<TotalsRowDetector>(records, selected.separator);
  const DateOrder date_order = infer_date_order(selected, records, read_prefix);
  if (date_order == DateOrder::year_first && !selected.table) format.guess = Guess::year_first;
  if (date_order == DateOrder::unknown && year_start == 0) return format;
  std::shared_ptr<RecordFormat> refined = copy_format(format.record_format);
  refined->date_order = date_order;
  refined->year_start = year_start;
  format.record_format = std::move(refined);
  return format;
}

FileFormat FormatDetector::select_format(std::string_view sample) const {
  if (!declared_formats_.empty()) return {select_declared_format(declared_formats_, sample)};
  if (!columns_.empty()) return named_table(sample, separators_, columns_);
  if (format_.empty()) return detect_format(sample);
  if (format_ == "text") return make_text_format();
  if (const auto make_format = builtin_formats().find_format(format_)->make_format)
    return {make_format(sample_lines(sample))};
  if (format_ == "w3c") {
    if (std::shared_ptr<const RecordFormat> record_format = make_w3c_format(sample))
      return {std::move(record_format)};
  } else if (std::optional<FoundTable> table = find_table(sample, separators_, true)) {
    return table->format;
  }
  return {make_table_format(format_, format_ == "w3c" ? ' ' : separators_.front(), {}, "")};
}

FileFormat FormatDetector::detect_format(std::string_view sample) const {
  if (std::shared_ptr<const RecordFormat> record_format = make_w3c_format(sample))
    return {std::move(record_format)};
  const std::vector<std::string_view> lines = sample_lines(sample);
  const std::size_t line_count = count_significant_lines(lines);
  std::shared_ptr<RecordFormat> best;
  std::size_t best_score = line_count / 12;  // A few matching lines do not make prose a log.
  for (const BuiltinFormat& builtin : builtin_formats()) {
    if (builtin.make_format == nullptr || best_score >= line_count * builtin.weight ||
        (builtin.is_candidate != nullptr && !builtin.is_candidate(lines))) {
      continue;
    }
    std::shared_ptr<RecordFormat> format = builtin.make_format(lines);
    const std::size_t count = count_plausible_records(*format, builtin.required_field, sample);
    if (count * builtin.weight <= best_score) continue;
    best = std::move(format);
    best_score = count * builtin.weight;
    if (count >= line_count) return {best};
    if (count * 10 >= line_count * 9) break;
  }
  // A table's rows may match a log format, but then its header is the one line that does not.
  const std::optional<FoundTable> table = find_table(sample, separators_, false);
  if (table && count_plausible_records(*table->format.record_format, "", sample) >= best_score)
    return table->format;
  return best ? FileFormat{best} : detect_fallback_format(sample, lines, line_count);
}

}  // namespace logcrunch
