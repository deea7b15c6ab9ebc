#include "logcrunch/commands/report/report_builder.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "logcrunch/core/parallel.h"
#include "logcrunch/core/quoting.h"
#include "logcrunch/enrich/anonymize.h"

namespace logcrunch {
namespace {

PeriodSet read_periods(const GroupedResult& hours, const Zone& zone) {
  const Table table = hours.read_table(
      {AggregateStage{{make_term(make_period_start(Granularity::day, make_column_reference(0)))},
                      {make_count_term()}}});
  std::vector<Number> days;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    if (const Cell day = table.row(row).front(); !day.missing()) days.push_back(day.number());
  }
  return {days, days.size() != table.row_count(), zone};
}

std::string format_time_option(std::string_view option, Number time, const Zone& zone) {
  std::string text;
  zone.append_time(text, time);
  return std::string(option) + quote_shell_word(text);
}

}  // namespace

ReportBuilder::ReportBuilder(const Request& request, const QueryResult& result,
                             bool includes_periods)
    : request_(request),
      result_(result),
      zone_(request.scan.context.zone),
      row_limit_(request.limit.value_or(top_rows)),
      includes_periods_(includes_periods) {
  // A version 1 partial lacks this table, and the days of all its rows.
  const std::optional<GroupedResult> hours = includes_periods ? find_groups("hours") : std::nullopt;
  if (hours) periods_ = read_periods(*hours, zone_);
  pages_.resize(periods_.get_periods().size());
  record_counts_ = hours ? read_sums(*hours, 1) : Figures(1);
  record_counts_[0] = count_cell(result.get_statistics().selected).number();
  is_web_ = result.is_available("pages") && result.is_available("status") &&
            result.read_table("status", {LimitStage{1}}).row_count() != 0;
}

// Each section fills the pages of its own copy of this builder, and they are appended in order.
void ReportBuilder::add_sections(std::span<const Section> sections, std::size_t thread_count) {
  // Fewer records are not worth starting threads for. With more, each large table is read by all
  // threads, and reading several at once would multiply the peak memory.
  constexpr std::uint64_t min_concurrent_record_count = 5'000;
  constexpr std::uint64_t max_concurrent_record_count = 1'000'000;
  const std::uint64_t record_count = result_.get_statistics().selected;
  if (record_count < min_concurrent_record_count || record_count > max_concurrent_record_count)
    thread_count = 1;
  std::vector<std::vector<Page>> section_pages(sections.size());
  for_each_index(thread_count, sections.size(), [&](std::size_t index, std::size_t) {
    ReportBuilder builder = *this;
    builder.pages_.assign(pages_.size(), {});
    sections[index](builder);
    section_pages[index] = std::move(builder.pages_);
  });
  for (std::vector<Page>& pages : section_pages) {
    for (const auto [page, addition] : std::views::zip(pages_, pages)) {
      page.figures.append_range(addition.figures);
      page.panels.append_range(addition.panels | std::views::as_rvalue);
      page.note += addition.note;
    }
  }
}

Page ReportBuilder::build_page(std::size_t thread_count) && {
  add_figure(is_web_ ? "requests" : "records", is_web_ ? "Requests" : "Records", record_counts_);
  add_time_span();
  std::vector<Section> sections{&ReportBuilder::add_levels_over_time};
  if (is_web_) {
    sections = {&ReportBuilder::add_audience,
                [](ReportBuilder& builder) { builder.add_traffic("Requests"); },
                &ReportBuilder::add_errors_over_time,
                &ReportBuilder::add_pages,
                &ReportBuilder::add_referrers,
                &ReportBuilder::add_locations,
                &ReportBuilder::add_agents,
                [](ReportBuilder& builder) {
                  builder.add_stored_ranking(
                      builder.make_ranking("search_terms", "Search terms", "search_term"));
                },
                &ReportBuilder::add_clients,
                &ReportBuilder::add_status,
                &ReportBuilder::add_slowest_routes,
                &ReportBuilder::add_bots,
                &ReportBuilder::add_heat_map};
  }
  sections.emplace_back(&ReportBuilder::add_sources);
  sections.emplace_back(&ReportBuilder::add_source_panels);
  sections.emplace_back(&ReportBuilder::add_message_panels);
  if (!is_web_) sections.emplace_back(&ReportBuilder::add_clients);
  add_sections(sections, thread_count);

  Page page = std::move(pages_[0]);
  page.title = is_web_ ? "Web traffic" : "Log overview";
  // An unparsed line has no time, so it belongs to no period.
  page.figures.push_back(
      {"unparsed", "Unparsed lines", count_cell(result_.get_statistics().unparsed)});
  if (!includes_periods_) return page;
  page.command_advice =
      request_.anonymizes
          ? "Add the log files, and the options that selected this report's records."
          : "Add the log files.";
  for (const auto [period, period_page] : std::views::zip(periods_.get_periods(), pages_)) {
    PagePeriod& described = page.periods.emplace_back(describe_period(period));
    if (period.granularity != Granularity::whole)
      described.page = std::make_shared<Page>(std::move(period_page));
  }
  for (const Period& period : periods_.get_whole_span_aliases())
    page.periods.push_back(describe_period(period));
  return page;
}

