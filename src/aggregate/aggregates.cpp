// An aggregate is one entry here: the state that it keeps, and how that becomes its result.
#include <algorithm>
#include <array>
#include <cmath>

#include "logcrunch/aggregate/aggregate_function.h"
#include "logcrunch/aggregate/arg_extreme.h"
#include "logcrunch/aggregate/bucket_counts.h"
#include "logcrunch/aggregate/states.h"
#include "logcrunch/aggregate/value_results.h"
#include "logcrunch/aggregate/visitor_activity.h"
#include "logcrunch/core/table.h"

namespace logcrunch {
namespace {

using namespace states;

Cell finish_trues(const char* state, const FinishContext& /*context*/) {
  return count_cell(as<Trues>(state).count);
}

Cell finish_number(const char* state, const FinishContext& /*context*/) {
  return as<Tallied>(state).count == 0 ? Cell() : Cell(Number{as<Tallied>(state).number});
}

Cell finish_average(const char* state, const FinishContext& /*context*/) {
  const auto& sum = as<Sum>(state);
  return sum.count == 0 ? Cell() : Cell(divide_by_count(sum.number, sum.count));
}

// The deviation is the square root of (n * squares - sum^2) / (n * (n - 1)). A floating-point root
// comes close, and exact comparisons then find the nearest billionth.
Cell finish_deviation(const char* state, const FinishContext& /*context*/) {
  using Big = Wide<7>;
  const auto& moments = as<Moments>(state);
  if (moments.sum.count < 2) return {};
  Big squares;
  std::ranges::copy(moments.squares.words, squares.words.begin());
  const Big count = Big::magnitude(moments.sum.count);
  const Big sum = Big::magnitude(moments.sum.number);
  const Big spread = count * squares - sum * sum;
  const Big pairs = count * Big::magnitude(moments.sum.count - 1);
  const long double root = std::min(std::sqrt(spread.approximate() / pairs.approximate()), 4e37L);
  Number low = std::max<Number>(0, static_cast<Number>(root * (1 - 0x1p-50L)) - 1);
  Number high = static_cast<Number>(root * (1 + 0x1p-50L)) + 1;
  while (low < high) {
    const Number middle = low + (high - low) / 2;
    const Big halves = Big::magnitude(2 * middle + 1);
    if (spread * Big::magnitude(4) < halves * halves * pairs) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return Cell(low);
}

Cell finish_arg_extreme(const char* state, const FinishContext& /*context*/) {
  const auto& extreme = as<ArgExtremeState>(state);
  return extreme.has_value ? extreme.value : Cell();
}

using Signature = Aggregate::Signature;
using Result = Aggregate::Result;

constexpr auto table = std::to_array<Aggregate>({
    {"count", "count, count(CONDITION)", "records, or those that meet the condition",
     Signature::condition, StateKind::trues, Result::number, finish_trues},
    {"distinct", "distinct(x), distinct(x, y...)",
     "how many different values or combinations there are", Signature::values, StateKind::values,
     Result::number, finish_distinct},
    {"sum", "sum(x)", "the total", Signature::number, StateKind::sum, Result::number,
     finish_number},
    {"avg", "avg(x)", "the mean", Signature::number, StateKind::sum, Result::number,
     finish_average},
    {"min", "min(x)", "the least number or time", Signature::number, StateKind::least,
     Result::number_or_time, finish_number},
    {"max", "max(x)", "the greatest number or time", Signature::number, StateKind::greatest,
     Result::number_or_time, finish_number},
    {"stddev", "stddev(x)", "the sample standard deviation", Signature::number, StateKind::moments,
     Result::number, finish_deviation},
    {"first", "first(x)", "x at the earliest time", Signature::value_at_time, StateKind::argmin,
     Result::value, finish_arg_extreme},
    {"last", "last(x)", "x at the latest time", Signature::value_at_time, StateKind::argmax,
     Result::value, finish_arg_extreme},
    {"argmin", "argmin(x, y)", "x at the least y", Signature::value_at_number, StateKind::argmin,
     Result::value, finish_arg_extreme},
    {"argmax", "argmax(x, y)", "x at the greatest y", Signature::value_at_number, StateKind::argmax,
     Result::value, finish_arg_extreme},
    {"values", "values(x), values(x, n)", "the different values in order, or the first n",
     Signature::value_and_limit, StateKind::values, Result::list, finish_values},
    {"mode", "mode(x)", "the most frequent value", Signature::value, StateKind::values,
     Result::value, finish_mode},
    {"peak", "peak(60s)", "the most records in any window of that width", Signature::duration,
     StateKind::quantiles, Result::number, finish_peak},
    {"sessions", "sessions(30m)", "how many sessions there are; a longer gap ends one",
     Signature::duration, StateKind::quantiles, Result::number, finish_sessions},
    {"median", "median(x)", "the same as p50(x)", Signature::number, StateKind::quantiles,
     Result::number_or_time, finish_percentile},
    {"p99", "p90(x), p99(x), p99.9(x)...", "a percentile, by nearest rank", Signature::number,
     StateKind::quantiles, Result::number_or_time, finish_percentile},
});

}  // namespace

std::span<const Aggregate> aggregates() { return table; }

std::optional<NamedAggregate> find_aggregate(std::string_view name) {
  if (name == visitor_activity_name) return NamedAggregate{&get_visitor_activity_aggregate(), 0};
  if (name == bucket_counts_name) return NamedAggregate{&get_bucket_counts_aggregate(), 0};
  if (name.starts_with('p') && name.find_first_not_of("0123456789.", 1) == std::string_view::npos) {
    const std::optional<Number> percent = parse_number(name.substr(1));
    if (percent && *percent <= whole(100)) return NamedAggregate{&table.back(), *percent};
  }
  const auto* found = std::ranges::find(table, name, &Aggregate::name);
  if (found == table.end()) return std::nullopt;
  return NamedAggregate{found, name == "median" ? whole(50) : 0};
}

}  // namespace logcrunch
