// A finalized aggregate that can be read many times: the first aggregate of a pipeline, or one
// computed from that. Its columns are the keys, then the outputs.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "logcrunch/plan/query_plan.h"

namespace logcrunch {

class HashAggregate;
struct ExecutionContext;

class GroupedResult {
 public:
  // `context` must outlive this object and those that it returns.
  GroupedResult(std::shared_ptr<const HashAggregate> groups, const ExecutionContext& context)
      : groups_(std::move(groups)), context_(&context) {}

  // Aggregates the rows that pass `filters`, which are FilterStages and KeyFilterStages.
  [[nodiscard]] GroupedResult regroup_rows(AggregateStage stage,
                                           std::span<const Stage> filters = {}) const;

  // Like regroup_rows() for each of `stages`, in one scan that evaluates shared expressions once.
  [[nodiscard]] std::vector<GroupedResult> regroup_rows(std::span<const AggregateStage> stages,
                                                        std::span<const Stage> filters = {}) const;

  // Returns the result of `stage` as a filter and a projection of these groups, if no two of them
  // can fall into one group of `stage`. Each output must be sum(), min() or max().
  [[nodiscard]] std::optional<GroupedResult> project_rows(const AggregateStage& stage) const;

  // As QueryResult::read_table(), but a result of project_rows() has no valid totals.
  [[nodiscard]] Table read_table(const std::vector<Stage>& stages) const;

  // Runs `stages`, a SortStage and a LimitStage, on the rows of each value of the first key, which
  // is a number or a time. Each table lacks that key, and has its own totals and count of rows left
  // out. Rows without the key are in no table.
  [[nodiscard]] std::map<Number, Table> read_partitions(const std::vector<Stage>& stages) const;

  // For an aggregate without keys: passes the state of its first aggregate call, if it has a group,
  // and the number of threads that `visit` may use.
  void visit_state(
      const std::function<void(const char* state, std::size_t thread_count)>& visit) const;

 private:
  [[nodiscard]] std::vector<Stage> append_stages(std::span<const Stage> stages) const;
  [[nodiscard]] bool has_key_values(std::span<const std::size_t> key_columns) const;

  std::shared_ptr<const HashAggregate> groups_;
  std::vector<Stage> streaming_stages_;  // Every scan of `groups_` starts with these.
  const ExecutionContext* context_;
};

}  // namespace logcrunch
