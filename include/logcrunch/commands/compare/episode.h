// Finds the interval in which the rate of a series differs most from its earlier rate.
//
// Every measure is a rate of events per trial: records per second, errors per record, slow requests
// per request. An interval is scored by the Poisson likelihood ratio (the G statistic) against its
// reference, divided by the series' own overdispersion:
//
//   errors   1 0 2 1 0 1 [38 41 35 40] 1 0     reference [0, 6), episode [6, 10), ratio 46
//
// The search tries every start with lengths that double, then refines both ends, in O(n log n).
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace logcrunch {

// Buckets `begin` to `end`, exclusive.
struct BucketRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

struct EventCounts {
  double events = 0;
  double trials = 0;

  [[nodiscard]] double get_rate() const { return trials > 0 ? events / trials : 0; }
};

class RateSeries {
 public:
  // The spans have a value for each bucket. A bucket that is `masked` counts as empty.
  RateSeries(std::span<const double> events, std::span<const double> trials,
             const std::vector<bool>& masked = {});

  [[nodiscard]] std::size_t size() const { return sums_.size() - 1; }
  [[nodiscard]] EventCounts sum_range(BucketRange range) const {
    return {sums_[range.end].events - sums_[range.begin].events,
            sums_[range.end].trials - sums_[range.begin].trials};
  }

 private:
  std::vector<EventCounts> sums_;  // Prefix sums.
};

// How the buckets of all series relate.
struct SearchSpace {
  std::size_t target_begin = 0;  // The first bucket after the baseline; 0 if that is to be found.
  bool is_contiguous = true;     // The target follows the baseline in time.
  std::size_t horizon = 2;       // So many buckets are too few for daily variation to matter.
  std::size_t min_sustained_size = 3;  // A shorter change of volume or share is a burst.
  std::vector<std::size_t> periods;    // Distances at which an ordinary change recurs.

  [[nodiscard]] std::size_t get_min_begin(std::size_t bucket_count) const;
};

struct EpisodeCriteria {
  double min_ratio = 2;
  double min_gradual_ratio = 4;  // Below this ratio, the change must be a step.
  double min_difference = 0;     // Between the rates.
  bool is_local = false;         // The reference is only the horizon before the episode.
  bool must_be_sustained = false;
  std::size_t max_recurrence_count = 4;  // Of similar excursions elsewhere in the series.
};

struct Episode {
  BucketRange range;
  BucketRange reference;
  bool is_rise = true;
  bool uses_fallback = false;  // The reference rate is that of the fallback series.
  double ratio = 1;            // At least 1, also for a fall.
  double deviance = 0;         // The G statistic.
  double score = 0;            // The deviance divided by the overdispersion.
};

// Returns the significant episode of `series`, if any. `fallback`, which may be null, supplies the
// reference rate where `series` has hardly any earlier trials.
std::optional<Episode> find_episode(const RateSeries& series, const SearchSpace& space,
                                    const EpisodeCriteria& criteria,
                                    const RateSeries* fallback = nullptr);

// Returns whether the rate steps at the start of `episode`, by more than chance. The start of a
// gradual change is placed at a random fluctuation, so a ratio alone would not show that.
bool is_significant_step(const RateSeries& series, const SearchSpace& space,
                         const Episode& episode);

}  // namespace logcrunch
