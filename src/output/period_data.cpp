#include "logcrunch/output/period_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/output/heat_map.h"
#include "logcrunch/output/svg_chart.h"
#include "logcrunch/output/value.h"

namespace logcrunch {
namespace {

// So that each day of a year has a bar.
constexpr std::size_t max_bucket_count = 400;

std::string format_string(std::string_view text) {
  std::string json;
  for (const char byte : escaped(Form::json, text)) {
    if (byte == '<') {
      json += "\\u003c";
    } else {
      json += byte;
    }
  }
  return json;
}

std::string format_number(Cell cell) {
  return cell.missing() ? "null" : number_text(cell.number());
}

std::string format_array(const std::vector<std::string>& elements) {
  return "[" + join(elements, ",") + "]";
}

std::string format_array(const auto& values, const auto& format_element) {
  return format_array(std::vector(std::from_range, values | std::views::transform(format_element)));
}

std::string format_unit(Unit measured_in) {
  constexpr std::array names{"null", R"("bytes")", R"("seconds")", R"("fraction")"};
  return names[std::to_underlying(measured_in)];
}

class PeriodDataWriter {
 public:
  PeriodDataWriter(const Page& page, const Zone& zone) : whole_page_(page), zone_(zone) {}

  std::string format_data() && {
    std::vector<std::string> periods;
    for (const PagePeriod& period : whole_page_.periods) {
      const Page* page = periods.empty() ? &whole_page_ : period.page.get();
      periods.push_back(fmt::format(
          R"({{"kind":"{}","id":{},"label":{},"start":{},"end":{},"previous":{},"command":{},"page":{}}})",
          period.kind, format_string(period.id), format_string(period.label),
          number_text(period.start), number_text(period.end),
          period.previous_index ? std::to_string(*period.previous_index) : "null",
          format_string(period.filter_command), page == nullptr ? "null" : format_page(*page)));
    }
    return fmt::format("{{\"shared\":{},\n\"periods\":[\n{}]}}", format_array(shared_values_),
                       join(periods, ",\n"));
  }

 private:
  // Returns the index of the JSON value `json` in the shared array.
  std::string share_value(std::string json) {
    const auto [entry, is_new] = shared_indices_.try_emplace(json, shared_values_.size());
    if (is_new) shared_values_.push_back(std::move(json));
    return std::to_string(entry->second);
  }

  std::string format_page(const Page& page) {
    std::vector<std::string> figures;
    for (const Figure& figure : page.figures) {
      if (figure.label.empty()) continue;
      figures.push_back(
          share_value(format_array({format_string(figure.name), format_string(figure.label),
                                    format_unit(figure.measured_in)})));
      figures.push_back(format_number(figure.value));
      figures.push_back(share_value(format_string(figure.remark)));
    }
    std::vector<std::string> panels;
    for (const Panel& panel : page.panels) {
      if (panel.title.empty()) continue;
      panels.push_back(panel.is_heat_map      ? format_heat_map(panel)
                       : panel.charts.empty() ? format_table(panel)
                                              : format_chart(panel));
    }
    return format_array(
        {format_string(page.subtitle), format_array(figures), format_array(panels)});
  }

  std::string share_description(const Panel& panel, std::string_view form,
                                std::string_view members = {}) {
    return share_value(fmt::format(R"({{"name":{},"title":{},"form":"{}"{}}})",
                                   format_string(panel.name), format_string(panel.title), form,
                                   members));
  }

  std::string share_key(std::string_view text, std::string_view options) {
    const std::size_t offset = options.rfind(text);
    const std::string parts =
        offset == std::string_view::npos
            ? format_array({format_string(options)})
            : format_array({format_string(options.substr(0, offset)),
                            format_string(options.substr(offset + text.size()))});
    return share_value(format_array({format_string(text), share_value(parts)}));
  }

