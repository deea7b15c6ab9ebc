// Parses the envelopes of a batch of lines, and yields their payloads.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/format/layered_format.h"

namespace logcrunch {

class EnvelopeReader {
 public:
  using SourceKey = std::array<std::string_view, 2>;

  explicit EnvelopeReader(const LayeredFormat& format);

  // Parses the `rows` of `lines`, which are in text order. Rows that have the envelope remain in
  // get_batch(). `ahead` is as in RecordBatch.
  void read_lines(const Column& lines, const Selection& rows, std::string_view ahead = {});
  // Parses the padded `line` as row 0, and returns whether it has the envelope.
  bool read_line(Cell line);

  // Returns the columns of the own fields `names`, and fills them for the current rows too.
  // Invalidates references to columns, including the result of get_payloads().
  std::vector<std::size_t> request_fields(const std::vector<std::string>& names);
  void set_path(std::string_view path);

  RecordBatch& get_batch() { return batch_; }
  // These are column 0. They have no colour codes.
  Column& get_payloads() { return batch_.fields[0].cells; }
  [[nodiscard]] const Selection& get_partial_rows() const { return partial_rows_; }
  [[nodiscard]] SourceKey get_source_key(std::size_t row) const {
    return {get_source_text(0, row), get_source_text(1, row)};
  }

 private:
  [[nodiscard]] std::string_view get_source_text(std::size_t index, std::size_t row) const {
    return source_columns_[index] == 0 ? ""
                                       : batch_.fields[source_columns_[index]].cells[row].text();
  }
  void parse_rows();

  const LayeredFormat& format_;
  bool removes_colour_codes_ = false;
  std::vector<std::string> requested_fields_;
  std::unique_ptr<Reader> reader_;
  std::array<std::size_t, 2> source_columns_{};  // 0 for none.
  RecordBatch batch_;
  std::size_t row_count_ = 0;  // Rows from here on have no fields.
  Selection partial_rows_;
  std::string path_;
  Arena path_text_;
  std::map<std::string, Cell> path_fields_;
};

}  // namespace logcrunch
