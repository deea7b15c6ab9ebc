#include "logcrunch/output/svg_chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "logcrunch/output/value.h"

namespace logcrunch {
namespace {

constexpr std::size_t most_buckets = 240;

std::string html(std::string_view text) { return escaped(Form::html, text); }

std::string ink_class(Ink ink) { return fmt::format("ink{}", static_cast<int>(ink)); }

// A bucket is one unit wide, and the plot is 100 high.
class Plot {
 public:
  Plot(const Chart& chart, const Zone& zone)
      : zone_(zone),
        chart_(condensed(chart, most_buckets, zone)),
        slots_(get_slot_count(chart_)),
        axis_(make_value_axis(chart_)) {}

  [[nodiscard]] std::string draw() const {
    std::string marks;
    if (!chart_.adds_up) {
      for (const Chart::Series& series : chart_.series) marks += line(series);
    }
    for (std::size_t bucket = 0; bucket < chart_.times.size(); ++bucket) {
      marks += fmt::format(
          R"(<g><title>{}</title><rect class="slot" x="{}" width="1" height="100"/>{}</g>)"
          "\n",
          hover_text(bucket), bucket, chart_.adds_up ? bars(bucket) : "");
    }
    return fmt::format(
        "<figure>\n<figcaption><h2>{0} <small>{1}</small></h2>{2}</figcaption>\n"
        "<div class=\"plot\">{3}\n"
        R"(<svg viewBox="0 0 {4} 100" preserveAspectRatio="none" role="img" aria-label="{0} {1}">)"
        "\n{5}</svg>\n{6}</div>\n</figure>\n",
        html(chart_.title), chart_.resolution(), legend(), value_labels(), slots_, marks,
        time_labels("times", max_tick_count) + time_labels("times phone", max_phone_tick_count));
  }

 private:
  [[nodiscard]] double y_of(double value) const { return 100 - 100 * axis_.position(value); }

  [[nodiscard]] std::string bars(std::size_t bucket) const {
    std::string rectangles;
    Axis stack;
    for (const Chart::Series& series : chart_.series) {
      const Cell cell = series.values[bucket];
      if (cell.missing() || cell.number() == 0) continue;
      const double value = approximate(cell.number());
      double& end = value < 0 ? stack.low : stack.high;
      const double from = y_of(end);
      const double to = y_of(end += value);
      rectangles += fmt::format(
          R"(<rect class="{}" x="{}.1" y="{:.2f}" width=".8" height="{:.2f}"/>)",
          ink_class(series.ink), bucket, std::min(from, to), std::max(std::abs(from - to), 0.5));
    }
    return rectangles;
  }

  // It breaks where a value is missing. A stretch of one point shows as a dot, by its round ends.
  [[nodiscard]] std::string line(const Chart::Series& series) const {
    std::string path;
    for (std::size_t bucket = 0; bucket < series.values.size(); ++bucket) {
      if (series.values[bucket].missing()) continue;
      const bool starts = bucket == 0 || series.values[bucket - 1].missing();
      path += fmt::format("{}{}.5 {:.2f}{}", starts ? 'M' : 'L', bucket,
                          y_of(approximate(series.values[bucket].number())), starts ? "h0" : "");
    }
    return fmt::format("<path class=\"{}\" d=\"{}\"/>\n", ink_class(series.ink), path);
  }

  [[nodiscard]] std::string hover_text(std::size_t bucket) const {
    std::string text = bucket_label(chart_.times[bucket], chart_.width, zone_);
    for (const Chart::Series& series : chart_.series) {
      const Cell value = series.values[bucket];
      text +=
          fmt::format("\n{}: {}", html(series.name.empty() ? chart_.title : series.name),
                      value.missing() ? "-" : quantity_text(value.number(), chart_.measured_in));
    }
    return text;
  }

  [[nodiscard]] std::string legend() const {
    std::string items;
    for (const Chart::Series& series : chart_.series) {
      if (series.name.empty()) continue;
      items += fmt::format(R"(<li><i class="{}"></i>{})", ink_class(series.ink), html(series.name));
      if (chart_.adds_up) {
        items +=
            fmt::format(" <small>{}</small>", quantity_text(series.total(), chart_.measured_in));
      }
      items += "</li>";
    }
    return items.empty() ? "" : "<ul>" + items + "</ul>";
  }

  [[nodiscard]] std::string value_labels() const {
    std::string labels;
    for (const double value : {axis_.high, (axis_.low + axis_.high) / 2, axis_.low}) {
      labels += fmt::format(R"(<div class="level" style="top:{:.0f}%"><span>{}</span></div>)",
                            y_of(value), chart_.axis_label(value));
    }
    return labels;
  }

  [[nodiscard]] std::string time_labels(std::string_view classes, std::size_t most) const {
    std::string labels;
    for (const Tick& tick : compute_time_ticks(chart_, most, zone_)) {
      const double left = 100 * static_cast<double>(tick.bucket) / static_cast<double>(slots_);
      labels += fmt::format(R"(<span style="left:{:.2f}%">{}</span>)", left, tick.label);
    }
    return fmt::format(R"(<div class="{}">{}</div>)", classes, labels);
  }

  const Zone& zone_;
  Chart chart_;
  std::size_t slots_;
  Axis axis_;
};

}  // namespace

std::size_t get_slot_count(const Chart& chart) { return std::max(chart.times.size(), 7UZ); }

Axis make_value_axis(const Chart& chart) {
  Axis axis;
  for (std::size_t bucket = 0; bucket < chart.times.size(); ++bucket) {
    Axis stack;
    for (const Chart::Series& series : chart.series) {
      if (series.values[bucket].missing()) continue;
      const double value = approximate(series.values[bucket].number());
      axis.include(chart.adds_up ? (value < 0 ? stack.low : stack.high) += value : value);
    }
  }
  axis.round_outwards();
  return axis;
}

std::vector<Tick> compute_time_ticks(const Chart& chart, std::size_t max_count, const Zone& zone) {
  constexpr std::size_t max_position_percent = 95;
  const std::size_t slot_count = get_slot_count(chart);
  std::vector<Tick> ticks = time_ticks(chart, (slot_count + max_count - 1) / max_count, zone);
  std::erase_if(ticks, [&](const Tick& tick) {
    return 100 * tick.bucket > max_position_percent * slot_count;
  });
  return ticks;
}

std::string svg_chart(const Chart& chart, const Zone& zone) {
  if (chart.times.empty() || chart.series.empty()) return {};
  return Plot(chart, zone).draw();
}

}  // namespace logcrunch
