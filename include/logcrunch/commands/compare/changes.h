// The significant changes of the segments, and the few of them that are shown.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "logcrunch/commands/compare/segments.h"

namespace logcrunch {

// In the order of rows that begin in the same bucket.
enum class ChangeKind : std::uint8_t { errors, latency, volume, added, gone, share };

inline constexpr std::array<std::string_view, 6> change_kind_names{"errors", "latency", "volume",
                                                                   "new",    "gone",    "share"};

struct Change {
  ChangeKind kind = ChangeKind::volume;
  const Segment* segment = nullptr;
  Episode episode;
  double min_class = 0;  // The records of this class or above are the episode's events.
  // Records per second for volume, a percentile in seconds for latency, a count for added and gone,
  // and otherwise a fraction.
  double before = 0;
  double after = 0;
  double percent = 0;          // Of that percentile.
  double excess = 0;           // Events beyond, or short of, those at the reference rate.
  double record_fraction = 0;  // The segment's share of all records or requests in the episode.
  Cell since;                  // Missing without times.

  [[nodiscard]] bool is_overall() const { return segment->field.empty(); }
};

// Tests every measure of every segment. The changes point into `set`.
std::vector<Change> detect_changes(const SegmentSet& set, const ComparisonTimeline& timeline,
                                   std::size_t thread_count);

struct ChangeReport {
  std::vector<Change> changes;  // In the order of the output.
  Cell largest_change_time;     // Set if the time was to be found.
};

// Keeps one row for each cause: an overall change, then the values that account for it.
ChangeReport select_changes(std::vector<Change> changes, const ComparisonTimeline& timeline);

// Returns the quantity that a chart of `change` shows, for each bucket: the percentile for
// latency, NaN if there is none, and otherwise a count.
std::vector<double> list_chart_values(const Change& change, std::size_t bucket_count);

}  // namespace logcrunch
