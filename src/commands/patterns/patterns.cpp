#include <algorithm>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/patterns/pattern_table.h"
#include "logcrunch/core/list.h"
#include "logcrunch/expr/analysis_functions.h"
#include "logcrunch/output/row_writer.h"

namespace logcrunch {
namespace {

constexpr const char* table_name = "templates";
constexpr std::size_t first_time_column = 2;
constexpr std::size_t last_time_column = 3;
constexpr std::size_t example_column = 4;

AggregateStage make_template_stage() {
  const Expr time = make_optional_field("time");
  const Expr example = make_call("argmin", {make_internal_call("message_or_line"),
                                            make_call("coalesce", {time, make_number(0)})});
  return {{make_term(make_field("template"))},
          {make_count_term(), make_term(make_call("min", {time}), "first"),
           make_term(make_call("max", {time}), "last"), make_term(example, "example")}};
}

// Returns the row of the template with the earliest or latest time in `column`, as `is_better`
// orders them. A tie takes the first.
std::span<const Cell> find_extreme_row(const Table& templates, const MinedPattern& pattern,
                                       std::size_t column, auto is_better) {
  std::span<const Cell> extreme = templates.row(pattern.template_indices.front());
  for (const std::size_t row : pattern.template_indices) {
    const Cell time = templates.row(row)[column];
    if (!time.missing() &&
        (extreme[column].missing() || is_better(time.number(), extreme[column].number())))
      extreme = templates.row(row);
  }
  return extreme;
}

std::string encode_templates(const Table& templates, const MinedPattern& pattern) {
  std::string list;
  for (const std::size_t row : pattern.template_indices) {
    if (row != pattern.template_indices.front()) list += list_separator;
    append_list_element(list, templates.row(row).front().text());
  }
  return list;
}

void write_patterns(const QueryResult& result, std::size_t row_limit, const Output& output) {
  const Table templates = result.read_table(table_name);
  std::vector<MinedPattern> patterns = cluster_templates(templates, result.get_thread_count());
  Table table{.headings = {templates.headings[1],
                           {"pattern"},
                           templates.headings[first_time_column],
                           templates.headings[last_time_column],
                           {"example"}},
              .rows_left_out = rank_patterns(patterns, templates, row_limit)};
  const bool lists_templates = output.form == Form::json || output.form == Form::jsonl;
  if (lists_templates) table.headings.push_back({.name = "templates", .is_list = true});
  for (const MinedPattern& pattern : patterns) {
    const auto first = find_extreme_row(templates, pattern, first_time_column, std::less());
    const auto last = find_extreme_row(templates, pattern, last_time_column, std::greater());
    const std::string_view example = first[example_column].text();
    table.cells.insert(table.cells.end(),
                       {Cell(sum_pattern_column(templates, pattern, 1)), Cell(pattern.text),
                        first[first_time_column], last[last_time_column],
                        Cell(example.substr(0, example.find('\n')))});
    if (lists_templates)
      table.cells.push_back(store_text(table, encode_templates(templates, pattern)));
  }
  write_table(table, output);
}

}  // namespace

ScanStatistics run_patterns(const Request& request, const Context& context) {
  const QueryPlan plan{"patterns", request.scan, {{table_name, {make_template_stage()}}}};
  return run_and_present(plan, context, [&](const QueryResult& result, const Output& output) {
    write_patterns(result, request.limit.value_or(all_rows), output);
  });
}

}  // namespace logcrunch
