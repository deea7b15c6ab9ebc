// Evaluates the keys and arguments of an aggregate on batches, and updates one worker's table.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "logcrunch/exec/dependent_key_cache.h"
#include "logcrunch/exec/key_expander.h"
#include "logcrunch/exec/last_key_cache.h"
#include "logcrunch/exec/number_key_cache.h"
#include "logcrunch/exec/time_bucketer.h"
#include "logcrunch/plan/bound_aggregate.h"

namespace logcrunch {

class AggregateInput {
 public:
  // `keys` has an expression for each key column of `aggregate`. Any further ones are conditions
  // that a row must also meet.
  AggregateInput(ExpressionCompiler& compiler, const BoundAggregate& aggregate,
                 std::span<const Expr> keys, GroupTable& table, TimeSpan& span);

  // Uses a DependentKeyCache if the keys of `parent` determine this one's in the current schema.
  // `parent` must then consume each batch first, and must not move.
  void set_parent(AggregateInput& parent, std::size_t link_offset);

  void consume_batch(const Selection& rows);

 private:
  void evaluate_columns(std::size_t first_index);
  [[nodiscard]] bool has_simple_keys() const { return !expander_ && !bucketer_; }

  GroupTable* table_;
  Node* condition_ = nullptr;
  std::size_t key_count_;
  std::vector<Node*> nodes_;  // The keys, then the arguments.
  std::vector<const Column*> columns_;
  Selection rows_;  // Those of the current batch that were aggregated.

  std::optional<std::size_t> time_key_;
  std::optional<TimeBucketer> bucketer_;
  std::optional<KeyExpander> expander_;
  std::optional<DependentKeyCache> key_cache_;
  std::optional<LastKeyCache> last_key_cache_;
  States states_{};  // Of `rows_`, with a cache or children.
  std::optional<NumberKeyCache> number_key_cache_;
  bool has_parent_condition_ = false;  // So the parent's rows are this one's.
  bool has_children_ = false;          // They need the state of every row.
};

}  // namespace logcrunch
