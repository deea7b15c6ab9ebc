#include "logcrunch/commands/compare/compare_plan.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "logcrunch/aggregate/bucket_counts.h"
#include "logcrunch/aggregate/time_span.h"
#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/own_fields.h"
#include "logcrunch/core/error.h"
#include "logcrunch/expr/analysis_functions.h"
#include "logcrunch/expr/time_literal.h"

namespace logcrunch {
namespace {

constexpr auto standard_dimensions = std::to_array<std::string_view>(
    {"process", "vhost", "route", "host", "logger", "method", "status", "level", "bot", "client"});
constexpr std::int64_t max_buckets_per_range = 360;

using KeySources = std::vector<std::vector<Expr>>;

const FieldProfile* find_field(const FileProfile& file, std::string_view name) {
  const auto found = std::ranges::find(file.fields, name, &FieldProfile::name);
  return found == file.fields.end() ? nullptr : &*found;
}

// In a web log, `host` is only the client again.
bool has_field(const std::vector<FileProfile>& files, std::string_view name) {
  return std::ranges::any_of(files, [&](const FileProfile& file) {
    const FieldProfile* field = find_field(file, name);
    const FieldProfile* client = name == "host" ? find_field(file, "client") : nullptr;
    return field != nullptr && (client == nullptr || client->example != field->example);
  });
}

// Returns the name and the value of each field by which the records are counted.
KeySources list_dimensions(const std::vector<FileProfile>& files, bool writes_partial) {
  const OwnFields own_fields = classify_own_fields(files);
  std::set<std::string> names;
  for (const std::string_view name : standard_dimensions) {
    if (has_field(files, name)) names.emplace(name);
  }
  if (files.size() > 1 || writes_partial) names.emplace("file");
  std::set<std::string> excluded = own_fields.measurements;
  excluded.insert_range(names);
  KeySources dimensions = make_own_field_sources(own_fields, excluded);
  for (const std::string& name : names) dimensions.push_back({make_text(name), make_field(name)});
  return dimensions;
}

Number choose_bucket_width(Number range_size, Number divisible_size) {
  Number width = unit;
  for (const std::int64_t seconds : bucket_widths) {
    if (range_size > width * max_buckets_per_range && divisible_size % whole(seconds) == 0)
      width = whole(seconds);
  }
  return width;
}

// Sets the baseline and the target of --at or --against.
void set_ranges(const Request& request, ComparisonPlan& plan) {
  const ComparisonOptions& options = request.comparison;
  RecordFilter& filter = plan.query.scan.filter;
  const TimeRange selected{filter.since.value_or(TimeRange{}.begin),
                           filter.until.value_or(TimeRange{}.end)};
  if (options.at) {
    const Number time = parse_time_literal(*options.at, request.scan.context.zone);
    plan.baseline = {selected.begin, time};
    plan.target = {time, selected.end};
    if (options.span) {
      plan.baseline.begin = std::max(selected.begin, time - *options.span);
      plan.target.end = std::min(selected.end, time + *options.span);
    }
  } else {
    plan.target = selected;
    plan.baseline = {selected.begin - *options.against,
                     std::min(selected.end - *options.against, selected.begin)};
  }
  filter.since.reset();
  filter.until.reset();
}

// Restricts the scan to the ranges, and aligns the buckets with the start of the target.
void align_scan(const ComparisonOptions& options, ComparisonPlan& plan) {
  ScanSpec& scan = plan.query.scan;
  plan.has_exact_ranges = true;
  scan.filter.since = plan.baseline.begin;
  scan.filter.until = plan.target.end;
  const Number begin = plan.target.begin;
  plan.time_shift = begin - scan.context.zone.bucket(begin, whole(seconds_per_day)).start;
  if (plan.baseline.end < begin) {
    const auto compare_time = [&](const char* comparison, Number time) {
      std::string text;
      scan.context.zone.append_time(text, time);
      return make_call(comparison, {make_field("time"), make_text(text)});
    };
    scan.filter.conditions.push_back(
        make_call("or", {compare_time("<", plan.baseline.end), compare_time(">=", begin)}));
  }
  if (plan.bucket_width || !options.against) return;
  // The gap between the ranges would make automatic buckets too wide.
  const Number now = whole(std::time(nullptr));
  const Number end = now > begin ? std::min(plan.target.end, now) : plan.target.end;
  plan.bucket_width =
      choose_bucket_width(std::min(end - begin, *options.against), *options.against);
}

struct TableSpec {
  const char* name;
  Expr declared_value;  // It decides which inputs the table takes, and is part of its fingerprint.
  Expr record_class;
  KeySources sources;
  std::optional<Expr> extra;
  std::optional<Expr> condition;
};

// Returns the time that decides the bucket, or its bucket if the width is set.
Expr make_time_key(const ComparisonPlan& plan) {
  Expr time = make_optional_field("time");
  if (plan.time_shift != 0) time = make_call("-", {time, make_number(plan.time_shift)});
  return plan.bucket_width ? make_call("bucket", {time, make_number(*plan.bucket_width)}) : time;
}

AggregateStage make_stored_stage(const TableSpec& table, const ComparisonPlan& plan) {
  const Expr bucket = make_time_key(plan);
  AggregateStage stage{
      {make_term(bucket, "time"), make_term(make_text(table.name), "field"),
       make_term(table.declared_value, "value"), make_term(make_number(0), "class")},
      {make_count_term(), make_term(make_call("min", {make_optional_field("time")}), "first")},
      table.condition};
  if (table.extra) stage.outputs.push_back(make_term(*table.extra, "extra"));
  if (!plan.bucket_width) stage.automatic_time_key = compare_table::time;
  stage.has_fine_buckets = true;
  stage.key_sources.emplace();
  for (const std::vector<Expr>& source : table.sources)
    stage.key_sources->push_back({bucket, source[0], source[1], table.record_class});
  return stage;
}

AggregateStage make_sparse_stage(const TableSpec& table, const ComparisonPlan& plan) {
  const Expr bucket =
      plan.bucket_width ? make_time_key(plan) : make_automatic_bucket(make_time_key(plan));
  const Expr bucket_counts =
      make_call(std::string(bucket_counts_name), {bucket, make_optional_field("time")});
  AggregateStage stage{
      {make_term(make_text(table.name), "field"), make_term(make_number(0), "class"),
       make_term(table.declared_value, "value")},
      {make_count_term(), make_term(bucket_counts, "buckets")}};
  // Unlike a comparison, this call is evaluated once for all key sources.
  if (table.condition) stage.condition = make_internal_call("is_present", {table.record_class});
  const DefinitionTable& definitions = plan.query.scan.context.definitions;
  stage.key_sources.emplace();
  for (const std::vector<Expr>& source : table.sources) {
    std::vector<Expr>& keys =
        stage.key_sources->emplace_back(std::vector{source[0], table.record_class, source[1]});
    // Most records lack some fields, such as `bot`. Pairs and a --let may yield several values.
    if (source[0].name != other_pairs_field && !definitions.has_definition(source[1].name))
      keys.push_back(make_internal_call("is_present", {source[1]}));
  }
  return stage;
}

void add_pipelines(const KeySources& dimensions, bool stores_records, ComparisonPlan& plan) {
  const Expr empty = make_text("");
  const Expr last_time = make_call("max", {make_optional_field("time")});
  const Expr duration = make_field("duration");
  const Expr message = make_field("template");
  KeySources duration_sources{{empty, empty}};
  std::ranges::copy_if(dimensions, std::back_inserter(duration_sources), [](const auto& source) {
    return source[0].name != "client" && source[0].name != "status" && source[0].name != "level";
  });
  std::vector<Pipeline>& pipelines = plan.query.pipelines;
  const TableSpec totals{
      compare_table::totals, empty, make_error_test(), {{empty, empty}}, last_time};
  pipelines.push_back({totals.name, {make_stored_stage(totals, plan)}});
  std::vector<TableSpec> tables{
      {compare_table::values, empty, make_error_test(), dimensions},
      {compare_table::durations, empty, make_fine_band(duration), duration_sources,
       make_call("sum", {duration}), make_call(">=", {duration, make_number(0)})},
      {compare_table::templates, message, make_number(0), {{empty, message}}, last_time}};
  for (TableSpec& table : tables) {
    if (!stores_records) {
      pipelines.push_back(
          {compare_table::get_sparse_name(table.name), {make_sparse_stage(table, plan)}, true});
      table.sources.clear();
    }
    pipelines.push_back({table.name, {make_stored_stage(table, plan)}, true});
  }
}

}  // namespace

void check_comparison_options(const Request& request, bool writes_partial) {
  const ComparisonOptions& options = request.comparison;
  const RecordFilter& filter = request.scan.filter;
  const auto form_count =
      std::ranges::count(std::array{options.at.has_value(), options.against.has_value(),
                                    !options.baseline_operands.empty()},
                         true);
  if (form_count > 1) throw Error("compare takes only one of --at, --against and --baseline");
  if (form_count > 0 && writes_partial) {
    throw Error(
        "--at, --against and --baseline have no effect on a partial; give them when reading it");
  }
  if (options.span && !options.at) throw Error("--span needs --at TIME");
  if (options.at) parse_time_literal(*options.at, request.scan.context.zone);
  if (options.against && !filter.since) throw Error("--against needs --since TIME");
  if (options.against && filter.until && *filter.until - *filter.since > *options.against)
    throw Error("--against is shorter than the window from --since to --until, so they overlap");
  if (std::ranges::contains(options.baseline_operands, "-") &&
      std::ranges::contains(request.operands, "-"))
    throw Error("standard input cannot be both the baseline and the target; name a target file");
}

ComparisonPlan make_comparison_plan(const Request& request, const std::vector<FileProfile>& files,
                                    bool writes_partial, bool stores_records) {
  const ComparisonOptions& options = request.comparison;
  ComparisonPlan plan{.query = {"compare", request.scan}, .bucket_width = request.every};
  if (options.at) plan.form = ComparisonForm::at;
  if (options.against) plan.form = ComparisonForm::against;
  if (!options.baseline_operands.empty()) plan.form = ComparisonForm::baseline;
  if (options.at || options.against) {
    set_ranges(request, plan);
    if (std::ranges::none_of(files, &FileProfile::is_partial)) align_scan(options, plan);
  }
  // Key sources are not part of a fingerprint, and any definition may be one.
  for (const Definition& definition : request.scan.context.definitions.get_definitions())
    plan.query.parameters.append_range(std::array{make_text(definition.name), definition.expr});
  add_pipelines(list_dimensions(files, writes_partial), stores_records, plan);
  return plan;
}

std::string format_error_condition(const std::vector<FileProfile>& files) {
  const bool has_status = has_field(files, "status");
  if (has_status == has_field(files, "level")) return "status=5xx or level>=error";
  return has_status ? "status=5xx" : "level>=error";
}

}  // namespace logcrunch
