#include "logcrunch/exec/record_scan.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <utility>

#include "logcrunch/core/simd.h"
#include "logcrunch/exec/deferred_framer.h"
#include "logcrunch/exec/field_search_sink.h"
#include "logcrunch/exec/format_scan.h"
#include "logcrunch/exec/sorted_input.h"
#include "logcrunch/expr/file_context.h"
#include "logcrunch/expr/resource_cache.h"
#include "logcrunch/format/hazards.h"
#include "logcrunch/format/mapped_framing.h"
#include "logcrunch/plan/scan_binding.h"

namespace logcrunch {
namespace {

constexpr std::size_t max_banner_size = std::size_t{16} << 10;

ScanSink::Requirements combine_requirements(const ScanSpec& scan, const ScanSink& sink) {
  ScanSink::Requirements requirements = sink.get_requirements();
  FieldRequirements required = bind_scan(scan);
  required.add_requirements(requirements.required);
  required.uses_words = required.uses_words || requirements.optional.uses_words;
  requirements.required = std::move(required);
  return requirements;
}

// Makes the positions in `statistics` relative to the file rather than to `chunk`, as far as they
// must be. With `skips_lines`, byte offsets replace the line numbers.
void convert_positions(const Chunk& chunk, bool skips_lines, ChunkStatistics& statistics) {
  for (RecordTime& record : statistics.time_summary) {
    record.position =
        chunk.line_numbers.empty()
            ? chunk.get_file_offset(record.position)
            : chunk.line_numbers[count_byte(chunk.text.substr(0, record.position), '\n')];
  }
  statistics.has_byte_offsets = skips_lines;
  if (!skips_lines) return;
  for (ErrorSummary* error :
       {&statistics.unparsed, &statistics.invalid_values, &statistics.fatal_error}) {
    std::size_t offset = 0;
    for (std::uint64_t line = 1; line < error->line; ++line)
      offset = chunk.text.find('\n', offset) + 1;
    error->line = chunk.get_file_offset(offset);
  }
}

}  // namespace

struct RecordScan::FileState {
  std::string name;
  std::string padded_path;
  std::int64_t modification_time = 0;
  std::shared_ptr<const RecordFormat> first_format;  // Null for a partial.
  std::vector<FileContext> contexts;                 // As in FormatScan::File.
  std::shared_ptr<SearchIndex> framing_index;        // See make_framing_index().
  // For --sorted. Only the consuming stage uses the checker.
  std::unique_ptr<TimeOrderChecker> order_checker;
  bool skips_lines = false;
};

struct RecordScan::Worker {
  std::optional<LineMatcher> matcher;
  std::vector<LineSpan> matches;
  std::map<const RecordFormat*, std::unique_ptr<FormatScan>> format_scans;
};

RecordScan::RecordScan(InputSet& inputs, const ScanSpec& scan, ScanSink& sink)
    : inputs_(inputs),
      scan_(scan),
      sink_(sink),
      requirements_(combine_requirements(scan, sink)),
      all_fields_(requirements_.required),
      parses_records_(!requirements_.required.uses.empty() ||
                      !requirements_.optional.uses.empty() || inputs.has_explicit_format()),
      audits_lines_(scan.input.strict || inputs.options.unparsed),
      checks_order_((scan.filter.since || scan.filter.until) && scan.input.is_sorted),
      matcher_(scan.filter.patterns),
      fields_(inputs, scan, requirements_.required, sink.get_requirements().required.uses),
      errors_(inputs, scan.input.strict) {
  all_fields_.add_requirements(requirements_.optional);
  if (checks_order_ && !audits_lines_)
    sorted_input_ =
        std::make_unique<SortedInput>(inputs, scan, [this] { return has_seen_required_fields(); });
  for (std::size_t worker = 0; worker < inputs.options.threads; ++worker)
    workers_.push_back(std::make_unique<Worker>());
}

RecordScan::~RecordScan() = default;

void RecordScan::run_scan(std::function<void()> idle_callback) {
  idle_callback_ = std::move(idle_callback);
  const auto start_time = std::chrono::steady_clock::now();
  serial_seconds_ = inputs_.run_task(*this, requirements_.has_small_results, requirements_.is_live);
  scan_seconds_ =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
  errors_.report_errors();
  if (sorted_input_ && sorted_input_->has_skipped_records() && !has_seen_required_fields())
    search_skipped_records_for_fields();
  // A reducer may get a partial's groups without the lines that list its fields.
  if (errors_.get_statistics().records > 0 && !has_read_partial_) fields_.check_seen_fields();
  if (!inputs_.options.follow) fields_.get_request_filter().check_selected_records();
  scan_.context.resources->get_duration_units().check_scanned_sources();
}

bool RecordScan::has_seen_required_fields() const try {
  fields_.check_seen_fields();
  return true;
} catch (const Error&) {
  return false;
}

// A field is unknown only if no record has it, including the records that --sorted skipped.
void RecordScan::search_skipped_records_for_fields() {
  std::vector<InputFile> files = inputs_.files;
  std::erase_if(files, std::not_fn(&InputFile::regular));
  Stop stop;
  InputSet inputs(std::move(files), {inputs_.options.threads, inputs_.options.memory}, stop);
  inputs.configure_formats(scan_);
  FieldSearchSink sink(sink_);
  RecordScan search(inputs, scan_, sink);
  search.checks_order_ = false;
  search.sorted_input_.reset();
  sink.is_finished = [&] {
    for (const std::string& name : search.get_seen_fields()) fields_.add_seen_field(name);
    return has_seen_required_fields();
  };
  inputs.run_task(search, true, false);
}

ScanStatistics RecordScan::get_statistics() const {
  ScanStatistics statistics = errors_.get_statistics();
  statistics.scan_seconds = scan_seconds_;
  statistics.serial_seconds = serial_seconds_;
  return statistics;
}

void RecordScan::on_idle() {
  if (idle_callback_) idle_callback_();
}

std::unique_ptr<ChunkSource> RecordScan::take_open_source(std::size_t file) {
  return inputs_.take_open_source(file);
}

Grain RecordScan::choose_grain(const RecordFormat& format) const {
  if (parses_records_ || format.table) return Grain::records;
  return requirements_.needs_whole_records ? Grain::blocks : Grain::lines;
}

std::unique_ptr<Framer> RecordScan::make_file_framer(
    const FileFormat& format, std::shared_ptr<const SearchIndex> index) const {
  return make_indexed_framer(format,
                             audits_lines_ || choose_grain(*format.record_format) != Grain::lines,
                             std::move(index));
}

std::unique_ptr<Framer> RecordScan::start_framing(std::size_t file, ChunkSource& source,
                                                  const FileFormat& format, FileState& state) {
  state.framing_index =
      make_framing_index(*format.record_format, source.get_mapped_text(), inputs_.options.threads);
  std::unique_ptr<Framer> framer = make_file_framer(format, state.framing_index);
  if (!sorted_input_) return framer;
  SortedInput::Restriction restriction =
      sorted_input_->restrict_file(file, source, format, state.framing_index, std::move(framer));
  state.skips_lines = restriction.skips_lines;
  return std::move(restriction.framer);
}

std::shared_ptr<const RecordScan::FileState> RecordScan::find_file(std::size_t file) const {
  const std::scoped_lock lock(files_mutex_);
  const auto found = files_.find(file);
  return found == files_.end() ? nullptr : found->second;
}

std::shared_ptr<RecordScan::FileState> RecordScan::start_file(
    std::size_t file, ChunkSource& source, const std::optional<FileFormat>& format,
    std::string_view sample) {
  auto state = std::make_shared<FileState>(
      source.get_name(), source.get_path() + std::string(padding, '\0'),
      source.get_modification_time(), format ? format->record_format : nullptr);
  if (format) state->contexts = make_layer_contexts(*format, sample, all_fields_, scan_.context);
  for (FileContext& context : state->contexts)
    context.path = {state->padded_path.data(), source.get_path().size()};
  if (format && checks_order_)
    state->order_checker =
        std::make_unique<TimeOrderChecker>(get_input_zone(*format->record_format, scan_.input));
  const std::scoped_lock lock(files_mutex_);
  files_[file] = state;
  return state;
}

std::unique_ptr<Framer> RecordScan::begin_file(std::size_t file, ChunkSource& source) {
  const std::optional<FileFormat> format = inputs_.detect_format(source);
  const std::string_view sample = source.get_sample();
  if (!format) {
    sink_.admit_partial(source.get_name());
    start_file(file, source, format, sample);
    return std::make_unique<Framer>();
  }
  const std::string hazard =
      reading_hazard(sample, *format, source.get_modification_time(), parses_records_);
  if (!hazard.empty()) inputs_.reporter.report_notice(source.get_name() + ": " + hazard);
  const auto is_usable = [this](const RecordFormat& candidate) {
    return !fields_.has_required_fields() || fields_.has_selecting_field(candidate);
  };
  // A live pipe may pause after a banner, as a followed file may.
  const bool is_paused_pipe = requirements_.is_live && !source.is_sample_complete() &&
                              sample.size() < max_banner_size && !is_usable(*format->record_format);
  const bool defers_detection = (inputs_.options.follow || is_paused_pipe) && parses_records_ &&
                                !inputs_.has_explicit_format() && !format->record_format->reader;
  if (!defers_detection && !fields_.admit_file(source, *format)) return nullptr;
  const std::shared_ptr<FileState> state = start_file(file, source, format, sample);
  if (!defers_detection) return start_framing(file, source, *format, *state);

  const auto detect_framer = [=, this, &source](std::string_view text) -> std::unique_ptr<Framer> {
    const std::optional<FileFormat> found = inputs_.detect_format(text);
    if (!found || !found->record_format->reader || !is_usable(*found->record_format))
      return nullptr;
    fields_.add_format(found->record_format);
    start_file(file, source, found, text);
    return make_file_framer(*found);
  };
  return make_deferred_framer(detect_framer, format->record_format,
                              !is_usable(*format->record_format));
}

FormatScan& RecordScan::get_format_scan(const std::shared_ptr<const RecordFormat>& format,
                                        std::size_t worker) {
  constexpr std::size_t max_format_count = 16;
  auto& scans = workers_[worker]->format_scans;
  if (const auto found = scans.find(format.get()); found != scans.end()) return *found->second;
  if (scans.size() >= max_format_count) scans.clear();
  const FormatScan::Context context{.scan = scan_,
                                    .sink = sink_,
                                    .fields = fields_,
                                    .all_fields = all_fields_,
                                    .keeps_order = !requirements_.has_small_results,
                                    .audits_lines = audits_lines_,
                                    .saves_unparsed = static_cast<bool>(inputs_.options.unparsed),
                                    .checks_order = checks_order_};
  auto scan = std::make_unique<FormatScan>(context, format, choose_grain(*format), worker);
  return *(scans[format.get()] = std::move(scan));
}

std::unique_ptr<ChunkResult> RecordScan::process_chunk(const Chunk& chunk, std::size_t worker) {
  std::unique_ptr<ScanResult> result = sink_.create_result(chunk);
  ChunkStatistics& statistics = result->statistics;
  statistics.format = std::static_pointer_cast<const RecordFormat>(chunk.framing);
  statistics.skipped_line_count = chunk.lines_skipped;
  statistics.has_file_line_numbers = !chunk.line_numbers.empty();
  if (statistics.format) {
    scan_records(chunk, worker, *result);
  } else {
    for (const std::string& name : sink_.read_partial(chunk, worker, statistics))
      fields_.add_seen_field(name);
  }
  return result;
}

void RecordScan::scan_records(const Chunk& chunk, std::size_t worker, ScanResult& result) {
  Worker& state = *workers_[worker];
  state.matches.clear();
  if (matcher_) {
    if (!state.matcher) state.matcher.emplace(*matcher_);
    state.matcher->find_lines(chunk.text, state.matches);
  }
  const std::shared_ptr<const FileState> file = find_file(chunk.file);
  if (file->framing_index) file->framing_index->search_ahead(chunk.text);
  const std::int64_t modification_time =
      inputs_.options.follow ? std::time(nullptr) : file->modification_time;
  get_format_scan(result.statistics.format, worker)
      .scan_chunk(chunk, {file->contexts, modification_time}, matcher_ ? &state.matches : nullptr,
                  result);
  if (checks_order_) convert_positions(chunk, file->skips_lines, result.statistics);
}

Flow RecordScan::consume_result(std::size_t file, ChunkResult& result) {
  auto& scan_result = static_cast<ScanResult&>(result);
  has_read_partial_ = has_read_partial_ || !scan_result.statistics.format;
  const ChunkStatistics& statistics = scan_result.statistics;
  const std::shared_ptr<const FileState> state = find_file(file);
  errors_.add_chunk(file, state->name, statistics);
  if (state->order_checker) {
    for (const RecordTime& record : statistics.time_summary)
      state->order_checker->add_record(record);
    state->order_checker->verify_order(
        state->name, statistics.has_file_line_numbers ? "line" : "byte", scan_.context.zone);
  }
  return sink_.commit_result(scan_result);
}

Flow RecordScan::end_file(std::size_t file, const std::string& failure) {
  if (const auto state = find_file(file); state && state->first_format)
    sink_.end_file(*state->first_format);
  errors_.end_file(file);
  if (!failure.empty()) inputs_.reporter.report_failure(failure);
  const std::scoped_lock lock(files_mutex_);
  files_.erase(file);
  return Flow::proceed;
}

}  // namespace logcrunch
