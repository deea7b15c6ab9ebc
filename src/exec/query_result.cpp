#include "logcrunch/exec/query_result.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "logcrunch/exec/aggregate_sink.h"
#include "logcrunch/exec/table_collector.h"
#include "logcrunch/exec/table_scan.h"
#include "logcrunch/expr/enrichment_fields.h"
#include "logcrunch/partial/partial_writer.h"

namespace logcrunch {

QueryResult::QueryResult(const QueryPlan& plan, const AggregateSink& sink,
                         const ExecutionContext& context, const ScanStatistics& statistics,
                         std::set<std::string> seen_fields)
    : plan_(plan),
      sink_(sink),
      context_(context),
      statistics_(statistics),
      seen_fields_(std::move(seen_fields)) {}

std::size_t QueryResult::find_pipeline(std::string_view name) const {
  const auto found = std::ranges::find(plan_.pipelines, name, &Pipeline::name);
  if (found == plan_.pipelines.end())
    throw std::logic_error("the plan has no pipeline named " + std::string(name));
  return static_cast<std::size_t>(found - plan_.pipelines.begin());
}

std::unique_ptr<TableCollector> QueryResult::run_pipeline(std::string_view name,
                                                          std::vector<Stage> more_stages,
                                                          const ExecutionContext& context) const {
  const std::size_t pipeline = find_pipeline(name);
  more_stages.insert_range(more_stages.begin(),
                           std::span(plan_.pipelines[pipeline].stages).subspan(1));
  auto collector = collect_rows(sink_.get_entries()[pipeline].aggregate, more_stages, context);
  resolve_key_headings(pipeline, collector->get_empty_table());
  return collector;
}

Table QueryResult::read_table(std::string_view name, std::vector<Stage> more_stages) const {
  return run_pipeline(name, std::move(more_stages), context_)->take_table();
}

std::optional<Table> QueryResult::read_or_stream_table(std::string_view name,
                                                       std::vector<Stage> more_stages,
                                                       const StreamOptions& options,
                                                       RowSink& output) const {
  ExecutionContext context = context_;
  context.encodes_lists = options.encodes_lists;
  const auto collector = run_pipeline(name, std::move(more_stages), context);
  if (!collector->has_spilled()) return collector->take_table();
  if (options.write_pages) {
    options.write_pages(collector->get_empty_table(),
                        std::bind_front(&TableCollector::read_pages, collector.get()));
  } else {
    collector->write_rows(output);
  }
  return std::nullopt;
}

GroupedResult QueryResult::get_groups(std::string_view name) const {
  return {sink_.get_entries()[find_pipeline(name)].aggregate, context_};
}

Table QueryResult::read_headings(std::string_view name) const {
  const std::size_t pipeline = find_pipeline(name);
  Table table = type_check_pipeline(plan_.pipelines[pipeline], context_);
  resolve_key_headings(pipeline, table);
  return table;
}

// The name or type of some keys depends on the data.
void QueryResult::resolve_key_headings(std::size_t pipeline, Table& table) const {
  const AggregateSink::Entry& entry = sink_.get_entries()[pipeline];
  const AggregateStage& stage = entry.aggregate->get_bound_aggregate().stage;
  for (Heading& heading : std::span(table.headings).first(table.key_count)) {
    if (stage.automatic_time_key && heading.type == Type::time &&
        heading.name == stage.keys[*stage.automatic_time_key].heading &&
        entry.aggregate->get_time_span().get_bucket_width() == whole(seconds_per_day)) {
      heading.type = Type::day;
    }
    for (const FieldUse& use : entry.requirements.uses) {
      if (use.name == heading.name && !seen_fields_.contains(use.name) &&
          seen_fields_.contains(use.fallback) && find_enrichment_field(use.name) == nullptr) {
        heading.name = use.fallback;
      }
    }
  }
}

bool QueryResult::is_available(std::string_view name) const {
  const AggregateSink::Entry& entry = sink_.get_entries()[find_pipeline(name)];
  return !entry.is_incomplete &&
         std::ranges::all_of(entry.requirements.uses, [&](const FieldUse& use) {
           return was_field_seen(use, seen_fields_);
         });
}

Number QueryResult::get_bucket_width(std::string_view name) const {
  return sink_.get_entries()[find_pipeline(name)].aggregate->get_time_span().get_bucket_width();
}

std::size_t QueryResult::get_thread_count() const { return context_.thread_count; }

std::vector<std::uint64_t> QueryResult::get_pattern_counts() const {
  return sink_.get_pattern_counts();
}

void QueryResult::write_partial(const ByteSink& sink) const {
  PartialWriter writer(plan_, context_.thread_count, context_.budget);
  std::set<std::string> field_names = sink_.list_outdated_markers();
  field_names.insert_range(seen_fields_);
  writer.add_metadata(statistics_, field_names, get_pattern_counts());
  for (std::size_t index = 0; index < plan_.pipelines.size(); ++index) {
    const AggregateSink::Entry& entry = sink_.get_entries()[index];
    if (entry.is_incomplete) continue;
    const HashAggregate& aggregate = *entry.aggregate;
    writer.begin_table(plan_.pipelines[index], aggregate.get_bound_aggregate().layout,
                       aggregate.get_time_span());
    aggregate.visit_groups(std::bind_front(&PartialWriter::add_groups, &writer));
  }
  writer.write_lines(sink);
}

}  // namespace logcrunch
