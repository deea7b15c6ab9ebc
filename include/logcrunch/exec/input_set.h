// The inputs of a run, and their formats.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "logcrunch/exec/pipeline.h"
#include "logcrunch/exec/run_options.h"
#include "logcrunch/format/format_detector.h"
#include "logcrunch/plan/query_plan.h"

namespace logcrunch {

class InputSet {
 public:
  InputSet(std::vector<InputFile> listed_files, RunOptions run_options, Stop& stop);

  // Call before reading. Throws a syntax error for an invalid --format.
  void configure_formats(const ScanSpec& scan);
  // Makes detection search past the sample for requests. Call before reading.
  void enable_request_search() { detector_->seeks_requests = true; }
  [[nodiscard]] bool has_explicit_format() const { return detector_->given(); }

  // Returns the format of the padded `sample`, or nothing for a partial. Files of one format share
  // one RecordFormat, so a plan is compiled once for all of them. Any thread may call it.
  std::optional<FileFormat> detect_format(std::string_view sample,
                                          const PrefixReader& read_prefix = {});
  // The same for the sample of `source`, which it may invalidate by reading ahead.
  std::optional<FileFormat> detect_format(ChunkSource& source);

  // Returns whether there are several files, or an archive. It may wait for the start of a pipe.
  bool has_several_inputs();
  // Returns whether `source` is the only file of the run, and not a member of an archive.
  [[nodiscard]] bool is_only_input(const ChunkSource& source) const {
    return files.size() == 1 && source.get_path() == files[0].path;
  }

  // Calls `visit` for each input that has text, including the members of archives, until it returns
  // false. Pipes come last, and stay open so that the scan loses nothing. `reports_failures` is for
  // a run without a scan: it reports unreadable inputs, and does not keep a piped archive's bytes.
  using Visitor = std::function<bool(ChunkSource& source, const std::optional<FileFormat>& format)>;
  void visit_inputs(const Visitor& visit, bool reports_failures = false);
  // Calls `visit` for the regular file of index `file`, if it is readable and has text of its own.
  // Any thread may call it.
  void visit_regular_file(std::size_t file, const Visitor& visit);
  // Returns the source that visit_inputs() left open for `file`, or null.
  std::unique_ptr<ChunkSource> take_open_source(std::size_t file);

  // Returns the seconds spent in the busier serial stage. With `is_live`, text from a pipe is
  // passed on as soon as the pipe pauses.
  double run_task(ChunkTask& task, bool has_small_results, bool is_live);

  const std::vector<InputFile> files;
  const RunOptions options;
  RunReporter reporter{options};

 private:
  // These return false if `visit` did.
  bool visit_source(ChunkSource& source, const Visitor& visit, bool reports_failures);
  bool visit_members(ArchiveReader& archive, const Visitor& visit, bool reports_failures);
  // Calls `operation`, and returns false if it throws an Error.
  bool try_reading(const std::function<void()>& operation, bool reports_failures);

  Stop& stop_;
  PipelineOptions pipeline_options_;
  ReadOptions sampling_options_;
  std::optional<FormatDetector> detector_;
  std::vector<std::unique_ptr<ChunkSource>> open_sources_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const RecordFormat>> formats_;
};

}  // namespace logcrunch
