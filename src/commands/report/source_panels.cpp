// The rankings of containers, pods and namespaces, and a panel for each container.
#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "logcrunch/commands/report/report_builder.h"
#include "logcrunch/core/quoting.h"
#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

// A larger -n raises this limit.
constexpr std::size_t max_source_panel_count = 40;

// The columns of the table "sources".
enum SourceColumn : std::uint8_t {
  namespace_column = 1,
  pod_column,
  container_column,
  level_column,
  status_column,
  route_column,
  template_column,
  count_column
};

// The columns of the rows that add_source_panels() reads from it.
enum EventColumn : std::uint8_t {
  event_namespace,
  event_container,
  event_route,
  event_template,
  event_count,
  event_errors
};

// The level is in `level_index`, and the status in the next column.
Term make_error_sum(std::size_t level_index, std::size_t count_index) {
  const Expr is_error = make_call(
      "or", {make_call(">=", {make_column_reference(level_index), make_text("error")}),
             make_call("=", {make_column_reference(level_index + 1), make_bare_word("5xx")})});
  const Expr count =
      make_call("if", {is_error, make_column_reference(count_index), make_number(0)});
  return make_term(make_call("sum", {count}), "errors");
}

struct Source {
  std::string label;  // "NAMESPACE/CONTAINER", or "CONTAINER".
  Number record_count = 0;
  std::vector<std::size_t> rows;
};

// Returns the sources of `events` by descending count of records.
std::vector<Source> list_sources(const Table& events) {
  std::map<std::pair<std::string_view, std::string_view>, Source> sources_by_key;
  for (std::size_t row = 0; row < events.row_count(); ++row) {
    const std::span<const Cell> cells = events.row(row);
    Source& source = sources_by_key[{cells[event_namespace].text(), cells[event_container].text()}];
    source.record_count += cells[event_count].number();
    source.rows.push_back(row);
  }
  std::vector<Source> sources;
  for (auto& [key, source] : sources_by_key) {
    source.label = printable(key.first) + (key.first.empty() ? "" : "/") + printable(key.second);
    sources.push_back(std::move(source));
  }
  std::ranges::stable_sort(sources, std::greater(), &Source::record_count);
  return sources;
}

std::string format_event_options(std::span<const Cell> event, bool is_anonymized) {
  std::string options;
  for (const auto& [column, field] : {std::pair{event_namespace, "namespace"},
                                      {event_container, "container"},
                                      {event_route, "route"},
                                      {event_template, "redact_urls(template)"}}) {
    if (event[column].missing()) continue;
    const std::string key = is_anonymized ? "anonymize(" + std::string(field) + ")" : field;
    options += " -w " + quote_shell_word(format_equality_condition(key, event[column].text()));
  }
  return event[event_route].missing() ? options : options + " -w 'status!=-'";
}

Panel make_source_panel(const Source& source, const PeriodTable& events, std::size_t row_limit,
                        bool is_anonymized) {
  Panel panel{.name = "container:" + source.label, .title = "Container " + source.label};
  Table& table = panel.table;
  table = {
      {{"event"}, {"count", Type::number, true, source.record_count}, {"errors", Type::number}}, 1};
  const std::size_t row_count =
      row_limit == all_rows ? source.rows.size() : std::min(row_limit, source.rows.size());
  table.rows_left_out = source.rows.size() - row_count;
  for (const std::size_t row : std::span(source.rows).first(row_count)) {
    const std::span<const Cell> event = events.table.row(row);
    table.cells.push_back(event[event[event_route].missing() ? event_template : event_route]);
    table.cells.append_range(event.subspan(event_count));
    panel.filter_options.push_back(format_event_options(event, is_anonymized));
    if (!events.previous_values.empty())
      panel.previous_values.push_back(events.previous_values[row]);
  }
  return panel;
}

}  // namespace

// An earlier partial lacks the table "sources", and a log may have pods without containers. The
// tables of the rankings' own names then serve, which have only the requests of a web log.
void ReportBuilder::add_sources() {
  const std::optional<GroupedResult> sources = find_groups("sources");
  struct SourceRanking {
    const char* name;
    const char* title;
    const char* field;
    SourceColumn column;
  };
  for (const auto [name, title, field, column] :
       {SourceRanking{"containers", "Containers", "container", container_column},
        {"pods", "Pods", "pod", pod_column},
        {"namespaces", "Namespaces", "namespace", namespace_column}}) {
    const bool has_errors = column != namespace_column;
    Ranking ranking = make_ranking(name, title, field, has_errors ? 3 : 1);
    AggregateStage& stage = ranking.query.stage;
    if (has_errors) stage.outputs.push_back(make_error_sum(1, 4));
    if (!sources) {
      add_stored_ranking(std::move(ranking));
      continue;
    }
    stage = {{make_column_term(column, field)},
             {make_column_sum(count_column)},
             make_column_reference(column)};
    if (has_errors) stage.outputs.push_back(make_error_sum(level_column, count_column));
    add_ranking(*sources, std::move(ranking));
  }
}

// One query serves all sources, so the time does not grow with their number.
void ReportBuilder::add_source_panels() {
  const std::optional<GroupedResult> sources = find_groups("sources");
  if (!sources) return;
  PeriodQuery query{
      .stage = {{make_column_term(namespace_column, "namespace"),
                 make_column_term(container_column, "container"),
                 make_column_term(route_column, "route"),
                 make_term(make_call("redact_urls", {make_column_reference(template_column)}))},
                {make_column_sum(count_column), make_error_sum(level_column, count_column)}},
      .row_limit = all_rows,
      .reads_previous_values = true};
  if (request_.anonymizes) {
    for (Term& key : query.stage.keys) key.expr = make_call("anonymize", {key.expr});
  }
  const std::size_t panel_limit =
      row_limit_ == all_rows ? SIZE_MAX : std::max(row_limit_, max_source_panel_count);
  const PeriodTables tables = periods_.read_tables(*sources, query);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    const std::vector<Source> listed_sources = list_sources(tables[index].table);
    for (const Source& source :
         std::span(listed_sources).first(std::min(panel_limit, listed_sources.size())))
      add_panel(index, make_source_panel(source, tables[index], row_limit_, request_.anonymizes));
  }
}

}  // namespace logcrunch
