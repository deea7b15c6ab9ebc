#include "logcrunch/enrich/lookup_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <tuple>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/address.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/keyed.h"
#include "logcrunch/format/table.h"

namespace logcrunch {
namespace {

using Lines = std::span<const std::string>;

// In order of preference, where several give the same number of cells.
constexpr std::string_view separators = "\t,;|";
constexpr std::size_t sample_row_count = 20;

struct TableLayout {
  char separator = ',';
  std::size_t value_column = 1;
  std::size_t first_line_index = 0;
  std::size_t key_column = 0;
};

bool is_comment_or_blank(std::string_view line) {
  return trim(line).empty() || line.starts_with('#');
}

// Returns no cells if a quote is left open.
std::vector<std::string> split_cells(std::string row, char separator) {
  const std::size_t size = row.size();
  row.append(padding, '\0');
  return split_row({row.data(), size}, separator);
}

// Returns the separator that splits the most of the first rows into two or more cells. If several
// do, the one that gives every row the same number of cells.
char detect_separator(Lines lines) {
  const auto compute_score = [lines](char separator) {
    std::vector<std::size_t> cell_counts;
    for (const std::string& line : lines | std::views::filter(std::not_fn(is_comment_or_blank)) |
                                       std::views::take(sample_row_count)) {
      const std::size_t cell_count = split_cells(line, separator).size();
      if (cell_count > 1) cell_counts.push_back(cell_count);
    }
    // A separator inside a value comes after the one that ends the key.
    const auto ends_key = [separator](const std::string& line) {
      const std::size_t offset =
          line.find_first_of(separators, line.starts_with('"') ? line.find('"', 1) : 0);
      return offset != std::string::npos && line[offset] == separator;
    };
    return std::tuple(
        cell_counts.size(),
        std::ranges::adjacent_find(cell_counts, std::not_equal_to()) == cell_counts.end(),
        separator == '\t',
        std::ranges::count_if(lines | std::views::take(sample_row_count), ends_key));
  };
  return std::ranges::max(separators, {}, compute_score);
}

// Returns the column of `header` that is named `key_name` or an alias of it, or else 0. A first
// column of addresses is always the key. `rows` are the lines after the header.
std::size_t find_key_column(const std::vector<std::string>& header, Lines rows,
                            const TableLayout& layout, const std::string& key_name) {
  const auto row = std::ranges::find_if_not(rows, is_comment_or_blank);
  if (row == rows.end()) return 0;
  const std::vector<std::string> cells = split_cells(*row, layout.separator);
  if (cells.empty() || parse_network(cells[0]) || parse_address(cells[0])) return 0;
  Schema schema;
  schema.fields = header;
  std::vector<std::string> names{key_name};
  for (const Origin& origin : origins(schema, key_name)) {
    if (origin.own) names.push_back(origin.name);
  }
  for (const std::string& name : names) {
    const auto column = static_cast<std::size_t>(
        std::ranges::find_if(header, std::bind_back(is_similar_key, name)) - header.begin());
    if (!name.empty() && column < header.size() && column != layout.value_column) return column;
  }
  return 0;
}

TableLayout detect_layout(Lines lines, const LookupRequest& request) {
  // Excel reads a first line such as "sep=;".
  const bool declares_separator = lines[0].starts_with("sep=") && lines[0].size() == 5;
  const char separator = declares_separator ? lines[0].back() : detect_separator(lines);
  std::vector<std::string> header;
  std::size_t row_count = 0;
  for (std::size_t index = declares_separator ? 1 : 0;
       index < lines.size() && row_count < sample_row_count; ++index) {
    const std::vector<std::string> cells = split_cells(lines[index], separator);
    const bool is_comment = is_comment_or_blank(lines[index]);
    row_count += is_comment ? 0 : 1;
    // An open quote gives no cells, and continues on the next line.
    if (!request.column_name && !is_comment && cells.size() != 1) {
      const bool is_header = !cells.empty() && is_similar_key(cells[0], request.key_name);
      return {separator, 1, index + (is_header ? 1 : 0)};
    }
    if (!request.column_name || cells.size() < 2) continue;
    auto column = std::ranges::find(cells, *request.column_name);
    if (column == cells.end()) {
      column = std::ranges::find_if(cells, std::bind_back(is_similar_key, *request.column_name));
    }
    if (column != cells.end()) {
      TableLayout layout{separator, static_cast<std::size_t>(column - cells.begin()), index + 1};
      layout.key_column =
          find_key_column(cells, lines.subspan(index + 1), layout, request.key_name);
      return layout;
    }
    if (header.empty() && !is_comment) header = cells;
  }
  if (header.empty()) {
    throw Error(printable(request.path) +
                ": lookup() needs two columns, separated by a comma, semicolon, tab or bar");
  }
  throw Error(fmt::format("{}: no column is named '{}'{} (its first row: {})",
                          printable(request.path), printable(*request.column_name),
                          suggest_name(*request.column_name, header),
                          printable(join(header, ", "))));
}

LookupRow split_unquoted_row(std::string_view line, const TableLayout& layout) {
  LookupRow row;
  for (const auto [column, cell] :
       std::views::split(line, layout.separator) |
           std::views::take(std::max(layout.key_column, layout.value_column) + 1) |
           std::views::enumerate) {
    if (std::cmp_equal(column, layout.key_column)) row.key = trim(std::string_view(cell));
    if (std::cmp_equal(column, layout.value_column)) row.value = trim(std::string_view(cell));
  }
  return row;
}

// Advances `index` to the last line of the row, whose quoted cells may contain newlines.
LookupRow split_quoted_row(Lines lines, std::size_t& index, const TableLayout& layout,
                           const std::string& path) {
  std::vector<std::string> cells = split_cells(lines[index], layout.separator);
  if (cells.empty() && lines[index].starts_with('#')) return {};
  const std::size_t first_index = index;
  for (std::string text = lines[index]; cells.empty();) {
    if (++index == lines.size())
      throw Error(fmt::format("{}:{}: a quote is never closed", printable(path), first_index + 1));
    (text += '\n') += lines[index];
    if (std::ranges::count(lines[index], '"') % 2 == 1) cells = split_cells(text, layout.separator);
  }
  cells.resize(std::max(layout.key_column, layout.value_column) + 1);
  return {cells[layout.key_column], cells[layout.value_column]};
}

// Between semicolons, a spreadsheet writes 0.25 as 0,25.
void convert_decimal_comma(std::string& value) {
  std::string number = value;
  std::ranges::replace(number, ',', '.');
  if (is_plain_number(number)) value = std::move(number);
}

}  // namespace

LookupRows parse_lookup_rows(Lines lines, const LookupRequest& request) {
  LookupRows result{request.path};
  if (std::ranges::all_of(lines, is_comment_or_blank)) return result;
  const TableLayout layout = detect_layout(lines, request);
  result.rows.reserve(lines.size());
  for (std::size_t index = layout.first_line_index; index < lines.size(); ++index) {
    const std::size_t line_number = index + 1;
    LookupRow row = lines[index].contains('"')
                        ? split_quoted_row(lines, index, layout, request.path)
                        : split_unquoted_row(lines[index], layout);
    row.line_number = line_number;
    if (layout.separator == ';') convert_decimal_comma(row.value);
    if (!row.key.empty() && !trim(lines[line_number - 1]).starts_with("# "))
      result.rows.push_back(std::move(row));
  }
  return result;
}

}  // namespace logcrunch
