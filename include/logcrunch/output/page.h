// An overview: headline figures, then panels. Every form shows the same one.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "logcrunch/core/table.h"
#include "logcrunch/output/chart.h"
#include "logcrunch/output/output.h"
#include "logcrunch/output/quantity.h"

namespace logcrunch {

struct Figure {
  std::string name;   // For programs, as a panel's is.
  std::string label;  // For people, who are not shown a figure without one.
  Cell value;
  Type type = Type::number;
  Unit measured_in = Unit::none;
  std::string remark;
};

struct Panel {
  std::string name;   // Printable, as is the title.
  std::string title;  // If empty, the panel is only for the forms that programs read.
  Table table;
  std::vector<Unit> units;    // By column.
  std::vector<Chart> charts;  // Where there are any, people see them instead of the table.
  // By row, or empty: the first aggregate in the period before, or missing if that is unknown.
  std::vector<Cell> previous_values;
  // By row, in a page with periods: the quoted options that follow PagePeriod::filter_command.
  std::vector<std::string> filter_options;
  bool is_heat_map = false;  // See HeatMap for the columns.
};

struct Page;

// A span of time that the reader of an HTML page can pick.
struct PagePeriod {
  std::string kind;  // "all", "month", "week" or "day".
  std::string id;
  std::string label;
  Number start = 0;
  Number end = 0;
  std::optional<std::size_t> previous_index;  // In Page::periods.
  std::string filter_command;                 // Prints the period's records.
  std::shared_ptr<const Page> page;           // Null if it has the figures of the whole span.
};

struct Page {
  std::string title;  // Printable, as is the subtitle.
  std::string subtitle;
  std::vector<Figure> figures;
  std::vector<Panel> panels;
  std::string note;  // Printable advice for people, after the panels.
  // If there are any, the first is the whole span, and each panel has one chart at most.
  std::vector<PagePeriod> periods;
  std::string command_advice;  // What the reader must add to a period's command.
};

// In any form but partial.
void write_page(const Page& page, const Output& output);

// What write_page() writes for Form::table and Form::html.
std::string terminal_page(const Page& page, const Output& output);
std::string html_page(const Page& page, const Zone& zone);

}  // namespace logcrunch
