// Percentiles of durations that are counted in bands. Each is the start of the band that holds the
// nearest rank, so it is at most 12.5% below the exact value.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "logcrunch/commands/compare/segment_rows.h"

namespace logcrunch {

class DurationHistogram {
 public:
  DurationHistogram() = default;
  // Counts the rows in `range`, apart from those in a `masked` bucket.
  DurationHistogram(std::span<const SegmentRow> rows, BucketRange range,
                    const std::vector<bool>& masked = {});

  void add_row(const SegmentRow& row) { counts_[row.record_class] += row.count; }
  // Returns NaN if there are no durations. `percent` has at most one decimal.
  [[nodiscard]] double get_percentile(double percent) const;

 private:
  std::map<double, double> counts_;  // By the start of the band.
};

// Returns the percentile of each of `bucket_count` buckets.
std::vector<double> list_percentiles(std::span<const SegmentRow> rows, std::size_t bucket_count,
                                     double percent);

}  // namespace logcrunch
