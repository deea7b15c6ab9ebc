#include "logcrunch/exec/format_scan.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "logcrunch/core/simd.h"
#include "logcrunch/exec/layer_compiler.h"
#include "logcrunch/exec/sorted_input.h"
#include "logcrunch/exec/time_probe.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/layered_format.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/payload_shape.h"
#include "logcrunch/plan/scan_binding.h"

namespace logcrunch {
namespace {

std::uint64_t find_line_number(const Chunk& chunk, const char* position) {
  const std::size_t index = count_byte({chunk.text.data(), position}, '\n');
  return chunk.line_numbers.empty() ? index + 1 : chunk.line_numbers[index];
}

// Returns whether the envelope of `format` alone determines the records and the fields of `uses`.
bool reads_only_envelope(const RecordFormat& format, const std::vector<FieldUse>& uses) {
  static constexpr auto writer_fields = std::to_array<std::string_view>({"host", "process", "pid"});
  return format.layered && format.layered->has_record_per_line() &&
         std::ranges::all_of(uses, [&](const FieldUse& use) {
           return !use.own && use.fallback.empty() &&
                  std::ranges::contains(writer_fields, use.name) && shows(format, use.name);
         });
}

}  // namespace

// The plan, compiled for one layer.
struct FormatScan::Binding : LayerCompiler {
  using LayerCompiler::LayerCompiler;

