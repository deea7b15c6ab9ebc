#include <fmt/format.h>

#include "logcrunch/output/heat_map.h"
#include "logcrunch/output/page.h"
#include "logcrunch/output/page_assets.h"
#include "logcrunch/output/period_data.h"
#include "logcrunch/output/svg_chart.h"
#include "logcrunch/output/table_view.h"
#include "logcrunch/output/value.h"

namespace logcrunch {
namespace {

// A chart's rows are offered below it while they are few enough to read.
constexpr std::size_t most_rows_under_a_chart = 2000;

// The policy has the browser refuse to load anything, whatever the page might hold.
constexpr std::string_view frame = R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1><button id="theme" hidden></button><p>{2}</p></header>
{3}<main>
{4}</main>
<footer>{6}Made by logcrunch</footer>
<div id="tip" hidden></div>
<script>{5}</script>
{7}</body>
</html>
)html";

std::string figure_list(const Page& page) {
  std::string items;
  for (const Figure& figure : page.figures) {
    if (figure.label.empty()) continue;
    items += fmt::format(
        "<div id=\"total-{}\"><dt>{}</dt><dd data-value=\"{}\">{} <small>{}</small></dd></div>\n",
        figure.name, figure.label, number_text(figure.value.number()),
        quantity_text(figure.value.number(), figure.measured_in),
        escaped(Form::html, figure.remark));
  }
  return items.empty() ? "" : "<dl>\n" + items + "</dl>\n";
}

// A number's or time's exact value goes in data-value, which sorting uses.
std::string table_row(const Table& table, const TableView& view, std::size_t row) {
  std::string cells;
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    const Cell cell = table.row(row)[column];
    std::string attributes;
    if (!holds_text(table.headings[column].type) && !cell.missing()) {
      attributes = fmt::format(R"( data-value="{}")", number_text(cell.number()));
    }
    if (column == 0 && view.has_bars()) {
      attributes += fmt::format(R"( class="key bar" style="--size:{:.1f}%")", 100 * view.bar(row));
    } else if (column < table.key_count) {
      attributes += R"( class="key")";
    }
    cells += fmt::format("<td{}>{}</td>", attributes, view.text(Form::html, row, column));
    if (column == table.key_count && view.has_shares()) {
      cells += fmt::format(R"(<td class="share"{}>{}</td>)", attributes,
                           escaped(Form::html, percent_text(view.share(row))));
    }
  }
  return "<tr>" + cells + "</tr>\n";
}

std::string table_element(const Panel& panel, const Zone& zone) {
  const Table& table = panel.table;
  const TableView view(table, panel.units, zone);
  std::string text = "<table>\n<thead><tr>";
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    text += fmt::format("<th{}><button>{}</button></th>",
                        column < table.key_count ? R"( class="key")" : "",
                        escaped(Form::html, table.headings[column].name));
    if (column == table.key_count && view.has_shares()) text += "<th><button>share</button></th>";
  }
  text += "</tr></thead>\n<tbody>\n";
  for (std::size_t row = 0; row < table.row_count(); ++row) text += table_row(table, view, row);
  text += "</tbody>\n</table>\n";
  if (table.rows_left_out != 0) text += "<p>" + escaped(Form::html, view.left_out()) + "</p>\n";
  return text;
}

std::string section(const Panel& panel, const Zone& zone) {
  if (panel.charts.empty()) {
    return fmt::format(
        "<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", escaped(Form::html, panel.name),
        escaped(Form::html, panel.title),
        panel.is_heat_map ? HeatMap(panel.table).format_html() : table_element(panel, zone));
  }
  std::string content;
  for (const Chart& chart : panel.charts) content += svg_chart(chart, zone);
  if (panel.table.row_count() <= most_rows_under_a_chart) {
    content += "<details><summary>Table</summary>\n" + table_element(panel, zone) + "</details>\n";
  }
  return fmt::format("<section id=\"{}\" class=\"wide\">\n{}</section>\n", panel.name, content);
}

std::string format_period_scripts(const Page& page, const Zone& zone) {
  if (page.periods.empty()) return {};
  return fmt::format(
      R"(<script type="application/json" id="period-data" data-advice="{}">{}</script>)"
      "\n<script>{}</script>\n",
      escaped(Form::html, page.command_advice), format_period_data(page, zone),
      get_period_script());
}

}  // namespace

std::string html_page(const Page& page, const Zone& zone) {
  std::string sections;
  for (const Panel& panel : page.panels) {
    if (!panel.title.empty()) sections += section(panel, zone);
  }
  return fmt::format(frame, escaped(Form::html, page.title), get_page_style(),
                     escaped(Form::html, page.subtitle), figure_list(page), sections,
                     get_page_script(),
                     page.note.empty() ? "" : "<p>" + escaped(Form::html, page.note) + "</p>",
                     format_period_scripts(page, zone));
}

}  // namespace logcrunch
