#include "logcrunch/expr/time_range_filter.h"

#include <algorithm>
#include <cstdint>

#include "logcrunch/core/columns.h"
#include "logcrunch/expr/resource_cache.h"

namespace logcrunch {

void RejectedTimeSpan::add_times(const Column& times, const Selection& rows) {
  if (rows.empty()) return;
  const auto [first, last] = extremes(times, rows);
  if (Cell(first).missing()) {
    Selection timed_rows;
    timed_rows.select(rows, [&](std::size_t row) { return !times[row].missing(); });
    return add_times(times, timed_rows);
  }
  const std::scoped_lock lock(mutex_);
  span_ = span_ ? std::pair(std::min(span_->first, first), std::max(span_->second, last))
                : std::pair(first, last);
}

std::optional<std::pair<Number, Number>> RejectedTimeSpan::get_span() const {
  const std::scoped_lock lock(mutex_);
  return has_selected_record_ ? std::nullopt : span_;
}

RejectedTimeSpan& get_rejected_time_span(ResourceCache& resources) {
  return resources.get_resource<RejectedTimeSpan>("rejected time span");
}

Node& make_time_range_filter(ExpressionCompiler& compiler, Node& time, std::optional<Number> since,
                             std::optional<Number> until) {
  return compiler.make_predicate([&time, &span = get_rejected_time_span(compiler.get_resources()),
                                  start = since.value_or(-whole(INT64_MAX)),
                                  end = until.value_or(whole(INT64_MAX))](Selection& rows) {
    const Column& times = time.evaluate(rows);
    const Selection all_rows = rows;
    // A missing cell is below every time.
    rows.select(rows, [&](std::size_t row) {
      return times[row].number() >= start && times[row].number() < end;
    });
    if (span.has_selected_record()) return;
    if (rows.empty()) return span.add_times(times, all_rows);
    span.mark_selected();
  });
}

}  // namespace logcrunch
