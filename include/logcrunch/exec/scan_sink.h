// The first stage of a plan. Besides batches, it sees the chunks and files that they come from.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>

#include "logcrunch/exec/batch_sink.h"
#include "logcrunch/exec/parse_error_report.h"
#include "logcrunch/exec/pipeline.h"

namespace logcrunch {

struct ScanResult : ChunkResult {
  ChunkStatistics statistics;
};

class ScanSink {
 public:
  struct Requirements {
    FieldRequirements required;        // A field of these that no record has is an error.
    FieldRequirements optional;        // These are read where a file has them.
    bool needs_whole_records = false;  // Continuation lines join their record even without parsing.
    bool has_small_results = false;    // Many chunks' results may wait for their turn.
    bool is_live = false;              // Output is due as soon as a pipe pauses.
  };

  virtual ~ScanSink() = default;

  [[nodiscard]] virtual Requirements get_requirements() const = 0;

  // As in BatchSink, for records of `format`.
  virtual std::unique_ptr<BatchSink::LocalState> create_local_state(ExpressionCompiler& compiler,
                                                                    const RecordFormat& format,
                                                                    std::size_t worker) = 0;
  // Called by a worker before the batches of `chunk`.
  virtual std::unique_ptr<ScanResult> create_result(const Chunk& /*chunk*/) {
    return std::make_unique<ScanResult>();
  }
  virtual void consume_batch(BatchSink::LocalState& state, const Selection& rows,
                             ScanResult& result) = 0;

  // If this returns true for a layer, consume_non_requests() gets its records that pass the filter
  // but that RequestFilter rejects.
  [[nodiscard]] virtual bool accepts_non_requests(const RecordFormat& /*format*/) const {
    return false;
  }
  virtual void consume_non_requests(BatchSink::LocalState& /*state*/, const Selection& /*rows*/) {}

  // These two are called one at a time, in input order.
  virtual Flow commit_result(ScanResult& /*result*/) { return Flow::proceed; }
  virtual void end_file(const RecordFormat& /*first_format*/) {}

  // Throws if the partial `name` cannot be an input. Any thread may call it.
  virtual void admit_partial(const std::string& name) = 0;
  // Returns the names of the fields that the partial's logs had.
  virtual std::vector<std::string> read_partial(const Chunk& /*chunk*/, std::size_t /*worker*/,
                                                ChunkStatistics& /*statistics*/) {
    return {};
  }
};

}  // namespace logcrunch
