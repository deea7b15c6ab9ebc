#include "logcrunch/exec/executor.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/exec/aggregate_sink.h"
#include "logcrunch/exec/listing_sink.h"
#include "logcrunch/exec/record_scan.h"
#include "logcrunch/exec/table_scan.h"
#include "logcrunch/expr/resource_cache.h"
#include "logcrunch/format/layered_format.h"
#include "logcrunch/partial/partial_format.h"

namespace logcrunch {

Executor::Executor(std::vector<InputFile> files, RunOptions options, Stop& stop)
    : inputs_(std::make_unique<InputSet>(std::move(files), std::move(options), stop)) {}

Executor::~Executor() = default;

std::vector<FileProfile> Executor::profile_inputs(const ScanSpec& scan, std::size_t max_count) {
  inputs_->configure_formats(scan);
  std::vector<FileProfile> profiles;
  const auto add_profile = [&](ChunkSource& source, const std::optional<FileFormat>& format) {
    FileProfile& profile = profiles.emplace_back(source.get_path());
    if (format) {
      profile.format_name = describe_layers(*format->record_format);
      profile.fields = profile_fields(scan, source, *format);
    }
    return profiles.size() < max_count;
  };
  inputs_->visit_inputs(add_profile, max_count == SIZE_MAX);
  return profiles;
}

ScanStatistics Executor::run_aggregation(const QueryPlan& plan, const ResultHandler& on_result,
                                         const ResultHandler& on_progress) {
  std::once_flag bad_value_flag;
  const auto report_bad_value = [&](const std::string& reason) {
    std::call_once(bad_value_flag, [&] {
      report_loss(plan.scan, "a later stage treats some values as missing: " + reason);
    });
  };
  const ExecutionContext context{plan.scan.context, inputs_->options.threads,
                                 std::make_shared<MemoryBudget>(inputs_->options.memory),
                                 report_bad_value};
  AggregateSink sink(plan, context);
  for (const Pipeline& pipeline : plan.pipelines) {
    if (!pipeline.optional) type_check_pipeline(pipeline, context);
  }
  inputs_->configure_formats(plan.scan);
  RecordScan scan(*inputs_, plan.scan, sink);
  const auto merge_groups = [&] {
    const auto start_time = std::chrono::steady_clock::now();
    sink.finalize();
    ScanStatistics statistics = scan.get_statistics();
    statistics.merge_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
    std::set<std::string> seen_fields = scan.get_seen_fields();
    if (plan.scan.context.resources->get_duration_units().has_unknown_unit())
      seen_fields.emplace(unknown_unit_field);
    return QueryResult(plan, sink, context, statistics, std::move(seen_fields));
  };
  scan.run_scan([&] {
    if (on_progress) on_progress(merge_groups());
  });
  const std::set<std::string> seen_fields = scan.get_seen_fields();
  std::vector<std::string> incomplete_tables;
  for (std::size_t index = 0; index < plan.pipelines.size(); ++index) {
    const Pipeline& pipeline = plan.pipelines[index];
    const auto is_seen = [&](const std::string& field) { return seen_fields.contains(field); };
    // Without its required fields, the table would not have been used.
    if (sink.get_entries()[index].is_incomplete &&
        std::ranges::all_of(pipeline.required_fields, is_seen)) {
      incomplete_tables.push_back(pipeline.name);
    }
  }
  if (!incomplete_tables.empty()) {
    report_loss(plan.scan, "left out, since a partial was written without them: the tables " +
                               printable(join(incomplete_tables, ", ")));
  }
  if (const std::vector<std::string> names = sink.exclude_outdated_tables(); !names.empty()) {
    report_loss(plan.scan,
                "left out, since a partial from release 0.2.2 or earlier read their fields by "
                "other rules: the tables " +
                    printable(join(names, ", ")));
  }
  const QueryResult result = merge_groups();
  on_result(result);
  return result.get_statistics();
}

ScanStatistics Executor::run_listing(const QueryPlan& plan, const ListingOptions& listing,
                                     RowSink& output) {
  inputs_->configure_formats(plan.scan);
  ListingSink sink(plan, listing, inputs_->options, output);
  RecordScan scan(*inputs_, sink.get_scan(), sink);
  output.begin(sink.get_headings());
  scan.run_scan();
  sink.finalize();
  ScanStatistics statistics = scan.get_statistics();
  statistics.selected -= sink.get_rejected_count();
  return statistics;
}

void Executor::report_loss(const ScanSpec& scan, const std::string& message) {
  inputs_->reporter.report_loss(message, scan.input.strict);
}

}  // namespace logcrunch
