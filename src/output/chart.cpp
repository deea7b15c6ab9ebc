#include "logcrunch/output/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace logcrunch {
namespace {

constexpr std::int64_t minute = 60;
constexpr std::int64_t hour = 3600;
constexpr std::int64_t day = seconds_per_day;

// The least round span of time that is `least` or more, and a multiple of `width`.
Number round_span(Number least, Number width) {
  static constexpr auto spans = std::to_array<std::int64_t>(
      {1,           2,          5,          10,          15,          30,
       minute,      2 * minute, 5 * minute, 10 * minute, 15 * minute, 20 * minute,
       30 * minute, hour,       2 * hour,   3 * hour,    4 * hour,    6 * hour,
       12 * hour,   day,        2 * day,    7 * day,     14 * day,    28 * day});
  for (const std::int64_t seconds : spans) {
    const Number span = whole(seconds);
    if (span >= least && span % width == 0 && span <= 4 * least) return span;
  }
  return (least + width - 1) / width * width;
}

Chart rebucketed(const Chart& chart, Number width, const Zone& zone) {
  Chart wide{chart.title, chart.measured_in, chart.adds_up, width, !chart.adds_up};
  for (const Chart::Series& series : chart.series) wide.series.push_back({series.name, series.ink});
  Number end = 0;
  for (std::size_t index = 0; index < chart.times.size(); ++index) {
    if (index == 0 || chart.times[index] >= end) {
      const Zone::Bucket bucket = zone.bucket(chart.times[index], width);
      end = bucket.end;
      wide.times.push_back(bucket.start);
      for (Chart::Series& series : wide.series) series.values.emplace_back();
    }
    for (std::size_t series = 0; series < chart.series.size(); ++series) {
      const Cell value = chart.series[series].values[index];
      Cell& merged = wide.series[series].values.back();
      if (merged.missing()) {
        merged = value;
      } else if (!value.missing()) {
        merged = Cell(chart.adds_up ? add(merged.number(), value.number())
                                    : std::max(merged.number(), value.number()));
      }
    }
  }
  return wide;
}

// Half of each is round too, for the line across the middle.
double round_up(double value) {
  if (value <= 0) return 0;
  const double power = std::pow(10.0, std::floor(std::log10(value)));
  for (const double step : {1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    if (step * power >= value) return step * power;
  }
  return 10 * power;
}

const char* tick_pattern(Number step, bool starts_a_day) {
  if (step > whole(28 * day)) return "%Y-%m-%d";
  if (step >= whole(day) || starts_a_day) return "%b %d";
  return step % whole(minute) == 0 ? "%H:%M" : "%H:%M:%E*S";
}

}  // namespace

Number Chart::Series::total() const {
  Number sum = 0;
  for (const Cell& value : values) {
    if (!value.missing()) sum = add(sum, value.number());
  }
  return sum;
}

std::string Chart::resolution() const {
  return (peaks ? "highest in each " : "per ") + span_text(width);
}

std::string Chart::axis_label(double value) const {
  const auto is_whole = [](Cell cell) { return cell.missing() || cell.number() % unit == 0; };
  const bool counts = std::ranges::all_of(
      series, [&](const Series& one) { return std::ranges::all_of(one.values, is_whole); });
  return counts && std::abs(value - std::round(value)) > 0.01 ? ""
                                                              : compact_text(value, measured_in);
}

Ink series_ink(std::size_t index) {
  static constexpr std::array inks{Ink::blue,    Ink::green, Ink::yellow,
                                   Ink::magenta, Ink::cyan,  Ink::red};
  return inks[index % inks.size()];
}

Chart condensed(const Chart& chart, std::size_t most, const Zone& zone) {
  if (chart.times.size() <= most) return chart;
  Number least = chart.width * ((chart.times.size() + most - 1) / most);
  // The ends need not fall on the wider buckets' boundaries, which can cost one more.
  while (true) {
    Chart wide = rebucketed(chart, round_span(least, chart.width), zone);
    if (wide.times.size() <= std::max<std::size_t>(most, 2)) return wide;
    least = wide.width + chart.width;
  }
}

void Axis::include(double value) {
  low = std::min(low, value);
  high = std::max(high, value);
}

void Axis::round_outwards() {
  high = low == 0 && high == 0 ? 1 : round_up(high);
  if (low < 0) low = -round_up(-low);
}

std::vector<Tick> time_ticks(const Chart& chart, std::size_t spacing, const Zone& zone) {
  const Number step = round_span(chart.width * std::max<std::size_t>(spacing, 1), chart.width);
  std::vector<Tick> ticks;
  for (std::size_t bucket = 0; bucket < chart.times.size(); ++bucket) {
    const Number time = chart.times[bucket];
    if (zone.bucket(time, step).start != time) continue;
    const bool starts_a_day = zone.bucket(time, whole(day)).start == time;
    ticks.push_back({bucket, zone.format(time, tick_pattern(step, starts_a_day))});
  }
  if (ticks.empty() && !chart.times.empty()) {
    ticks.push_back({0, zone.format(chart.times.front(), tick_pattern(chart.width, false))});
  }
  return ticks;
}

std::string bucket_label(Number time, Number width, const Zone& zone) {
  if (width % whole(day) == 0) return zone.format(time, "%Y-%m-%d");
  return zone.format(time, width % whole(minute) == 0 ? "%Y-%m-%d %H:%M" : "%Y-%m-%d %H:%M:%E*S");
}

}  // namespace logcrunch
