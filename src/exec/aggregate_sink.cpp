#include "logcrunch/exec/aggregate_sink.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <utility>

#include "logcrunch/expr/resource_cache.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/nested_fields.h"
#include "logcrunch/partial/partial_format.h"

namespace logcrunch {
namespace {

struct BoundPipeline {
  std::unique_ptr<BatchSink::LocalState> state;
  std::vector<Node*> late_fields;  // Fields that the sample lacks, and that a record must have.
  bool includes_non_requests = false;
};

struct SinkState : BatchSink::LocalState {
  // Parents come before their children.
  std::vector<BoundPipeline> pipelines;
  std::size_t worker = 0;
  const Evaluation* evaluation = nullptr;
  std::optional<LineMatcher> pattern_matcher;
  std::span<std::uint64_t> pattern_counts;
};

bool reads_message(const FieldUse& use) { return use.name == "message" && use.fallback == "line"; }

// Returns whether `format` is that of payloads whose `message` is only the whole payload.
bool lacks_payload_message(const RecordFormat& format) {
  return format.envelope && format.reader &&
         std::ranges::all_of(origins(format, "message"), [](const Origin& origin) {
           return parse_envelope_request(origin.name).has_value();
         });
}

// Returns `message`, which is missing where it is a whole JSON payload.
Node& compile_json_payload_message(ExpressionCompiler& compiler) {
  return compiler.make_map(
      Type::text, [](Cell message) { return message.unless(message.text().starts_with('{')); },
      compiler.as_text(compiler.compile_value({.name = "message"})));
}

// Returns the fields of an optional pipeline that `format` is not known to have. The whole line or
// payload substitutes for `message` only in plain text.
std::set<std::string> find_unsampled_fields(const RecordFormat& format,
                                            const FieldRequirements& requirements) {
  std::set<std::string> names;
  for (const FieldUse& use : requirements.uses) {
    if (use.name == "duration" && may_have_trailing_text(format)) continue;
    if (reads_message(use) && lacks_payload_message(format)) names.insert(use.name);
    if (!provides_field(format, use.fallback == "line" && format.reader ? FieldUse{use.name} : use))
      names.insert(use.name);
  }
  return names;
}

void consume_pipeline_batch(const BoundPipeline& pipeline, const Selection& rows) {
  if (pipeline.late_fields.empty()) return HashAggregate::update_groups(*pipeline.state, rows);
  Selection present = rows;
  for (Node* field : pipeline.late_fields) {
    if (field->vacant()) return;
    const Column& cells = field->evaluate(present);
    present.select(present, [&](std::size_t row) { return !cells[row].missing(); });
    if (present.empty()) return;
  }
  HashAggregate::update_groups(*pipeline.state, present);
}

}  // namespace

AggregateSink::AggregateSink(const QueryPlan& plan, const ExecutionContext& context)
    : plan_(plan), entries_(plan.pipelines.size()), pattern_counts_(context.thread_count) {
  std::vector<RecordAggregate> bound;
  bound.reserve(entries_.size());
  for (const Pipeline& pipeline : plan.pipelines)
    bound.push_back(bind_record_aggregate(pipeline, context.expressions));
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const auto parent =
        std::ranges::find(plan.pipelines, plan.pipelines[index].parent, &Pipeline::name);
    if (parent == plan.pipelines.end()) continue;
    Entry& entry = entries_[index];
    entry.parent = static_cast<std::size_t>(parent - plan.pipelines.begin());
    entry.link_offset = bound[*entry.parent].aggregate.layout.add_link();
  }
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    entries_[index].aggregate =
        std::make_shared<HashAggregate>(std::move(bound[index].aggregate), context);
    aggregates_.push_back(entries_[index].aggregate.get());
    entries_[index].requirements = std::move(bound[index].requirements);
  }
  if (!plan.counts_patterns) return;
  const PatternSet& patterns = plan.scan.filter.patterns.value();
  pattern_matcher_.emplace(patterns);
  for (std::vector<std::uint64_t>& counts : pattern_counts_)
    counts.resize(patterns.patterns.size());
}

ScanSink::Requirements AggregateSink::get_requirements() const {
  Requirements requirements{.has_small_results = true};
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    (plan_.pipelines[index].optional ? requirements.optional : requirements.required)
        .add_requirements(entries_[index].requirements);
  }
  return requirements;
}

std::unique_ptr<BatchSink::LocalState> AggregateSink::create_local_state(
    ExpressionCompiler& compiler, const RecordFormat& format, std::size_t worker) {
  auto state = std::make_unique<SinkState>();
  std::map<std::size_t, BatchSink::LocalState*> parents;
  for (const bool is_child : {false, true}) {
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const Entry& entry = entries_[index];
      const Pipeline& pipeline = plan_.pipelines[index];
      if (entry.parent.has_value() != is_child) continue;
      std::vector<Node*> late_fields;
      if (pipeline.optional) {
        const std::set<std::string> names = find_unsampled_fields(format, entry.requirements);
        if (!names.empty() && !format.open) continue;
        for (const std::string& name : names)
          late_fields.push_back(&compiler.compile_value({.name = name}));
        if (format.envelope && format.json &&
            std::ranges::any_of(entry.requirements.uses, reads_message))
          late_fields.push_back(&compile_json_payload_message(compiler));
      }
      // Compiling a required field makes the scan record whether it occurs.
      for (const std::string& name : pipeline.required_fields)
        compiler.compile_value({.name = name});
      auto local = entry.aggregate->create_local_state(compiler, worker);
      // A parent must consume every batch, which one with late fields does not.
      if (!is_child && late_fields.empty()) {
        parents[index] = local.get();
      } else if (is_child && parents.contains(*entry.parent) && late_fields.empty()) {
        HashAggregate::set_parent(*local, *parents[*entry.parent], entry.link_offset);
      }
      state->pipelines.emplace_back(std::move(local), std::move(late_fields),
                                    pipeline.includes_non_requests);
    }
  }
  state->worker = worker;
  state->evaluation = &compiler.evaluation;
  if (pattern_matcher_) state->pattern_matcher.emplace(*pattern_matcher_);
  state->pattern_counts = pattern_counts_[worker];
  return state;
}

