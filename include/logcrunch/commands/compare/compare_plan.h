// The plan of `compare`: counts by time bucket, for all records and for each value of each field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "logcrunch/commands/commands.h"

namespace logcrunch {

// The stored tables, which a partial holds. Each has the keys time, field, value and class, then
// the count and the first time.
namespace compare_table {
inline constexpr const char* totals = "totals";  // The class is 1 for errors. Then: last time.
inline constexpr const char* values = "values";  // The class is 1 for errors.
inline constexpr const char* durations = "durations";  // The class is a band. Then: total duration.
inline constexpr const char* templates = "templates";  // The class is 0. Then: last time.
enum Column : std::uint8_t { time, field, value, record_class, count, first_time, extra };

// Each but `totals` has a sparse counterpart, which takes the records instead unless they must be
// stored. It has the columns of SegmentTable::GroupColumn, and far fewer groups.
inline std::string get_sparse_name(const char* name) { return std::string("sparse_") + name; }
}  // namespace compare_table

// Times from `begin` to `end`, exclusive.
struct TimeRange {
  Number begin = -whole(INT64_MAX);
  Number end = whole(INT64_MAX);
};

enum class ComparisonForm : std::uint8_t { automatic, at, against, baseline };

struct ComparisonPlan {
  QueryPlan query;
  ComparisonForm form = ComparisonForm::automatic;
  TimeRange baseline;
  TimeRange target;
  // Whether the scan keeps only those ranges, and a bucket starts where the target does. With a
  // partial among the inputs, it cannot.
  bool has_exact_ranges = false;
  Number time_shift = 0;               // A bucket's key is its start minus this.
  std::optional<Number> bucket_width;  // Automatic if not set.
};

// Throws Error for options that conflict. Call it before reading any input.
void check_comparison_options(const Request& request, bool writes_partial);

// `files` are the profiles of the baseline's and the target's inputs. `stores_records` puts the
// records of logs in the stored tables, to be written as a partial or merged with one.
ComparisonPlan make_comparison_plan(const Request& request, const std::vector<FileProfile>& files,
                                    bool writes_partial, bool stores_records);

// Returns the condition that a record is an error, as a query writes it.
std::string format_error_condition(const std::vector<FileProfile>& files);

}  // namespace logcrunch
