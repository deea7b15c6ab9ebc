#include "logcrunch/exec/time_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "logcrunch/core/error.h"

namespace logcrunch {

Number get_disorder_tolerance(const Zone& zone, Number time) {
  constexpr std::int64_t radius = std::int64_t{2} * 3600;
  constexpr Number max_time = whole(std::int64_t{1} << 40);  // An open range has a larger bound.
  const std::int64_t seconds = whole_part(std::clamp(time, -max_time, max_time));
  const std::int64_t shift = zone.offset_at(seconds - radius) - zone.offset_at(seconds + radius);
  return disorder_tolerance + whole(std::max<std::int64_t>(shift, 0));
}

void TimeOrderChecker::add_early_record(RecordTime record) {
  if (violation_) return;
  if (minima_.empty()) latest_ = record;
  const Number delay = latest_.time - record.time;
  if (delay > disorder_tolerance && delay > get_disorder_tolerance(input_zone_, record.time)) {
    violation_ = record;
  } else if (minima_.empty() || record.time < minima_.back().time) {
    minima_.push_back(record);
  }
}

std::vector<RecordTime> TimeOrderChecker::get_summary() const {
  if (minima_.empty()) return {};
  std::vector<RecordTime> records = minima_;
  records.insert(std::ranges::upper_bound(records, latest_.position, {}, &RecordTime::position),
                 latest_);
  if (violation_) records.push_back(*violation_);
  return records;
}

void TimeOrderChecker::verify_order(std::string_view file_name, std::string_view position_unit,
                                    const Zone& output_zone) const {
  if (!violation_) return;
  const auto format_time = [zone = output_zone](Number time) {
    std::string text;
    zone.append_time(text, time);
    return text;
  };
  throw Error(fmt::format(
      "{0}: the record at {1} {2} has the time {3}, more than 5 minutes before the time {4} at {1} "
      "{5}; remove --sorted to read a file whose times are out of order",
      file_name, position_unit, violation_->position, format_time(violation_->time),
      format_time(latest_.time), latest_.position));
}

}  // namespace logcrunch
