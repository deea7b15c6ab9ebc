#include "logcrunch/exec/input_set.h"

#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/input/archive.h"
#include "logcrunch/partial/partial_reader.h"

namespace logcrunch {

InputSet::InputSet(std::vector<InputFile> listed_files, RunOptions run_options, Stop& stop)
    : files(std::move(listed_files)),
      options(std::move(run_options)),
      stop_(stop),
      open_sources_(files.size()) {
  pipeline_options_.threads = options.threads;
  pipeline_options_.memory = options.memory;
  pipeline_options_.refreshes_while_idle = options.refreshes_while_idle;
  pipeline_options_.read = options.read;
  pipeline_options_.read.follow = options.follow;
  pipeline_options_.read.notify = std::bind_front(&RunReporter::report_notice, &reporter);
  if (options.progress)
    pipeline_options_.progress = std::bind_front(&RunReporter::report_progress, &reporter);
}

void InputSet::configure_formats(const ScanSpec& scan) {
  detector_.emplace(scan.input.format, scan.input.columns, scan.context.separator,
                    scan.input.year.has_value());
  detector_->unwraps_envelopes = scan.input.unwraps_envelopes;
  pipeline_options_.read.splits_json_documents = !detector_->given() || scan.input.format == "json";
  sampling_options_.splits_json_documents = pipeline_options_.read.splits_json_documents;
}

std::optional<FileFormat> InputSet::detect_format(ChunkSource& source) {
  return detect_format(source.get_sample(),
                       [&source](std::size_t size) { return source.peek_lines(size); });
}

std::optional<FileFormat> InputSet::detect_format(std::string_view sample,
                                                  const PrefixReader& read_prefix) {
  if (is_partial(sample)) return std::nullopt;
  FileFormat format = detector_->choose(sample, read_prefix);
  std::string key = format.record_format->make_cache_key();
  const std::scoped_lock lock(mutex_);
  format.record_format = formats_.try_emplace(std::move(key), format.record_format).first->second;
  return format;
}

bool InputSet::has_several_inputs() {
  if (files.size() != 1) return !files.empty();
  // The scan reuses the source, except that --follow opens regular files itself.
  std::unique_ptr<ChunkSource> temporary_source;
  std::unique_ptr<ChunkSource>& source =
      options.follow && files[0].regular ? temporary_source : open_sources_[0];
  if (!source)
    try_reading([&] { source = open_chunk_source(files[0], 0, pipeline_options_.read, stop_); },
                false);
  return source && source->get_archive() != nullptr;
}

bool InputSet::try_reading(const std::function<void()>& operation, bool reports_failures) {
  try {
    operation();
    return true;
  } catch (const Error& error) {
    if (reports_failures) reporter.report_failure(error.what());
    return false;
  }
}

bool InputSet::visit_source(ChunkSource& source, const Visitor& visit, bool reports_failures) {
  if (!source.get_sample().empty()) return visit(source, detect_format(source));
  // Reading raises the error, if any, that left the sample empty.
  Framer framer;
  if (reports_failures) try_reading([&] { source.read_chunk(framer); }, true);
  return true;
}

bool InputSet::visit_members(ArchiveReader& archive, const Visitor& visit, bool reports_failures) {
  for (;;) {
    std::unique_ptr<ChunkSource> member;
    if (!try_reading([&] { member = archive.open_next_member(0); }, reports_failures)) continue;
    if (!member) return true;
    if (!visit_source(*member, visit, reports_failures)) return false;
  }
}

void InputSet::visit_inputs(const Visitor& visit, bool reports_failures) {
  for (const bool is_regular : {true, false}) {
    for (std::size_t file = 0; file < files.size(); ++file) {
      if (files[file].regular != is_regular) continue;
      std::unique_ptr<ChunkSource> temporary_source;
      std::unique_ptr<ChunkSource>& source = is_regular ? temporary_source : open_sources_[file];
      const auto open_source = [&] {
        source = open_chunk_source(files[file], file,
                                   is_regular ? sampling_options_ : pipeline_options_.read, stop_);
      };
      if (!source && !try_reading(open_source, reports_failures)) continue;
      ArchiveReader* archive = source->get_archive();
      const bool is_replayed = archive != nullptr && !is_regular && !reports_failures;
      if (is_replayed) archive->start_recording();
      const bool continues = archive != nullptr ? visit_members(*archive, visit, reports_failures)
                                                : visit_source(*source, visit, reports_failures);
      if (is_replayed) archive->rewind();
      if (!continues) return;
    }
  }
}

void InputSet::visit_regular_file(std::size_t file, const Visitor& visit) {
  try_reading(
      [&] {
        visit_source(*open_chunk_source(files[file], file, sampling_options_, stop_), visit, false);
      },
      false);
}

std::unique_ptr<ChunkSource> InputSet::take_open_source(std::size_t file) {
  return file < open_sources_.size() ? std::move(open_sources_[file]) : nullptr;
}

double InputSet::run_task(ChunkTask& task, bool has_small_results, bool is_live) {
  pipeline_options_.has_small_results = has_small_results && !options.unparsed;
  pipeline_options_.read.live = is_live;
  return run_pipeline(files, task, pipeline_options_, stop_);
}

}  // namespace logcrunch
