// Logs of programs and runtimes that have a line layout of their own.
#include <algorithm>
#include <array>

#include "logcrunch/format/builtin_layouts.h"

namespace logcrunch {
namespace {

constexpr std::string_view glog_shape_with_year = "A00000000 00:00:00.";

bool may_be_klog(const Sample& lines) {
  return any_has_shape(lines, "A0000 00:00:00.") || any_has_shape(lines, glog_shape_with_year);
}

std::shared_ptr<RecordFormat> make_klog_format(const Sample& /*sample*/) {
  const std::string pattern = "%m%d %H:%M:%E*S";
  const std::string pattern_with_year = "%Y" + pattern;
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "klog",
      "{level:keyword:I|W|E|F}(" + make_patterned_time(pattern) +
          " |{dated_time_text:time:" + pattern_with_year +
          "} ){:blanks}{thread} {source_file}:{source_line:integer}]{:gap}{message:text}",
      {}, Continuation::any);
  add_patterned_time_alias(*format, pattern);
  format->aliases.push_back(
      {"time", "dated_time_text", "parse_time(_, '" + pattern_with_year + "')"});
  format->aliases.push_back({"level", "level", "named_level(_)"});
  format->aliases.push_back({"logger", "source_file"});
  format->ignores = [](std::string_view line) {
    static constexpr auto header_prefixes = std::to_array<std::string_view>(
        {"Log file created at: ", "Running on machine: ", "Running duration (h:mm:ss): ",
         "Binary: Built with ", "Log line format: "});
    return std::ranges::any_of(header_prefixes,
                               [&](auto prefix) { return line.starts_with(prefix); });
  };
  return format;
}

bool may_be_redis(const Sample& lines) {
  return std::ranges::any_of(get_first_lines(lines), [](std::string_view line) {
    return has_shape({std::ranges::find_if_not(line, is_digit), line.end()}, ":A 00 AAA ");
  });
}

// Before Redis 5 the time has no year. The marks map to the levels that Redis sends to syslog.
std::shared_ptr<RecordFormat> make_redis_format(const Sample& /*sample*/) {
  const std::string pattern = "%d %b %H:%M:%E*S";
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "redis",
      "{pid:integer}:({role:keyword:M|S|C|X} ({time:time} |" + make_patterned_time(pattern) +
          R"x( ){level:keyword:*|#|-|.}~|signal-handler \({time:integer}\) ){message:text})x",
      {.dash_is_missing = false}, Continuation::any);
  add_patterned_time_alias(*format, pattern);
  format->aliases.push_back(
      {"level", "level", "translate(_, '*=notice,#=warning,-=info,.=debug')"});
  return format;
}

bool may_be_php(const Sample& lines) { return any_has_shape(lines, "[00-AAA-0000 00:00:00 A"); }

// Each line names the zone that its script had set.
std::shared_ptr<RecordFormat> make_php_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "php",
      "[({time:time}] |{time_text:time} {zone}] )(PHP "
      "{error_type:keyword:Warning|Notice|Deprecated|"
      "Fatal error|Parse error|Recoverable fatal error|Catchable fatal error|Strict Standards|"
      "Unknown error}:{:gap}|){message:text}",
      {}, Continuation::any);
  format->aliases = {
      {"time", "time_text", "zoned_time(_, `zone`)"},
      {"level", "error_type",
       "translate(_, 'Warning=warning,Notice=notice,Deprecated=info,Strict Standards=info,"
       "Unknown error=error,Fatal error=fatal,Parse error=fatal,Recoverable fatal error=fatal,"
       "Catchable fatal error=fatal')"}};
  return format;
}

