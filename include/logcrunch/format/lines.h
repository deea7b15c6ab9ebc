// What is and is not part of a line, and which lines start a record.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "logcrunch/format/record_format.h"

namespace logcrunch {

// Without the CRs at its end, or NULs and a byte-order mark at its start. A terminal, or a Windows
// stream in text mode, turns CRLF into CRCRLF. `begin` is padded.
inline Cell clean_line(const char* begin, const char* end) {
  while (end > begin && end[-1] == '\r') [[unlikely]]
    --end;
  if (*begin == '\0' || *begin == '\xEF') [[unlikely]] {
    while (begin < end && *begin == '\0') ++begin;
    if (std::string_view(begin, end).starts_with("\xEF\xBB\xBF")) begin += 3;
  }
  return {begin, static_cast<std::size_t>(end - begin)};
}

// Takes the first line off `text`, which is padded, and cleans it.
Cell take_line(std::string_view& text);

// The cleaned lines of a padded sample, without the blank ones.
std::vector<std::string_view> sample_lines(std::string_view sample, std::size_t most = SIZE_MAX);

struct LineSplit {
  std::size_t line_count = 0;  // More than the rows, if a row has quoted newlines.
  bool has_empty_lines = false;
};

// Moves up to batch_rows cleaned lines from the padded `text`, which is not empty, to the records
// and rows of `batch`. `quoted_after` is as in RecordFormat.
LineSplit split_lines(std::string_view& text, char quoted_after, RecordBatch& batch);

// Makes every field of `batch` missing. Rows from `row_count` on must be so already.
void clear_fields(RecordBatch& batch, std::size_t row_count = batch_rows);

// Whether a line that starts no record belongs to the one before it. A blank line does if a later
// one does. A malformed record does not.
bool may_continue(const RecordFormat& format, Cell line);

// Judges lines one at a time, where a batch would be waste: at the edges of chunks and batches.
class LineProbe {
 public:
  explicit LineProbe(const RecordFormat& record_format)
      : record_format_(record_format), reader_(record_format.reader({})) {}

  bool starts_record(Cell line);
  bool may_continue(Cell line);

 private:
  const RecordFormat& record_format_;
  std::unique_ptr<Reader> reader_;
  RecordBatch batch_;
};

}  // namespace logcrunch
