// The merged groups of an aggregating plan. Reading them does not consume them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/table_pages.h"
#include "logcrunch/exec/grouped_result.h"
#include "logcrunch/exec/run_options.h"
#include "logcrunch/plan/query_plan.h"

namespace logcrunch {

class AggregateSink;
class RowSink;
class TableCollector;
struct ExecutionContext;

class QueryResult {
 public:
  // The first three arguments must outlive the result, and `sink` must be finalized.
  QueryResult(const QueryPlan& plan, const AggregateSink& sink, const ExecutionContext& context,
              const ScanStatistics& statistics, std::set<std::string> seen_fields);

  // Runs the remaining stages of the pipeline `name`, and then `more_stages`. The table owns its
  // text. Throws a syntax error for an invalid stage.
  [[nodiscard]] Table read_table(std::string_view name, std::vector<Stage> more_stages = {}) const;
  // Like read_table(), but rows that have spilled are streamed to `output`, and then it returns
  // nothing.
  struct StreamOptions {
    // If set, it gets the rows that have spilled, instead of `output`.
    std::function<void(const Table&, const PageReader&)> write_pages;
    bool encodes_lists = false;  // Columns of values() get Heading::is_list.
  };
  [[nodiscard]] std::optional<Table> read_or_stream_table(std::string_view name,
                                                          std::vector<Stage> more_stages,
                                                          const StreamOptions& options,
                                                          RowSink& output) const;
  // Returns the groups of the first aggregate of the pipeline `name`.
  [[nodiscard]] GroupedResult get_groups(std::string_view name) const;
  // Returns the columns that read_table(name) has, without computing any row.
  [[nodiscard]] Table read_headings(std::string_view name) const;

  // Returns whether the fields of an optional pipeline occurred, and no partial lacked its table.
  [[nodiscard]] bool is_available(std::string_view name) const;
  // Returns whether some record had the parsed field `name`, which the plan reads.
  [[nodiscard]] bool has_seen_field(const std::string& name) const {
    return seen_fields_.contains(name);
  }
  // Returns the bucket width of the pipeline's automatic time key.
  [[nodiscard]] Number get_bucket_width(std::string_view name) const;
  // For QueryPlan::counts_patterns, in the order of the patterns.
  [[nodiscard]] std::vector<std::uint64_t> get_pattern_counts() const;
  [[nodiscard]] const ScanStatistics& get_statistics() const { return statistics_; }
  [[nodiscard]] const QueryPlan& get_plan() const { return plan_; }
  // Returns the number of threads that work on the result may use.
  [[nodiscard]] std::size_t get_thread_count() const;

  void write_partial(const ByteSink& sink) const;

 private:
  [[nodiscard]] std::size_t find_pipeline(std::string_view name) const;
  [[nodiscard]] std::unique_ptr<TableCollector> run_pipeline(std::string_view name,
                                                             std::vector<Stage> more_stages,
                                                             const ExecutionContext& context) const;
  void resolve_key_headings(std::size_t pipeline, Table& table) const;

  const QueryPlan& plan_;
  const AggregateSink& sink_;
  const ExecutionContext& context_;
  ScanStatistics statistics_;
  std::set<std::string> seen_fields_;
};

}  // namespace logcrunch
