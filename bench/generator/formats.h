// The ways in which servers write traffic down.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "traffic.h"

namespace generator {

struct Format {
  std::string_view name;
  void (*write_record)(Traffic& traffic, std::string& out);
  std::string_view header;
};

std::span<const Format> request_formats();
std::span<const Format> event_formats();
std::span<const Format> get_proxy_formats();
std::span<const Format> get_program_formats();
std::span<const Format> get_json_formats();

template <class... Values>
void put(std::string& out, fmt::format_string<Values...> layout, Values&&... values) {
  fmt::format_to(std::back_inserter(out), layout, std::forward<Values>(values)...);
}

inline const char* month_name(const Moment& moment) {
  constexpr std::array names = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  return names[static_cast<std::size_t>(moment.calendar.tm_mon)];
}

inline int year(const Moment& moment) { return moment.calendar.tm_year + 1900; }

// 10:00:00
inline std::string time_of_day(const Moment& moment) {
  return fmt::format(FMT_COMPILE("{:02}:{:02}:{:02}"), moment.calendar.tm_hour,
                     moment.calendar.tm_min, moment.calendar.tm_sec);
}

// 2026-05-28
inline std::string numeric_date(const Moment& moment, char separator = '-') {
  return fmt::format(FMT_COMPILE("{}{}{:02}{}{:02}"), year(moment), separator,
                     moment.calendar.tm_mon + 1, separator, moment.calendar.tm_mday);
}

// 28/May/2026
inline std::string named_date(const Moment& moment, char separator = '/') {
  return fmt::format(FMT_COMPILE("{:02}{}{}{}{}"), moment.calendar.tm_mday, separator,
                     month_name(moment), separator, year(moment));
}

// 2026-05-28T10:00:00.123Z
inline std::string iso_time(const Moment& moment) {
  return fmt::format(FMT_COMPILE("{}T{}.{:03}Z"), numeric_date(moment), time_of_day(moment),
                     moment.millisecond);
}

inline std::int64_t get_epoch_seconds(const Moment& moment) {
  std::tm calendar = moment.calendar;
  return timegm(&calendar);
}

// 1779962400.123
inline std::string format_epoch_time(const Moment& moment) {
  return fmt::format("{}.{:03}", get_epoch_seconds(moment), moment.millisecond);
}

// May 28 10:00:00
inline std::string syslog_time(const Moment& moment) {
  return fmt::format(FMT_COMPILE("{} {:2} {}"), month_name(moment), moment.calendar.tm_mday,
                     time_of_day(moment));
}

// As Apache, JSON and logfmt all spell a quote, a backslash and a tab.
inline std::string backslashed(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '\t') out += '\\';
    out += byte == '\t' ? 't' : byte;
  }
  return out;
}

// For formats that have no way to escape their separator.
inline std::string without(std::string text, std::string_view separators) {
  for (const char separator : separators) std::replace(text.begin(), text.end(), separator, '+');
  return text;
}

inline std::string seconds(const Request& request) {
  return fmt::format("{}.{:03}", request.milliseconds / 1000, request.milliseconds % 1000);
}

}  // namespace generator
