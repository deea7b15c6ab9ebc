#include "logcrunch/exec/grouped_result.h"

#include <atomic>
#include <mutex>
#include <ranges>

#include "logcrunch/exec/table_collector.h"
#include "logcrunch/exec/table_scan.h"
#include "logcrunch/expr/expr_builder.h"

namespace logcrunch {
namespace {

// Passes the rows of each value of the first column to a TableCollector of its own.
class PartitionCollector final : public BatchSink {
 public:
  using CollectorFactory = std::function<std::unique_ptr<TableCollector>()>;

  PartitionCollector(const ColumnScope& scope, CollectorFactory make_collector)
      : scope_(scope), make_collector_(std::move(make_collector)) {}

  std::unique_ptr<LocalState> create_local_state(ExpressionCompiler& compiler,
                                                 std::size_t worker) override {
    auto state = std::make_unique<State>();
    state->compiler = &compiler;
    state->worker = worker;
    for (std::size_t column = 0; column < scope_.get_columns().size(); ++column)
      state->nodes.push_back(&compiler.compile_value(make_column_reference(column)));
    return state;
  }

  // Groups are in the order of their first records, so a batch has few partitions.
  void consume_batch(LocalState& state, const Selection& rows) override {
    auto& local = static_cast<State&>(state);
    const Column& keys = local.nodes[0]->evaluate(rows);
    Selection remaining_rows = select_present_rows(keys, rows);
    while (!remaining_rows.empty()) {
      const Number key = keys[remaining_rows[0]].number();
      Selection partition_rows;
      Selection other_rows;
      partition_rows.select(
          remaining_rows, [&](std::size_t row) { return keys[row].number() == key; }, other_rows);
      consume_partition(local, key, partition_rows);
      remaining_rows = other_rows;
    }
  }

  void finalize() override {}

  std::map<Number, Table> take_tables() {
    std::map<Number, Table> tables;
    for (auto& [key, partition] : partitions_) {
      partition.collector->finalize();
      Table table = partition.collector->take_table();
      for (const std::vector<Unsigned128>& totals : partition.totals | std::views::values) {
        for (auto [heading, total] : std::views::zip(table.headings, totals))
          heading.total = static_cast<Number>(static_cast<Unsigned128>(heading.total) + total);
      }
      std::vector<Cell> cells;
      for (std::size_t row = 0; row < table.row_count(); ++row)
        cells.append_range(table.row(row).subspan(1));
      table.cells = std::move(cells);
      table.headings.erase(table.headings.begin());
      --table.key_count;
      tables.emplace(key, std::move(table));
    }
    return tables;
  }

 private:
  struct Partition {
    std::unique_ptr<TableCollector> collector;
    // By worker, then by column. They only give the rows' shares, so they may wrap around.
    std::map<std::size_t, std::vector<Unsigned128>> totals;
  };

  struct LocalPartition {
    TableCollector* collector = nullptr;
    std::unique_ptr<LocalState> state;
    std::span<Unsigned128> totals;
  };

  struct State : LocalState {
    ExpressionCompiler* compiler = nullptr;
    std::size_t worker = 0;
    std::vector<Node*> nodes;
    std::map<Number, LocalPartition> partitions;
  };

  void consume_partition(State& local, Number key, const Selection& rows) {
    LocalPartition& partition = local.partitions[key];
    if (partition.collector == nullptr) {
      const std::scoped_lock lock(mutex_);
      Partition& shared = partitions_[key];
      if (!shared.collector) shared.collector = make_collector_();
      partition = {shared.collector.get(),
                   shared.collector->create_local_state(*local.compiler, local.worker),
                   shared.totals.try_emplace(local.worker, local.nodes.size()).first->second};
    }
    for (std::size_t column = 0; column < local.nodes.size(); ++column) {
      if (!scope_.get_columns()[column].heading.adds_up) continue;
      const Column& cells = local.nodes[column]->evaluate(rows);
      for (const std::size_t row : select_present_rows(cells, rows))
        partition.totals[column] += static_cast<Unsigned128>(cells[row].number());
    }
    partition.collector->consume_batch(*partition.state, rows);
  }

  const ColumnScope& scope_;
  CollectorFactory make_collector_;
  std::mutex mutex_;
  std::map<Number, Partition> partitions_;
};

// Passes each batch to several aggregates.
class FanOutSink final : public BatchSink {
 public:
  std::unique_ptr<LocalState> create_local_state(ExpressionCompiler& compiler,
                                                 std::size_t worker) override {
    auto state = std::make_unique<State>();
    for (const auto& aggregate : aggregates)
      state->states.push_back(aggregate->create_local_state(compiler, worker));
    return state;
  }

