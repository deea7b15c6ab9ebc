#include "logcrunch/commands/compare/episode.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace logcrunch {
namespace {

// A score of 40 has a chance of 3e-10, which allows for thousands of intervals in each of a
// thousand series. The user's own target is one interval, and a rate of zero has no dispersion.
constexpr double min_score = 40;
constexpr double min_score_from_zero = 34;
constexpr double min_score_of_target = 24;
// A difference in deviance below this is within chance, for one planned comparison.
constexpr double noise_deviance = 9;
constexpr double min_step_deviance = 20;  // At a start that the search chose.
constexpr double min_step_deviance_of_target = 13;
constexpr double min_reference_trials = 20;

double compute_deviance(EventCounts left, EventCounts right) {
  const double rate = (left.events + right.events) / (left.trials + right.trials);
  const auto get_term = [&](EventCounts counts) {
    return counts.events > 0 ? counts.events * std::log(counts.events / (rate * counts.trials)) : 0;
  };
  return 2 * (get_term(left) + get_term(right));
}

// Returns false only if the deviance in the given direction is below `min_deviance`. It needs no
// logarithm, since G is at most twice Pearson's statistic.
bool may_exceed_deviance(EventCounts counts, EventCounts reference, double min_deviance,
                         bool is_rise) {
  const double difference = counts.events * reference.trials - reference.events * counts.trials;
  return (is_rise ? 2 : -2) * difference * std::abs(difference) >=
         min_deviance * counts.trials * reference.trials * (counts.events + reference.events);
}

// Returns whether `counts` is beyond `reference` by `ratio`, in the given direction.
bool exceeds_ratio(EventCounts counts, EventCounts reference, double ratio, bool is_rise) {
  if (!is_rise) std::swap(counts, reference);
  return counts.events > 0 && reference.trials > 0 &&
         counts.events * reference.trials >= ratio * reference.events * counts.trials;
}

// Returns the variance of the counts outside `range` over that of a Poisson process, at least 1.
// It compares adjacent blocks of `block_size` buckets, so a slow trend adds little.
double estimate_dispersion(const RateSeries& series, BucketRange range, std::size_t block_size) {
  double total = 0;
  double pair_count = 0;
  for (const BucketRange side : {BucketRange{0, range.begin - 1}, {range.end + 1, series.size()}}) {
    for (std::size_t begin = side.begin; begin + 2 * block_size <= side.end; begin += block_size) {
      const EventCounts left = series.sum_range({begin, begin + block_size});
      const EventCounts right = series.sum_range({begin + block_size, begin + 2 * block_size});
      const double variance = left.trials * right.trials * (left.events + right.events);
      if (variance <= 0) continue;
      total += std::pow(left.events * right.trials - right.events * left.trials, 2) / variance;
      ++pair_count;
    }
  }
  return std::max(total / std::max(pair_count, 1.0), 1.0);
}

// Returns whether the rate steps at the start of `episode` by the square root of its ratio, or by 3
// times, comparing at most `width` buckets on each side.
bool is_step(const RateSeries& series, const SearchSpace& space, const Episode& episode,
             std::size_t width, double min_deviance = 0) {
  const auto [begin, end] = episode.range;
  if (!space.is_contiguous && begin == space.target_begin && end == series.size()) return true;
  const EventCounts before = series.sum_range({begin - std::min(begin, width), begin});
  const EventCounts after = series.sum_range({begin, std::min(begin + width, end)});
  return exceeds_ratio(after, before, std::sqrt(std::min(episode.ratio, 9.0)), episode.is_rise) &&
         compute_deviance(after, before) >= min_deviance;
}

// The search in one direction.
class EpisodeSearch {
 public:
  EpisodeSearch(const RateSeries& series, const SearchSpace& space, const EpisodeCriteria& criteria,
                const RateSeries* fallback, bool is_rise)
      : series_(series),
        space_(space),
        criteria_(criteria),
        fallback_(fallback),
        min_begin_(space.get_min_begin(series.size())),
        best_{.is_rise = is_rise} {}

