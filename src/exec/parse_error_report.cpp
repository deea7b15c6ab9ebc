#include "logcrunch/exec/parse_error_report.h"

#include <fmt/format.h>

#include "logcrunch/core/error.h"
#include "logcrunch/format/layered_format.h"

namespace logcrunch {
namespace {

std::string describe_unparsed(std::uint64_t count) {
  return fmt::format("{} unparsed line{}", count, count == 1 ? "" : "s");
}

}  // namespace

void ParseErrorReport::add_chunk(std::size_t file, const std::string& name,
                                 const ChunkStatistics& chunk) {
  FileState& state = files_[file];
  state.line_count += chunk.skipped_line_count;
  state.ignored_line_count += chunk.skipped_line_count + chunk.ignored_line_count;
  const std::uint64_t line_base = chunk.has_file_line_numbers ? 0 : state.line_count;
  const auto get_location = [&](const ErrorSummary& error) {
    return chunk.has_byte_offsets ? fmt::format("{}: byte {}", name, error.line)
                                  : fmt::format("{}:{}", name, line_base + error.line);
  };
  const auto locate_error = [&](const ErrorSummary& error) {
    return get_location(error) + ": " + error.text;
  };
  if (chunk.fatal_error.count > 0) throw Error(locate_error(chunk.fatal_error));
  if (chunk.unparsed.count > 0 && state.unparsed.count == 0) {
    state.unparsed.text = chunk.unparsed.text;
    state.unparsed_location = get_location(chunk.unparsed);
    state.format = chunk.format;
  }
  state.unparsed.count += chunk.unparsed.count;
  if (chunk.invalid_values.count > 0 && invalid_values_.count == 0)
    invalid_values_.text = locate_error(chunk.invalid_values);
  invalid_values_.count += chunk.invalid_values.count;
  state.line_count += chunk.line_count;
  for (const auto counter : record_counters) statistics_.*counter += chunk.counts.*counter;
  stored_unparsed_count_ += chunk.counts.unparsed - chunk.unparsed.count;
  if (!chunk.unparsed_lines.empty()) inputs_.options.unparsed(chunk.unparsed_lines);
}

void ParseErrorReport::end_file(std::size_t file) {
  ++statistics_.files;
  const auto entry = files_.extract(file);
  if (entry.empty() || entry.mapped().unparsed.count == 0) return;
  const auto& [line_count, ignored_line_count, unparsed, location, format] = entry.mapped();
  const std::uint64_t counted_line_count = line_count - ignored_line_count;
  if (!strict_ && unparsed.count * 2 <= counted_line_count) {
    if (unparsed_.count == 0)
      unparsed_.text = fmt::format("{} (read as {})", location, describe_layers(*format));
    unparsed_.count += unparsed.count;
    return;
  }
  inputs_.reporter.report_failure(
      fmt::format("{}: {} of {}, read as {}{}; the first: {}", location,
                  describe_unparsed(unparsed.count), counted_line_count, describe_layers(*format),
                  strict_ ? " with --strict" : "", explain_unparsed_line(*format, unparsed.text)));
}

void ParseErrorReport::report_errors() {
  while (!files_.empty()) end_file(files_.begin()->first);
  RunReporter& reporter = inputs_.reporter;
  if (unparsed_.count > 0) {
    reporter.report_notice(
        fmt::format("{}, the first at {}{}", describe_unparsed(unparsed_.count), unparsed_.text,
                    inputs_.options.unparsed ? "" : "; --unparsed FILE saves them"));
  }
  if (stored_unparsed_count_ > 0) {
    reporter.report_loss(
        "the logs behind the partials had " + describe_unparsed(stored_unparsed_count_), strict_);
  }
  if (invalid_values_.count > 0) {
    reporter.report_loss(
        fmt::format("{} record{} a value that was taken as missing, the first at {}",
                    invalid_values_.count, invalid_values_.count == 1 ? " has" : "s have",
                    invalid_values_.text),
        strict_);
  }
}

}  // namespace logcrunch
