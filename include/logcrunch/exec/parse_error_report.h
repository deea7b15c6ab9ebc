// Accounts for lines, unparsed lines and invalid values in input order, so that nothing is dropped
// without a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "logcrunch/exec/input_set.h"
#include "logcrunch/exec/time_order.h"

namespace logcrunch {

// The errors of one kind, with the first of them.
struct ErrorSummary {
  std::uint64_t count = 0;
  std::uint64_t line = 0;          // From 1.
  std::string text;                // The line, or a description of the error.
  const char* position = nullptr;  // Of the line, while a worker scans its chunk.
};

// What a worker counted in one chunk. Line numbers are relative to the chunk.
struct ChunkStatistics {
  std::shared_ptr<const RecordFormat> format;  // Null for a partial.
  RecordCounts counts;                         // For a partial, those that it stores.
  std::uint64_t skipped_line_count = 0;        // Header lines before the chunk.
  std::uint64_t line_count = 0;
  std::uint64_t ignored_line_count = 0;
  bool has_file_line_numbers = false;  // The line numbers are relative to the file instead.
  bool has_byte_offsets = false;  // Lines were skipped, so they are offsets in the file instead.
  std::vector<RecordTime> time_summary;  // For --sorted; see TimeOrderChecker::get_summary().
  ErrorSummary unparsed;
  std::string unparsed_lines;  // For --unparsed.
  ErrorSummary invalid_values;
  ErrorSummary fatal_error;  // An invalid line of a partial.
};

class ParseErrorReport {
 public:
  ParseErrorReport(InputSet& inputs, bool strict) : inputs_(inputs), strict_(strict) {}

  // Throws the chunk's fatal error, if it has one.
  void add_chunk(std::size_t file, const std::string& name, const ChunkStatistics& chunk);
  void end_file(std::size_t file);
  // Ends the files that are still open, and reports the errors of the whole run.
  void report_errors();

  [[nodiscard]] const ScanStatistics& get_statistics() const { return statistics_; }

 private:
  struct FileState {
    std::uint64_t line_count = 0;
    std::uint64_t ignored_line_count = 0;
    ErrorSummary unparsed;
    std::string unparsed_location;
    std::shared_ptr<const RecordFormat> format;  // At the first unparsed line.
  };

  InputSet& inputs_;
  bool strict_;
  std::map<std::size_t, FileState> files_;
  ScanStatistics statistics_;
  std::uint64_t stored_unparsed_count_ = 0;
  ErrorSummary unparsed_;  // Its text is the location of the first, as is that of the next.
  ErrorSummary invalid_values_;
};

}  // namespace logcrunch