  std::optional<Episode> find_significant_episode() {
    search_ranges();
    if (best_.deviance < min_score_of_target) return std::nullopt;
    const std::size_t block_size = std::min(best_.range.size(), series_.size() / 12) / 2;
    dispersion_ = std::max(estimate_dispersion(series_, best_.range, 1),
                           estimate_dispersion(series_, best_.range, std::max(block_size, 1UZ)));
    prefer_whole_target();
    best_.score = best_.deviance / dispersion_;
    double threshold = sum_reference(best_).events == 0 ? min_score_from_zero : min_score;
    if (is_whole_target(best_.range)) threshold = min_score_of_target;
    if (best_.score < threshold || count_recurrences() > criteria_.max_recurrence_count)
      return std::nullopt;
    if (!criteria_.is_local && !is_beyond_gradual_ratio() && !best_.uses_fallback &&
        !is_significant_step(series_, space_, best_))
      return std::nullopt;
    if (criteria_.is_local) extend_end();
    if (criteria_.must_be_sustained && !is_sustained()) return std::nullopt;
    extend_begin();
    return best_;
  }

 private:
  [[nodiscard]] bool is_whole_target(BucketRange range) const {
    return range.begin == space_.target_begin && range.end == series_.size();
  }

  [[nodiscard]] EventCounts sum_reference(const Episode& episode) const {
    return (episode.uses_fallback ? *fallback_ : series_).sum_range(episode.reference);
  }

  // The search favours an interval with few events by chance, so the lower rate is raised by two
  // standard deviations.
  [[nodiscard]] bool is_beyond_gradual_ratio() const {
    EventCounts high = series_.sum_range(best_.range);
    EventCounts low = sum_reference(best_);
    if (!best_.is_rise) std::swap(high, low);
    low.events += 2 * std::sqrt(low.events);
    return std::isfinite(criteria_.min_gradual_ratio) &&
           exceeds_ratio(high, low, criteria_.min_gradual_ratio, true);
  }

  [[nodiscard]] BucketRange choose_reference(BucketRange range) const {
    if (!criteria_.is_local)
      return {0, space_.target_begin > 0 ? space_.target_begin : range.begin};
    if (!space_.is_contiguous && is_whole_target(range)) return {0, range.begin};
    const std::size_t floor = space_.is_contiguous ? 0 : space_.target_begin;
    if (range.size() > space_.horizon || range.begin < floor + 2) return {};
    return {range.begin - std::min(space_.horizon, range.begin - floor), range.begin};
  }

  // Returns whether the reference has hardly any of the trials that the episode's share predicts.
  [[nodiscard]] bool is_new_series(const Episode& episode) const {
    const double trials = series_.sum_range(episode.reference).trials;
    if (trials >= min_reference_trials) return false;
    const double share =
        series_.sum_range(episode.range).trials / fallback_->sum_range(episode.range).trials;
    return share * fallback_->sum_range(episode.reference).trials >=
           min_reference_trials * (trials + 1);
  }

  // Replaces the best episode if `range` meets the criteria with a deviance above `min_deviance`.
  void try_range(BucketRange range, double min_deviance) {
    Episode episode{range, choose_reference(range), best_.is_rise};
    episode.uses_fallback = fallback_ != nullptr && episode.is_rise && is_new_series(episode);
    const EventCounts counts = series_.sum_range(range);
    const EventCounts reference = sum_reference(episode);
    min_deviance = std::max(min_deviance, noise_deviance);
    if (!may_exceed_deviance(counts, reference, min_deviance, episode.is_rise) ||
        !exceeds_ratio(counts, reference, criteria_.min_ratio, episode.is_rise))
      return;
    const auto [low, high] = std::minmax({counts.get_rate(), reference.get_rate()});
    if (high - low < criteria_.min_difference) return;
    episode.deviance = compute_deviance(counts, reference);
    if (episode.deviance <= min_deviance) return;
    episode.ratio = std::min(high / std::max(low, high * 1e-6), 1e6);
    if (criteria_.is_local && !is_step(series_, space_, episode, std::max(space_.horizon / 3, 1UZ)))
      return;
    if (!is_periodic(episode)) best_ = episode;
  }

