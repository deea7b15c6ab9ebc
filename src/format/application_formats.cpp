// Logs of programs that write a time, a level and a message.
#include <array>

#include "logcrunch/format/builtin_layouts.h"

namespace logcrunch {
namespace {

// A logger's name with the mark after it. A word without a mark is the message's.
std::string make_marked_logger() {
  const std::string mark = first_of({
      ":{:gap}", "- ",
      ":{:integer} - ",                     // A line number.
      "-- ",                                // Logback's empty key-value pairs.
      "[] - ",                              // Flink's empty context.
      R"x([\(null\)] - )x",                 // log4net's.
      R"x(\({:word:.}.java:{:text}\) - )x"  // A place in the source.
  });
  return "{logger:word::}{:blanks}" + mark + "|{logger:host}{:blanks}(- |: )|- ";
}

std::string make_optional_logger() { return "(" + make_marked_logger() + "|)"; }

// Between the level and the message, where the level comes straight after the time.
std::string make_fields_after_level(const Sample& sample) {
  const std::string logger = make_optional_logger();
  // The application's name may stand before the thread, and a trace's id after it.
  const std::string spring =
      "({pid:integer} |)--- [({:blanks}{thread:word:]}] [{:address}] |"
      "({:word:]}( {:word:]}|)] [|){:blanks}{thread:text}] ([{:text}] |))" +
      logger;
  return first_of({
      "{logger:word::[}: ",                                   // Hadoop's daemons, Spark
      "[{thread:text}]{:gap}(" + make_marked_logger() + ")",  // MapReduce, HBase
      "([{:peek:,}{:text}] |)" + spring,                      // With Sleuth's ids or without.
      R"x([({:peek:.}{logger:word:]}|{logger:peek:]}std(out|err))] \({thread:text}\)~)x",  // WildFly
      is_from_tomcat(sample) ? "[{thread:text}]{:gap}({:peek:.}{logger} |)"
                             : "[{thread:text}]{:gap}",
      "[{thread:text}](: )" + logger,               // Hive
      "[{thread:text}] {:blanks}" + logger,         // A thread with brackets in it.
      R"x(\({thread:text}\) [{logger:word:]}] )x",  // Home Assistant
      logger,
  });
}

// The common values of log_line_prefix after the time: "[%p] ", "[%p] %u@%d ", "[%p-%l] %u@%d ",
// pgBadger's "[%p]: [%l-1] user=%u,db=%d,app=%a,client=%h ", and "%u@%d ".
std::string make_postgres_fields() {
  const std::string level = make_postgres_level();
  // A word that ends with a colon is a syslog tag, unless it is "%u@%d:".
  const std::string word_and_level = "({:host} |{:peek:@}{} )" + level;
  return "([{pid:integer}(-{:integer}|)](:|) |)" +
         first_of({level, word_and_level, "[{:text}] {} " + level,
                   "{:text},client={:text} " + level, "{} " + word_and_level});
}

// Between a bare time and the message.
std::string make_fields_after_time(const Sample& sample) {
  const std::string logger = make_optional_logger();
  const std::string thread = "[{thread:text}] {:blanks}";
  const std::string marked_level =
      "([{:blanks}({level:level}|{level:peek:]}(Note|System)){:blanks}](:|)|{level:level}:){:gap}";
  const std::string level_first = marked_level + "(" + thread + "|)" + logger;
  // In "[INFO] Error count: 0" the first word is the level, not a thread.
  const std::string level_before_thread =
      has_bracketed_level(sample) ? "{:peek:[}" + level_first + "|" : "";
  const std::string zookeeper = "([myid:{:text}] |)- {level:level}{:gap}" +
                                first_of({"[{thread:longest:@}:{logger:word:@}@{:integer}] - ",
                                          "[{thread:text}] - ", logger});
  // A word such as "app[web.1]:" is a syslog tag.
  const std::string columns = "({logger:host}{:gap}|{logger:word:[}{:gap}){level:level}(:|){:gap}";
  const std::string spaced = first_of({
      "{level:level}{:gap}" + make_fields_after_level(sample),
      level_before_thread + thread + "{level:level}{:gap}" + logger,  // Logback
      zookeeper,
      "- {logger:text} - {level:level} - ",  // Python's cookbook
      "[{pid:integer}] ({:peek:@}{} |)({level:level}|{level:peek::}LOG):{:gap}",
      level_first,  // Python, Serilog, MySQL 5.5
      make_postgres_fields(),
      thread + marked_level + logger,                // Logback, with a marked level
      "{pid:integer} {level:level}{:gap}" + logger,  // Early HDFS
      "{thread:integer} [({level:level}|{level:peek:]}(Note|System))] ",     // MySQL
      R"x(\| {level:level}{:gap}\| ({logger:word::}({:gap}\| |:{} - )|))x",  // Python, Loguru
      R"x([ {thread:integer} ] \{(}|{:text}}) <{level:level}> )x" + logger,  // ClickHouse
      "[id={thread:integer}]\t{level:level}\t" + logger,                     // Jenkins
      "[{thread:integer}] {level:keyword:LOG} " + logger,                    // PgBouncer
      is_from_go(sample) ? "" : first_of({columns, ""}),                     // Python's columns
  });
  return first_of({"{:gap}" + spaced, ":{level:level}:", ":{logger:word::}:{level:level}:",
                   R"x(\|{level:level}\|({logger}\||))x",
                   ":{:text}:[{pid:integer}]:" + make_postgres_level()});  // Amazon RDS
}

// A whole line that starts with a time in brackets.
std::string make_bracketed_time_line() {
  const std::string after_level = first_of({
      "[{logger:word:]}{:blanks}]{:blanks}",  // Elasticsearch
      "(:|){:blanks}(- |{logger:host} - |)",  // log4js
  });
  const std::string before_message = first_of({
      "[{:blanks}{level:level}{:blanks}]" + after_level,
      "[{pid:integer}] [{level:level}] ",                                         // Gunicorn
      R"x(\{{logger:word::}:{:integer}} {level:level} - )x",                      // Airflow
      "{level:level}: (pid {pid:integer}, {logger:word:,}, line {:integer}: |)",  // PHP-FPM
      "[{logger:word:]}] [{level:level}] ",                                       // spdlog
      "[{thread:integer}][{level:level}][{logger:word:]}] ",                      // Envoy
      "[{thread:text}/{level:level}](: | )",                                      // Minecraft
      "- ({level:level} - |{logger:text} - {level:level} - )",  // Python's cookbook
      "{logger:word:.}.{level:level}: ",                        // Monolog
      "",
  });
  const std::string kafka = R"x({message:longest} \({:peek:.}{logger}\){:end})x";
  const std::string flask = "in {logger:word::}: ";
  const std::string within = first_of({
      ": {level:level}/{thread:text}] ",              // Celery
      " {level:level}{:blanks}({logger:word:]}|)] ",  // Serilog's console, Rust's env_logger
  });
  return first_of({"[{time:time}]{:blanks}({level:level}{:gap}(" + kafka + "|(" + flask +
                       "|){message:text})|" + before_message + "{message:text})",
                   "[{time:time}" + within + "{message:text}"});
}

std::shared_ptr<RecordFormat> make_application_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "log4j", get_indent_notation(sample) + make_log4j_notation(sample, "{message:text}"), {},
      Continuation::any);
  format->prefers_year_first = true;
  return format;
}

