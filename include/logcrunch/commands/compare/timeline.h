// The buckets that `compare` analyses: those of the baseline, then those of the target.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "logcrunch/commands/compare/compare_plan.h"
#include "logcrunch/commands/compare/episode.h"

namespace logcrunch {

class ComparisonTimeline {
 public:
  // `results` are those of the baseline and of the target, or one for both. Throws Error if the
  // baseline or the target has no records.
  ComparisonTimeline(const ComparisonPlan& plan, std::span<const QueryResult* const> results,
                     const std::function<void(const std::string&)>& report_loss);

  // Returns the bucket of a record of results[result_index] with this time, if it is in one.
  [[nodiscard]] std::optional<std::size_t> find_bucket(std::size_t result_index, Cell time) const;

  [[nodiscard]] std::size_t size() const { return buckets_.size(); }
  // False if the baseline or the target has no times. Each is then one bucket.
  [[nodiscard]] bool has_times() const { return bucket_width_ > 0; }
  [[nodiscard]] Number get_bucket_width() const { return bucket_width_; }
  [[nodiscard]] Number get_bucket_start(std::size_t bucket) const { return buckets_[bucket].start; }
  // Returns the times that the buckets of `range`, which is not empty, cover.
  [[nodiscard]] TimeRange get_time_range(BucketRange range) const {
    return {buckets_[range.begin].covered.begin, buckets_[range.end - 1].covered.end};
  }
  [[nodiscard]] const SearchSpace& get_search_space() const { return space_; }

 private:
  struct Bucket {
    Number start = 0;
    Number end = 0;
    TimeRange covered;  // The part within the log and within the baseline or target.
  };

  // Returns whether a bucket of a partial was left out for lying only partly in `range`.
  bool append_buckets(const ComparisonPlan& plan, TimeRange range, TimeRange log_range);
  void configure_search(const ComparisonPlan& plan);

  std::vector<Bucket> buckets_;
  SearchSpace space_;
  Number bucket_width_ = 0;
  Number time_shift_;
  bool has_two_results_;
};

}  // namespace logcrunch