  void search_ranges() {
    const std::size_t size = series_.size();
    for (std::size_t begin = min_begin_; begin < size; ++begin) {
      for (std::size_t length = 1; begin + length < size; length *= 2)
        try_range({begin, begin + length}, best_.deviance);
      try_range({begin, size}, best_.deviance);
    }
    for (int round = 0; round < 2 && best_.deviance > noise_deviance; ++round) {
      for (std::size_t end = best_.range.begin + 1; end <= size; ++end)
        try_range({best_.range.begin, end}, best_.deviance);
      for (std::size_t begin = min_begin_; begin < best_.range.end; ++begin)
        try_range({begin, best_.range.end}, best_.deviance);
    }
  }

  // An end of the episode that is within chance of the target's end moves there.
  void prefer_whole_target() {
    const double min_deviance =
        best_.deviance - std::min(noise_deviance * dispersion_, best_.deviance / 4);
    try_range({best_.range.begin, series_.size()}, min_deviance);
    if (space_.target_begin > 0) try_range({space_.target_begin, best_.range.end}, min_deviance);
  }

  // Returns whether the series has a similar step a day or a week away.
  [[nodiscard]] bool is_periodic(const Episode& episode) const {
    const std::size_t width = std::min(episode.range.size(), space_.horizon);
    const double ratio = std::sqrt(std::min(episode.ratio, 100.0));
    const auto has_step = [&](std::size_t begin) {
      if (begin < width || begin > series_.size() - width) return false;
      const EventCounts before = series_.sum_range({begin - width, begin});
      const EventCounts after = series_.sum_range({begin, begin + width});
      return exceeds_ratio(after, before, ratio, episode.is_rise) &&
             compute_deviance(after, before) > noise_deviance;
    };
    return std::ranges::any_of(space_.periods, [&](std::size_t period) {
      return has_step(episode.range.begin + period) ||
             (episode.range.begin >= period && has_step(episode.range.begin - period));
    });
  }

  // Returns the events of `range` beyond those at `rate`, in the episode's direction.
  [[nodiscard]] double get_excess(BucketRange range, double rate) const {
    const EventCounts counts = series_.sum_range(range);
    return (counts.events - rate * counts.trials) * (best_.is_rise ? 1 : -1);
  }

  // Counts the separate excursions elsewhere that have at least two fifths of the episode's excess.
  [[nodiscard]] std::size_t count_recurrences() const {
    const std::size_t size = best_.range.size();
    const double min_excess = 0.4 * get_excess(best_.range, sum_reference(best_).get_rate());
    std::size_t count = 0;
    for (std::size_t begin = 1; begin + size <= series_.size(); ++begin) {
      const BucketRange range{begin, begin + size};
      if (range.end + size > best_.range.begin && begin < best_.range.end + size) continue;
      // The neighbours give the rate, so that daily peaks and lasting shifts are excluded.
      const auto exceeds_neighbour = [&](BucketRange neighbour) {
        const EventCounts counts = series_.sum_range(neighbour);
        return counts.trials > 0 && get_excess(range, counts.get_rate()) >= min_excess;
      };
      if (!exceeds_neighbour({begin - std::min(begin, 2 * size), begin}) ||
          !exceeds_neighbour({range.end, std::min(range.end + 2 * size, series_.size())}))
        continue;
      ++count;
      begin += size;
    }
    return count;
  }

  // Returns the rate that separates the episode from its reference.
  [[nodiscard]] double get_boundary_rate() const {
    const auto [low, high] =
        std::minmax({series_.sum_range(best_.range).get_rate(), sum_reference(best_).get_rate()});
    return std::sqrt(std::max(low, high / 16) * high);
  }

  // Most parts of the episode must show the change, so a few bursts do not add up to one.
  [[nodiscard]] bool is_sustained() const {
    const BucketRange range = best_.range;
    if (range.size() < space_.min_sustained_size && !is_whole_target(range)) return false;
    const std::size_t part_count = std::min(range.size(), 7UZ);
    const double rate = get_boundary_rate();
    std::size_t changed_count = 0;
    for (std::size_t part = 0; part < part_count; ++part) {
      const BucketRange buckets{range.begin + range.size() * part / part_count,
                                range.begin + range.size() * (part + 1) / part_count};
      if (get_excess(buckets, rate) > 0) ++changed_count;
    }
    return changed_count * 3 >= part_count * 2;
  }

