// Formats with a record for each thing that a daemon has to say.
#include "formats.h"

namespace generator {
namespace {

constexpr std::array server_levels = {"info", "debug", "warn", "error"};
constexpr std::array query_types = {"A", "AAAA", "HTTPS", "PTR", "MX", "TXT"};

void write_syslog(Traffic& traffic, std::string& out) {
  const Event& event = traffic.next_event();
  put(out, "{} {} {}[{}]: {}\n", syslog_time(event.time), event.host, event.process, event.pid,
      event.message);
}

void write_syslog_iso(Traffic& traffic, std::string& out) {
  const Event& event = traffic.next_event();
  put(out, "{}T{}.{:03}417+00:00 {} {}[{}]: {}\n", numeric_date(event.time),
      time_of_day(event.time), event.time.millisecond, event.host, event.process, event.pid,
      event.message);
}

void write_syslog_5424(Traffic& traffic, std::string& out) {
  constexpr std::array priorities = {30, 31, 28, 27};
  const Event& event = traffic.next_event();
  const std::string data =
      traffic.random().percent(30) ? fmt::format("[origin ip=\"{}\"]", event.client) : "-";
  put(out, "<{}>1 {} {} {} {} - {} {}\n", priorities[event.severity], iso_time(event.time),
      event.host, event.process, event.pid, data, event.message);
}

// One error in ten has a stack trace of `MinFrames` to `MaxFrames` frames.
template <std::uint64_t MinFrames, std::uint64_t MaxFrames>
void write_log4j(Traffic& traffic, std::string& out) {
  constexpr std::array levels = {"INFO", "DEBUG", "WARN", "ERROR"};
  constexpr std::array threads = {"IPC Server handler ", "pool-2-thread-", "task-worker-"};
  constexpr std::array loggers = {"org.apache.hadoop.hdfs.server.datanode.DataNode",
                                  "org.apache.hadoop.ipc.Server",
                                  "org.apache.spark.executor.Executor",
                                  "org.apache.hadoop.hdfs.StateChange",
                                  "kafka.log.LogManager",
                                  "com.example.store.BlockCache"};
  const Event& event = traffic.next_event();
  Random& random = traffic.random();
  const char* thread = random.skewed(threads);
  const char* logger = random.skewed(loggers);
  put(out, "{} {},{:03} {} [{}{}] {}: {}\n", numeric_date(event.time), time_of_day(event.time),
      event.time.millisecond, levels[event.severity], thread, event.pid % 32, logger,
      event.message);
  if (event.severity != 3 || !random.percent(10)) return;
  out += "java.io.IOException: Connection reset by peer\n";
  for (std::uint64_t frames = random.between(MinFrames, MaxFrames); frames > 0; --frames) {
    const std::uint64_t line = random.between(20, 900);
    put(out, "\tat {}.run(Worker.java:{})\n", random.any(loggers), line);
  }
}

void write_apache_error(Traffic& traffic, std::string& out) {
  constexpr std::array weekdays = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  const Event& event = traffic.next_event();
  put(out, "[{} {} {:02} {}.{:03}417 {}] [core:{}] [pid {}:tid 1402{}] [client {}:{}] {}\n",
      weekdays[static_cast<std::size_t>(event.time.calendar.tm_wday)], month_name(event.time),
      event.time.calendar.tm_mday, time_of_day(event.time), event.time.millisecond,
      year(event.time), server_levels[event.severity], event.pid, event.pid, event.client,
      traffic.random().between(1024, 65535), event.message);
}

void write_nginx_error(Traffic& traffic, std::string& out) {
  const Event& event = traffic.next_event();
  put(out,
      "{0} {1} [{2}] {3}#{3}: *{4} {5}, client: {6}, server: example.com, "
      "request: \"GET / HTTP/1.1\", host: \"{7}\"\n",
      numeric_date(event.time, '/'), time_of_day(event.time), server_levels[event.severity],
      event.pid, traffic.random().below(1'000'000), event.message, event.client, event.domain);
}

void write_bind(Traffic& traffic, std::string& out) {
  const Event& event = traffic.next_event();
  const std::uint64_t handle = traffic.random().next() >> 32;
  put(out,
      "{0} {1}.{2:03} queries: info: client @0x7f3c{3:08x} {4}#{5} ({6}): query: {6} IN {7} +E(0)K "
      "(10.0.0.53)\n",
      named_date(event.time, '-'), time_of_day(event.time), event.time.millisecond, handle,
      event.client, 1024 + handle % 60000, event.domain, traffic.random().skewed(query_types));
}

void write_dnsmasq(Traffic& traffic, std::string& out) {
  const Event& event = traffic.next_event();
  put(out, "{} dnsmasq[640]: ", syslog_time(event.time));
  if (traffic.random().percent(60)) {
    put(out, "query[{}] {} from {}\n", traffic.random().skewed(query_types), event.domain,
        event.client);
  } else {
    put(out, "forwarded {} to 10.0.0.53\n", event.domain);
  }
}

void write_text(Traffic& traffic, std::string& out) {
  const Event& event = traffic.next_event();
  put(out, "{} on {} says {}\n", event.process, event.host, event.message);
}

}  // namespace

std::span<const Format> event_formats() {
  static constexpr std::array formats = {
      Format{"syslog", write_syslog},
      Format{"syslog-iso", write_syslog_iso},
      Format{"syslog-5424", write_syslog_5424},
      Format{"log4j", write_log4j<4, 16>},
      Format{"log4j-traces", write_log4j<20, 1000>},
      Format{"apache-error", write_apache_error},
      Format{"nginx-error", write_nginx_error},
      Format{"bind", write_bind},
      Format{"dnsmasq", write_dnsmasq},
      Format{"text", write_text},
  };
  return formats;
}

}  // namespace generator
