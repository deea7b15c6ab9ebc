// Reads the tables of `compare` as rows in the buckets of the timeline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "logcrunch/commands/compare/timeline.h"

namespace logcrunch {

// The records of one value of a field that have one class and lie in one bucket.
struct SegmentRow {
  std::size_t bucket = 0;
  double record_class = 0;
  double count = 0;
  Cell first_time;
};

// The groups of one table of `compare`, from all results. A group has the columns of GroupColumn.
class SegmentTable {
 public:
  enum GroupColumn : std::uint8_t { field, record_class, value, count, bucket_counts };

  // `name` is that of a table in compare_table. It is empty unless every result has it.
  SegmentTable(std::span<const QueryResult* const> results, const ComparisonTimeline& timeline,
               const char* name);

  // Returns the keys, field and value, that `stages` select in any result. The stages get the rows
  // of field, value and weight: the records, and `error_weight` more for each error.
  [[nodiscard]] Table select_keys(std::int64_t error_weight,
                                  const std::vector<Stage>& stages) const;

  struct Group {
    std::string_view field;
    std::string_view value;
    Number record_class = 0;
    std::span<const SegmentRow> rows;  // At most one for each bucket.
  };
  // Calls `visit` for each group that passes `filters`, has a value and has records in a bucket.
  void visit_groups(const std::vector<Stage>& filters,
                    const std::function<void(const Group&)>& visit) const;

 private:
  const ComparisonTimeline& timeline_;
  std::vector<std::pair<std::size_t, GroupedResult>> sources_;  // With the index of their result.
};

}  // namespace logcrunch
