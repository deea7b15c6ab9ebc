#include "logcrunch/commands/compare/percentiles.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <ranges>

namespace logcrunch {

DurationHistogram::DurationHistogram(std::span<const SegmentRow> rows, BucketRange range,
                                     const std::vector<bool>& masked) {
  const auto has_same_band = [](const SegmentRow& left, const SegmentRow& right) {
    return left.record_class == right.record_class;
  };
  for (const auto band_rows : rows | std::views::chunk_by(has_same_band)) {
    SegmentRow total{.record_class = band_rows.front().record_class};
    for (const SegmentRow& row : band_rows) {
      const bool is_masked = !masked.empty() && masked[row.bucket];
      if (row.bucket >= range.begin && row.bucket < range.end && !is_masked)
        total.count += row.count;
    }
    if (total.count > 0) add_row(total);
  }
}

double DurationHistogram::get_percentile(double percent) const {
  const double total = std::ranges::fold_left(counts_ | std::views::values, 0.0, std::plus());
  // The product is a whole number, so the rank has no rounding error.
  double rank = std::ceil(total * std::round(percent * 10) / 1000);
  for (const auto& [band, count] : counts_) {
    rank -= count;
    if (rank <= 0) return band;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

std::vector<double> list_percentiles(std::span<const SegmentRow> rows, std::size_t bucket_count,
                                     double percent) {
  std::vector<DurationHistogram> histograms(bucket_count);
  for (const SegmentRow& row : rows) histograms[row.bucket].add_row(row);
  return {std::from_range, histograms | std::views::transform([&](const auto& histogram) {
                             return histogram.get_percentile(percent);
                           })};
}

}  // namespace logcrunch
