#include "logcrunch/output/page.h"

#include <fmt/format.h>

#include <deque>

#include "logcrunch/output/row_writer.h"
#include "logcrunch/output/value.h"

namespace logcrunch {
namespace {

// The figures as one row.
Table totals_of(const Page& page) {
  Table table;
  for (const Figure& figure : page.figures) {
    table.headings.push_back({figure.name, figure.type});
    table.cells.push_back(figure.value);
  }
  return table;
}

std::string table_text(const Table& table, Form form, const Zone& zone) {
  std::string text;
  write_table(
      table, {.form = form, .zone = zone, .write = [&](std::string_view bytes) { text += bytes; }});
  text.pop_back();
  return text;
}

std::string json_page(const Page& page, const Zone& zone) {
  std::string text = "{\n\"totals\": " + table_text(totals_of(page), Form::jsonl, zone);
  for (const Panel& panel : page.panels) {
    text += fmt::format(",\n{}: {}", escaped(Form::json, panel.name),
                        table_text(panel.table, Form::json, zone));
  }
  return text + "\n}\n";
}

std::string markdown_page(const Page& page, const Zone& zone) {
  std::string text = fmt::format("# {}\n\n{}\n", escaped(Form::markdown, page.title),
                                 table_text(totals_of(page), Form::markdown, zone));
  for (const Panel& panel : page.panels) {
    if (panel.title.empty()) continue;
    text += fmt::format("\n## {}\n\n{}\n", escaped(Form::markdown, panel.title),
                        table_text(panel.table, Form::markdown, zone));
  }
  return page.note.empty() ? text
                           : fmt::format("{}\n{}\n", text, escaped(Form::markdown, page.note));
}

// Forms that hold a single table get a row for each value. A panel with two keys, a time and a
// series, has one measure, so the series takes the measure's place.
void write_values(const Page& page, const Output& output) {
  Table all{.headings = {{"panel"}, {"key"}, {"measure"}, {"value", Type::loose}}};
  std::deque<std::string> texts;
  const auto as_text = [&](Cell cell, Type type) {
    if (cell.missing() || holds_text(type)) return cell;
    return Cell(texts.emplace_back(value_text(Form::table, cell, type, output.zone)));
  };
  const auto add_panel = [&](std::string_view name, const Table& table) {
    for (std::size_t index = 0; index < table.row_count(); ++index) {
      const std::span<const Cell> row = table.row(index);
      const auto text = [&](std::size_t at) { return as_text(row[at], table.headings[at].type); };
      for (std::size_t column = table.key_count; column < row.size(); ++column) {
        all.cells.insert(
            all.cells.end(),
            {Cell(name), table.key_count == 0 ? Cell() : text(0),
             table.key_count > 1 ? text(1) : Cell(table.headings[column].name), text(column)});
      }
    }
  };
  const Table totals = totals_of(page);
  add_panel("totals", totals);
  for (const Panel& panel : page.panels) add_panel(panel.name, panel.table);
  write_table(all, output);
}

}  // namespace

void write_page(const Page& page, const Output& output) {
  switch (output.form) {
    case Form::table: return output.write(terminal_page(page, output));
    case Form::html: return output.write(html_page(page, output.zone));
    case Form::json: return output.write(json_page(page, output.zone));
    case Form::markdown: return output.write(markdown_page(page, output.zone));
    default: return write_values(page, output);
  }
}

}  // namespace logcrunch
