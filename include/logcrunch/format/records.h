// The ChunkScanner for a file of one format. Of a format with layers, it reads only the envelope.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "logcrunch/format/chunk_scanner.h"
#include "logcrunch/format/lines.h"

namespace logcrunch {

// Returns whether the lines of `format` are searched for colour codes. Web servers and JSON escape
// control characters, so their logs are spared the search.
bool may_have_colour_codes(const RecordFormat& format);

class RecordScanner final : public ChunkScanner {
 public:
  RecordScanner(const RecordFormat& record_format, const std::vector<std::string>& wanted,
                Grain grain);

  bool next() override;
  RecordBatch& batch() { return batch_; }
  [[nodiscard]] std::span<const std::size_t> get_active_layers() const override;
  RecordBatch& get_batch(std::size_t /*layer*/) override { return batch_; }
  [[nodiscard]] const char* origin(std::size_t row) const override;

  // If set, it is called for each line that is not indented and starts no record, without its
  // colour codes. Only for a format with continuation lines.
  std::function<void(Cell)> visit_continuation;
  // Returns whether a continuation line of the batch kept bytes that clean_line() or
  // remove_colour_codes() would remove, other than the CR of a CRLF.
  [[nodiscard]] bool has_uncleaned_lines() const { return has_uncleaned_lines_; }

 private:
  // A record that has continuation lines. It may become a copy.
  struct Extended {
    std::size_t row;
    Cell first_line;
  };

  void parse_lines(bool has_empty_lines);
  void report_continuation(Cell line);
  void set_aside(Cell line);
  void join_continuations(std::size_t line_count);
  const char* take_trailing_lines(const char* record_end);
  void extend(const Extended& extended);
  void keep_wanted(Selection& rows);

  const RecordFormat& record_format_;
  Grain grain_;
  bool removes_colour_codes_;
  bool has_uncleaned_lines_ = false;
  std::unique_ptr<Reader> reader_;
  std::unique_ptr<LineProbe> probe_;
  std::size_t message_column_;
  RecordBatch batch_;
  Column uncoloured_lines_;
  std::vector<Extended> extended_;
};

}  // namespace logcrunch
