#include "logcrunch/format/records.h"

#include <algorithm>
#include <array>
#include <utility>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/builtin.h"
#include "logcrunch/format/colour_codes.h"
#include "logcrunch/format/indented_lines.h"

namespace logcrunch {
namespace {

// `head` and then `more`, whose line ends become plain newlines.
Cell concatenate(std::string_view head, std::string_view more, Arena& arena) {
  char* copy = arena.allocate(head.size() + more.size());
  std::size_t size = head.copy(copy, head.size());
  for (;;) {
    const std::size_t run = more.copy(copy + size, std::min(more.find("\r\n"), more.size()));
    size += run;
    if (run == more.size()) return {copy, size};
    more.remove_prefix(run + 1);
  }
}

bool needs_cleaning(std::string_view lines) {
  return lines.contains('\0') || has_colour_codes(lines) || lines.ends_with('\r') ||
         lines.contains("\r\r") || lines.contains("\n\xEF\xBB\xBF");
}

}  // namespace

bool may_have_colour_codes(const RecordFormat& format) {
  return format.has_colour_codes || is_fallback_format(format) || format.name == "logfmt" ||
         format.continuation != Continuation::none;
}

RecordScanner::RecordScanner(const RecordFormat& record_format,
                             const std::vector<std::string>& wanted, Grain grain)
    : record_format_(record_format),
      grain_(grain),
      removes_colour_codes_(may_have_colour_codes(record_format)),
      message_column_(
          static_cast<std::size_t>(std::ranges::find(wanted, "message") - wanted.begin())) {
  const bool continued = record_format.continuation != Continuation::none;
  if (!record_format.reader || (grain == Grain::blocks && !continued)) grain_ = Grain::lines;
  batch_.fields.resize(wanted.size());
  if (grain_ == Grain::lines) return;
  reader_ = record_format.reader(wanted);
  if (continued) probe_ = std::make_unique<LineProbe>(record_format);
}

std::span<const std::size_t> RecordScanner::get_active_layers() const {
  static constexpr std::array<std::size_t, 1> layers{0};
  return layers;
}

const char* RecordScanner::origin(std::size_t row) const {
  const auto found = std::ranges::find(extended_, row, &Extended::row);
  return (found == extended_.end() ? batch_.records[row] : found->first_line).data();
}

bool RecordScanner::next() {
  if (rest_.empty()) return false;
  has_uncleaned_lines_ = false;
  batch_.scratch.clear();
  clear_fields(batch_);
  const LineSplit split = split_lines(rest_, record_format_.quoted_after, batch_);
  line_count_ += split.line_count;
  Selection& rows = batch_.rows;
  if (!probe_) keep_wanted(rows);
  if (!reader_) return true;
  const Selection lines = rows;
  parse_lines(split.has_empty_lines);
  if (probe_) {
    join_continuations(lines.size());
  } else if (rows.size() < lines.size()) {
    const auto* record = rows.begin();
    for (const std::size_t row : lines) {
      if (record != rows.end() && *record == row) {
        ++record;
      } else {
        set_aside(batch_.records[row]);
      }
    }
  }
  return true;
}

// The reader sees lines without colour codes, and the batch keeps them as they are written.
void RecordScanner::parse_lines(bool has_empty_lines) {
  Selection& rows = batch_.rows;
  const bool is_coloured =
      removes_colour_codes_ &&
      remove_colour_codes(batch_.records, rows, uncoloured_lines_, batch_.scratch);
  if (is_coloured) batch_.records.swap(uncoloured_lines_);
  if (has_empty_lines || is_coloured)
    rows.select(rows, [&](std::size_t row) { return batch_.records[row].size() > 0; });
  reader_->read(batch_);
  if (is_coloured) batch_.records.swap(uncoloured_lines_);
  batch_.payloads = is_coloured ? &uncoloured_lines_ : nullptr;
}

void RecordScanner::report_continuation(Cell line) {
  if (line.size() > 0 && !is_blank(*line.data()) && visit_continuation)
    visit_continuation(remove_colour_codes(line, batch_.scratch));
}

void RecordScanner::set_aside(Cell line) {
  const std::string_view text = remove_colour_codes(line, batch_.scratch).text();
  if (trim(text).empty() || (record_format_.ignores && record_format_.ignores(text))) {
    ++ignored_count_;
  } else {
    unparsed_.push_back(line.text());
  }
}

// The rows so far are the lines that start records. Only the gaps between them need work.
void RecordScanner::join_continuations(std::size_t line_count) {
  Selection& rows = batch_.rows;
  const Column& lines = batch_.payloads != nullptr ? uncoloured_lines_ : batch_.records;
  Selection strays;
  extended_.clear();
  for (std::size_t row = 0; row < (rows.empty() ? line_count : rows[0]); ++row) strays.add(row);
  // If every line starts a record, only the last can be continued.
  const std::size_t first_index = rows.size() == line_count ? line_count - 1 : 0;
  for (std::size_t index = first_index; index < rows.size(); ++index) {
    const std::size_t head = rows[index];
    const bool last = index + 1 == rows.size();
    const std::size_t limit = last ? line_count : rows[index + 1];
    if (limit == head + 1 && !last) [[likely]] {
      continue;
    }
    const Cell line = batch_.records[head];
    std::size_t row = head + 1;
    while (row < limit && may_continue(record_format_, lines[row]))
      report_continuation(lines[row++]);
    std::size_t last_row = row - 1;
    while (last_row > head && trim(batch_.records[last_row].text()).empty()) --last_row;
    const char* end = batch_.records[last_row].end();
    if (row == line_count) end = take_trailing_lines(end);
    for (; row < limit; ++row) strays.add(row);
    if (end == line.end()) continue;
    extended_.push_back({head, line});
    batch_.records[head] = Cell(std::string_view(line.data(), end));
  }
  for (const std::size_t row : strays) report_continuation(lines[row]);
  if (grain_ == Grain::blocks && !strays.empty()) {
    Selection continuations;
    continuations.select_first(line_count);
    continuations.remove(rows);
    continuations.remove(strays);
    rows.select_first(line_count);
    rows.remove(continuations);
    strays.clear();
  }
  keep_wanted(rows);
  keep_wanted(strays);
  for (const std::size_t row : strays) set_aside(batch_.records[row]);
  for (const Extended& record : extended_) extend(record);
}

// The last record of a batch may go on past the lines that were split.
const char* RecordScanner::take_trailing_lines(const char* record_end) {
  const bool skips_indented_lines = rejects_indented_lines(*reader_);
  for (;;) {
    if (skips_indented_lines) {
      const IndentedLines skipped = measure_indented_lines(rest_);
      rest_.remove_prefix(skipped.size);
      line_count_ += skipped.line_count;
      if (skipped.content_end != nullptr) record_end = skipped.content_end;
    }
    if (rest_.empty()) break;
    std::string_view rest = rest_;
    const Cell line = take_line(rest);
    if (!probe_->may_continue(line) || probe_->starts_record(line)) break;
    report_continuation(line);
    if (!trim(line.text()).empty()) record_end = line.end();
    rest_ = rest;
    ++line_count_;
  }
  return record_end;
}

void RecordScanner::extend(const Extended& extended) {
  const std::size_t row = extended.row;
  Cell& record = batch_.records[row];
  const char* end = std::exchange(record, extended.first_line).end();
  const std::string_view more(record.end(), end);
  const bool has_controls = with_simd([more, end]<class Simd>(Simd) {
    return scan_until(more.data(), end, [](const char* bytes) {
             return either64<Simd>(bytes, '\r', '\x1B') | either64<Simd>(bytes, '\0', '\xEF');
           }) < end;
  });
  if (has_controls && needs_cleaning(more)) has_uncleaned_lines_ = true;
  const bool plain = !has_controls || !more.contains('\r');
  const auto lengthen = [&](Cell& cell) {
    cell = plain && cell.end() == more.data() ? Cell(std::string_view(cell.data(), end))
                                              : concatenate(cell.text(), more, batch_.scratch);
  };
  if (message_column_ < batch_.fields.size()) {
    Cell& message = batch_.fields[message_column_].cells[row];
    lengthen(message);
    if (has_controls) message = remove_colour_codes(message, batch_.scratch);
    batch_.fields[message_column_].filled = true;
  }
  lengthen(record);
}

void RecordScanner::keep_wanted(Selection& rows) {
  if (matches_ == nullptr || rows.empty()) return;
  const auto offset = [&](std::size_t row) {
    return static_cast<std::size_t>(batch_.records[row].data() - text_.data());
  };
  auto match = find_match(batch_.records[rows[0]].data());
  rows.select(rows, [&](std::size_t row) {
    while (match != matches_->end() && match->end < offset(row)) ++match;
    return (match != matches_->end() && match->begin <= offset(row) + batch_.records[row].size()) !=
           invert_;
  });
}

}  // namespace logcrunch