std::shared_ptr<RecordFormat> make_timed_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format =
      make_builtin_layout("timed", get_indent_notation(sample) +
                                       "(({time:time}(:|){:gap}|[{time:time}]{:blanks}){message:"
                                       "text}|{message:peek}{:blanks}{})");
  format->prefers_year_first = true;
  return format;
}

std::shared_ptr<RecordFormat> make_leveled_format(const Sample& /*sample*/) {
  return make_builtin_layout("leveled",
                             "(([{level:level}{:blanks}](:|)|{level:level}:){:gap}{message:text}|{"
                             "message:peek}{:blanks}{})");
}

constexpr auto formats = std::to_array<BuiltinFormat>({
    {"log4j", "Hadoop, Spark, Kafka, ZooKeeper, Logback, Python and the like",
     make_application_format, "level"},
    {"timed", "lines that start with a time, such as Go's", make_timed_format, "time", 0},
    {"leveled", "lines that start with a level, such as Maven's", make_leveled_format, "level", 0},
});

}  // namespace

std::string make_postgres_level() {
  return "({level:level}|{level:peek::}(LOG|DETAIL|HINT|STATEMENT|CONTEXT|QUERY|LOCATION)):  "
         "{:blanks}";
}

std::string make_log4j_notation(const Sample& sample, const std::string& message) {
  const std::string logger = make_optional_logger();
  const std::string thread = "[{thread:text}] {:blanks}";
  const std::string dated = "{time:time}{:gap}";
  return first_of({
      // The commonest start has an alternative to itself, which takes fewer steps.
      "{time:time} {level:level}~{:blanks}" + make_fields_after_level(sample) + message,
      "{time:time}" + make_fields_after_time(sample) + message,
      make_bracketed_time_line(),
      "{level:level}:{logger:word::}:" + message,                         // Python's default
      "{level:level}{:gap}(" + thread + "|)" + dated + logger + message,  // Cassandra
      "[{level:level}{:blanks}] " + dated + "(" + thread + "|)" + logger + message,  // Log4j 2
      "({:integer}{:gap}|)[{thread:text}] {level:level}{:gap}{logger:host}{:gap}- " +
          message,                                                   // SLF4J
      "[{pid:integer}] " + dated + "[{level:level}] " + message,     // NATS
      "< {time:time} >{:blanks}" + make_postgres_level() + message,  // PostgreSQL's RPM packages
  });
}

std::span<const BuiltinFormat> get_application_formats() { return formats; }

}  // namespace logcrunch
