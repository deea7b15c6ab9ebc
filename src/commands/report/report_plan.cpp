#include "logcrunch/commands/report/report_plan.h"

#include <utility>

#include "logcrunch/aggregate/visitor_activity.h"
#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/referrals.h"

namespace logcrunch {
namespace {

// A table with this key is available also for a log that lacks the field.
Expr make_optional_field(const char* name) {
  return make_internal_call("optional_field", {make_text(name)});
}

Term make_key(const char* field) { return make_term(make_field(field)); }

Term make_override_key(const char* field) {
  return make_term(make_internal_call("field_override", {make_field(field)}));
}

Term make_aggregate(const char* function, const char* field, std::string heading = {}) {
  return make_term(make_call(function, {make_field(field)}), std::move(heading));
}

Expr make_status_test(Expr status, const char* value) {
  return make_call("=", {std::move(status), make_bare_word(value)});
}

// Counts the records that have the last of `keys`.
AggregateStage make_ranking(std::vector<Term> keys) {
  Expr condition = keys.back().expr;
  return {std::move(keys), {make_count_term()}, std::move(condition)};
}

class TableList {
 public:
  Pipeline& add_table(std::string name, AggregateStage stage) {
    Pipeline& pipeline = pipelines.emplace_back(std::move(name));
    pipeline.stages.emplace_back(std::move(stage));
    pipeline.optional = true;
    return pipeline;
  }

  Pipeline& add_period_table(std::string name, Granularity granularity, AggregateStage stage) {
    if (granularity != Granularity::whole) {
      stage.keys.insert(stage.keys.begin(),
                        make_term(make_period_start(granularity, make_optional_field("time"))));
    }
    return add_table(std::move(name), std::move(stage));
  }

  Pipeline& add_daily_table(std::string name, AggregateStage stage) {
    return add_period_table(std::move(name), Granularity::day, std::move(stage));
  }

  // Adds the table of the whole span's chart, and one by hour unless `hourly_name` is null.
  void add_chart_tables(const char* name, const char* hourly_name, AggregateStage stage) {
    stage.keys.insert(stage.keys.begin(), make_term(make_field("time")));
    AggregateStage hourly_stage = stage;
    stage.automatic_time_key = 0;
    add_table(name, std::move(stage));
    hourly_stage.keys[0].expr = make_call("bucket", {make_field("time"), make_number(hour_length)});
    if (hourly_name != nullptr) add_table(hourly_name, std::move(hourly_stage));
  }