  RequestFilter::Rule request_rule;
  Node* request_condition = nullptr;
  bool passes_non_requests = false;  // See ScanSink::accepts_non_requests().
  std::vector<Node*> conditions;
  Node* ordered_time = nullptr;  // For --sorted. The last condition is then the time range.
  std::unique_ptr<BatchSink::LocalState> sink_state;
  std::uint64_t chunk_number = 0;  // Of the chunk that `compiler.evaluation.file` describes.
  Selection rows;                  // Of the current batch, those that are selected.
};

FormatScan::FormatScan(const Context& context, std::shared_ptr<const RecordFormat> format,
                       Grain grain, std::size_t worker)
    : context_(context), format_(std::move(format)), worker_(worker) {
  const bool skips_payloads = !context.scan.input.prefers_web_logs &&
                              reads_only_envelope(*format_, context.all_fields.uses);
  scanner_ = make_chunk_scanner(skips_payloads ? format_->layered->layers[0] : format_, grain,
                                std::bind_front(&FormatScan::bind_layer, this));
  if (context.audits_lines && (grain != Grain::records || context.scan.filter.patterns)) {
    auditor_ = make_chunk_scanner(format_, Grain::records, [](std::size_t, const auto&) {
      return std::vector<std::string>();
    });
  }
}

FormatScan::~FormatScan() = default;

std::vector<std::string> FormatScan::bind_layer(std::size_t layer,
                                                const std::shared_ptr<const RecordFormat>& format) {
  bindings_.resize(std::max(bindings_.size(), layer + 1));
  Binding& binding = *(bindings_[layer] = std::make_unique<Binding>(context_.scan, format));
  binding.request_rule = context_.fields.get_request_filter().make_rule(*format_, *format);
  binding.passes_non_requests =
      binding.request_rule.is_restrictive() && context_.sink.accepts_non_requests(*format);
  if (binding.request_rule.rejects_all && !binding.request_rule.is_provisional &&
      !binding.passes_non_requests) {
    return {};
  }
  if (binding.request_rule.condition)
    binding.request_condition =
        &binding.compiler.compile_condition(*binding.request_rule.condition);
  binding.conditions = compile_record_filter(context_.scan.filter, binding.compiler);
  if (context_.checks_order) binding.ordered_time = &binding.compile_time();
  binding.sink_state = context_.sink.create_local_state(binding.compiler, *format, worker_);
  return binding.resolver.get_requested_fields();
}

void FormatScan::scan_chunk(const Chunk& chunk, const File& file,
                            const std::vector<LineSpan>* matches, ScanResult& result) {
  ++chunk_number_;
  unparsed_requests_.clear();
  scanner_->set_path(file.contexts[0].path.text());
  chunk_start_ = chunk.text.data();
  std::optional<TimeOrderChecker> order_checker;
  if (context_.checks_order) order_checker.emplace(get_input_zone(*format_, context_.scan.input));
  scanner_->start(chunk.text, matches, context_.scan.filter.invert);
  while (scanner_->next()) {
    for (const std::size_t layer : scanner_->get_active_layers())
      select_rows(layer, file, result.statistics);
    if (order_checker) check_time_order(whole_lines(chunk.text), *order_checker);
    consume_rows(result);
    count_invalid_values(chunk, result.statistics);
  }
  if (order_checker) result.statistics.time_summary = order_checker->get_summary();
  if (auditor_) {
    auditor_->start(chunk.text);
    while (auditor_->next()) {
    }
  }
  count_unparsed(chunk, result.statistics);
}

void FormatScan::select_rows(std::size_t layer, const File& file, ChunkStatistics& statistics) {
  Binding& binding = *bindings_[layer];
  RecordBatch& batch = scanner_->get_batch(layer);
  Evaluation& evaluation = binding.compiler.evaluation;
  if (std::exchange(binding.chunk_number, chunk_number_) != chunk_number_) {
    binding.set_file(file.contexts[std::min(layer, file.contexts.size() - 1)], context_.scan.input,
                     file.modification_time);
  }
  evaluation.batch = &batch;
  ++evaluation.batch_number;
  // A use that has been seen is not tested again.
  std::erase_if(binding.compiler.requirements.uses, [&](const FieldUse& use) {
    const bool is_present = batch_has_field(use, batch);
    if (is_present) context_.fields.add_seen_field(use.name);
    return is_present;
  });
  const RequestFilter::Rule& rule = binding.request_rule;
  binding.rows = batch.rows;
  if (rule.is_restrictive()) apply_request_rule(binding, batch);
  if (binding.passes_non_requests) {
    Selection non_requests = batch.rows;
    non_requests.remove(binding.rows);
    for (Node* condition : binding.conditions) condition->filter(non_requests);
    if (!non_requests.empty())
      context_.sink.consume_non_requests(*binding.sink_state, non_requests);
  }
  // Without a web log the rejected records count, so that a field that none has is an error.
  statistics.counts.records += rule.has_web_log ? binding.rows.size() : batch.rows.size();
  for (Node* const& condition : binding.conditions) {
    if (binding.ordered_time != nullptr && &condition == &binding.conditions.back()) {
      append_record_times(binding.ordered_time->evaluate(binding.rows), binding.rows, *scanner_,
                          chunk_start_, batch_times_);
    }
    condition->filter(binding.rows);
  }
  statistics.counts.selected += binding.rows.size();
  if (rule.record_flag != nullptr && !*rule.record_flag) *rule.record_flag = true;
  if (rule.selection_flag == nullptr || *rule.selection_flag) return;
  Selection flagged_rows = binding.rows;
  if (rule.is_provisional && !rule.rejects_all) binding.request_condition->reject(flagged_rows);
  if (!flagged_rows.empty()) *rule.selection_flag = true;
}

// A line after `complete_size` has no newline, so its time may be only partly written.
void FormatScan::check_time_order(std::size_t complete_size, TimeOrderChecker& checker) {
  if (scanner_->get_active_layers().size() > 1)
    std::ranges::sort(batch_times_, {}, &RecordTime::position);
  for (const RecordTime& record : batch_times_) {
    if (record.position < complete_size) checker.add_record(record);
  }
  batch_times_.clear();
}

// A request that no format parses is reported, not rejected with the other records.
void FormatScan::apply_request_rule(Binding& binding, const RecordBatch& batch) {
  if (binding.request_rule.rejects_all) {
    binding.rows.clear();
  } else {
    binding.request_condition->filter(binding.rows);
  }
  if (&binding != bindings_[0].get() || !binding.request_rule.has_web_log) return;
  Selection rejected_rows = batch.rows;
  rejected_rows.remove(binding.rows);
  for (const std::size_t row : rejected_rows) {
    if (contains_request(batch.records[row].text()))
      unparsed_requests_.push_back(scanner_->origin(row));
  }
}

void FormatScan::consume_rows(ScanResult& result) {
  const std::span<const std::size_t> layers = scanner_->get_active_layers();
  const auto consume = [&](const Binding& binding, const Selection& rows) {
    if (!rows.empty()) context_.sink.consume_batch(*binding.sink_state, rows, result);
  };
  if (layers.size() == 1 || !context_.keeps_order) {
    for (const std::size_t layer : layers) consume(*bindings_[layer], bindings_[layer]->rows);
    return;
  }
  std::array<const Binding*, batch_rows> row_bindings{};
  for (const std::size_t layer : layers) {
    for (const std::size_t row : bindings_[layer]->rows) row_bindings[row] = bindings_[layer].get();
  }
  // The sink gets each run of consecutive rows of one layer.
  Selection run;
  for (std::size_t row = 0; row < batch_rows; ++row) {
    if (row_bindings[row] == nullptr) continue;
    if (!run.empty() && row_bindings[row] != row_bindings[run[0]]) {
      consume(*row_bindings[run[0]], run);
      run.clear();
    }
    run.add(row);
  }
  if (!run.empty()) consume(*row_bindings[run[0]], run);
}

void FormatScan::count_invalid_values(const Chunk& chunk, ChunkStatistics& statistics) {
  for (const std::size_t layer : scanner_->get_active_layers()) {
    BadValues& pending = bindings_[layer]->compiler.evaluation.bad;
    if (pending.first_row == batch_rows) continue;
    const BadValues invalid = std::exchange(pending, {});
    const auto keep_first = [&](ErrorSummary& summary) {
      const char* position = scanner_->origin(invalid.first_row);
      if (summary.count > 0 && position > summary.position) return;
      summary = {summary.count, find_line_number(chunk, position), invalid.first, position};
    };
    if (invalid.is_fatal) {
      keep_first(statistics.fatal_error);
      statistics.fatal_error.count = 1;
    }
    keep_first(statistics.invalid_values);
    statistics.invalid_values.count += invalid.rows.count();
  }
}

void FormatScan::count_unparsed(const Chunk& chunk, ChunkStatistics& statistics) {
  const ChunkScanner& scanner = auditor_ ? *auditor_ : *scanner_;
  statistics.line_count = statistics.counts.lines = scanner.line_count();
  statistics.counts.bytes = chunk.text.size();
  statistics.ignored_line_count = scanner.ignored_count();
  std::vector<std::string_view> lines = scanner.unparsed();
  for (const char* start : unparsed_requests_) {
    std::string_view rest(start, chunk.text.end());
    lines.push_back(take_line(rest).text());
  }
  if (format_->layered) std::ranges::sort(lines, {}, &std::string_view::data);
  for (const std::string_view text : lines) {
    if (statistics.unparsed.count == 0) {
      statistics.unparsed = {0, find_line_number(chunk, text.data()),
                             std::string(text.substr(0, text.find('\n')))};
    }
    // A quote that is never closed spans many lines.
    statistics.unparsed.count += count_byte(text.substr(0, text.size() - 1), '\n') + 1;
    if (!context_.saves_unparsed) continue;
    statistics.unparsed_lines += text;
    if (!text.ends_with('\n')) statistics.unparsed_lines += '\n';
  }
  statistics.counts.unparsed = statistics.unparsed.count;
}

}  // namespace logcrunch
