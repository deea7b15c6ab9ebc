#include "logcrunch/commands/compare/segment_rows.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "logcrunch/aggregate/bucket_counts.h"
#include "logcrunch/commands/aggregation.h"
#include "logcrunch/expr/analysis_functions.h"

namespace logcrunch {
namespace {

// Gives the rows of a stored table the columns of a sparse table.
AggregateStage make_regrouping_stage(std::string_view table_name) {
  const Expr count = make_column_reference(compare_table::count);
  Expr record_class = make_column_reference(compare_table::record_class);
  // The mean is in the row's own band, unless a partial has wider bands.
  if (table_name == compare_table::durations) {
    record_class =
        make_fine_band(make_call("/", {make_column_reference(compare_table::extra), count}));
  }
  const Expr bucket_counts = make_call(std::string(bucket_counts_name),
                                       {make_column_reference(compare_table::time),
                                        make_column_reference(compare_table::first_time), count});
  return {{make_term(make_column_reference(compare_table::field)), make_term(record_class),
           make_term(make_column_reference(compare_table::value))},
          {make_term(make_call("sum", {count})), make_term(bucket_counts)}};
}

// Adds up the entries of a group by the buckets of the timeline.
class RowCollector {
 public:
  explicit RowCollector(const ComparisonTimeline& timeline)
      : timeline_(timeline), row_indices_(timeline.size()) {}

  // The rows are valid until the next call.
  std::span<const SegmentRow> collect_rows(std::size_t result_index, Number record_class,
                                           Cell bucket_counts) {
    rows_.clear();
    const double row_class = approximate(record_class);
    visit_bucket_counts(bucket_counts, [&](const BucketCount& entry) {
      const Cell time = entry.get_first_time();
      const std::optional<std::size_t> bucket = timeline_.find_bucket(result_index, time);
      if (!bucket) return;
      std::size_t& index = row_indices_[*bucket];
      if (index >= rows_.size() || rows_[index].bucket != *bucket) {
        index = rows_.size();
        rows_.emplace_back(*bucket, row_class, 0, time);
      }
      SegmentRow& row = rows_[index];
      row.count += static_cast<double>(entry.get_count());
      if (time.number() < row.first_time.number()) row.first_time = time;
    });
    return rows_;
  }

 private:
  const ComparisonTimeline& timeline_;
  std::vector<SegmentRow> rows_;
  std::vector<std::size_t> row_indices_;  // By bucket. An index may be that of an earlier group.
};

}  // namespace

SegmentTable::SegmentTable(std::span<const QueryResult* const> results,
                           const ComparisonTimeline& timeline, const char* name)
    : timeline_(timeline) {
  if (std::ranges::any_of(results, [&](auto* result) { return !result->is_available(name); }))
    return;
  const std::string sparse_name = compare_table::get_sparse_name(name);
  for (std::size_t index = 0; index < results.size(); ++index) {
    const QueryResult& result = *results[index];
    sources_.emplace_back(index, result.get_groups(name).regroup_rows(make_regrouping_stage(name)));
    if (std::ranges::contains(result.get_plan().pipelines, sparse_name, &Pipeline::name))
      sources_.emplace_back(index, result.get_groups(sparse_name));
  }
}

Table SegmentTable::select_keys(std::int64_t error_weight, const std::vector<Stage>& stages) const {
  const Expr records = make_column_reference(count);
  const Expr errors = make_call("*", {records, make_column_reference(record_class)});
  const Expr weight = make_call(
      "+", {make_call("sum", {records}),
            make_call("*", {make_call("sum", {errors}), make_number(whole(error_weight))})});
  std::vector<Stage> all_stages{AggregateStage{
      {make_term(make_column_reference(field)), make_term(make_column_reference(value))},
      {make_term(weight)}}};
  all_stages.append_range(stages);
  Table keys{.headings = {{"field"}, {"value"}}, .key_count = 2};
  for (const GroupedResult& source : sources_ | std::views::values) {
    const Table table = source.read_table(all_stages);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (const Cell key : table.row(row).first(2))
        keys.cells.push_back(key.missing() ? key : store_text(keys, std::string(key.text())));
    }
  }
  return keys;
}

void SegmentTable::visit_groups(const std::vector<Stage>& filters,
                                const std::function<void(const Group&)>& visit) const {
  RowCollector collector(timeline_);
  for (const auto& [result_index, source] : sources_) {
    const Table table = source.read_table(filters);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      const std::span<const Cell> cells = table.row(row);
      if (cells[value].missing()) continue;
      Group group{cells[field].text(), cells[value].text(),
                  cells[record_class].missing() ? 0 : cells[record_class].number()};
      group.rows = collector.collect_rows(result_index, group.record_class, cells[bucket_counts]);
      if (!group.rows.empty()) visit(group);
    }
  }
}

}  // namespace logcrunch