bool may_be_lambda(const Sample& lines) {
  return std::ranges::any_of(lines, [](std::string_view line) {
    constexpr std::string_view time_shape = "0000-00-00T00:00:00.000Z\t";
    constexpr std::size_t uuid_size = 36;
    if (line.starts_with("START RequestId: ") || line.starts_with("REPORT RequestId: "))
      return true;
    if (line.starts_with('[')) line.remove_prefix(line.substr(0, 12).find('\t') + 1);
    if (!has_shape(line, time_shape)) return false;
    line.remove_prefix(time_shape.size());
    return line.find('\t') == uuid_size && line[8] == '-' && line[13] == '-';
  });
}

// The text formats of the Node.js and Python runtimes, and the platform's own lines.
std::shared_ptr<RecordFormat> make_lambda_format(const Sample& /*sample*/) {
  const std::string other_events =
      "INIT_START|INIT_REPORT|RESTORE_START|RESTORE_REPORT|EXTENSION|TELEMETRY";
  const std::string report =
      "\tDuration: {duration_ms:number} ms\tBilled Duration: {billed_duration_ms:number} ms{:gap}"
      "Memory Size: {memory_size_mb:integer} MB\tMax Memory Used: {max_memory_used_mb:integer} MB"
      "({:gap}Init Duration: {init_duration_ms:number} ms|)";
  return make_builtin_layout(
      "lambda",
      first_of({"{time:time}\t{request_id}\t({level:level}\t|){message:text}",
                "[{level:level}]\t{time:time}\t({request_id}\t|\t){message:text}",
                "{message:peek}{event:keyword:START|END|REPORT} RequestId: {request_id:word:\t}(" +
                    report + "|)",
                "{message:peek}{event:keyword:" + other_events + "}{:gap}",
                "{time:time} {request_id} {message:peek}Task timed out"}),
      {}, Continuation::any);
}

bool may_be_logcat(const Sample& lines) { return any_has_shape(lines, "00-00 00:00:00.000"); }

// The formats "threadtime", which is the default, and "time".
std::shared_ptr<RecordFormat> make_logcat_format(const Sample& /*sample*/) {
  const std::string pattern = "%m-%d %H:%M:%E*S";
  const std::string level = "{level:keyword:I|D|V|W|E|F}";
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "logcat", make_patterned_time(pattern) + " {:blanks}" +
                    first_of({"{pid:integer} {:blanks}{thread:integer} " + level +
                                  " ({logger:text}: |{logger:longest}:{:end})",
                              level + R"x(/{logger:text}\({:blanks}{pid:integer}\):{:gap})x"}) +
                    "{message:text}");
  add_patterned_time_alias(*format, pattern);
  format->aliases.push_back({"level", "level", "named_level(_)"});
  format->ignores = [](std::string_view line) { return line.starts_with("--------- "); };
  return format;
}

bool may_be_fail2ban(const Sample& lines) {
  return any_has_shape(lines, "0000-00-00 00:00:00,000 fail2ban");
}

std::shared_ptr<RecordFormat> make_fail2ban_format(const Sample& /*sample*/) {
  return make_builtin_layout(
      "fail2ban",
      "{time:time} {logger:word::[}{:blanks}([{pid:integer}]: |: )({level:level}|"
      "{level:keyword:HEAVY|MSG}){:gap}{message:peek}([{jail}] "
      "({action:keyword:Found|Ban|Unban|Restore Ban|Increase Ban|Ignore} {client:word:,}|)|)",
      {}, Continuation::any);
}

constexpr auto formats = std::to_array<BuiltinFormat>({
    {"klog", "klog and glog", make_klog_format, "", 1, may_be_klog},
    {"redis", "Redis and Valkey server logs", make_redis_format, "", 1, may_be_redis},
    {"php", "PHP's error log", make_php_format, "", 1, may_be_php},
    {"lambda", "AWS Lambda's text logs", make_lambda_format, "", 2, may_be_lambda},
    {"logcat", "Android's logcat", make_logcat_format, "", 1, may_be_logcat},
    {"fail2ban", "fail2ban's own log", make_fail2ban_format, "", 1, may_be_fail2ban},
});

}  // namespace

std::span<const BuiltinFormat> get_program_formats() { return formats; }

}  // namespace logcrunch
