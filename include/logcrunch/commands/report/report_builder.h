// Builds a report's page, and one for each of its periods, from the result of its plan.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/report/periods.h"
#include "logcrunch/commands/time_series.h"
#include "logcrunch/output/page.h"

namespace logcrunch {

inline Term make_column_term(std::size_t column, std::string heading) {
  return make_term(make_column_reference(column), std::move(heading));
}

inline Term make_column_sum(std::size_t column, std::string heading = "count") {
  return make_term(make_call("sum", {make_column_reference(column)}), std::move(heading));
}

// A panel of the largest values of a key.
struct Ranking {
  std::string name;
  std::string title;
  PeriodQuery query;
  // The first key and the query's condition as -w takes them, for the commands of the rows.
  std::string field;
  std::string condition;
  std::vector<Unit> units;
  std::size_t min_row_count = 1;  // With fewer distinct keys, the panel is left out.
  // The function that --anonymize applies to the first key; null if that cannot hold an address.
  const char* mask_function = "anonymize";
};

// The page names no file, so that partials give the same bytes as their logs.
class ReportBuilder {
 public:
  ReportBuilder(const Request& request, const QueryResult& result, bool includes_periods);

  // `thread_count` is 1 or that of the run.
  Page build_page(std::size_t thread_count) &&;

 private:
  using Figures = std::vector<Number>;  // By period index.
  // Adds figures and panels, independently of the other sections.
  using Section = std::function<void(ReportBuilder&)>;

  // In report_builder.cpp.
  void add_sections(std::span<const Section> sections, std::size_t thread_count);
  [[nodiscard]] std::optional<GroupedResult> find_groups(std::string_view table_name) const;
  // Returns the sum of `column` over the rows of `source` that meet `condition`.
  [[nodiscard]] Figures read_sums(const GroupedResult& source, std::size_t column,
                                  std::optional<Expr> condition = {}) const;
  void add_figure(const std::string& name, const std::string& label, const Figures& values,
                  Unit measured_in = Unit::none);
  // Adds a number of records, with its share of all the records.
  void add_share(const std::string& name, const std::string& label, const Figures& counts);
  void add_time_span();
  void add_panel(std::size_t period_index, Panel panel);
  [[nodiscard]] std::string format_filter_command(const Period& period) const;
  [[nodiscard]] PagePeriod describe_period(const Period& period) const;

  // In ranking_panels.cpp.
  // Returns a ranking by column `key_column`, whose name is `field`, of the count after it.
  [[nodiscard]] Ranking make_ranking(std::string name, std::string title, const std::string& field,
                                     std::size_t key_column = 1) const;
  [[nodiscard]] Ranking make_template_ranking() const;
  // Returns the number of distinct keys in each period.
  Figures add_ranking(const GroupedResult& source, Ranking ranking);
  // Adds nothing if the table of the same name as `ranking` is not available.
  void add_stored_ranking(Ranking ranking);
  void add_ranking_panels(const Ranking& ranking, PeriodTables tables);
  void add_status();
  void add_slowest_routes();
  void add_patterns();
  void add_message_panels();

  // In source_panels.cpp.
  void add_sources();
  void add_source_panels();

  // In audience_panels.cpp.
  void add_pages();
  void add_clients();
  void add_locations();
  void add_referrers();
  void add_agents();
  void add_bots();

  // In chart_panels.cpp.
  [[nodiscard]] std::optional<TimeSeries> read_series(std::string_view table_name) const;
  void add_chart(std::size_t period_index, std::string name, std::string title, Chart chart,
                 Table table = {});
  // Charts the counts of an hourly table without another key, as `series`, in every period.
  void add_period_charts(std::string_view table_name, const std::string& name,
                         const std::string& title, const std::vector<Chart::Series>& series);
  void add_traffic(const std::string& title);
  void add_errors_over_time();
  void add_levels_over_time();
  void add_audience();
  void add_heat_map();

  const Request& request_;
  const QueryResult& result_;
  const Zone zone_;
  const std::size_t row_limit_;
  const bool includes_periods_;
  PeriodSet periods_;
  std::vector<Page> pages_;  // By period index, as is the next.
  Figures record_counts_;
  bool is_web_ = false;
};

}  // namespace logcrunch
