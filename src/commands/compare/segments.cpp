#include "logcrunch/commands/compare/segments.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/own_fields.h"
#include "logcrunch/core/memory.h"
#include "logcrunch/enrich/pattern_miner.h"
#include "logcrunch/expr/analysis_functions.h"

namespace logcrunch {
namespace {

using Results = std::span<const QueryResult* const>;
using Group = SegmentTable::Group;

constexpr std::size_t max_values_per_field = 300;
constexpr std::size_t max_pattern_count = 3'000;
constexpr std::int64_t min_record_count = 5;  // Fewer can never be significant.
constexpr std::int64_t error_weight = 50;     // In the ranking of a field's values.
constexpr std::int64_t min_burst_size = 3;    // Records of one client in one bucket.
constexpr std::int64_t max_burst_seconds = 600;

// Of fields that account for a change equally well, the earliest is shown. "" is any other field.
constexpr auto field_precedence = std::to_array<std::string_view>(
    {"service", "container", "unit", "process", "", "vhost", "route", "host", "namespace", "pod",
     "logger", "file", "client", "bot", "method", "status", "level", "stream"});

std::ptrdiff_t get_field_rank(const Segment& segment) {
  const bool is_listed = std::ranges::contains(field_precedence, segment.field);
  return std::ranges::find(field_precedence, is_listed ? segment.field : "") -
         field_precedence.begin();
}

// Returns a filter for the groups of all records, and of the values that are common in some result.
KeyFilterStage make_value_filter(const SegmentTable& values) {
  const Expr weight = make_column_reference(2);
  auto allowed = std::make_shared<Table>(values.select_keys(
      error_weight, {FilterStage{make_call(">=", {weight, make_number(whole(min_record_count))})},
                     SortStage{.per_first_key = true}, LimitStage{max_values_per_field, true}}));
  allowed->cells.append_range(std::array{store_text(*allowed, ""), store_text(*allowed, "")});
  return {{make_column_reference(SegmentTable::field), make_column_reference(SegmentTable::value)},
          std::move(allowed)};
}

void read_value_segments(Results results, const ComparisonTimeline& timeline,
                         const SegmentTable& values, SegmentSet& set) {
  std::map<std::pair<std::string, std::string>, Segment> segments;
  const auto get_segment = [&](const Group& group) -> Segment& {
    if (group.field.empty()) return set.total;
    if (group.field != other_pairs_field)
      return segments[{std::string(group.field), std::string(group.value)}];
    const std::size_t separator = group.value.find('\0');
    return segments[{quoted_name(std::string(group.value.substr(0, separator))),
                     std::string(group.value.substr(separator + 1))}];
  };
  const auto add_records = [&](const Group& group) {
    get_segment(group).records.append_range(group.rows);
  };
  const auto add_durations = [&](const Group& group) {
    Segment& segment = get_segment(group);
    segment.durations.append_range(group.rows);
    segment.duration_bounds.insert(approximate(round_down_to_band(group.record_class)));
  };
  const std::vector<Stage> filter{make_value_filter(values)};
  SegmentTable(results, timeline, compare_table::totals).visit_groups({}, add_records);
  values.visit_groups(filter, add_records);
  SegmentTable(results, timeline, compare_table::durations).visit_groups(filter, add_durations);
  for (auto& [key, segment] : segments) {
    std::tie(segment.field, segment.value) = key;
    set.segments.push_back(std::move(segment));
  }
  std::ranges::stable_sort(set.segments, {}, get_field_rank);
}

double sum_counts(std::span<const SegmentRow> rows) {
  return std::ranges::fold_left(rows | std::views::transform(&SegmentRow::count), 0.0, std::plus());
}

void read_pattern_segments(Results results, const ComparisonTimeline& timeline, SegmentSet& set) {
  Arena text;
  std::vector<std::string_view> templates;
  std::vector<SegmentRow> rows;
  std::vector<std::size_t> row_offsets{0};  // The rows of template N end at element N + 1.
  SegmentTable(results, timeline, compare_table::templates)
      .visit_groups({}, [&](const Group& group) {
        templates.push_back(text.keep(group.value).text());
        rows.append_range(group.rows);
        row_offsets.push_back(rows.size());
      });
  std::vector<std::pair<double, Segment>> patterns;
  for (MinedPattern& pattern : mine_patterns(templates, results.front()->get_thread_count())) {
    Segment segment{pattern_field, std::move(pattern.text), true};
    for (const std::size_t index : pattern.template_indices) {
      segment.records.append_range(
          std::span(rows).first(row_offsets[index + 1]).subspan(row_offsets[index]));
    }
    if (const double count = sum_counts(segment.records); count >= min_record_count)
      patterns.emplace_back(count, std::move(segment));
  }
  std::ranges::stable_sort(patterns, std::greater(), [](const auto& entry) { return entry.first; });
  set.segments.append_range(patterns | std::views::take(max_pattern_count) | std::views::values |
                            std::views::as_rvalue);
}

// Marks the short runs of buckets in which the client of `rows` sent a fifth of all records, and
// several times its own average.
void mark_bursts(std::span<const SegmentRow> rows, std::span<const double> totals,
                 std::span<const double> total_errors, std::size_t max_size, SegmentSet& set) {
  const std::size_t size = totals.size();
  const std::vector<double> counts = count_by_bucket(rows, size);
  const std::vector<double> errors = count_by_bucket(rows, size, 1);
  const double mean = sum_counts(rows) / static_cast<double>(size);
  const auto is_heavy = [&](std::size_t bucket) {
    return counts[bucket] * 5 >= totals[bucket] && counts[bucket] >= 4 * mean;
  };
  for (std::size_t begin = 0, end = 0; begin < size; begin = std::max(end, begin + 1)) {
    end = begin;
    while (end < size && counts[end] > 0 && (end > begin || is_heavy(end))) ++end;
    if (end - begin > max_size) continue;
    for (std::size_t bucket = begin; bucket < end; ++bucket) set.has_burst[bucket] = true;
    for (std::size_t bucket = begin; bucket < end; ++bucket) {
      if (errors[bucket] * 2 > total_errors[bucket]) set.has_error_burst[bucket] = true;
    }
  }
}

void find_bursts(const SegmentTable& values, const ComparisonTimeline& timeline, SegmentSet& set) {
  set.has_burst = set.has_error_burst = std::vector<bool>(timeline.size());
  if (!timeline.has_times() || timeline.size() == 0) return;
  const std::vector<double> totals = count_by_bucket(set.total.records, timeline.size());
  const std::vector<double> errors = count_by_bucket(set.total.records, timeline.size(), 1);
  // A fortieth of the mean bucket is a tenth of a quiet one.
  const auto bucket_count = static_cast<double>(timeline.size());
  const auto min_count = std::max(
      min_burst_size, static_cast<std::int64_t>(sum_counts(set.total.records) / bucket_count / 40));
  const FilterStage is_large{make_conjunction(
      {make_call(">=", {make_column_reference(SegmentTable::count), make_number(whole(min_count))}),
       make_call("=", {make_column_reference(SegmentTable::field), make_text("client")})})};
  std::unordered_map<std::string, std::vector<SegmentRow>> rows_by_client;
  values.visit_groups({is_large}, [&](const Group& group) {
    for (const SegmentRow& row : group.rows) {
      if (row.count >= static_cast<double>(min_count) && row.count * 10 >= totals[row.bucket])
        rows_by_client[std::string(group.value)].push_back(row);
    }
  });
  const auto max_size =
      static_cast<std::size_t>(whole(max_burst_seconds) / timeline.get_bucket_width());
  // However brief, a burst may span two buckets.
  for (const auto& rows : rows_by_client | std::views::values)
    mark_bursts(rows, totals, errors, std::max(max_size, 2UZ), set);
}

}  // namespace

std::vector<double> count_by_bucket(std::span<const SegmentRow> rows, std::size_t bucket_count,
                                    double min_class) {
  std::vector<double> counts(bucket_count);
  for (const SegmentRow& row : rows) {
    if (row.record_class >= min_class) counts[row.bucket] += row.count;
  }
  return counts;
}

SegmentSet read_segments(Results results, const ComparisonTimeline& timeline) {
  SegmentSet set;
  const SegmentTable values(results, timeline, compare_table::values);
  read_value_segments(results, timeline, values, set);
  read_pattern_segments(results, timeline, set);
  find_bursts(values, timeline, set);
  return set;
}

}  // namespace logcrunch
