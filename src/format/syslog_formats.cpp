// Syslog, and the services whose messages have their own layout after a syslog header.
#include <array>

#include "logcrunch/format/builtin_layouts.h"
#include "logcrunch/format/structured_data.h"

namespace logcrunch {
namespace {

// Returns the notation of everything before the message. `time_field` names the header's time.
std::string make_syslog_header(const Sample& sample, const std::string& time_field = "time") {
  const std::string time = "{" + time_field + ":time}";
  const std::string tag = "{process:word::[}([{pid:integer}](: |:| )|:{:gap}|[{pid}]:{:gap})";
  const std::string structured =
      "{host} {process} {pid} {msgid} {structured_data:elements}{:gap}(\xEF\xBB\xBF|)";
  const std::string named_priority = "{facility:word:.}.{level:level}";
  const std::string logread = named_priority + " (" + tag + "|: |)|";
  const std::string plain = time + " " +
                            first_of({
                                (is_from_logread(sample) ? logread : "") + "{host:host} " + tag,
                                tag,
                                structured,
                                "{host:host} " + named_priority + " " + tag,    // BusyBox
                                "<" + named_priority + "> {host:host} " + tag,  // FreeBSD
                                "{:blanks}{host:host}{:gap}" + tag,
                                "{host:host}{:gap}({process:text}[{pid:integer}]: |)",
                            });
  // Over TCP, the message's length may precede it.
  return first_of({plain, "(<|{:integer} <){priority:integer}>" +
                              first_of({"1 (" + time + "|-) " + structured, plain})});
}

std::shared_ptr<RecordFormat> make_syslog_layout(const char* name, const std::string& notation) {
  std::shared_ptr<RecordFormat> format =
      make_builtin_layout(name, notation, {}, Continuation::indented);
  format->aliases = {{"level", "priority", "level_name(_)"},
                     {"facility", "priority", "facility_name(bucket(_, 8) / 8)"}};
  // journalctl's own lines, such as "-- Boot ID --" and "-- No entries --".
  format->ignores = [](std::string_view line) {
    return line.starts_with("-- ") && trim(line).ends_with(" --");
  };
  return format;
}

std::shared_ptr<RecordFormat> make_syslog_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_syslog_layout(
      "syslog", get_indent_notation(sample) + make_syslog_header(sample) + "{message:text}");
  format->parameters = parameter_names(sample);
  format->aliases.push_back({"client", "=message", "sshd_field(_, `process`, 'client')"});
  format->aliases.push_back({"user", "=message", "sshd_field(_, `process`, 'user')"});
  return format;
}

std::shared_ptr<RecordFormat> make_haproxy_format(const Sample& sample) {
  // HAProxy's own time has no offset, so it takes that of the syslog header if there is one.
  const bool has_offset = has_syslog_offset(sample);
  const std::string header_time = has_offset ? "syslog_time" : "time";
  const std::string connection =
      std::string("{peer} [{") + (has_offset ? "accept_date" : "time") + ":time}] {frontend}";
  const std::string session = connection + " {backend}/{upstream} ";
  const std::string counts =
      "{termination_state} {:integer}/{:integer}/{:integer}/{:integer}/{retries:number} "
      "{server_queue:integer}/{backend_queue:integer}";
  const std::string http =
      session +
      "{request_ms:number}/{queue_ms:number}/{connect_ms:number}/{response_ms:number}/"
      "{total_ms:number} {status:number} {bytes:number} {} {} " +
      counts + R"x( (\{{request_headers:text}} (\{{response_headers:text}} |)|){request:tail})x";
  const std::string tcp =
      session + "{queue_ms:number}/{connect_ms:number}/{total_ms:number} {bytes:number} " + counts;
  const std::string body =
      "{message:peek}(" + http + "|" + tcp + "|Connect from {peer} to {} \\({frontend}/";
  // The most frequent header comes first, since it takes fewer steps.
  const std::string header =
      is_from_logread(sample)
          ? make_syslog_header(sample, header_time)
          : first_of({"{" + header_time + ":time} {host:host} {process:word::}[{pid:integer}]: ",
                      make_syslog_header(sample, header_time)});
  // Other lines are parsed from the start, since a failed alternative clears the header's time.
  std::shared_ptr<RecordFormat> format = make_syslog_layout(
      "haproxy", first_of({header + body + "|" + connection + "/)",
                           make_syslog_header(sample) + "{message:text}", body + ")"}));
  format->minus_one_is_missing = true;
  format->aliases.push_back({"client", "peer", "before_port(_)"});
  format->aliases.push_back({"duration", "total_ms", "_ / 1000"});
  if (has_offset) {
    format->aliases.push_back({"time", "accept_date", "append_offset(_, `syslog_time`)"});
    format->aliases.push_back({"time", "syslog_time"});
  }
  return format;
}

std::shared_ptr<RecordFormat> make_bind_format(const Sample& sample) {
  const std::string client =
      R"x(client (@{} |){client}#{port:integer}( \({:text}\): |: |/key {:text}: ))x"
      "(view {view:text}: |)";
  const std::string query = "query: {qname} {qclass} {qtype}( {flags}|)";
  const std::string from_client = client + "(" + query + "|)";
  const std::string category = "({level:level}: |{logger:word::}: ({level:level}: |)|)";
  return make_syslog_layout(
      "bind",
      first_of({"{time:time} " + category + "{message:peek}" + from_client,
                "{time:time} {logger:word::}: {level:level}: {message:text}",
                make_syslog_header(sample) + category + "{message:peek}(" + from_client + "|)",
                "{message:peek}" + client + query}));
}

std::shared_ptr<RecordFormat> make_dnsmasq_format(const Sample& sample) {
  // In its own file dnsmasq writes no host.
  const std::string header =
      first_of({"{time:time} {process:word::}[{pid:integer}]: ", make_syslog_header(sample),
                "{process:word::[}([{pid:integer}]|): "});
  const std::string query = "query[{qtype}] {qname} from {client}";
  const std::string extra = "(UDP |TCP |){serial:integer} {} ";
  return make_syslog_layout(
      "dnsmasq", header + "{message:peek}" + first_of({query, extra + "(" + query + "|)", ""}));
}

constexpr auto service_formats = std::to_array<BuiltinFormat>({
    {"haproxy", "HAProxy's HTTP, TCP and default logs", make_haproxy_format, "frontend", 2},
    {"bind", "BIND query logs", make_bind_format, "qname", 4, has_dns_queries},
    {"dnsmasq", "dnsmasq query logs", make_dnsmasq_format, "qname", 8, has_dns_queries},
});

constexpr auto syslog_formats = std::to_array<BuiltinFormat>({
    {"syslog", "RFC 3164, rsyslog and RFC 5424", make_syslog_format, "process", 1, may_be_syslog},
});

}  // namespace

std::span<const BuiltinFormat> get_service_formats() { return service_formats; }
std::span<const BuiltinFormat> get_syslog_formats() { return syslog_formats; }

}  // namespace logcrunch