  std::string format_table(const Panel& panel) {
    const Table& table = panel.table;
    std::vector<std::string> columns;
    columns.reserve(table.headings.size());
    for (std::size_t column = 0; column < table.headings.size(); ++column) {
      columns.push_back(format_array(
          {format_string(table.headings[column].name),
           format_unit(column < panel.units.size() ? panel.units[column] : Unit::none)}));
    }
    std::vector<std::string> cells;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (std::size_t column = 0; column < table.key_count; ++column) {
        const std::string text =
            value_text(Form::table, table.row(row)[column], table.headings[column].type, zone_);
        cells.push_back(column == 0 ? share_key(text, panel.filter_options.at(row))
                                    : share_value(format_string(text)));
      }
      cells.append_range(table.row(row).subspan(table.key_count) |
                         std::views::transform(format_number));
      cells.push_back(
          format_number(panel.previous_values.empty() ? Cell() : panel.previous_values[row]));
    }
    const Heading& measure = table.headings[table.key_count];
    return format_array({share_description(panel, "table",
                                           fmt::format(R"(,"keyCount":{},"columns":{})",
                                                       table.key_count, format_array(columns))),
                         number_text(measure.adds_up ? measure.total : 0),
                         std::to_string(table.rows_left_out), format_array(cells)});
  }

  std::string format_heat_map(const Panel& panel) {
    const auto format_day = [](const auto& counts) { return format_array(counts, number_text); };
    return format_array({share_description(panel, "heat"),
                         format_array(HeatMap(panel.table).get_counts(), format_day)});
  }

  // Returns the id of the shortest period that holds the start of a bucket and is as long as it.
  [[nodiscard]] std::string format_target(Number time, Number width) const {
    const std::string_view kind = width <= whole(seconds_per_day)       ? "day"
                                  : width <= whole(7 * seconds_per_day) ? "week"
                                                                        : "month";
    const auto target = std::ranges::find_if(whole_page_.periods, [&](const PagePeriod& period) {
      return period.start <= time && time < period.end && period.kind == kind;
    });
    return target == whole_page_.periods.end()
               ? "null"
               : std::to_string(target - whole_page_.periods.begin());
  }

  // A time is at the start of its bucket, and a date in the middle.
  std::string share_ticks(const Chart& chart, std::size_t max_count) {
    const char* fraction = chart.width == whole(seconds_per_day) ? ".5" : "";
    return share_value(
        format_array(compute_time_ticks(chart, max_count, zone_), [&](const Tick& tick) {
          return format_array({std::to_string(tick.bucket) + fraction, format_string(tick.label)});
        }));
  }

  std::string format_chart(const Panel& panel) {
    const Chart chart = condensed(panel.charts.front(), max_bucket_count, zone_);
    const std::string layout =
        fmt::format(R"({{"resolution":{},"isStacked":{},"slotCount":{},"series":{}}})",
                    format_string(chart.resolution()), chart.adds_up, get_slot_count(chart),
                    format_array(chart.series, [](const Chart::Series& series) {
                      return format_array({format_string(series.name),
                                           std::to_string(std::to_underlying(series.ink))});
                    }));
    // Within one day, the buckets share their date and lead to no other period.
    const std::string date = zone_.format(chart.times.front(), "%Y-%m-%d ");
    const bool is_one_day = chart.width < whole(seconds_per_day) &&
                            date == zone_.format(chart.times.back(), "%Y-%m-%d ");
    const std::string prefix = is_one_day ? date : "";
    const std::string buckets = fmt::format(
        R"({{"labels":{},"targets":{}}})",
        format_array(chart.times,
                     [&](Number time) {
                       return format_string(
                           bucket_label(time, chart.width, zone_).substr(prefix.size()));
                     }),
        is_one_day ? "[]" : format_array(chart.times, [&](Number time) {
          return format_target(time, chart.width);
        }));
    const double high = make_value_axis(chart).high;
    return format_array(
        {share_description(panel, "chart"), share_value(layout), share_value(buckets),
         format_string(prefix), share_ticks(chart, max_tick_count),
         share_ticks(chart, max_phone_tick_count),
         share_value(format_array({fmt::format("{}", high), format_string(chart.axis_label(high)),
                                   format_string(chart.axis_label(high / 2)),
                                   format_string(chart.axis_label(0))})),
         format_array(chart.series, [](const Chart::Series& series) {
           return format_array(series.values, format_number);
         })});
  }

  const Page& whole_page_;
  const Zone& zone_;
  std::vector<std::string> shared_values_;
  std::unordered_map<std::string, std::size_t> shared_indices_;
};

}  // namespace

std::string format_period_data(const Page& page, const Zone& zone) {
  return PeriodDataWriter(page, zone).format_data();
}

}  // namespace logcrunch
