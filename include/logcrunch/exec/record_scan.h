// The scan of a plan: each chunk goes through the patterns, the parser and the conditions, and the
// remaining records go to a ScanSink.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "logcrunch/exec/field_validator.h"
#include "logcrunch/exec/scan_sink.h"
#include "logcrunch/format/chunk_scanner.h"

namespace logcrunch {

class FormatScan;
class SearchIndex;
class SortedInput;

class RecordScan final : public ChunkTask {
 public:
  // Throws a syntax error for an invalid `scan`.
  RecordScan(InputSet& inputs, const ScanSpec& scan, ScanSink& sink);
  ~RecordScan() override;

  // Reads the inputs and reports parse errors. Throws for a field that no record had. When
  // following, `idle_callback` is called whenever new records have been consumed.
  void run_scan(std::function<void()> idle_callback = {});

  [[nodiscard]] ScanStatistics get_statistics() const;
  [[nodiscard]] std::set<std::string> get_seen_fields() const { return fields_.get_seen_fields(); }

  std::unique_ptr<ChunkSource> take_open_source(std::size_t file) override;
  std::unique_ptr<Framer> begin_file(std::size_t file, ChunkSource& source) override;
  std::unique_ptr<ChunkResult> process_chunk(const Chunk& chunk, std::size_t worker) override;
  Flow consume_result(std::size_t file, ChunkResult& result) override;
  Flow end_file(std::size_t file, const std::string& failure) override;
  void on_idle() override;

 private:
  struct FileState;
  struct Worker;

  [[nodiscard]] Grain choose_grain(const RecordFormat& format) const;
  std::unique_ptr<Framer> make_file_framer(
      const FileFormat& format, std::shared_ptr<const SearchIndex> index = nullptr) const;
  std::shared_ptr<const FileState> find_file(std::size_t file) const;
  std::shared_ptr<FileState> start_file(std::size_t file, ChunkSource& source,
                                        const std::optional<FileFormat>& format,
                                        std::string_view sample);
  std::unique_ptr<Framer> start_framing(std::size_t file, ChunkSource& source,
                                        const FileFormat& format, FileState& state);
  [[nodiscard]] bool has_seen_required_fields() const;
  void search_skipped_records_for_fields();
  FormatScan& get_format_scan(const std::shared_ptr<const RecordFormat>& format,
                              std::size_t worker);
  void scan_records(const Chunk& chunk, std::size_t worker, ScanResult& result);

  InputSet& inputs_;
  const ScanSpec& scan_;
  ScanSink& sink_;
  ScanSink::Requirements requirements_;  // The sink's and the filter's.
  FieldRequirements all_fields_;
  bool parses_records_;
  bool audits_lines_;  // Every line is parsed, also those that the patterns reject.
  bool checks_order_;  // --sorted
  std::unique_ptr<SortedInput> sorted_input_;  // Null unless records may be skipped.
  std::optional<LineMatcher> matcher_;
  FieldValidator fields_;
  ParseErrorReport errors_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::function<void()> idle_callback_;

  mutable std::mutex files_mutex_;
  std::map<std::size_t, std::shared_ptr<const FileState>> files_;

  bool has_read_partial_ = false;
  double scan_seconds_ = 0;
  double serial_seconds_ = 0;
};

}  // namespace logcrunch
