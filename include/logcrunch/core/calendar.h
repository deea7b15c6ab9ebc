// Dates and offsets, apart from any zone.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "logcrunch/core/number.h"

namespace logcrunch {

struct Date {
  int year = 1970;
  int month = 1;
  int day = 1;
};

bool is_valid(Date date);

// Dates and zones hold only for some twelve thousand years either side of 1970. Whatever makes a
// time from an arbitrary number must ask this.
constexpr bool within_calendar(Number time) {
  constexpr Number reach = whole(400'000'000'000);
  return time >= -reach && time <= reach;
}

// Days since 1970-01-01, and back.
std::int64_t days_from_date(Date date);
Date date_from_days(std::int64_t days);

// The day that holds a count of seconds since 1970.
std::int64_t day_of(std::int64_t seconds);

// Takes "+02", "+0200" or "-05:30" off the front of `text`, as seconds east of UTC. It goes by
// shape alone, so the hours may be out of range.
std::optional<std::int64_t> take_offset(std::string_view& text);

}  // namespace logcrunch
