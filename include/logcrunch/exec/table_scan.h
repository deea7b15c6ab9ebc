// Scans the result of an aggregate as batches, in parallel, and runs further stages on it.
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "logcrunch/exec/hash_aggregate.h"
#include "logcrunch/plan/column_scope.h"

namespace logcrunch {

class TableCollector;

// Binds the columns that reach a sink after `streaming_stages` on the groups of `source`.
class ScanScope {
 public:
  ScanScope(const HashAggregate& source, std::span<const Stage> streaming_stages,
            const ExecutionContext& context);

  ExpressionCompiler& get_compiler() { return compiler_; }
  ColumnScope& get_scope() { return projections_.empty() ? source_scope_ : projections_.back(); }

 private:
  ExpressionCompiler compiler_;
  AggregateScope source_scope_;
  std::deque<ColumnScope> projections_;
};

// Runs `stages` on the groups of the finalized `source`, and returns the collector of the rows.
// Throws a syntax error for an invalid stage, also if `source` is empty.
std::unique_ptr<TableCollector> collect_rows(std::shared_ptr<const HashAggregate> source,
                                             std::span<const Stage> stages,
                                             const ExecutionContext& context);

// Like collect_rows(), but returns the table, which owns its text.
Table run_stages(std::shared_ptr<const HashAggregate> source, std::span<const Stage> stages,
                 const ExecutionContext& context);

// Passes the groups of the finalized `source` through `streaming_stages` into `sink`, and finalizes
// that.
void scan_groups(const HashAggregate& source, std::span<const Stage> streaming_stages,
                 BatchSink& sink, const ExecutionContext& context);

// Runs `pipeline` on no records, and returns its table without rows. Throws a syntax error.
Table type_check_pipeline(const Pipeline& pipeline, const ExecutionContext& context);

}  // namespace logcrunch
