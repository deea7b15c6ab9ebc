// Skips the parts of the inputs that --sorted places outside --since and --until.
//
// The first chunk of a file is always read, so its header and fields are seen as in a full scan.
// The framer decides what else is read, so that does not depend on the progress of the workers.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>

#include "logcrunch/exec/input_set.h"
#include "logcrunch/input/search_index.h"

namespace logcrunch {

// Returns the zone of those times of `format` that state none.
Zone get_input_zone(const RecordFormat& format, const InputOptions& options);

class SortedInput {
 public:
  struct Restriction {
    std::unique_ptr<Framer> framer;
    bool skips_lines = false;  // So the line numbers of the file are unknown.
  };

  // A pipe cannot be read again, so it is ended early only if `may_end_pipe` returns true.
  SortedInput(InputSet& inputs, const ScanSpec& scan, std::function<bool()> may_end_pipe);

  // Wraps `framer`, which is that of the input number `file`. `index` is the result of
  // make_framing_index(). Throws an Error if a probe shows disorder. Any thread may call it.
  Restriction restrict_file(std::size_t file, ChunkSource& source, const FileFormat& format,
                            const std::shared_ptr<SearchIndex>& index,
                            std::unique_ptr<Framer> framer);

  [[nodiscard]] bool has_skipped_records() const { return has_skipped_records_; }

 private:
  class RestrictingFramer;

  // Returns whether the next generation of `file` starts after its sample and before `max_time`.
  bool is_rotated_before(std::size_t file, ChunkSource& source, const FileFormat& format,
                         Number max_time);

  InputSet& inputs_;
  const ScanSpec& scan_;
  std::function<bool()> may_end_pipe_;
  std::map<std::size_t, std::size_t> next_generations_;
  std::atomic<bool> has_skipped_records_ = false;
};

}  // namespace logcrunch
