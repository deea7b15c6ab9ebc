#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/why/candidate_fields.h"
#include "logcrunch/commands/why/findings.h"
#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"
#include "logcrunch/expr/analysis_functions.h"
#include "logcrunch/output/aligned_table.h"
#include "logcrunch/output/row_writer.h"
#include "logcrunch/output/value.h"
#include "logcrunch/plan/scan_binding.h"

namespace logcrunch {
namespace {

constexpr std::size_t profiled_file_count = 32;

constexpr const char* selection_table = "selection";

struct Selector {
  Expr condition;
  std::string label;
};

// Returns the condition, or else the window of --since and --until, which stops being a filter.
Selector take_selector(const std::string& argument, ScanSpec& scan) {
  if (!argument.empty()) return {parse_condition(argument), argument};
  std::vector<Expr> bounds;
  std::vector<std::string> labels;
  for (auto [bound, comparison] :
       {std::pair{&scan.filter.since, ">="}, {&scan.filter.until, "<"}}) {
    if (!*bound) continue;
    std::string time;
    scan.context.zone.append_time(time, **bound);
    bounds.push_back(make_call(comparison, {make_field("time"), make_text(time)}));
    labels.push_back(fmt::format("time {} \"{}\"", comparison, time));
    bound->reset();
  }
  if (bounds.empty()) {
    throw Error(
        "why needs a condition, or a window from --since and --until, as in: "
        "logcrunch why 'status>=500' access.log");
  }
  return {make_conjunction(std::move(bounds)), join(labels, " and ")};
}

// With `lists_excluded`, the table of own fields also names the excluded ones, for a later merge.
std::vector<Pipeline> make_pipelines(const Expr& condition, const CandidateFields& fields,
                                     bool lists_excluded) {
  const std::vector<Term> counts{make_term(make_call("count", {condition}), "inside"),
                                 make_count_term()};
  std::vector<Pipeline> pipelines{
      {selection_table, {AggregateStage{{}, {make_count_term()}, condition}}}};
  for (const std::string& field : fields.standard) {
    const Expr key = is_measure_field(field) ? make_band(make_field(field)) : make_field(field);
    const char* parent = field == "route" ? "path" : field == "bot" ? "agent" : "";
    AggregateStage stage{{make_term(key)}, counts};
    // No finding reads the group of the missing value, which would have nearly every record.
    if (fields.unsampled.contains(field))
      stage.key_sources = {{key, make_internal_call("is_present", {make_field(field)})}};
    pipelines.push_back({get_table_name(field), {std::move(stage)}, true, get_table_name(parent)});
  }
  AggregateStage own{{make_term(make_text(""), "field"), make_term(make_text(""), "value")},
                     counts};
  std::vector<std::vector<Expr>>& sources = own.key_sources.emplace(fields.own_sources);
  for (const std::string& field : fields.excluded) {
    if (lists_excluded) sources.push_back({make_text(""), make_text(field)});
  }
  pipelines.push_back({own_fields_table, {std::move(own)}, true});
  return pipelines;
}

// To four decimals.
Cell make_share_cell(double share) {
  return Cell(Number{std::llround(share * 1e4)} * (unit / 10'000));
}

Table make_findings_table(std::vector<Finding> findings, std::size_t limit, const Zone& zone) {
  Table table{.headings = {{"field"},
                           {"value", Type::loose},
                           {"selection", Type::number},
                           {"rest", Type::number},
                           {"count", Type::number}},
              .key_count = 2};
  if (limit != all_rows && findings.size() > limit) {
    table.rows_left_out = findings.size() - limit;
    findings.resize(limit);
  }
  for (const auto& [field, value, type, counts, owners] : findings) {
    table.owners.append_range(owners);
    const bool is_text = value.missing() || holds_text(type);
    table.cells.insert(
        table.cells.end(),
        {store_text(table, field),
         is_text ? value : store_text(table, value_text(Form::table, value, type, zone)),
         make_share_cell(counts.inside_share()), make_share_cell(counts.outside_share()),
         count_cell(counts.inside)});
  }
  return table;
}

std::string explain_empty_result(const Contingency& whole_log) {
  if (whole_log.selection == 0) return "no record meets the condition, so nothing stands out";
  if (whole_log.selection == whole_log.records) {
    return "every record meets the condition, so nothing stands out";
  }
  return "nothing stands out: no field's value is clearly commoner in the selection than in the "
         "rest";
}

void present_findings(const QueryResult& result, const std::string& condition,
                      const CandidateFields& fields, std::size_t limit, const Context& context) {
  const Output& output = context.output;
  const Cell selected = result.read_table(selection_table).cells.front();
  const Contingency whole_log{.selection = count_in(selected),
                              .records = result.get_statistics().selected};
  FindingList list;
  if (whole_log.selection != 0 && whole_log.selection != whole_log.records)
    list = list_findings(result, fields, whole_log);
  const Table table = make_findings_table(std::move(list.findings), limit, output.zone);
  const std::string id_note = printable("left out as ids, since nearly all their values differ: " +
                                        join({list.id_fields.begin(), list.id_fields.end()}, ", "));
  if (output.form != Form::table) {
    write_table(table, output);
    if (table.row_count() == 0) context.notice(explain_empty_result(whole_log));
    if (!list.id_fields.empty()) context.notice(id_note);
    return;
  }
  const std::size_t width = output.screen.drawing_width();
  output.write(
      wrap(fmt::format("{} selects {} of {}", escaped(Form::table, condition),
                       quantity_text(selected.number()), counted(whole_log.records, "record")),
           width) +
      '\n');
  if (table.row_count() == 0) {
    output.write(wrap(explain_empty_result(whole_log), width));
  } else {
    draw_table(table, {{Unit::none, Unit::none, Unit::fraction, Unit::fraction}}, output);
  }
  if (!list.id_fields.empty()) output.write(output.screen.paint(Ink::dim, wrap(id_note, width)));
}

}  // namespace

ScanStatistics run_why(const Request& request, const Context& context) {
  QueryPlan plan{"why", request.scan};
  const Selector selector = take_selector(request.argument, plan.scan);
  // An invalid query is rejected before a pipe is waited for.
  ScanSpec filtered_scan = plan.scan;
  filtered_scan.filter.conditions.push_back(selector.condition);
  bind_scan(filtered_scan);

  const std::vector<FileProfile> files =
      context.executor.profile_inputs(plan.scan, profiled_file_count);
  CandidateFields fields = find_candidate_fields(selector.condition, plan.scan.context, files);
  const bool writes_partial = context.output.form == Form::partial;
  CandidateFields scanned_fields = fields;
  // Tables that would go unread are not filled, unless a later merge may read them.
  if (!writes_partial) {
    const bool is_host_client = std::ranges::all_of(
        files, [](const FileProfile& file) { return file.format_name == "access"; });
    if (is_host_client) fields.excluded.insert("host");
    std::erase_if(scanned_fields.standard,
                  [&](const std::string& field) { return fields.excluded.contains(field); });
  }
  plan.pipelines = make_pipelines(selector.condition, scanned_fields, writes_partial);
  return run_and_present(plan, context, [&](const QueryResult& result, const Output&) {
    present_findings(result, selector.label, fields, request.limit.value_or(top_rows), context);
  });
}

}  // namespace logcrunch
