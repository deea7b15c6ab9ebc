#include "logcrunch/core/calendar.h"

#include <chrono>

#include "logcrunch/core/text.h"
#include "logcrunch/core/zone.h"

namespace logcrunch {

namespace {

std::chrono::year_month_day civil(Date date) {
  return std::chrono::year(date.year) / date.month / date.day;
}

}  // namespace

bool is_valid(Date date) { return civil(date).ok(); }

std::int64_t days_from_date(Date date) {
  return std::chrono::sys_days(civil(date)).time_since_epoch().count();
}

Date date_from_days(std::int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

std::int64_t day_of(std::int64_t seconds) {
  return (seconds - (seconds < 0 ? seconds_per_day - 1 : 0)) / seconds_per_day;
}

std::optional<std::int64_t> take_offset(std::string_view& text) {
  const auto pair_at = [&](std::size_t at) {
    const bool digits = at + 2 <= text.size() && is_digit(text[at]) && is_digit(text[at + 1]);
    return digits ? (text[at] - '0') * 10 + text[at + 1] - '0' : -1;
  };
  if (pair_at(1) < 0 || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  const std::size_t minutes_at = text.substr(3).starts_with(':') ? 4 : 3;
  const int minutes = pair_at(minutes_at);
  const std::int64_t size = pair_at(1) * 3600 + (minutes < 0 ? 0 : minutes * 60);
  const bool west = text[0] == '-';
  text.remove_prefix(minutes < 0 ? 3 : minutes_at + 2);
  return west ? -size : size;
}

}  // namespace logcrunch
