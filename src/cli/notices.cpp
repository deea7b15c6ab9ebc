#include "logcrunch/cli/notices.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "logcrunch/cli/output_guard.h"
#include "logcrunch/core/error.h"
#include "logcrunch/expr/time_range_filter.h"
#include "logcrunch/output/value.h"

namespace logcrunch {

std::string check_standard_input(const Arguments& arguments) {
  if (!arguments.request.operands.empty()) return "";
  std::string notice = isatty(STDIN_FILENO) != 0
                           ? "no file was named, so reading standard input; Ctrl-D ends it"
                           : "";
  const auto file = std::ranges::find(arguments.patterns, true, &Arguments::Pattern::names_file);
  if (file == arguments.patterns.end()) return notice;
  const std::string hint = fmt::format(
      "-f reads patterns from {0}; to follow that file, write --follow {0}", file->text);
  struct stat status{};
  // A terminal or /dev/null.
  const bool lacks_input = fstat(STDIN_FILENO, &status) == 0 && S_ISCHR(status.st_mode);
  if (!lacks_input && arguments.fixed_strings) return "";
  const bool is_log = file->text.ends_with(".log") || is_log_file(file->text);
  if (is_log && lacks_input) throw Error("no input was named: " + hint);
  if (notice.empty()) return is_log ? hint : "";
  return notice + "\n" + hint;
}

std::string describe_empty_time_range(const ScanSpec& scan) {
  const RecordFilter& filter = scan.filter;
  if (!filter.since && !filter.until) return "";
  const auto span = get_rejected_time_span(*scan.context.resources).get_span();
  if (!span) return "";
  const auto format_time = [&](Number time) {
    return value_text(Form::tsv, Cell(time), Type::time, scan.context.zone);
  };
  std::string range;
  if (filter.since) range += " since " + format_time(*filter.since);
  if (filter.until) range += " until " + format_time(*filter.until);
  const bool has_other_filters = filter.patterns || !filter.conditions.empty();
  std::string_view subject =
      has_other_filters ? "those that pass the other filters run" : "the log runs";
  if (scan.input.is_sorted) subject = "the candidates that --sorted read run";
  return fmt::format("no record was selected{}; {} from {} to {}", range, subject,
                     format_time(span->first), format_time(span->second));
}

}  // namespace logcrunch
