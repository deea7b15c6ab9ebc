// The periods of a report, and the reading of a table for each of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "logcrunch/exec/grouped_result.h"

namespace logcrunch {

inline constexpr Number hour_length = whole(3600);
inline constexpr Number day_length = whole(seconds_per_day);

enum class Granularity : std::uint8_t { whole, month, week, day };
inline constexpr std::array granularities{Granularity::whole, Granularity::month, Granularity::week,
                                          Granularity::day};

std::string_view get_granularity_name(Granularity granularity);

// Returns the start of the month, week or day that holds `time`.
Expr make_period_start(Granularity granularity, Expr time);

struct Period {
  Granularity granularity = Granularity::whole;
  Number start = 0;
  Number end = 0;
  std::optional<std::size_t> previous_index;  // Of the period just before, if that has records.

  // Returns the width of the buckets of this period's charts.
  [[nodiscard]] Number get_bucket_width() const {
    return granularity == Granularity::day ? hour_length : day_length;
  }
};

// An aggregation of a source whose first column is a day or an hour.
struct PeriodQuery {
  // Leaves out the rows whose `key` equals the `source_key` of a row of `source` in the same
  // period.
  struct Exclusion {
    Expr key;
    GroupedResult source;
    Expr source_key;
  };

  AggregateStage stage;  // Each output is a call of sum(), min() or max().
  SortStage sort{.prefers_time_order = false};
  std::size_t row_limit = 0;
  bool is_over_time = false;  // Adds the chart's bucket as the first key, and skips the whole span.
  bool reads_previous_values = false;
  bool has_daily_source = false;  // The first column is a day, which saves bucketing it.
  std::optional<Exclusion> exclusion;
};

struct PeriodTable {
  Table table;
  std::vector<Cell> previous_values;  // See Panel.
};

// By period index. A period without rows has a table without headings.
using PeriodTables = std::vector<PeriodTable>;

class PeriodSet {
 public:
  // Has only the whole span.
  PeriodSet() = default;
  // `days` are the ascending starts of the days that have records.
  PeriodSet(std::span<const Number> days, bool has_undated_records, const Zone& zone);

  // Returns the whole span, then the periods that have records, by granularity and time.
  [[nodiscard]] std::span<const Period> get_periods() const { return periods_; }
  // Returns the periods that hold every record. They are not among get_periods().
  [[nodiscard]] std::span<const Period> get_whole_span_aliases() const { return aliases_; }

  [[nodiscard]] PeriodTables read_tables(const GroupedResult& source,
                                         const PeriodQuery& query) const;

  // Like read_tables(), for sources that are aggregated already. `get_groups` returns groups whose
  // first key, except for the whole span, is the start of the period; or nothing.
  using GroupSource = std::function<std::optional<GroupedResult>(Granularity)>;
  [[nodiscard]] PeriodTables collect_tables(const GroupSource& get_groups,
                                            const PeriodQuery& query) const;

 private:
  void read_previous_values(Granularity granularity, const GroupedResult& groups,
                            PeriodTables& tables) const;

  std::vector<Period> periods_{Period{}};
  std::vector<Period> aliases_;
  std::vector<Granularity> granularities_{Granularity::whole};  // Those of `periods_`.
  std::map<std::pair<Granularity, Number>, std::size_t> indices_;
};

}  // namespace logcrunch
