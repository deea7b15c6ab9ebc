#include "logcrunch/expr/time_literal.h"

#include <algorithm>
#include <ctime>
#include <vector>

#include "logcrunch/core/calendar.h"
#include "logcrunch/core/error.h"
#include "logcrunch/core/names.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/stamp.h"
#include "logcrunch/format/time_parser.h"

namespace logcrunch {
namespace {

// A calendar unit has a length in months, and any other in seconds.
struct TimeUnit {
  std::int64_t seconds = 0;
  int months = 0;
};

std::optional<TimeUnit> find_time_unit(std::string_view word) {
  static constexpr Names names{"second seconds sec secs",
                               "minute minutes min mins",
                               "hour hours hr hrs",
                               "day days",
                               "week weeks",
                               "month months",
                               "year years"};
  static constexpr auto units = std::to_array<TimeUnit>(
      {{1}, {60}, {3600}, {seconds_per_day}, {7 * seconds_per_day}, {0, 1}, {0, 12}});
  return names.find(word).transform(
      [](int index) { return units[static_cast<std::size_t>(index)]; });
}

class TimeLiteralParser {
 public:
  explicit TimeLiteralParser(const Zone& zone) : zone_(zone) {}

  // `words` are in lower case.
  [[nodiscard]] std::optional<Number> parse_relative(
      std::span<const std::string_view> words) const {
    if (words.empty()) return std::nullopt;
    if (words.size() == 1 && words[0] == "now") return whole(now_);
    if (words[0] == "today" || words[0] == "yesterday") {
      const Number day = get_period_start({seconds_per_day}, words[0] == "yesterday");
      if (words.size() == 1) return day;
      const bool has_clock = words.size() == 2 || (words.size() == 3 && words[1] == "at");
      return has_clock ? parse_time_of_day(words.back(), day) : std::nullopt;
    }
    if (words.size() == 2 && (words[0] == "last" || words[0] == "this")) {
      return find_time_unit(words[1]).transform([&](TimeUnit period) {
        const bool is_age = words[0] == "last" && period.months == 0 && period.seconds <= 3600;
        return is_age ? whole(now_ - period.seconds) : get_period_start(period, words[0] == "last");
      });
    }
    if (words.back() == "ago") words = words.first(words.size() - 1);
    if (words.size() == 1) return subtract_age(parse_duration(words[0]));
    return words.size() == 2 ? parse_age(words[0], words[1]) : std::nullopt;
  }

  [[nodiscard]] std::optional<Number> parse_absolute(const std::string& text) const {
    const std::optional<Number> number = parse_number(text);
    if (number && *number < whole(100'000'000)) return std::nullopt;
    if (is_month_literal(text)) return parse_timestamp(text + "-01");
    const Number today = get_period_start({seconds_per_day}, false);
    return parse_time_of_day(text, today).or_else([&] { return parse_timestamp(text); });
  }

 private:
  [[nodiscard]] std::optional<Number> parse_timestamp(const std::string& text) const {
    const Cell time = TimeParser({.zone = zone_, .reference = now_}).parse(text);
    return time.missing() ? std::nullopt : std::optional(time.number());
  }

  [[nodiscard]] std::optional<Number> parse_time_of_day(std::string_view text, Number day) const {
    const auto lacks_date = [](const std::string& candidate) {
      const std::optional<Stamp> stamp = scan_stamp(candidate);
      return stamp && !stamp->has_date;
    };
    if (!lacks_date(lower_ascii(text)) && !lacks_date(lower_ascii(text) + ":00"))
      return std::nullopt;
    std::string timestamp;
    zone_.append_day(timestamp, day);
    return parse_timestamp(timestamp.append(" ").append(text));
  }

  [[nodiscard]] std::optional<Number> subtract_age(std::optional<Number> age) const {
    if (!age || !within_calendar(whole(now_) - *age)) return std::nullopt;
    return whole(now_) - *age;
  }

  [[nodiscard]] std::optional<Number> parse_age(std::string_view count_text,
                                                std::string_view unit_name) const {
    const std::optional<TimeUnit> period = find_time_unit(unit_name);
    const std::optional<Number> count =
        count_text == "a" || count_text == "an" ? whole(1) : parse_number(count_text);
    if (!period || !count || *count < 0 || *count > whole(unit)) return std::nullopt;
    if (period->months == 0) return subtract_age(*count * period->seconds);
    if (*count % unit != 0 || *count * period->months > whole(12'000)) return std::nullopt;
    // The same day and time of that month, or of its last day if the month is shorter.
    const std::int64_t wall = now_ + zone_.offset_at(now_);
    const Date date = subtract_months(date_from_days(day_of(wall)),
                                      static_cast<int>(whole_part(*count)) * period->months);
    return whole(zone_.from_wall(wall + (days_from_date(date) - day_of(wall)) * seconds_per_day));
  }

  static Date subtract_months(Date date, int month_count) {
    const int month_index = date.year * 12 + date.month - 1 - month_count;
    Date result{month_index / 12, month_index % 12 + 1, date.day};
    while (!is_valid(result)) --result.day;
    return result;
  }

  // Returns the start of the current or previous period. A week starts on Monday.
  [[nodiscard]] Number get_period_start(TimeUnit period, bool is_previous) const {
    if (period.months == 0) {
      const Number start = zone_.bucket(whole(now_), whole(period.seconds)).start;
      return is_previous ? zone_.bucket(start - 1, whole(period.seconds)).start : start;
    }
    Date date = date_from_days(day_of(now_ + zone_.offset_at(now_)));
    date.day = 1;
    date =
        subtract_months(date, (date.month - 1) % period.months + (is_previous ? period.months : 0));
    return whole(zone_.from_wall(days_from_date(date) * seconds_per_day));
  }

  const Zone& zone_;
  const std::int64_t now_ = std::time(nullptr);
};

}  // namespace

bool is_month_literal(std::string_view text) {
  return text.size() == 7 && text[4] == '-' && std::ranges::count_if(text, is_digit) == 6;
}

Number parse_time_literal(const std::string& text, const Zone& zone) {
  const TimeLiteralParser parser(zone);
  const std::string lower_text = lower_ascii(text);
  std::vector<std::string_view> words = split(trim(lower_text), ' ');
  std::erase(words, "");
  const std::optional<Number> time = parser.parse_relative(words).or_else(
      [&] { return parser.parse_absolute(std::string(trim(text))); });
  if (time) return *time;
  throw Error(
      "'" + printable(text) +
      "' is not a time; write a date (2026-05-28), a month (2026-05), a time (14:30), both, "
      "today, 'yesterday 14:00', 'last month', or an age (90m, '2 days ago')");
}

}  // namespace logcrunch
