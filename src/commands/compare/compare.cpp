#include <algorithm>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/compare/change_output.h"
#include "logcrunch/plan/scan_binding.h"

namespace logcrunch {
namespace {

constexpr std::size_t profiled_file_count = 1'000;

bool mixes_logs_and_partials(const std::vector<FileProfile>& files) {
  return std::ranges::any_of(files, &FileProfile::is_partial) &&
         !std::ranges::all_of(files, &FileProfile::is_partial);
}

}  // namespace

ScanStatistics run_compare(const Request& request, const Context& context) {
  const bool writes_partial = context.output.form == Form::partial;
  // An invalid query is rejected before a pipe is waited for.
  check_comparison_options(request, writes_partial);
  bind_scan(request.scan);
  const std::vector<std::string>& baseline_operands = request.comparison.baseline_operands;
  std::unique_ptr<Executor> baseline_executor;
  std::vector<FileProfile> files;
  if (!baseline_operands.empty()) {
    baseline_executor = context.make_executor(baseline_operands);
    files = baseline_executor->profile_inputs(request.scan, profiled_file_count);
  }
  const std::vector<FileProfile> target_files =
      context.executor.profile_inputs(request.scan, profiled_file_count);
  const bool stores_records =
      writes_partial || mixes_logs_and_partials(files) || mixes_logs_and_partials(target_files);
  files.append_range(target_files);
  const ComparisonPlan plan = make_comparison_plan(request, files, writes_partial, stores_records);

  std::vector<const QueryResult*> results;
  const auto present_changes = [&](const QueryResult& target, const Output&) {
    results.push_back(&target);
    const ComparisonTimeline timeline(plan, results, [&](const std::string& message) {
      context.executor.report_loss(request.scan, message);
    });
    const SegmentSet segments = read_segments(results, timeline);
    std::vector<Change> changes = detect_changes(segments, timeline, target.get_thread_count());
    write_changes(select_changes(std::move(changes), timeline), timeline,
                  format_error_condition(files), request, context);
  };
  if (!baseline_executor) return run_and_present(plan.query, context, present_changes);
  ScanStatistics statistics;
  baseline_executor->run_aggregation(plan.query, [&](const QueryResult& baseline) {
    results.push_back(&baseline);
    statistics = run_and_present(plan.query, context, present_changes);
  });
  return statistics;
}

}  // namespace logcrunch
