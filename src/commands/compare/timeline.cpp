#include "logcrunch/commands/compare/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "logcrunch/core/error.h"
#include "logcrunch/output/quantity.h"

namespace logcrunch {
namespace {

constexpr std::int64_t max_bucket_count = 25'000;  // In the baseline, and in the target.
constexpr std::int64_t horizon_seconds = 30 * 60;
constexpr std::int64_t min_sustained_seconds = 120;
constexpr std::int64_t always_sustained_seconds = 600;

struct LogExtent {
  std::optional<TimeRange> range;  // Of the records that have a time.
  Number undated_count = 0;
};

LogExtent read_extent(const QueryResult& result) {
  const Table totals = result.read_table(compare_table::totals);
  LogExtent extent;
  for (std::size_t index = 0; index < totals.row_count(); ++index) {
    const std::span<const Cell> row = totals.row(index);
    if (row[compare_table::time].missing()) {
      extent.undated_count += row[compare_table::count].number();
      continue;
    }
    // Many logs have whole seconds, so the last record's second is covered.
    const TimeRange range{whole(whole_part(row[compare_table::first_time].number())),
                          whole(whole_part(row[compare_table::extra].number()) + 1)};
    extent.range = {std::min(extent.range.value_or(range).begin, range.begin),
                    std::max(extent.range.value_or(range).end, range.end)};
  }
  return extent;
}

void require_records(bool has_records, const char* subject) {
  if (!has_records) throw Error(fmt::format("the {} has no selected records to compare", subject));
}

}  // namespace

ComparisonTimeline::ComparisonTimeline(const ComparisonPlan& plan,
                                       std::span<const QueryResult* const> results,
                                       const std::function<void(const std::string&)>& report_loss)
    : time_shift_(plan.time_shift), has_two_results_(results.size() == 2) {
  const LogExtent first = read_extent(*results.front());
  const LogExtent last = has_two_results_ ? read_extent(*results.back()) : first;
  if (plan.form == ComparisonForm::automatic && results.front()->get_statistics().selected == 0)
    return;
  require_records(results.front()->get_statistics().selected > 0, "baseline");
  require_records(results.back()->get_statistics().selected > 0, "target");
  if (!first.range || !last.range) {
    if (!has_two_results_) {
      throw Error(
          "no record has a time; name the format with --format, or compare two logs with "
          "--baseline OLD NEW");
    }
    buckets_.assign(2, {.covered = {0, unit}});
    space_ = {.target_begin = 1, .is_contiguous = false};
    return;
  }
  if (const Number count = first.undated_count + (has_two_results_ ? last.undated_count : 0))
    report_loss(counted(static_cast<std::uint64_t>(count / unit), "record") +
                " without a time left out");
  for (const QueryResult* result : results) {
    bucket_width_ = std::max(
        bucket_width_, plan.bucket_width.value_or(result->get_bucket_width(compare_table::totals)));
  }
  bool omits_bucket = false;
  if (plan.form != ComparisonForm::automatic) {
    TimeRange baseline = plan.baseline;
    if (plan.form == ComparisonForm::against && plan.target.end == TimeRange{}.end) {
      // Without --until, the window ends with the log, rounded up to a bucket.
      const Number size = last.range->end - plan.target.begin + bucket_width_ - 1;
      baseline.end = std::min(baseline.end, baseline.begin + size - size % bucket_width_);
    }
    require_records(last.range->end > plan.target.begin, "target");
    omits_bucket = append_buckets(plan, baseline, *first.range);
    require_records(!buckets_.empty(), "baseline");
    space_.target_begin = buckets_.size();
  }
  omits_bucket = append_buckets(plan, plan.target, *last.range) || omits_bucket;
  require_records(buckets_.size() > space_.target_begin, "target");
  if (omits_bucket) {
    report_loss(
        fmt::format("a partial has totals per {}, so the buckets that a boundary of the "
                    "baseline or target divides are left out",
                    span_text(bucket_width_)));
  }
  configure_search(plan);
}

bool ComparisonTimeline::append_buckets(const ComparisonPlan& plan, TimeRange range,
                                        TimeRange log_range) {
  const TimeRange covered{std::max(range.begin, log_range.begin),
                          std::min(range.end, log_range.end)};
  if ((covered.end - covered.begin) / bucket_width_ > Number{max_bucket_count}) {
    throw Error(
        fmt::format("the comparison has more than {} buckets; give a wider --every, or "
                    "narrow it with --since and --until",
                    max_bucket_count));
  }
  bool omits_bucket = false;
  for (Number time = covered.begin; time < covered.end;) {
    const Zone::Bucket key = plan.query.scan.context.zone.bucket(time - time_shift_, bucket_width_);
    const Number start = key.start + time_shift_;
    const Number end = key.end + time_shift_;
    const bool is_divided =
        std::max(start, log_range.begin) < range.begin || std::min(end, log_range.end) > range.end;
    if (is_divided && !plan.has_exact_ranges) {
      omits_bucket = true;
    } else {
      buckets_.push_back({start, end, {time, std::min(end, covered.end)}});
    }
    time = end;
  }
  return omits_bucket;
}

void ComparisonTimeline::configure_search(const ComparisonPlan& plan) {
  const auto count_buckets = [&](std::int64_t seconds) {
    return static_cast<std::size_t>((whole(seconds) + bucket_width_ - 1) / bucket_width_);
  };
  space_.is_contiguous = plan.form == ComparisonForm::automatic || plan.form == ComparisonForm::at;
  space_.horizon = std::max(count_buckets(horizon_seconds), 2UZ);
  space_.min_sustained_size =
      std::min(std::max(std::min(count_buckets(min_sustained_seconds), size() / 10), 3UZ),
               count_buckets(always_sustained_seconds));
  if (!space_.is_contiguous) {
    space_.periods = {space_.target_begin};
    return;
  }
  space_.periods = {count_buckets(7 * seconds_per_day)};
  if (count_buckets(seconds_per_day) > 1) space_.periods.push_back(count_buckets(seconds_per_day));
}

std::optional<std::size_t> ComparisonTimeline::find_bucket(std::size_t result_index,
                                                           Cell time) const {
  if (!has_times()) return buckets_.empty() ? std::nullopt : std::optional(result_index);
  if (time.missing()) return std::nullopt;
  std::span<const Bucket> buckets = buckets_;
  if (has_two_results_) {
    buckets = result_index == 0 ? buckets.first(space_.target_begin)
                                : buckets.subspan(space_.target_begin);
  }
  if (buckets.empty() || time.number() < buckets.front().start) return std::nullopt;
  // The quotient is the index, unless the buckets have a gap or the zone's offset changes.
  const auto offset = static_cast<std::uint64_t>(time.number() - buckets.front().start);
  const std::size_t index = offset / std::max(static_cast<std::uint64_t>(bucket_width_), 1UL);
  if (index < buckets.size() && time.number() >= buckets[index].start &&
      time.number() < buckets[index].end)
    return static_cast<std::size_t>(&buckets[index] - buckets_.data());
  const auto found = std::ranges::upper_bound(buckets, time.number(), {}, &Bucket::end);
  if (found == buckets.end() || time.number() < found->start) return std::nullopt;
  return static_cast<std::size_t>(&*found - buckets_.data());
}

}  // namespace logcrunch
