// Turns each measure of a segment into a series of rates, and its episode into a Change.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <utility>

#include "logcrunch/commands/compare/changes.h"
#include "logcrunch/commands/compare/percentiles.h"
#include "logcrunch/core/parallel.h"

namespace logcrunch {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr EpisodeCriteria volume_criteria{
    .min_ratio = 1.8, .is_local = true, .must_be_sustained = true, .max_recurrence_count = 2};
constexpr EpisodeCriteria error_criteria{};
constexpr EpisodeCriteria slow_request_criteria{.min_gradual_ratio = 0, .min_difference = 0.005};
constexpr EpisodeCriteria value_share_criteria{.min_gradual_ratio = infinity,
                                               .min_difference = 0.03,
                                               .must_be_sustained = true,
                                               .max_recurrence_count = 1};
constexpr EpisodeCriteria pattern_share_criteria{
    .min_ratio = 4, .min_gradual_ratio = 20, .must_be_sustained = true, .max_recurrence_count = 1};
constexpr EpisodeCriteria new_pattern_criteria{.min_gradual_ratio = 0, .max_recurrence_count = 1};
constexpr double default_percent = 99;
constexpr double min_default_percentile_ratio = 1.5;  // Below it, another percentile is shown.

// One percentile must move by its ratio. The higher ones vary more by chance.
struct PercentileCriteria {
  double percent;
  double min_step_ratio;
  double min_gradual_ratio;
  double min_request_count = 0;  // In the episode, so that one outlier is not the percentile.
};
constexpr auto percentile_criteria = std::to_array<PercentileCriteria>(
    {{50, 1.5, 3}, {90, 1.5, 3}, {99, 2, 10, 200}, {99.9, 2, infinity, 3'000}});
constexpr double zero_duration = 0.001;            // In a ratio, a duration that was logged as 0.
constexpr std::size_t min_parallel_size = 20'000;  // Segments times buckets.
// A segment's own volume must change this much, or its share only mirrors another's.
constexpr double min_own_volume_ratio = 1.5;
// From this ratio, the first event in the first bucket is probably part of the change.
constexpr double min_ratio_for_exact_time = 5;

// The values of these fields come and go in any log.
bool is_transient(const Segment& segment) {
  return segment.field == "client" || segment.field == "pod" || segment.field == "file";
}

// Returns how many times the duration of `change` rose or fell, in the direction of its episode.
double get_duration_ratio(const Change& change) {
  const double before = change.before == 0 ? zero_duration : change.before;
  const double after = change.after == 0 ? zero_duration : change.after;
  return change.episode.is_rise ? after / before : before / after;
}

// Takes each duration as the start of its band.
std::vector<double> sum_durations(const Segment& segment, std::size_t bucket_count) {
  std::vector<double> sums(bucket_count);
  for (const SegmentRow& row : segment.durations) sums[row.bucket] += row.count * row.record_class;
  return sums;
}

class ChangeDetector {
 public:
  ChangeDetector(const SegmentSet& set, const ComparisonTimeline& timeline)
      : set_(set),
        timeline_(timeline),
        space_(timeline.get_search_space()),
        size_(timeline.size()),
        totals_(count_by_bucket(set.total.records, size_)),
        total_requests_(count_by_bucket(set.total.durations, size_)),
        total_errors_(count_by_bucket(set.total.records, size_, 1)),
        total_latency_(sum_durations(set.total, size_), total_requests_) {
    for (std::size_t bucket = 0; bucket < size_; ++bucket) {
      const TimeRange range = timeline.get_time_range({bucket, bucket + 1});
      seconds_.push_back(approximate(range.end - range.begin));
    }
  }

  // Returns the changes of `segment`. Its volume is tested only if `tests_volume`.
  std::vector<Change> detect_changes(const Segment& segment, bool tests_volume) {
    const std::vector<double> counts = count_by_bucket(segment.records, size_);
    if (&segment != &set_.total && !is_transient(segment)) detect_share(segment, counts);
    if (!segment.is_pattern) {
      if (tests_volume) detect_volume(segment, counts);
      detect_errors(segment, counts);
      detect_latency(segment);
    }
    return std::exchange(changes_, {});
  }

 private:
  // A new pod or version is compared with all earlier records. A rotated file is not new.
  [[nodiscard]] bool allows_fallback(const Segment& segment) const {
    return &segment != &set_.total && segment.field != "file";
  }

  // Describes `episode` by `series`, which has no masked buckets.
  [[nodiscard]] Change make_change(ChangeKind kind, const Segment& segment, const Episode& episode,
                                   const RateSeries& series, const RateSeries& fallback) const {
    const EventCounts counts = series.sum_range(episode.range);
    Change change{kind, &segment, episode};
    change.before =
        (episode.uses_fallback ? fallback : series).sum_range(episode.reference).get_rate();
    change.after = counts.get_rate();
    change.excess = std::abs(counts.events - change.before * counts.trials);
    change.record_fraction = counts.trials / fallback.sum_range(episode.range).trials;
    if (timeline_.has_times()) change.since = Cell(timeline_.get_time_range(episode.range).begin);
    return change;
  }

  // Adds `change`, with the time of its first event among `rows` if that marks its start.
  void add_change(Change change, std::span<const SegmentRow> rows) {
    const Episode& episode = change.episode;
    if (timeline_.has_times() && episode.is_rise && episode.ratio >= min_ratio_for_exact_time) {
      std::optional<Number> first;
      for (const SegmentRow& row : rows) {
        if (row.bucket >= episode.range.begin && row.record_class >= change.min_class)
          first = std::min(first.value_or(row.first_time.number()), row.first_time.number());
      }
      if (first) change.since = Cell(*first);
    }
    changes_.push_back(change);
  }

  void detect_volume(const Segment& segment, std::span<const double> counts) {
    if (!timeline_.has_times()) return;
    auto episode = find_episode({counts, seconds_, set_.has_burst}, space_, volume_criteria);
    // A file that starts or ends was probably rotated.
    if (!episode || (segment.field == "file" && episode->ratio > 1000)) return;
    const RateSeries series(counts, seconds_);
    if (space_.target_begin > 0) {
      // The whole baseline is shown, unless daily variation within it hides the change.
      const double ratio = series.sum_range(episode->range).get_rate() /
                           series.sum_range({0, space_.target_begin}).get_rate();
      if (episode->is_rise ? ratio >= min_own_volume_ratio : ratio <= 1 / min_own_volume_ratio)
        episode->reference = {0, space_.target_begin};
    }
    Change change = make_change(ChangeKind::volume, segment, *episode, series, series);
    change.record_fraction = RateSeries(counts, totals_).sum_range(episode->reference).get_rate();
    add_change(change, segment.records);
  }

  void detect_errors(const Segment& segment, std::span<const double> counts) {
    const std::vector<double> errors = count_by_bucket(segment.records, size_, 1);
    const RateSeries series(errors, counts);
    const EventCounts sums = series.sum_range({0, size_});
    // A value that only errors have, such as an exception's name, is not their cause.
    const bool restates_errors =
        segment.field == "status" || segment.field == "level" || segment.field == "stream" ||
        (&segment != &set_.total && !is_transient(segment) && sums.get_rate() > 0.98);
    if (sums.events == 0 || restates_errors) return;
    const RateSeries fallback(total_errors_, totals_);
    const auto episode =
        find_episode({errors, counts, set_.has_error_burst}, space_, error_criteria,
                     allows_fallback(segment) ? &fallback : nullptr);
    if (!episode) return;
    Change change = make_change(ChangeKind::errors, segment, *episode, series, fallback);
    change.min_class = 1;
    add_change(change, segment.records);
  }

  // Tests the share of requests above each band's start, which shows a slow tail as well as a
  // shift.
  void detect_latency(const Segment& segment) {
    if (segment.durations.empty()) return;
    const std::vector<double> requests = count_by_bucket(segment.durations, size_);
    const RateSeries latency(sum_durations(segment, size_), requests);
    std::optional<Change> best;
    for (const double band : segment.duration_bounds) {
      const RateSeries slow(count_by_bucket(segment.durations, size_, band), requests,
                            set_.has_burst);
      const auto episode =
          find_episode(slow, space_, slow_request_criteria,
                       allows_fallback(segment) ? &get_total_slow_series(band) : nullptr);
      if (!episode || (best && best->episode.deviance >= episode->deviance)) continue;
      const Change change =
          make_change(ChangeKind::latency, segment, *episode, latency, total_latency_);
      if (!moves_percentile(change, slow)) continue;
      best = change;
      best->min_class = band;
    }
    if (best) add_change(choose_percentile(*best), segment.durations);
  }

  // `slow` is the series in which the episode of `change` was found.
  [[nodiscard]] bool moves_percentile(const Change& change, const RateSeries& slow) const {
    const bool is_step =
        change.episode.uses_fallback || is_significant_step(slow, space_, change.episode);
    return std::ranges::any_of(percentile_criteria, [&](const PercentileCriteria& criteria) {
      if (slow.sum_range(change.episode.range).trials < criteria.min_request_count) return false;
      return get_duration_ratio(describe_by_percentile(change, criteria.percent, set_.has_burst)) >=
             (is_step ? criteria.min_step_ratio : criteria.min_gradual_ratio);
    });
  }

  [[nodiscard]] Change describe_by_percentile(Change change, double percent,
                                              const std::vector<bool>& masked = {}) const {
    const Episode& episode = change.episode;
    const Segment& reference = episode.uses_fallback ? set_.total : *change.segment;
    change.percent = percent;
    change.before =
        DurationHistogram(reference.durations, episode.reference, masked).get_percentile(percent);
    change.after =
        DurationHistogram(change.segment->durations, episode.range, masked).get_percentile(percent);
    return change;
  }

  // Describes `change` by the 99th percentile, or else by the one that moved most.
  [[nodiscard]] Change choose_percentile(const Change& change) const {
    Change best = describe_by_percentile(change, default_percent);
    if (get_duration_ratio(best) >= min_default_percentile_ratio) return best;
    for (const PercentileCriteria& criteria : percentile_criteria) {
      const Change other = describe_by_percentile(change, criteria.percent);
      if (get_duration_ratio(other) > get_duration_ratio(best)) best = other;
    }
    return best;
  }

  const RateSeries& get_total_slow_series(double band) {
    if (const auto found = total_slow_series_.find(band); found != total_slow_series_.end())
      return found->second;
    const RateSeries series(count_by_bucket(set_.total.durations, size_, band), total_requests_);
    return total_slow_series_.emplace(band, series).first->second;
  }

  void detect_share(const Segment& segment, std::span<const double> counts) {
    const auto first_bucket = static_cast<std::size_t>(
        std::ranges::find_if(counts, [](double count) { return count > 0; }) - counts.begin());
    const bool may_be_new = first_bucket >= space_.get_min_begin(size_);
    const EpisodeCriteria& pattern_criteria =
        may_be_new ? new_pattern_criteria : pattern_share_criteria;
    const RateSeries masked(counts, totals_, set_.has_burst);
    auto episode =
        find_episode(masked, space_, segment.is_pattern ? pattern_criteria : value_share_criteria);
    if (!episode) return;
    const RateSeries series(counts, totals_);
    const RateSeries volume(counts, seconds_);
    BucketRange& range = episode->range;
    ChangeKind kind = ChangeKind::share;
    if (may_be_new && episode->is_rise &&
        (space_.target_begin > 0 ||
         range.begin <= first_bucket + std::max(range.size() / 2, 3UZ))) {
      kind = ChangeKind::added;
      range.begin = first_bucket;
      if (space_.target_begin == 0) episode->reference.end = first_bucket;
      episode->ratio = infinity;
    } else if (may_be_new && segment.is_pattern) {
      episode = find_episode(masked, space_, pattern_share_criteria);
      if (!episode) return;
    }
    const std::size_t silence_begin = find_silence(counts, episode->range);
    if (!episode->is_rise && silence_begin <= episode->range.begin + episode->range.size() / 4) {
      kind = ChangeKind::gone;
      episode->range.begin = silence_begin;
    }
    const Change own = make_change(kind, segment, *episode, volume, volume);
    const auto [low, high] =
        episode->is_rise ? std::pair(own.before, own.after) : std::pair(own.after, own.before);
    if (timeline_.has_times() && high < low * min_own_volume_ratio) return;
    Change change = make_change(kind, segment, *episode, series, series);
    change.excess = own.excess;
    if (kind == ChangeKind::added) change.after = series.sum_range({first_bucket, size_}).events;
    if (kind == ChangeKind::gone) change.before = series.sum_range(episode->reference).events;
    add_change(change, segment.records);
  }

  // Returns the bucket of `range` from which it has no records.
  static std::size_t find_silence(std::span<const double> counts, BucketRange range) {
    while (range.end > range.begin && counts[range.end - 1] == 0) --range.end;
    return range.end;
  }

  const SegmentSet& set_;
  const ComparisonTimeline& timeline_;
  const SearchSpace& space_;
  std::size_t size_;
  std::vector<double> totals_;
  std::vector<double> total_requests_;  // The records that have a duration.
  std::vector<double> total_errors_;
  std::vector<double> seconds_;
  RateSeries total_latency_;
  std::map<double, RateSeries> total_slow_series_;  // By band.
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> detect_changes(const SegmentSet& set, const ComparisonTimeline& timeline,
                                   std::size_t thread_count) {
  if (set.segments.size() * timeline.size() < min_parallel_size) thread_count = 1;
  std::vector<ChangeDetector> detectors(thread_count, {set, timeline});
  std::vector<Change> changes = detectors[0].detect_changes(set.total, true);
  const bool has_volume_change = std::ranges::contains(changes, ChangeKind::volume, &Change::kind);
  std::vector<std::vector<Change>> changes_by_segment(set.segments.size());
  for_each_index(thread_count, set.segments.size(), [&](std::size_t index, std::size_t worker) {
    changes_by_segment[index] =
        detectors[worker].detect_changes(set.segments[index], has_volume_change);
  });
  changes.append_range(changes_by_segment | std::views::join);
  return changes;
}

std::vector<double> list_chart_values(const Change& change, std::size_t bucket_count) {
  const Segment& segment = *change.segment;
  if (change.kind != ChangeKind::latency)
    return count_by_bucket(segment.records, bucket_count, change.min_class);
  return list_percentiles(segment.durations, bucket_count, change.percent);
}

}  // namespace logcrunch
