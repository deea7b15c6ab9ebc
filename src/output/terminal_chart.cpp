#include "logcrunch/output/terminal_chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace logcrunch {
namespace {

constexpr std::size_t label_width = 7;
constexpr std::size_t margin = label_width + 2;  // With a space and the axis.
constexpr std::size_t widest_bucket = 12;
constexpr std::size_t tick_cells = 11;

class Plot {
 public:
  Plot(const Chart& chart, const Screen& screen, const Zone& zone)
      : screen_(screen),
        zone_(zone),
        columns_(std::max(screen.drawing_width(), margin + 4) - margin),
        chart_(condensed(chart, columns_, zone)),
        plot_cells_(columns_) {
    const std::size_t buckets = chart_.times.size();
    if (gap() != 0) plot_cells_ = std::min(columns_ / buckets, widest_bucket) * buckets;
  }

  [[nodiscard]] std::string draw(std::size_t rows) const {
    const std::size_t count = chart_.series.size();
    const std::size_t frame_rows = 3 + (chart_.series.front().name.empty() ? 0 : count);
    const std::size_t height =
        std::max<std::size_t>((rows - std::min(rows, frame_rows)) / count, 1);
    std::string text = heading(Ink::bold, chart_.title, chart_.resolution(), 0);
    for (const Chart::Series& series : chart_.series) text += strip(series, height);
    return text + time_axis();
  }

 private:
  // Wide bars stand apart and are all alike. Narrow ones touch, and stretch to fill the screen.
  [[nodiscard]] std::size_t gap() const { return columns_ / chart_.times.size() >= 4 ? 1 : 0; }

  [[nodiscard]] std::size_t column_of(std::size_t bucket) const {
    return bucket * plot_cells_ / chart_.times.size();
  }

  [[nodiscard]] std::string heading(Ink ink, std::string_view name, std::string_view remark,
                                    std::size_t indent) const {
    const std::size_t room = margin + columns_ - indent;
    const std::string shown =
        shorten(name, std::max(room - std::min(room, remark.size() + 2), room / 2));
    const std::size_t left = room - std::min(room, display_width(shown) + 2);
    return fmt::format("{:{}}{}{}\n", "", indent, screen_.paint(ink, shown),
                       remark.empty() ? "" : "  " + screen_.paint(Ink::dim, shorten(remark, left)));
  }

  [[nodiscard]] std::string strip(const Chart::Series& series, std::size_t height) const {
    Axis axis;
    for (const Cell& value : series.values) {
      if (!value.missing()) axis.include(approximate(value.number()));
    }
    axis.round_outwards();
    std::string text;
    if (!series.name.empty()) {
      const std::string total = quantity_text(series.total(), chart_.measured_in) + " in all";
      text = heading(series.ink, series.name, chart_.adds_up ? total : "", margin);
    }
    for (std::size_t row = height; row-- > 0;) {
      text += value_label(axis, row, height);
      std::string blocks;
      for (std::size_t bucket = 0; bucket < series.values.size(); ++bucket) {
        const std::size_t cells = column_of(bucket + 1) - column_of(bucket) - gap();
        blocks +=
            repeat(block(series.values[bucket], axis, row, height), cells) + repeat(" ", gap());
      }
      blocks.erase(blocks.find_last_not_of(' ') + 1);
      text += screen_.paint(series.ink, blocks) + '\n';
    }
    return text;
  }

  // A label gives the value at the top of its row; the last gives the floor, if that is not zero.
  [[nodiscard]] std::string value_label(const Axis& axis, std::size_t row,
                                        std::size_t height) const {
    std::string label;
    if (row + 1 == height) {
      label = chart_.axis_label(axis.high);
    } else if (row == 0 && axis.low < 0) {
      label = chart_.axis_label(axis.low);
    } else if (height >= 6 && 2 * (row + 1) == height) {
      label = chart_.axis_label((axis.low + axis.high) / 2);
    }
    return screen_.paint(Ink::dim, align_right(shorten(label, label_width), label_width) +
                                       (label.empty() ? " │" : " ┤"));
  }

  // One bucket's part of one row. Whatever is above the floor shows, however small.
  static std::string_view block(Cell value, const Axis& axis, std::size_t row, std::size_t height) {
    static constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const double position = value.missing() ? 0 : axis.position(approximate(value.number()));
    const long eighths =
        position > 0 ? std::max(std::lround(position * 8 * static_cast<double>(height)), 1L) : 0;
    const long here = std::clamp(eighths - 8 * static_cast<long>(row), 0L, 8L);
    return blocks[static_cast<std::size_t>(here)];
  }

  [[nodiscard]] std::string time_axis() const {
    const std::size_t spacing = (tick_cells * chart_.times.size() + plot_cells_ - 1) / plot_cells_;
    std::string line;
    std::string labels;
    std::size_t drawn = 0;
    for (const Tick& tick : time_ticks(chart_, spacing, zone_)) {
      const std::size_t column = column_of(tick.bucket);
      if (column + tick.label.size() > columns_ || (drawn != 0 && column <= labels.size()))
        continue;
      line += repeat("─", column - drawn) + "┬";
      drawn = column + 1;
      labels = align_left(labels, column) + tick.label;
    }
    line += repeat("─", plot_cells_ - drawn);
    return screen_.paint(Ink::dim, align_right("└", margin) + line) + '\n' +
           screen_.paint(Ink::dim, repeat(" ", margin) + labels) + '\n';
  }

  const Screen& screen_;
  const Zone& zone_;
  std::size_t columns_;
  Chart chart_;
  std::size_t plot_cells_;
};

}  // namespace

std::string terminal_chart(const Chart& chart, std::size_t rows, const Screen& screen,
                           const Zone& zone) {
  if (chart.times.empty() || chart.series.empty()) return {};
  return Plot(chart, screen, zone).draw(rows);
}

}  // namespace logcrunch