  // A local search looks no further than the horizon.
  void extend_end() {
    const double rate = get_boundary_rate();
    double max_excess = get_excess(best_.range, rate);
    for (std::size_t end = best_.range.end + 1; end <= series_.size(); ++end) {
      const double excess = get_excess({best_.range.begin, end}, rate);
      if (excess < max_excess) continue;
      max_excess = excess;
      best_.range.end = end;
    }
  }

  // Includes the buckets in which the change had only begun.
  void extend_begin() {
    while (best_.range.begin > min_begin_) {
      Episode earlier = best_;
      --earlier.range.begin;
      earlier.reference.end = std::min(earlier.reference.end, earlier.range.begin);
      const EventCounts counts = series_.sum_range({earlier.range.begin, best_.range.begin});
      const EventCounts reference = sum_reference(earlier);
      if (!exceeds_ratio(counts, reference, 1.3, best_.is_rise) ||
          compute_deviance(counts, reference) < noise_deviance * dispersion_)
        return;
      best_ = earlier;
    }
  }

  const RateSeries& series_;
  const SearchSpace& space_;
  const EpisodeCriteria& criteria_;
  const RateSeries* fallback_;
  std::size_t min_begin_;
  Episode best_;
  double dispersion_ = 1;
};

// A new pod may run normally before it fails. Its own earlier rate is then the reference.
std::optional<Episode> find_rise(const RateSeries& series, const SearchSpace& space,
                                 const EpisodeCriteria& criteria, const RateSeries* fallback) {
  auto rise = EpisodeSearch(series, space, criteria, fallback, true).find_significant_episode();
  if (!rise || !rise->uses_fallback) return rise;
  auto own = EpisodeSearch(series, space, criteria, nullptr, true).find_significant_episode();
  if (!own) return rise;
  const EventCounts earlier = series.sum_range(own->reference);
  const EventCounts others = fallback->sum_range(rise->reference);
  const bool was_abnormal = exceeds_ratio(earlier, others, criteria.min_ratio, true) &&
                            compute_deviance(earlier, others) >= min_score_of_target;
  return was_abnormal ? rise : own;
}

}  // namespace

RateSeries::RateSeries(std::span<const double> events, std::span<const double> trials,
                       const std::vector<bool>& masked)
    : sums_(events.size() + 1) {
  for (std::size_t bucket = 0; bucket < events.size(); ++bucket) {
    sums_[bucket + 1] = sums_[bucket];
    if (!masked.empty() && masked[bucket]) continue;
    sums_[bucket + 1].events += events[bucket];
    sums_[bucket + 1].trials += trials[bucket];
  }
}

std::size_t SearchSpace::get_min_begin(std::size_t bucket_count) const {
  return target_begin > 0 ? target_begin : std::max(bucket_count / 30, 3UZ);
}

bool is_significant_step(const RateSeries& series, const SearchSpace& space,
                         const Episode& episode) {
  const double min_deviance =
      episode.range.begin == space.target_begin ? min_step_deviance_of_target : min_step_deviance;
  return is_step(series, space, episode, space.horizon, min_deviance) ||
         is_step(series, space, episode, 2 * space.horizon, min_deviance);
}

// A change and its recovery are both significant, and the earlier is the incident.
std::optional<Episode> find_episode(const RateSeries& series, const SearchSpace& space,
                                    const EpisodeCriteria& criteria, const RateSeries* fallback) {
  auto earlier = find_rise(series, space, criteria, fallback);
  auto later = EpisodeSearch(series, space, criteria, fallback, false).find_significant_episode();
  if (!earlier || !later) return earlier ? earlier : later;
  if (later->range.begin < earlier->range.begin) std::swap(earlier, later);
  return earlier->deviance * 10 >= later->deviance ? earlier : later;
}

}  // namespace logcrunch
