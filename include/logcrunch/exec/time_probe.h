// Reads only the times of some records of one file, as the scan would compute them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/exec/time_order.h"
#include "logcrunch/format/chunk_scanner.h"
#include "logcrunch/format/framers.h"
#include "logcrunch/input/source.h"
#include "logcrunch/plan/query_plan.h"

namespace logcrunch {

struct FileContext;

// Appends the times among `cells`, the values of `rows` of the current batch of `scanner`, with the
// offsets of their records from `text_start`.
void append_record_times(const Column& cells, const Selection& rows, const ChunkScanner& scanner,
                         const char* text_start, std::vector<RecordTime>& times);

class TimeProbe {
 public:
  TimeProbe(const ScanSpec& scan, ChunkSource& source, const FileFormat& format);
  ~TimeProbe();

  // Returns the times of the first records of the padded `text`, with their offsets in it: those of
  // a few KiB, or of more if these have no time. `text` starts at a record boundary, where `framer`
  // is positioned; it meets the requirements of fork_framer().
  std::vector<RecordTime> read_first_times(std::string_view text,
                                           const std::shared_ptr<Framer>& framer);

 private:
  struct Binding;

  void select_format(const std::shared_ptr<const Framing>& framing);
  std::vector<std::string> bind_layer(std::size_t layer,
                                      const std::shared_ptr<const RecordFormat>& format);
  void append_times(std::string_view records, const char* text_start,
                    std::vector<RecordTime>& times);

  const ScanSpec& scan_;
  std::string padded_path_;
  std::int64_t modification_time_;
  std::vector<FileContext> contexts_;  // As in FormatScan::File.
  std::shared_ptr<const RecordFormat> format_;
  std::vector<std::unique_ptr<Binding>> bindings_;  // By layer of `format_`.
  std::unique_ptr<ChunkScanner> scanner_;
};

}  // namespace logcrunch