std::optional<GroupedResult> ReportBuilder::find_groups(std::string_view table_name) const {
  if (!result_.is_available(table_name)) return std::nullopt;
  return result_.get_groups(table_name);
}

ReportBuilder::Figures ReportBuilder::read_sums(const GroupedResult& source, std::size_t column,
                                                std::optional<Expr> condition) const {
  Figures sums;
  for (const PeriodTable& period :
       periods_.read_tables(source, {{{}, {make_column_sum(column)}, std::move(condition)}})) {
    const std::vector<Cell>& cells = period.table.cells;
    sums.push_back(cells.empty() || cells[0].missing() ? 0 : cells[0].number());
  }
  return sums;
}

void ReportBuilder::add_figure(const std::string& name, const std::string& label,
                               const Figures& values, Unit measured_in) {
  for (const auto [page, value] : std::views::zip(pages_, values))
    page.figures.push_back({name, label, Cell(value), Type::number, measured_in});
}

void ReportBuilder::add_share(const std::string& name, const std::string& label,
                              const Figures& counts) {
  add_figure(name, label, counts);
  for (const auto [page, count, record_count] : std::views::zip(pages_, counts, record_counts_)) {
    if (record_count != 0)
      page.figures.back().remark = percent_text(approximate(count) / approximate(record_count));
  }
}

void ReportBuilder::add_time_span() {
  pages_[0].subtitle = record_counts_[0] == 0 ? "no records" : "no times";
  const std::optional<GroupedResult> days = find_groups("period");
  if (!days) return;
  const AggregateStage extremes{{},
                                {make_term(make_call("min", {make_column_reference(1)})),
                                 make_term(make_call("max", {make_column_reference(2)}))}};
  const PeriodTables spans = periods_.read_tables(*days, {extremes});
  for (const auto [page, span] : std::views::zip(pages_, spans)) {
    const std::vector<Cell>& times = span.table.cells;
    if (times.empty() || times[0].missing()) continue;
    page.figures.push_back({"first", "", times[0], Type::time});
    page.figures.push_back({"last", "", times[1], Type::time});
    page.subtitle = format_period(whole(whole_part(times[0].number())),
                                  whole(whole_part(times[1].number())), unit, zone_);
  }
}

// Every panel passes through here, so --anonymize cannot miss one. Copying the text also releases
// the aggregate that the table was read from.
void ReportBuilder::add_panel(std::size_t period_index, Panel panel) {
  Table& table = panel.table;
  const std::vector<std::shared_ptr<const void>> owners = std::exchange(table.owners, {});
  for (std::size_t index = 0; index < table.cells.size(); ++index) {
    Cell& cell = table.cells[index];
    if (cell.missing() || !holds_text(table.headings[index % table.headings.size()].type)) continue;
    cell = store_text(table,
                      request_.anonymizes ? anonymize_text(cell.text()) : std::string(cell.text()));
  }
  if (request_.anonymizes) {
    for (Chart& chart : panel.charts) {
      for (Chart::Series& series : chart.series) series.name = anonymize_text(series.name);
    }
  }
  pages_[period_index].panels.push_back(std::move(panel));
}

std::string ReportBuilder::format_filter_command(const Period& period) const {
  std::string command = "logcrunch filter";
  // A condition or a pattern may spell an address in a way that masking cannot recognize.
  if (!request_.anonymizes) {
    for (const std::string& word : request_.scan_arguments) command += " " + quote_shell_word(word);
  }
  std::optional<Number> since = request_.scan.filter.since;
  std::optional<Number> until = request_.scan.filter.until;
  if (period.granularity != Granularity::whole) {
    since = std::max(period.start, since.value_or(period.start));
    until = std::min(period.end, until.value_or(period.end));
  }
  if (since) command += format_time_option(" --since ", *since, zone_);
  if (until) command += format_time_option(" --until ", *until, zone_);
  return command;
}

PagePeriod ReportBuilder::describe_period(const Period& period) const {
  PagePeriod described{.kind = std::string(get_granularity_name(period.granularity)),
                       .id = "all",
                       .label = "Whole span",
                       .start = period.start,
                       .end = period.end,
                       .previous_index = period.previous_index,
                       .filter_command = format_filter_command(period)};
  if (period.granularity == Granularity::month) {
    described.id = zone_.format(period.start, "%Y-%m");
    described.label = zone_.format(period.start, "%B %Y");
  } else if (period.granularity == Granularity::week) {
    described.id = zone_.format(period.start, "%G-W%V");
    described.label =
        zone_.format(period.start, "%b %d to ") + zone_.format(period.end - unit, "%b %d, %Y");
  } else if (period.granularity == Granularity::day) {
    described.id = zone_.format(period.start, "%Y-%m-%d");
    described.label = zone_.format(period.start, "%a %b %d, %Y");
  }
  return described;
}

}  // namespace logcrunch
