#include "logcrunch/exec/table_scan.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <utility>

#include "logcrunch/exec/streaming_stages.h"
#include "logcrunch/exec/table_collector.h"
#include "logcrunch/plan/scan_binding.h"

namespace logcrunch {
namespace {

// One worker's view of an aggregate's result.
class TableScan {
 public:
  TableScan(const HashAggregate& source, const ExecutionContext& context, BatchSink& sink,
            std::size_t worker, bool computes_totals)
      : compiler_(context.expressions),
        scope_(compiler_, source.get_bound_aggregate()),
        sink_(sink),
        sink_state_(sink.create_local_state(compiler_, worker)),
        totals_(computes_totals ? scope_.get_columns().size() : 0) {
    compiler_.evaluation.batch = &batch_;
  }

  void scan_groups(std::span<const Column> keys, const States& states, const Selection& rows) {
    scope_.set_groups(keys, states);
    batch_.scratch.clear();
    ++compiler_.evaluation.batch_number;
    for (const auto& [column, total] : std::views::zip(scope_.get_columns(), totals_)) {
      if (!column.heading.adds_up) continue;
      const Column& cells = column.node->evaluate(rows);
      Unsigned128 sum = 0;
      for (const std::size_t row : rows)
        sum += cells[row].missing() ? 0 : static_cast<Unsigned128>(cells[row].number());
      total += sum;
    }
    sink_.consume_batch(*sink_state_, rows);
  }

  // Totals only give the rows' shares, so they may wrap around without an error.
  [[nodiscard]] Unsigned128 get_total(std::size_t column) const { return totals_[column]; }

 private:
  ExpressionCompiler compiler_;
  AggregateScope scope_;
  BatchSink& sink_;
  std::unique_ptr<BatchSink::LocalState> sink_state_;
  RecordBatch batch_;
  std::vector<Unsigned128> totals_;
};

// Passes the groups of `source` through `streaming_stages` into `sink`, and finalizes it.
std::deque<TableScan> scan_table(const HashAggregate& source,
                                 std::span<const Stage> streaming_stages, BatchSink& sink,
                                 const ExecutionContext& context, bool computes_totals = false) {
  std::vector<std::unique_ptr<BatchSink>> streaming_sinks;
  BatchSink* first_sink = &sink;
  for (const Stage& stage : streaming_stages | std::views::reverse)
    first_sink = streaming_sinks.emplace_back(make_streaming_sink(stage, *first_sink)).get();
  std::deque<TableScan> scans;
  for (std::size_t worker = 0; worker < source.get_thread_count(); ++worker)
    scans.emplace_back(source, context, *first_sink, worker, computes_totals);
  source.visit_groups(
      [&](std::size_t worker, std::span<Column> keys, const States& states, const Selection& rows) {
        scans[worker].scan_groups(keys, states, rows);
      });
  const GroupLayout& layout = source.get_bound_aggregate().layout;
  if (layout.keys.empty() && source.is_empty()) {
    std::vector<std::uint64_t> empty_state(layout.state_size / sizeof(std::uint64_t));
    Selection one_row;
    one_row.add(0);
    scans[0].scan_groups({}, {reinterpret_cast<char*>(empty_state.data())}, one_row);
  }
  first_sink->finalize();
  return scans;
}

bool is_streaming(const Stage& stage) {
  return std::holds_alternative<FilterStage>(stage) ||
         std::holds_alternative<KeyFilterStage>(stage) ||
         std::holds_alternative<ProjectStage>(stage);
}

}  // namespace

ScanScope::ScanScope(const HashAggregate& source, std::span<const Stage> streaming_stages,
                     const ExecutionContext& context)
    : compiler_(context.expressions), source_scope_(compiler_, source.get_bound_aggregate()) {
  for (const Stage& stage : streaming_stages) {
    if (const auto* project = std::get_if<ProjectStage>(&stage))
      projections_.emplace_back(compiler_, *project, &get_scope());
  }
}

std::unique_ptr<TableCollector> collect_rows(std::shared_ptr<const HashAggregate> source,
                                             std::span<const Stage> stages,
                                             const ExecutionContext& context) {
  const std::span<const Stage> streaming_stages(stages.begin(),
                                                std::ranges::find_if_not(stages, is_streaming));
  const std::span<const Stage> later_stages = stages.subspan(streaming_stages.size());

  ScanScope scope(*source, streaming_stages, context);
  if (!later_stages.empty() && std::holds_alternative<AggregateStage>(later_stages[0])) {
    auto aggregate = std::make_shared<HashAggregate>(
        bind_aggregate(std::get<AggregateStage>(later_stages[0]), scope.get_compiler()), context);
    scan_table(*source, streaming_stages, *aggregate, context);
    source.reset();
    return collect_rows(std::move(aggregate), later_stages.subspan(1), context);
  }
  auto collector =
      std::make_unique<TableCollector>(scope.get_scope(), later_stages, source, context);
  const std::deque<TableScan> scans =
      scan_table(*source, streaming_stages, *collector, context, true);
  Table& table = collector->get_empty_table();
  for (const auto& [column, heading] :
       std::views::zip(scope.get_scope().get_columns(), table.headings)) {
    if (!column.aggregate_column) continue;
    Unsigned128 total = 0;
    for (const TableScan& scan : scans) total += scan.get_total(*column.aggregate_column);
    heading.total = static_cast<Number>(total);
  }
  return collector;
}

Table run_stages(std::shared_ptr<const HashAggregate> source, std::span<const Stage> stages,
                 const ExecutionContext& context) {
  return collect_rows(std::move(source), stages, context)->take_table();
}

void scan_groups(const HashAggregate& source, std::span<const Stage> streaming_stages,
                 BatchSink& sink, const ExecutionContext& context) {
  scan_table(source, streaming_stages, sink, context);
}

Table type_check_pipeline(const Pipeline& pipeline, const ExecutionContext& context) {
  ExecutionContext serial_context = context;
  serial_context.thread_count = 1;
  Table table = run_stages(
      std::make_shared<HashAggregate>(
          bind_record_aggregate(pipeline, context.expressions).aggregate, serial_context),
      std::span(pipeline.stages).subspan(1), serial_context);
  table.cells.clear();
  return table;
}

}  // namespace logcrunch
