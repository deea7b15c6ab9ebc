// The default console logs of application frameworks and servers.
#include <algorithm>
#include <array>

#include "logcrunch/format/builtin_layouts.h"

namespace logcrunch {
namespace {

// The program's own lines share the stream, and a file that has mostly those is not a request log.
bool mostly_starts_with(const Sample& lines, std::string_view prefix) {
  const auto has_prefix = [&](std::string_view line) { return line.starts_with(prefix); };
  return std::ranges::count_if(lines, has_prefix) * 2 > std::ssize(lines);
}

bool may_be_gin(const Sample& lines) { return mostly_starts_with(lines, "[GIN"); }

std::shared_ptr<RecordFormat> make_gin_format(const Sample& /*sample*/) {
  const std::string pattern = "%Y/%m/%d - %H:%M:%S";
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "gin",
      "[GIN] " + make_patterned_time(pattern) +
          R"x( \|{:blanks}{status:integer}{:blanks}\|{:blanks}{latency}{:blanks}\|{:blanks})x"
          R"x((\||{client} \|){:blanks}{method}{:gap}("{url:quoted}"|{url}))x");
  add_patterned_time_alias(*format, pattern);
  format->aliases.push_back({"duration", "latency", "seconds(_)"});
  format->ignores = [](std::string_view line) { return line.starts_with("[GIN-debug] "); };
  return format;
}

bool may_be_uwsgi(const Sample& lines) { return mostly_starts_with(lines, "[pid: "); }

std::shared_ptr<RecordFormat> make_uwsgi_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "uwsgi",
      R"x([pid: {pid:integer}\|{:text}] ({client} | )\((\)|{user:text}\)) \{{:text}} [{time:time}] )x"
      "{method} {url:text} => generated {bytes:integer} bytes in "
      R"x(({duration_ms:integer} msecs|{duration_us:integer} micros) (\(|{:text} \())x"
      R"x({protocol} {status:integer}\))x");
  format->aliases = {{"duration", "duration_ms", "seconds(_, 1000)"},
                     {"duration", "duration_us", "seconds(_, 1000000)"}};
  return format;
}

bool may_be_uvicorn(const Sample& lines) { return any_has_shape(lines, uvicorn_info_prefix); }

std::shared_ptr<RecordFormat> make_uvicorn_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format =
      make_builtin_layout("uvicorn",
                          R"x({level:level}:({:gap}|{logger:word::}:){message:peek})x"
                          R"x((({peer} |)- "{request:quoted}" {status:integer}~|))x",
                          {}, Continuation::any);
  format->aliases = {{"client", "peer", "before_port(_)"}};
  return format;
}

bool may_be_ruby(const Sample& lines) { return any_has_shape(lines, "A, [0000-00-00T"); }

std::shared_ptr<RecordFormat> make_ruby_format(const Sample& /*sample*/) {
  return make_builtin_layout(
      "ruby",
      "{:keyword:I|D|W|E|F|A}, [{time:time}{:blanks}#{pid:integer}]{:gap}"
      "({level:level}|{level:keyword:ANY}) -- (:{:gap}|{logger:text}: ){message:text}",
      {}, Continuation::any);
}

bool may_be_dotnet(const Sample& lines) {
  return std::ranges::any_of(lines, [](std::string_view line) {
    return has_shape(line, "AAAA: A") && line.substr(0, line.find(' ', 6)).ends_with(']');
  });
}

// Microsoft.Extensions.Logging's simple console format. The message starts on the second line.
std::shared_ptr<RecordFormat> make_dotnet_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "dotnet",
      "{level:keyword:info|warn|fail|dbug|crit|trce}: {logger:word:[}[{event_id:number}]{:gap}"
      "{message:text}",
      {}, Continuation::any);
  format->aliases = {{"message", "message", "trim(_)"}};
  return format;
}

bool may_be_logrus(const Sample& lines) { return any_has_shape(lines, "AAAA[0000"); }

// On a terminal, logrus truncates the level, and by default writes the seconds since the start.
std::shared_ptr<RecordFormat> make_logrus_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "logrus",
      "{level:keyword:INFO|WARN|ERRO|DEBU|TRAC|FATA|PANI}[({time:time}]|{uptime:integer}])"
      "{:blanks}{message:text}",
      {}, Continuation::any);
  format->aliases = {{"level", "level",
                      "translate(_, 'INFO=info,WARN=warning,ERRO=error,DEBU=debug,TRAC=trace,"
                      "FATA=fatal,PANI=panic')"}};
  return format;
}

bool may_be_nest(const Sample& lines) {
  return std::ranges::any_of(lines, [](auto line) { return line.starts_with("[Nest] "); });
}

std::shared_ptr<RecordFormat> make_nest_format(const Sample& /*sample*/) {
  return make_builtin_layout(
      "nest",
      "[Nest] {pid:integer}{:gap}- {time:time}{:gap}({level:level}|{level:keyword:LOG}){:gap}"
      "([{logger:text}] |){message:text}",
      {}, Continuation::any);
}

constexpr auto formats = std::to_array<BuiltinFormat>({
    {"gin", "Gin's request log", make_gin_format, "", 1, may_be_gin},
    {"uwsgi", "uWSGI's request log", make_uwsgi_format, "", 1, may_be_uwsgi},
    {"uvicorn", "Uvicorn and FastAPI", make_uvicorn_format, "", 1, may_be_uvicorn},
    {"ruby", "Ruby's Logger, as in Rails", make_ruby_format, "", 1, may_be_ruby},
    {"dotnet", "the console log of .NET", make_dotnet_format, "", 1, may_be_dotnet},
    {"logrus", "logrus's terminal format", make_logrus_format, "", 1, may_be_logrus},
    {"nest", "NestJS", make_nest_format, "", 1, may_be_nest},
});

}  // namespace

std::span<const BuiltinFormat> get_framework_formats() { return formats; }

}  // namespace logcrunch