void AggregateSink::consume_batch(BatchSink::LocalState& state, const Selection& rows,
                                  ScanResult& /*result*/) {
  auto& local = static_cast<SinkState&>(state);
  if (!has_log_records_) has_log_records_ = true;
  for (const BoundPipeline& pipeline : local.pipelines) consume_pipeline_batch(pipeline, rows);
  spill_if_over_budget(local.worker);
  if (!local.pattern_matcher) return;
  const Column& records = local.evaluation->batch->records;
  for (const std::size_t row : rows)
    local.pattern_matcher->count_each(records[row].text(), local.pattern_counts);
}

bool AggregateSink::accepts_non_requests(const RecordFormat& format) const {
  return std::ranges::any_of(std::views::zip(plan_.pipelines, entries_), [&](const auto& pair) {
    const auto& [pipeline, entry] = pair;
    return pipeline.includes_non_requests &&
           find_unsampled_fields(format, entry.requirements).empty();
  });
}

void AggregateSink::consume_non_requests(BatchSink::LocalState& state, const Selection& rows) {
  const auto& local = static_cast<SinkState&>(state);
  for (const BoundPipeline& pipeline : local.pipelines) {
    if (pipeline.includes_non_requests) consume_pipeline_batch(pipeline, rows);
  }
  spill_if_over_budget(local.worker);
}

void AggregateSink::spill_if_over_budget(std::size_t worker) {
  HashAggregate::spill_if_over_budget(aggregates_, worker, MemoryBudget::first_aggregate_divisor);
}

void AggregateSink::admit_partial(const std::string& name) {
  const RecordFilter& filter = plan_.scan.filter;
  if (filter.since || filter.until) {
    throw Error(name + ": " + (filter.since ? "--since" : "--until") +
                " cannot be applied to a partial, which holds totals and not records; choose the "
                "partials of the days that you want");
  }
  const std::scoped_lock lock(mutex_);
  if (!partial_reader_) partial_reader_.emplace(plan_);
}

std::vector<std::string> AggregateSink::read_partial(const Chunk& chunk, std::size_t worker,
                                                     ChunkStatistics& statistics) {
  std::vector<GroupTable*> tables;
  tables.reserve(entries_.size());
  for (const Entry& entry : entries_) tables.push_back(&entry.aggregate->get_table(worker));
  PartialChunk stored =
      partial_reader_->read_chunk(chunk.text, tables, [&] { spill_if_over_budget(worker); });
  statistics.counts = stored.counts;
  statistics.line_count = stored.line_count;
  if (stored.error_line != 0) statistics.fatal_error = {1, stored.error_line, stored.error};
  for (const Entry& entry : entries_)
    entry.aggregate->add_row_count(worker, stored.counts.selected);
  for (const auto& [table, span] : stored.time_spans)
    entries_[table].aggregate->add_time_span(worker, span);
  for (const auto& [pattern, count] : stored.pattern_counts)
    pattern_counts_[worker][pattern] += count;
  for (const std::size_t table : stored.missing_tables) {
    if (!plan_.pipelines[table].optional && stored.error_line == 0) {
      statistics.fatal_error = {1, 1,
                                "this partial was written by a release in which a derived field of "
                                "the query has other values; write it again from the logs"};
    }
    const std::scoped_lock lock(mutex_);
    entries_[table].is_incomplete = true;
  }
  if (std::ranges::contains(stored.field_names, unknown_unit_field)) {
    plan_.scan.context.resources->get_duration_units().report_unknown_unit(
        {"duration"}, "the logs behind a partial");
  }
  const std::scoped_lock lock(mutex_);
  outdated_fields_.add_fields(stored.outdated_fields);
  return std::move(stored.field_names);
}

std::vector<std::string> AggregateSink::exclude_outdated_tables() {
  std::vector<std::string> names;
  for (const auto [pipeline, entry] : std::views::zip(plan_.pipelines, entries_)) {
    for (const std::string& field :
         outdated_fields_.find_used_fields(entry.requirements, plan_.command)) {
      if (entry.is_incomplete ||
          (!has_log_records_ && !outdated_fields_.has_current_values(field))) {
        continue;
      }
      if (!pipeline.optional) {
        throw Error("a partial from release 0.2.2 or earlier has other values of '" + field +
                    "' than this release gives, so it cannot be merged with later data; write it "
                    "again from its logs, or read it by itself");
      }
      entry.is_incomplete = true;
      names.push_back(pipeline.name);
    }
  }
  return names;
}

std::set<std::string> AggregateSink::list_outdated_markers() const {
  std::set<std::string> markers;
  for (const Entry& entry : entries_) {
    if (entry.is_incomplete) continue;
    markers.insert_range(outdated_fields_.find_used_fields(entry.requirements, plan_.command) |
                         std::views::transform(OutdatedFields::make_marker));
  }
  return markers;
}

void AggregateSink::finalize() {
  for (const Entry& entry : entries_) entry.aggregate->finalize();
}

std::vector<std::uint64_t> AggregateSink::get_pattern_counts() const {
  std::vector<std::uint64_t> totals(pattern_counts_[0].size());
  for (const std::vector<std::uint64_t>& counts : pattern_counts_)
    std::ranges::transform(totals, counts, totals.begin(), std::plus());
  return totals;
}

}  // namespace logcrunch
