#include "logcrunch/commands/report/periods.h"

#include <memory>
#include <string>
#include <unordered_map>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/core/month.h"
#include "logcrunch/core/packing.h"

namespace logcrunch {
namespace {

constexpr Number get_length(Granularity granularity) {
  return granularity == Granularity::week ? 7 * day_length : day_length;
}

// Returns `keys` after the key of the period, which the whole span does not need.
std::vector<Term> prepend_period_key(Granularity granularity, std::vector<Term> keys) {
  if (granularity != Granularity::whole)
    keys.insert(keys.begin(), make_term(make_period_start(granularity, make_column_reference(0))));
  return keys;
}

KeyFilterStage make_exclusion_filter(Granularity granularity,
                                     const PeriodQuery::Exclusion& exclusion) {
  const AggregateStage excluded_keys{
      prepend_period_key(granularity, {make_term(exclusion.source_key)}),
      {make_count_term()},
      exclusion.source_key};
  KeyFilterStage filter{
      .allowed_keys = std::make_shared<Table>(exclusion.source.read_table({excluded_keys})),
      .is_negated = true};
  for (const Term& key : prepend_period_key(granularity, {make_term(exclusion.key)}))
    filter.keys.push_back(key.expr);
  return filter;
}

// Returns the stage that combines the results of `stage` for days, which follow a column of the
// day.
AggregateStage make_rollup_stage(AggregateStage stage) {
  std::size_t column = 1;
  for (Term& key : stage.keys) key.expr = make_column_reference(column++);
  for (Term& output : stage.outputs) output.expr.arguments = {make_column_reference(column++)};
  stage.condition.reset();
  return stage;
}

std::string pack_key(Number period_start, std::span<const Cell> keys,
                     std::span<const Heading> headings) {
  std::string packed;
  append_packed(packed, Cell(period_start), Type::time);
  for (std::size_t index = 0; index < keys.size(); ++index)
    append_packed(packed, keys[index], headings[index].type);
  return packed;
}

}  // namespace

std::string_view get_granularity_name(Granularity granularity) {
  constexpr auto names = std::to_array<std::string_view>({"all", "month", "week", "day"});
  return names[std::to_underlying(granularity)];
}

Expr make_period_start(Granularity granularity, Expr time) {
  if (granularity == Granularity::month)
    return make_internal_call("month_start", {std::move(time)});
  return make_call("bucket", {std::move(time), make_number(get_length(granularity))});
}

PeriodSet::PeriodSet(std::span<const Number> days, bool has_undated_records, const Zone& zone) {
  for (const Granularity granularity : std::span(granularities).subspan(1)) {
    const std::size_t first_index = periods_.size();
    for (const Number day : days) {
      const bool is_first = periods_.size() == first_index;
      if (!is_first && day < periods_.back().end) continue;
      const Zone::Bucket bucket = granularity == Granularity::month
                                      ? find_month(day, zone)
                                      : zone.bucket(day, get_length(granularity));
      Period period{granularity, bucket.start, bucket.end};
      if (!is_first && periods_.back().end == period.start)
        period.previous_index = periods_.size() - 1;
      indices_[{granularity, period.start}] = periods_.size();
      periods_.push_back(period);
    }
    if (periods_.size() == first_index + 1 && !has_undated_records) {
      aliases_.push_back(periods_.back());
      periods_.pop_back();
    } else if (!days.empty()) {
      granularities_.push_back(granularity);
    }
  }
}

PeriodTables PeriodSet::read_tables(const GroupedResult& source, const PeriodQuery& query) const {
  // Longer periods are computed from days, so that keys and the condition are evaluated once. That
  // holds for outputs of sum(), min() and max(), but an exclusion differs between periods.
  std::optional<GroupedResult> days;
  const auto regroup = [&](Granularity granularity) -> std::optional<GroupedResult> {
    if (days && granularity == Granularity::day) return days;
    AggregateStage stage = days ? make_rollup_stage(query.stage) : query.stage;
    if (query.is_over_time) {
      if (granularity == Granularity::whole) return std::nullopt;
      const Expr width = make_number(Period{granularity}.get_bucket_width());
      stage.keys.insert(stage.keys.begin(),
                        make_term(make_call("bucket", {make_column_reference(0), width}), "time"));
    }
    stage.keys = prepend_period_key(granularity, std::move(stage.keys));
    if (granularity == Granularity::day && query.has_daily_source) {
      stage.keys[0].expr = make_column_reference(0);
      if (auto projection = query.exclusion ? std::nullopt : source.project_rows(stage))
        return projection;
    }
    std::vector<Stage> filters;
    if (query.exclusion) filters.emplace_back(make_exclusion_filter(granularity, *query.exclusion));
    return days.value_or(source).regroup_rows(std::move(stage), filters);
  };
  if (granularities_.size() > 1 && !query.is_over_time && !query.exclusion)
    days = regroup(Granularity::day);
  return collect_tables(regroup, query);
}

PeriodTables PeriodSet::collect_tables(const GroupSource& get_groups,
                                       const PeriodQuery& query) const {
  PeriodTables tables(periods_.size());
  const std::vector<Stage> stages{query.sort, LimitStage{query.row_limit}};
  for (const Granularity granularity : granularities_) {
    const std::optional<GroupedResult> groups = get_groups(granularity);
    if (!groups) continue;
    if (granularity == Granularity::whole) {
      tables[0].table = groups->read_table(stages);
      if (tables[0].table.row_count() == 0 && !query.exclusion) break;
      continue;
    }
    // A reducer's partial may have rows for a day that its table of hours lacks.
    for (auto& [start, table] : groups->read_partitions(stages)) {
      if (const auto found = indices_.find({granularity, start}); found != indices_.end())
        tables[found->second].table = std::move(table);
    }
    if (query.reads_previous_values) read_previous_values(granularity, *groups, tables);
  }
  return tables;
}

void PeriodSet::read_previous_values(Granularity granularity, const GroupedResult& groups,
                                     PeriodTables& tables) const {
  std::unordered_map<std::string, Cell> values;
  auto sought_keys = std::make_shared<Table>();
  std::vector<std::size_t> compared_indices;
  for (std::size_t index = 1; index < periods_.size(); ++index) {
    const Period& period = periods_[index];
    const Table& table = tables[index].table;
    if (period.granularity != granularity || table.row_count() == 0) continue;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      const std::span<const Cell> keys = table.row(row).first(table.key_count);
      values[pack_key(period.start, keys, table.headings)] = table.row(row)[table.key_count];
      // The previous period may have this key among the rows that its limit left out.
      if (!period.previous_index || tables[*period.previous_index].table.rows_left_out == 0)
        continue;
      if (sought_keys->headings.empty()) {
        sought_keys->headings = {{"period", Type::time}};
        sought_keys->headings.append_range(std::span(table.headings).first(table.key_count));
      }
      sought_keys->cells.emplace_back(periods_[*period.previous_index].start);
      sought_keys->cells.append_range(keys);
    }
    if (period.previous_index) compared_indices.push_back(index);
  }
  if (sought_keys->row_count() != 0) {
    KeyFilterStage filter{.allowed_keys = sought_keys};
    for (std::size_t column = 0; column < sought_keys->headings.size(); ++column)
      filter.keys.push_back(make_column_reference(column));
    const Table found = groups.read_table({filter});
    for (std::size_t row = 0; row < found.row_count(); ++row) {
      const std::span<const Cell> cells = found.row(row);
      values[pack_key(cells[0].number(), cells.subspan(1, found.key_count - 1),
                      std::span(found.headings).subspan(1))] = cells[found.key_count];
    }
  }
  for (const std::size_t index : compared_indices) {
    auto& [table, previous_values] = tables[index];
    const Number previous_start = periods_[periods_[index].previous_index.value()].start;
    const Cell absent_value = table.headings[table.key_count].adds_up ? Cell(Number{0}) : Cell();
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      const auto found = values.find(
          pack_key(previous_start, table.row(row).first(table.key_count), table.headings));
      previous_values.push_back(found == values.end() ? absent_value : found->second);
    }
  }
}

}  // namespace logcrunch