  std::vector<Pipeline> pipelines;
};

void add_request_tables(TableList& tables, bool includes_periods) {
  const Term count = make_count_term();
  const Expr status = make_field("status");
  const auto count_status = [&](const char* value) {
    return make_term(make_call("count", {make_status_test(status, value)}), value);
  };
  tables.add_daily_table("volume", {{}, {make_aggregate("sum", "bytes")}});
  tables.add_chart_tables("errors", includes_periods ? "hourly_errors" : nullptr,
                          {{}, {count_status("4xx"), count_status("5xx")}});
  tables.add_daily_table("status", {{make_key("status")}, {count}});
  tables.add_daily_table("pages", make_ranking({make_override_key("asset"), make_key("path")}));
  tables.add_daily_table("not_found",
                         {{make_key("path")}, {count}, make_status_test(status, "404")});
  tables.add_daily_table("vhosts", make_ranking({make_key("vhost")}));
  const AggregateStage slowest{{make_key("route")},
                               {make_aggregate("p95", "duration", "p95"),
                                make_aggregate("median", "duration", "p50"), count},
                               make_call(">=", {make_field("duration"), make_number(0)})};
  for (const Granularity granularity : granularities) {
    if (includes_periods || granularity == Granularity::whole)
      tables.add_period_table(get_slowest_table_name(granularity), granularity, slowest);
  }
}

void add_audience_tables(TableList& tables, const Expr& is_referred) {
  const Term count = make_count_term();
  tables.add_daily_table("clients",
                         make_ranking({make_override_key("country"), make_override_key("asn"),
                                       make_override_key("as_name"), make_key("client")}));
  tables.add_daily_table("referrers", {{make_key("referrer")}, {count}, is_referred});
  tables.add_daily_table("search_terms", make_ranking({make_key("search_term")})).parent =
      "referrers";
  tables
      .add_daily_table("bots",
                       {{make_key("bot")}, {count, make_aggregate("sum", "bytes", "bytes")}})
      .parent = "agents";
  tables.add_daily_table("agents",
                         {{make_override_key("browser"), make_override_key("os"),
                           make_override_key("bot_kind"), make_key("bot"), make_key("agent")},
                          {count, make_term(make_call("sum", {make_optional_field("bytes")}))}});
  const Expr activity =
      make_call(std::string(visitor_activity_name),
                {make_field("client"), make_field("agent"), make_optional_field("time"),
                 make_call("not", {make_optional_field("asset")})});
  tables.add_table("visits", {{}, {make_term(activity)}, make_call("not", {make_field("bot")})})
      .parent = "agents";
}

void add_message_tables(TableList& tables, bool includes_periods) {
  tables.add_chart_tables("levels_over_time", includes_periods ? "hourly_levels" : nullptr,
                          {{make_key("level")}, {make_count_term()}});
  for (const auto& [name, field] : {std::pair{"levels", "level"},
                                    {"queries", "qname"},
                                    {"processes", "process"},
                                    {"loggers", "logger"},
                                    {"templates", "template"},
                                    {"namespaces", "namespace"}}) {
    tables.add_daily_table(name, make_ranking({make_key(field)}));
  }
  // In an access log, which has no message, `host` would be the clients again.
  tables.add_daily_table("hosts", make_ranking({make_key("host")})).required_fields = {"message"};
}

void add_source_tables(TableList& tables) {
  const auto make_optional_key = [](const char* name) {
    return make_term(make_optional_field(name));
  };
  for (const auto& [name, field] : {std::pair{"containers", "container"}, {"pods", "pod"}}) {
    tables.add_daily_table(name, make_ranking({make_optional_key("level"),
                                               make_optional_key("status"), make_key(field)}));
  }
  // A request has a route here, and any other record has a template.
  const Expr route = make_call("if", {make_optional_field("status"), make_optional_field("route")});
  const Expr message =
      make_call("if", {make_call("not", {route}), make_optional_field("template")});
  Pipeline& sources = tables.add_daily_table(
      "sources", {{make_optional_key("namespace"), make_optional_key("pod"), make_key("container"),
                   make_optional_key("level"), make_optional_key("status"), make_term(route),
                   make_term(message)},
                  {make_count_term()},
                  make_field("container")});
  sources.required_fields = {"container"};
  sources.includes_non_requests = true;
}

}  // namespace

// The plan is the same for every input, so that any two days' partials merge. The panels are chosen
// afterwards, from the pipelines that found their fields.
QueryPlan make_report_plan(const Request& request, bool includes_periods) {
  const Expr is_referred = make_external_referrer_condition(request.sites);
  TableList tables;
  tables.add_daily_table("period",
                         {{}, {make_aggregate("min", "time"), make_aggregate("max", "time")}});
  tables.add_chart_tables("traffic", "hours", {{}, {make_count_term()}});
  add_request_tables(tables, includes_periods);
  add_audience_tables(tables, is_referred);
  add_message_tables(tables, includes_periods);
  add_source_tables(tables);
  QueryPlan plan{"report", request.scan, std::move(tables.pipelines), {is_referred}};
  plan.scan.input.prefers_web_logs = true;
  return plan;
}

std::string get_slowest_table_name(Granularity granularity) {
  return granularity == Granularity::whole
             ? "slowest"
             : "slowest_by_" + std::string(get_granularity_name(granularity));
}

}  // namespace logcrunch
