// One worker's scan of the chunks of one format: the plan compiled for each of its layers.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "logcrunch/exec/field_validator.h"
#include "logcrunch/exec/scan_sink.h"
#include "logcrunch/format/chunk_scanner.h"

namespace logcrunch {

class FormatScan {
 public:
  // What all the formats and workers of a scan share.
  struct Context {
    const ScanSpec& scan;
    ScanSink& sink;
    FieldValidator& fields;
    const FieldRequirements& all_fields;
    bool keeps_order;     // The sink must get the records in input order.
    bool audits_lines;    // Every line is parsed, also those that the patterns reject.
    bool saves_unparsed;  // --unparsed
    bool checks_order;    // --sorted
  };

  struct File {
    // One for each sampled layer, and then one for all others. Their `time` is not set.
    std::span<const FileContext> contexts;
    std::int64_t modification_time;
  };

  FormatScan(const Context& context, std::shared_ptr<const RecordFormat> format, Grain grain,
             std::size_t worker);
  ~FormatScan();

  // `matches` is null without patterns.
  void scan_chunk(const Chunk& chunk, const File& file, const std::vector<LineSpan>* matches,
                  ScanResult& result);

 private:
  struct Binding;

  std::vector<std::string> bind_layer(std::size_t layer,
                                      const std::shared_ptr<const RecordFormat>& format);
  void select_rows(std::size_t layer, const File& file, ChunkStatistics& statistics);
  void check_time_order(std::size_t complete_size, TimeOrderChecker& checker);
  void apply_request_rule(Binding& binding, const RecordBatch& batch);
  void consume_rows(ScanResult& result);
  void count_invalid_values(const Chunk& chunk, ChunkStatistics& statistics);
  void count_unparsed(const Chunk& chunk, ChunkStatistics& statistics);

  Context context_;
  std::shared_ptr<const RecordFormat> format_;
  std::size_t worker_;
  std::vector<std::unique_ptr<Binding>> bindings_;  // By layer; null until it has a record.
  std::unique_ptr<ChunkScanner> scanner_;
  std::unique_ptr<ChunkScanner> auditor_;  // Set if `scanner_` does not parse every line.
  std::uint64_t chunk_number_ = 0;
  const char* chunk_start_ = nullptr;
  std::vector<RecordTime> batch_times_;         // For --sorted, with offsets in the chunk.
  std::vector<const char*> unparsed_requests_;  // The starts of their lines in the chunk.
};

}  // namespace logcrunch