  void consume_batch(LocalState& state, const Selection& rows) override {
    for (const auto [aggregate, local] :
         std::views::zip(aggregates, static_cast<State&>(state).states)) {
      aggregate->consume_batch(*local, rows);
    }
  }

  void finalize() override {
    for (const auto& aggregate : aggregates) aggregate->finalize();
  }

  std::vector<std::shared_ptr<HashAggregate>> aggregates;

 private:
  struct State : LocalState {
    std::vector<std::unique_ptr<LocalState>> states;
  };
};

}  // namespace

std::vector<Stage> GroupedResult::append_stages(std::span<const Stage> stages) const {
  std::vector<Stage> all_stages = streaming_stages_;
  all_stages.append_range(stages);
  return all_stages;
}

GroupedResult GroupedResult::regroup_rows(AggregateStage stage,
                                          std::span<const Stage> filters) const {
  return regroup_rows(std::span(&stage, 1), filters).front();
}

std::vector<GroupedResult> GroupedResult::regroup_rows(std::span<const AggregateStage> stages,
                                                       std::span<const Stage> filters) const {
  ScanScope scope(*groups_, streaming_stages_, *context_);
  FanOutSink sink;
  std::vector<GroupedResult> results;
  for (const AggregateStage& stage : stages) {
    sink.aggregates.push_back(
        std::make_shared<HashAggregate>(bind_aggregate(stage, scope.get_compiler()), *context_));
    results.emplace_back(sink.aggregates.back(), *context_);
  }
  scan_groups(*groups_, append_stages(filters), sink, *context_);
  return results;
}

bool GroupedResult::has_key_values(std::span<const std::size_t> key_columns) const {
  if (key_columns.empty()) return false;
  std::atomic<bool> has_values = false;
  groups_->visit_groups(
      [&](std::size_t, std::span<Column> keys, const States&, const Selection& rows) {
        for (const std::size_t column : key_columns) {
          if (!select_present_rows(keys[column], rows).empty()) has_values = true;
        }
      });
  return has_values;
}

// Groups stay distinct if every key that `stage` drops is always missing.
std::optional<GroupedResult> GroupedResult::project_rows(const AggregateStage& stage) const {
  // Each scan of spilled groups merges them again.
  if (!streaming_stages_.empty() || groups_->has_spilled()) return std::nullopt;
  const std::size_t key_count = groups_->get_bound_aggregate().stage.keys.size();
  std::vector dropped_keys(std::from_range, std::views::iota(0UZ, key_count));
  ProjectStage projection{stage.keys};
  for (const Term& key : stage.keys) {
    if (key.expr.form != Expr::Form::column ||
        std::erase(dropped_keys, static_cast<std::size_t>(key.expr.number)) == 0) {
      return std::nullopt;
    }
  }
  for (Term output : stage.outputs) {
    output.expr = Expr(output.expr.arguments.at(0));
    if (output.expr.form != Expr::Form::column) return std::nullopt;
    projection.columns.push_back(std::move(output));
  }
  if (has_key_values(dropped_keys)) return std::nullopt;
  GroupedResult result = *this;
  if (stage.condition) result.streaming_stages_.emplace_back(FilterStage{*stage.condition});
  result.streaming_stages_.emplace_back(std::move(projection));
  return result;
}

Table GroupedResult::read_table(const std::vector<Stage>& stages) const {
  return run_stages(groups_, append_stages(stages), *context_);
}

std::map<Number, Table> GroupedResult::read_partitions(const std::vector<Stage>& stages) const {
  ScanScope scope(*groups_, streaming_stages_, *context_);
  PartitionCollector collector(scope.get_scope(), [&] {
    return std::make_unique<TableCollector>(scope.get_scope(), stages, groups_, *context_);
  });
  scan_groups(*groups_, streaming_stages_, collector, *context_);
  return collector.take_tables();
}

void GroupedResult::visit_state(const std::function<void(const char*, std::size_t)>& visit) const {
  const std::size_t offset = groups_->get_bound_aggregate().layout.parts.at(0).offset;
  groups_->visit_groups(
      [&](std::size_t, std::span<Column>, const States& states, const Selection& rows) {
        visit(states[rows[0]] + offset, groups_->get_thread_count());
      });
}

}  // namespace logcrunch
