#include "logcrunch/exec/aggregate_input.h"

#include <algorithm>
#include <utility>

#include "logcrunch/expr/expr_builder.h"

namespace logcrunch {

AggregateInput::AggregateInput(ExpressionCompiler& compiler, const BoundAggregate& aggregate,
                               std::span<const Expr> keys, GroupTable& table, TimeSpan& span)
    : table_(&table),
      key_count_(aggregate.layout.keys.size()),
      time_key_(aggregate.stage.automatic_time_key) {
  std::vector<Expr> conditions(std::from_range, keys.subspan(key_count_));
  if (aggregate.stage.condition) conditions.insert(conditions.begin(), *aggregate.stage.condition);
  if (!conditions.empty()) condition_ = &compiler.compile_condition(make_conjunction(conditions));
  for (std::size_t index = 0; index < key_count_; ++index) {
    Node& key = compiler.compile_key(keys[index]);
    const Type type = aggregate.layout.keys[index];
    nodes_.push_back(holds_text(key.type) == holds_text(type) ? &key : &compiler.as(type, key));
  }
  for (const BoundAggregate::Argument& argument : aggregate.arguments)
    nodes_.push_back(&compile_argument(argument, compiler));
  columns_.resize(nodes_.size());
  if (time_key_) bucketer_.emplace(compiler.evaluation.zone, span);
  if (std::ranges::any_of(nodes_, [](const Node* node) { return node->expand != nullptr; }))
    expander_.emplace(nodes_);
  if (has_simple_keys())
    last_key_cache_ = LastKeyCache::make_cache(std::span(nodes_).first(key_count_));
  if (has_simple_keys() && key_count_ == 1 && !holds_text(nodes_[0]->type))
    number_key_cache_.emplace();
}

void AggregateInput::set_parent(AggregateInput& parent, std::size_t link_offset) {
  if (!has_simple_keys() || !parent.has_simple_keys()) return;
  const auto follows_parent = [&](const Node* node) {
    return std::ranges::any_of(std::span(parent.nodes_).first(parent.key_count_),
                               [&](const Node* key) { return node->follows(*key); });
  };
  const std::vector keys(std::from_range, std::span(nodes_).first(key_count_));
  if (!std::ranges::all_of(keys, follows_parent)) return;
  parent.has_children_ = true;
  has_parent_condition_ = condition_ != nullptr && condition_ == parent.condition_;
  const bool is_condition_cached =
      condition_ != nullptr && !has_parent_condition_ && follows_parent(condition_);
  key_cache_ = {&parent.states_, &parent.rows_, link_offset, keys,
                is_condition_cached ? std::exchange(condition_, nullptr) : nullptr};
}

void AggregateInput::evaluate_columns(std::size_t first_index) {
  for (std::size_t index = first_index; index < nodes_.size(); ++index)
    columns_[index] = &nodes_[index]->evaluate(rows_);
}

void AggregateInput::consume_batch(const Selection& rows) {
  rows_ = has_parent_condition_ ? *key_cache_->parent_rows : rows;
  if (condition_ != nullptr && !has_parent_condition_) condition_->filter(rows_);
  if (rows_.empty()) return;
  const Columns keys = Columns(columns_).first(key_count_);
  const Columns arguments = Columns(columns_).subspan(key_count_);
  if (key_cache_) {
    key_cache_->locate_groups(*table_, rows_, states_);
  } else if (last_key_cache_) {
    last_key_cache_->locate_groups(*table_, rows_, states_);
  }
  if (key_cache_ || last_key_cache_) {
    evaluate_columns(key_count_);
    return table_->accumulate(states_, arguments, rows_);
  }
  evaluate_columns(0);
  if (has_children_) {
    states_ = table_->locate(keys, rows_);
    return table_->accumulate(states_, arguments, rows_);
  }
  if (bucketer_) {
    const Column& times = *columns_[*time_key_];
    bucketer_->extend_span(times, rows_);
    if (key_count_ == 1 && !expander_ &&
        bucketer_->update_adjacent_buckets(times, arguments, rows_, *table_)) {
      return;
    }
    columns_[*time_key_] = &bucketer_->compute_bucket_starts(times, rows_);
  }
  if (expander_) return expander_->update_table(columns_, rows_, *table_);
  if (number_key_cache_) return number_key_cache_->update_table(*table_, keys, arguments, rows_);
  table_->update(keys, arguments, rows_);
}

}  // namespace logcrunch
