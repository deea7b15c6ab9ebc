// Reads the tables of `compare` as segments: the records with one value of a field, over time.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "logcrunch/commands/compare/segment_rows.h"

namespace logcrunch {

inline constexpr const char* pattern_field = "pattern";

struct Segment {
  std::string field;  // Empty for the segment of all records.
  std::string value;
  bool is_pattern = false;
  std::vector<SegmentRow> records;
  std::vector<SegmentRow> durations;  // The class is the start of a fine band, in seconds.
  std::set<double> duration_bounds;   // The starts of the coarse bands that have durations.
};

struct SegmentSet {
  Segment total;
  std::vector<Segment> segments;  // By the precedence of their fields, then by value.
  // The buckets in which one client briefly sent much of the traffic, or most of the errors.
  std::vector<bool> has_burst;
  std::vector<bool> has_error_burst;
};

// Reads the commonest values of each field, and the commonest patterns.
SegmentSet read_segments(std::span<const QueryResult* const> results,
                         const ComparisonTimeline& timeline);

// Returns the records in each of `bucket_count` buckets whose class is at least `min_class`.
std::vector<double> count_by_bucket(std::span<const SegmentRow> rows, std::size_t bucket_count,
                                    double min_class = 0);

}  // namespace logcrunch
