// How a ranking becomes a panel in each period, and the rankings of statuses, routes and messages.
#include <ranges>
#include <utility>

#include "logcrunch/commands/duration_display.h"
#include "logcrunch/commands/patterns/pattern_table.h"
#include "logcrunch/commands/report/report_builder.h"
#include "logcrunch/commands/report/report_plan.h"
#include "logcrunch/core/quoting.h"
#include "logcrunch/enrich/anonymize.h"
#include "logcrunch/output/value.h"

namespace logcrunch {
namespace {

std::string format_where_option(std::string_view condition) {
  return " -w " + quote_shell_word(condition);
}

std::size_t count_keys(const Table& table) { return table.row_count() + table.rows_left_out; }

}  // namespace

Ranking ReportBuilder::make_ranking(std::string name, std::string title, const std::string& field,
                                    std::size_t key_column) const {
  return {
      .name = std::move(name),
      .title = std::move(title),
      .query = {.stage = {{make_column_term(key_column, field)}, {make_column_sum(key_column + 1)}},
                .row_limit = row_limit_,
                .reads_previous_values = true,
                .has_daily_source = true},
      .field = field};
}

// A message may quote a URL with credentials or a token, and a report is often shared.
Ranking ReportBuilder::make_template_ranking() const {
  Ranking ranking = make_ranking("templates", "", "redact_urls(template)");
  ranking.query.stage.keys = {
      make_term(make_call("redact_urls", {make_column_reference(1)}), "template")};
  return ranking;
}

ReportBuilder::Figures ReportBuilder::add_ranking(const GroupedResult& source, Ranking ranking) {
  if (request_.anonymizes && ranking.mask_function != nullptr) {
    Expr& key = ranking.query.stage.keys[0].expr;
    key = make_call(ranking.mask_function, {key});
  }
  PeriodTables tables = periods_.read_tables(source, ranking.query);
  Figures key_counts;
  for (const PeriodTable& period : tables)
    key_counts.push_back(count_cell(count_keys(period.table)).number());
  add_ranking_panels(ranking, std::move(tables));
  return key_counts;
}

void ReportBuilder::add_stored_ranking(Ranking ranking) {
  if (const auto source = find_groups(ranking.name)) add_ranking(*source, std::move(ranking));
}

void ReportBuilder::add_ranking_panels(const Ranking& ranking, PeriodTables tables) {
  const std::string field = request_.anonymizes && ranking.mask_function != nullptr
                                ? ranking.mask_function + ("(" + ranking.field + ")")
                                : ranking.field;
  const std::string common_option =
      ranking.condition.empty() ? "" : format_where_option(ranking.condition);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (count_keys(tables[index].table) < ranking.min_row_count) continue;
    add_panel(index, {.name = ranking.name,
                      .title = ranking.title,
                      .table = std::move(tables[index].table),
                      .units = ranking.units,
                      .previous_values = std::move(tables[index].previous_values)});
    Panel& panel = pages_[index].panels.back();
    for (std::size_t row = 0; includes_periods_ && row < panel.table.row_count(); ++row) {
      const Cell key = panel.table.row(row).front();
      const std::string condition = key.missing() ? "not " + field
                                    : holds_text(panel.table.headings[0].type)
                                        ? format_equality_condition(field, key.text())
                                        : field + "=" + number_text(key.number());
      panel.filter_options.push_back(format_where_option(condition) + common_option);
    }
  }
}

void ReportBuilder::add_status() {
  if (const auto volume = find_groups("volume"))
    add_figure("bytes", "Sent", read_sums(*volume, 1), Unit::bytes);
  const GroupedResult statuses = result_.get_groups("status");
  for (const auto& [name, label] : {std::pair{"4xx", "Client errors"}, {"5xx", "Server errors"}}) {
    const Expr is_in_class = make_call("=", {make_column_reference(1), make_bare_word(name)});
    add_share(name, label, read_sums(statuses, 2, is_in_class));
  }
  Ranking status = make_ranking("status", "Status", "status");
  status.mask_function = nullptr;
  add_ranking(statuses, std::move(status));
  Ranking not_found = make_ranking("not_found", "Not found", "path");
  not_found.condition = "status=404";
  add_stored_ranking(std::move(not_found));
  add_stored_ranking(make_ranking("vhosts", "Virtual hosts", "vhost"));
}

void ReportBuilder::add_slowest_routes() {
  Ranking ranking = make_ranking("slowest", "Slowest routes", "route");
  const Unit duration_unit = get_duration_display_unit(result_);
  ranking.units = {Unit::none, duration_unit, duration_unit};
  ranking.condition = "duration>=0";
  const auto get_groups = [&](Granularity granularity) {
    return find_groups(get_slowest_table_name(granularity));
  };
  add_ranking_panels(ranking, periods_.collect_tables(get_groups, ranking.query));
}

// Each period's templates are clustered apart, as --since and --until would have them.
void ReportBuilder::add_patterns() {
  const std::optional<GroupedResult> templates = find_groups("templates");
  if (!templates) return;
  const Ranking ranking = make_template_ranking();
  const PeriodTables tables = periods_.read_tables(*templates, {ranking.query.stage});
  std::vector<std::map<std::string, Cell, std::less<>>> counts(tables.size());
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (tables[index].table.row_count() < (is_web_ ? 2 : 1)) continue;
    Panel panel{"patterns", "Messages", make_pattern_table(tables[index].table, all_rows)};
    Table& table = panel.table;
    for (std::size_t row = 0; row < table.row_count(); ++row)
      counts[index].emplace(table.row(row)[0].text(), table.row(row)[1]);
    if (row_limit_ != all_rows && table.row_count() > row_limit_) {
      table.rows_left_out = table.row_count() - row_limit_;
      table.cells.resize(row_limit_ * table.headings.size());
    }
    const std::optional<std::size_t> previous_index = periods_.get_periods()[index].previous_index;
    for (std::size_t row = 0; includes_periods_ && row < table.row_count(); ++row) {
      const std::string_view pattern = table.row(row)[0].text();
      const std::string condition = request_.anonymizes
                                        ? "anonymize(" + ranking.field + ")~\"" +
                                              make_pattern_regex(anonymize_text(pattern)) + '"'
                                        : ranking.field + "~\"" + make_pattern_regex(pattern) + '"';
      panel.filter_options.push_back(format_where_option(condition));
      if (!previous_index) continue;
      // The same messages may have formed another pattern then, so an absent one is unknown.
      const auto previous = counts[*previous_index].find(pattern);
      panel.previous_values.push_back(previous == counts[*previous_index].end() ? Cell()
                                                                                : previous->second);
    }
    add_panel(index, std::move(panel));
  }
}

void ReportBuilder::add_message_panels() {
  add_patterns();
  for (Ranking ranking :
       {make_template_ranking(), make_ranking("levels", "Levels", "level"),
        make_ranking("queries", "Queries", "qname"),
        make_ranking("processes", "Processes", "process"),
        make_ranking("loggers", "Loggers", "logger"), make_ranking("hosts", "Hosts", "host")}) {
    if (includes_periods_ && ranking.title.empty()) continue;
    // The `host` of a container's request is its client, and the messages are of other records.
    if (ranking.name == "hosts" && is_web_ && result_.is_available("containers")) continue;
    // A web server that logs JSON gives every request the same level, logger and message.
    ranking.min_row_count = is_web_ ? 2 : 1;
    add_stored_ranking(std::move(ranking));
  }
}

}  // namespace logcrunch
