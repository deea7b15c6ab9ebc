// Feeds one scan to the first aggregate of every pipeline of a plan, and merges partials into them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "logcrunch/exec/hash_aggregate.h"
#include "logcrunch/exec/scan_sink.h"
#include "logcrunch/match/line_matcher.h"
#include "logcrunch/partial/partial_reader.h"

namespace logcrunch {

class AggregateSink final : public ScanSink {
 public:
  // The first stage of one pipeline.
  struct Entry {
    std::shared_ptr<HashAggregate> aggregate;
    FieldRequirements requirements;
    std::optional<std::size_t> parent;
    std::size_t link_offset = 0;  // In the parent's states.
    bool is_incomplete = false;   // Some partial was written without this table.
  };

  // `plan` must outlive the sink. Throws a syntax error for an invalid first stage.
  AggregateSink(const QueryPlan& plan, const ExecutionContext& context);

  [[nodiscard]] Requirements get_requirements() const override;
  std::unique_ptr<BatchSink::LocalState> create_local_state(ExpressionCompiler& compiler,
                                                            const RecordFormat& format,
                                                            std::size_t worker) override;
  void consume_batch(BatchSink::LocalState& state, const Selection& rows,
                     ScanResult& result) override;
  [[nodiscard]] bool accepts_non_requests(const RecordFormat& format) const override;
  void consume_non_requests(BatchSink::LocalState& state, const Selection& rows) override;
  void admit_partial(const std::string& name) override;
  std::vector<std::string> read_partial(const Chunk& chunk, std::size_t worker,
                                        ChunkStatistics& statistics) override;
  // Call it after the scan. Marks the tables that mix an outdated field's values with current ones
  // as incomplete, and returns their names. Throws an Error if such a table is not optional.
  std::vector<std::string> exclude_outdated_tables();
  // Returns the names with which a partial of these tables marks its outdated fields.
  [[nodiscard]] std::set<std::string> list_outdated_markers() const;
  void finalize();

  // In the order of the plan's pipelines.
  [[nodiscard]] const std::vector<Entry>& get_entries() const { return entries_; }
  // For QueryPlan::counts_patterns, in the order of the patterns.
  [[nodiscard]] std::vector<std::uint64_t> get_pattern_counts() const;

 private:
  void spill_if_over_budget(std::size_t worker);

  const QueryPlan& plan_;
  std::vector<Entry> entries_;
  std::vector<HashAggregate*> aggregates_;  // Of the entries.
  std::optional<LineMatcher> pattern_matcher_;
  std::vector<std::vector<std::uint64_t>> pattern_counts_;  // By worker.

  std::atomic<bool> has_log_records_ = false;
  std::mutex mutex_;
  OutdatedFields outdated_fields_;
  std::optional<PartialReader> partial_reader_;
};

}  // namespace logcrunch
