#include "logcrunch/output/chart.h"

#include "logcrunch/core/text.h"
#include "logcrunch/output/terminal_chart.h"
#include "testing.h"

using namespace logcrunch;

namespace {

constexpr std::int64_t midnight = 1'709'510'400;  // date -u -d 2024-03-04 +%s

// A bucket a minute, holding 0, 1, 2 and so on.
Chart rising(std::int64_t minutes, bool adds_up) {
  Chart chart{.title = "count", .adds_up = adds_up, .width = whole(60), .series = {{}}};
  for (std::int64_t minute = 0; minute < minutes; ++minute) {
    chart.times.push_back(whole(midnight + 60 * minute));
    chart.series.front().values.emplace_back(whole(minute));
  }
  return chart;
}

}  // namespace

TEST_CASE("condensing sums what adds up, and keeps the peaks of what does not") {
  const Zone zone("UTC");
  const Chart sums = condensed(rising(60, true), 14, zone);
  CHECK(sums.resolution() == "per 5 minutes");
  REQUIRE(sums.times.size() == 12);
  CHECK(whole_part(sums.series[0].values[1].number()) == 5 + 6 + 7 + 8 + 9);
  CHECK(whole_part(sums.series[0].total()) == 59 * 60 / 2);

  const Chart peaks = condensed(rising(60, false), 14, zone);
  CHECK(peaks.resolution() == "highest in each 5 minutes");
  CHECK(whole_part(peaks.series[0].values[1].number()) == 9);
}

TEST_CASE("a terminal chart is drawn to an eighth of a row") {
  CHECK(terminal_chart(rising(9, true), 4, {.width = 18}, Zone("UTC")) ==
        "count  per minute\n"
        "      8 ┤ ▁▂▃▄▅▆▇█\n"
        "        └┬────────\n"
        "         Mar 04\n");
}

TEST_CASE("a terminal chart fits any screen") {
  for (const std::int64_t minutes : {1, 2, 59, 1000}) {
    for (std::size_t width = 20; width < 200; width += 7) {
      const std::string text =
          terminal_chart(rising(minutes, true), 10, {width, 0, true}, Zone("+05:30"));
      for (const std::string_view line : split(text, '\n')) CHECK(display_width(line) <= width);
    }
  }
}

TEST_CASE("quantities are spelled for people") {
  CHECK(quantity_text(whole(-1'234'567) - unit / 4) == "-1,234,567.25");
  CHECK(quantity_text(whole(-123)) == "-123");
  CHECK(quantity_text(whole(2'747'282'740), Unit::bytes) == "2.75 GB");
  CHECK(quantity_text(whole(999'900), Unit::bytes) == "1 MB");
  CHECK(quantity_text(unit / 4, Unit::seconds) == "250 ms");
  CHECK(percent_text(0.00001) == "<0.1%");
  CHECK(percent_text(0.99999) == ">99.9%");
}
