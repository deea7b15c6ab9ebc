// The rankings of what was requested and by whom. report_plan.cpp has the columns of their tables.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "logcrunch/commands/report/report_builder.h"
#include "logcrunch/expr/enrichment_fields.h"

namespace logcrunch {
namespace {

// Returns the enrichment field `name`, from the columns of its override and of its base field.
Expr make_enriched_column(std::string_view name, std::size_t override_column,
                          std::size_t base_column, const ExpressionContext& context) {
  const EnrichmentField& field = *find_enrichment_field(name);
  const Expr override_value = make_column_reference(override_column);
  const Expr computed_value =
      field.is_computable(context)
          ? make_internal_call(std::string(field.function), {make_column_reference(base_column)})
          : override_value;
  return make_internal_call("apply_override", {override_value, computed_value});
}

// Returns the host of a URL or a virtual host, without "www.".
Expr make_site_name(std::size_t column) {
  return make_call("extract", {make_call("domain", {make_column_reference(column)}),
                               make_text(R"(^(?:www\.)?(.*))")});
}

}  // namespace

void ReportBuilder::add_pages() {
  const Expr is_asset = make_enriched_column("asset", 1, 2, request_.scan.context);
  Ranking pages = make_ranking("pages", "Pages", "path", 2);
  pages.query.stage.condition = make_call("not", {is_asset});
  Ranking assets = make_ranking("assets", "Assets", "path", 2);
  assets.query.stage.condition = is_asset;
  const GroupedResult paths = result_.get_groups("pages");
  add_ranking(paths, std::move(pages));
  add_ranking(paths, std::move(assets));
}

void ReportBuilder::add_clients() {
  const std::optional<GroupedResult> clients = find_groups("clients");
  if (!clients) return;
  Ranking ranking = make_ranking("clients", "Clients", "client", 4);
  ranking.mask_function = "anonymize_host";
  Figures client_counts = add_ranking(*clients, ranking);
  if (request_.anonymizes) {
    const PeriodTables unmasked =
        periods_.read_tables(*clients, {.stage = ranking.query.stage, .row_limit = 1});
    for (auto [count, period] : std::views::zip(client_counts, unmasked))
      count = count_cell(period.table.row_count() + period.table.rows_left_out).number();
  }
  if (client_counts[0] != 0) add_figure("clients", "Clients", client_counts);
}

void ReportBuilder::add_locations() {
  const std::optional<GroupedResult> clients = find_groups("clients");
  if (!clients) return;
  const ExpressionContext& context = request_.scan.context;
  const Expr country = make_enriched_column("country", 1, 4, context);
  const Expr asn = make_enriched_column("asn", 2, 4, context);
  const Term day = make_column_term(0, "day");
  const Term as_name = make_term(make_enriched_column("as_name", 3, 4, context));
  const std::vector<GroupedResult> sources = clients->regroup_rows(
      std::array{AggregateStage{{day, make_term(country)}, {make_column_sum(5)}, country},
                 AggregateStage{{day, make_term(asn), as_name}, {make_column_sum(5)}, asn}});
  std::array rankings{make_ranking("countries", "Countries", "country"),
                      make_ranking("networks", "Networks", "asn")};
  rankings[1].query.stage = {{make_column_term(1, "asn"), make_column_term(2, "as_name")},
                             {make_column_sum(3)}};
  std::vector<std::string> absent_panels;
  for (const auto [source, ranking] : std::views::zip(sources, rankings)) {
    ranking.mask_function = nullptr;
    if (add_ranking(source, ranking)[0] == 0 &&
        !find_enrichment_field(ranking.field)->is_computable(context))
      absent_panels.push_back(ranking.name);
  }
  if (absent_panels.empty()) return;
  pages_[0].note = fmt::format("To add {} from a GeoIP database, {}",
                               fmt::join(absent_panels, " and "), geoip_advice);
}

void ReportBuilder::add_referrers() {
  const std::optional<GroupedResult> source = find_groups("referrers");
  if (!source) return;
  // Credentials, query strings and fragments may hold secrets, and a report is often shared.
  Ranking referrers = make_ranking("referrers", "Referrers", "redact_url(referrer)");
  referrers.query.stage.keys = {
      make_term(make_call("redact_url", {make_column_reference(1)}), "referrer")};
  Ranking sites = make_ranking("sites", "Referring sites", "domain(referrer)");
  sites.query.stage.keys = {make_term(make_call("domain", {make_column_reference(1)}), "site")};
  if (const std::optional<GroupedResult> vhosts = find_groups("vhosts")) {
    // Probes for an open proxy name a search engine as their host.
    const Expr is_own =
        make_call("not", {make_internal_call("engine_name", {make_column_reference(1)})});
    referrers.query.exclusion = sites.query.exclusion = PeriodQuery::Exclusion{
        make_site_name(1), *vhosts, make_call("if", {is_own, make_site_name(1)})};
  }
  add_ranking(*source, std::move(referrers));
  add_ranking(*source, std::move(sites));
}

void ReportBuilder::add_agents() {
  const std::optional<GroupedResult> agents = find_groups("agents");
  if (!agents) return;
  const ExpressionContext& context = request_.scan.context;
  const GroupedResult people = agents->regroup_rows(
      {{make_column_term(0, "day"), make_term(make_enriched_column("browser", 1, 5, context)),
        make_term(make_enriched_column("os", 2, 5, context))},
       {make_column_sum(6)},
       make_call("not", {make_column_reference(4)})});
  for (Ranking ranking : {make_ranking("browsers", "Browsers", "browser", 1),
                          make_ranking("systems", "Operating systems", "os", 2)}) {
    AggregateStage& stage = ranking.query.stage;
    stage.outputs = {make_column_sum(3)};
    stage.condition = stage.keys[0].expr;
    ranking.condition = "not bot";
    add_ranking(people, std::move(ranking));
  }
}

void ReportBuilder::add_bots() {
  const std::vector<Unit> units{Unit::none, Unit::none, Unit::bytes};
  if (const std::optional<GroupedResult> agents = find_groups("agents")) {
    Ranking kinds = make_ranking("bot_kinds", "Bots by kind", "bot_kind");
    const Expr kind = make_enriched_column("bot_kind", 3, 5, request_.scan.context);
    kinds.query.stage = {{make_term(kind, "bot_kind")},
                         {make_column_sum(6), make_column_sum(7, "bytes")},
                         make_conjunction({make_column_reference(4), kind})};
    kinds.units = units;
    add_ranking(*agents, std::move(kinds));
  }
  const std::optional<GroupedResult> source = find_groups("bots");
  if (!source || record_counts_[0] == 0) return;
  const Expr is_bot = make_column_reference(1);
  Ranking bots = make_ranking("bots", "Bots", "bot");
  bots.query.stage.outputs.push_back(make_column_sum(3, "bytes"));
  bots.query.stage.condition = is_bot;
  bots.units = units;
  add_ranking(*source, std::move(bots));

  const Figures bot_counts = read_sums(*source, 2, is_bot);
  const Figures bot_bytes = read_sums(*source, 3, is_bot);
  const Figures all_counts = read_sums(*source, 2);
  const Figures all_bytes = read_sums(*source, 3);
  add_share("bots", "From bots", bot_counts);
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    Panel panel{.name = "visitors",
                .title = "People and bots",
                .units = units,
                .filter_options = {" -w 'not bot'", " -w bot"}};
    panel.table = {{{"visitor"},
                    {"count", Type::number, true, all_counts[index]},
                    {"bytes", Type::number, true, all_bytes[index]}},
                   1,
                   {Cell("people"), Cell(all_counts[index] - bot_counts[index]),
                    Cell(all_bytes[index] - bot_bytes[index]), Cell("bots"),
                    Cell(bot_counts[index]), Cell(bot_bytes[index])}};
    if (const std::optional<std::size_t> previous = periods_.get_periods()[index].previous_index)
      panel.previous_values = {Cell(all_counts[*previous] - bot_counts[*previous]),
                               Cell(bot_counts[*previous])};
    add_panel(index, std::move(panel));
  }
}

}  // namespace logcrunch
