// Audit trails and network monitors. In each, `client` is the source address.
#include <algorithm>
#include <array>

#include "logcrunch/format/builtin_layouts.h"
#include "logcrunch/format/pair_syntaxes.h"
#include "logcrunch/format/prefixed.h"
#include "logcrunch/format/table.h"

namespace logcrunch {
namespace {

bool may_be_auditd(const Sample& lines) {
  return std::ranges::any_of(get_first_lines(lines), [](std::string_view line) {
    return (line.starts_with("type=") || line.starts_with("node=")) && line.contains(" msg=audit(");
  });
}

std::shared_ptr<RecordFormat> make_auditd_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_prefixed_format(
      "auditd",
      R"x((type=|node={node} type=){type} msg=audit\({time:number}:{serial:integer}\):{:blanks})x"
      "{message:peek}{payload:peek}",
      make_audit_pairs, sample);
  // `hostname` is the remote machine.
  format->aliases = {{"client", "addr"},
                     {"user", "acct login_name", "given(_)"},
                     {"host", "node"},
                     {"process", "comm exe"}};
  return format;
}

bool may_be_cef(const Sample& lines) {
  return std::ranges::any_of(get_first_lines(lines),
                             [](std::string_view line) { return line.contains("CEF:"); });
}

std::shared_ptr<RecordFormat> make_cef_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format =
      make_prefixed_format("cef",
                           "(CEF:|(<{priority:integer}>(1 |)|)(CEF:|{syslog_time:time} "
                           "(CEF:|{host} (CEF:|{:text}CEF:))))"
                           R"x({:blanks}{cef_version:integer}\|{payload:peek})x"
                           R"x({:quoted}\|{:quoted}\|{:quoted}\|{:quoted}\|{:quoted}\|)x",
                           make_cef_pairs, sample);
  format->aliases = {
      {"time", "rt syslog_time end start", "given(_)"},
      {"client", "src c6a2"},
      {"user", "suser duser", "given(_)"},
      {"host", "host dvchost"},
      {"method", "requestMethod"},
      {"url", "request"},
      {"agent", "requestClientApplication"},
      {"message", "msg name", "given(_)"},
      {"level", "severity",
       "translate(_, '0=info,1=info,2=info,3=info,4=warning,5=warning,6=warning,7=error,8=error,"
       "9=critical,10=critical,Low=info,Medium=warning,High=error,Very-High=critical')"}};
  return format;
}

// A table in which "-" is missing and lines that start with # are not records.
std::shared_ptr<RecordFormat> make_directed_table(const char* name, char separator,
                                                  std::vector<std::string> columns,
                                                  std::string_view header) {
  std::shared_ptr<RecordFormat> format =
      make_table_format(name, separator, std::move(columns), std::string(header));
  format->directed = true;
  return format;
}

bool is_zeek_header(std::string_view line) { return line.starts_with("#fields\t"); }

bool may_be_zeek(const Sample& lines) { return std::ranges::any_of(lines, is_zeek_header); }

// The standard fields come from the alias table, as they do for Zeek's JSON.
std::shared_ptr<RecordFormat> make_zeek_format(const Sample& sample) {
  const auto found = std::ranges::find_if(sample, is_zeek_header);
  const std::string header(found == sample.end() ? "#fields" : *found);
  std::vector<std::string> columns;
  for (const std::string_view name : split(header, '\t')) columns.emplace_back(trim(name));
  columns.erase(columns.begin());
  std::shared_ptr<RecordFormat> format =
      make_directed_table("zeek", '\t', std::move(columns), header);
  // The header of another log is unparsed, which reports logs that were concatenated.
  format->ignores = [header](std::string_view line) {
    return line.starts_with('#') && (!is_zeek_header(line) || line == header);
  };
  return format;
}

constexpr std::string_view default_flow_header =
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start "
    "end action log-status";

// A file that is delivered to S3 starts with the names of its fields.
bool is_flow_header(std::string_view line) {
  const auto is_name_byte = [](char byte) {
    return is_word_byte(byte) || byte == '-' || byte == ' ';
  };
  return std::ranges::all_of(line, is_name_byte) && line.contains(' ') &&
         (line.contains("srcaddr") || line.contains("dstaddr"));
}

bool may_be_vpc_flow(const Sample& lines) {
  return !lines.empty() &&
         (is_flow_header(lines[0]) || any_has_shape(lines, "2 000000000000 eni-") ||
          any_has_shape(lines, "2 unknown eni-"));
}

std::shared_ptr<RecordFormat> make_vpc_flow_format(const Sample& sample) {
  const std::string_view header =
      !sample.empty() && is_flow_header(sample[0]) ? sample[0] : default_flow_header;
  std::vector<std::string> columns;
  for (const std::string_view name : split(trim(header), ' '))
    std::ranges::replace(columns.emplace_back(name), '-', '_');
  std::shared_ptr<RecordFormat> format =
      make_directed_table("vpc-flow", ' ', std::move(columns), header);
  format->aliases = {{"client", "srcaddr pkt_srcaddr"}, {"time", "start end"}};
  return format;
}

// A weight above 1 keeps a table with header lines from being detected as CSV or TSV.
constexpr auto formats = std::to_array<BuiltinFormat>({
    {"auditd", "Linux audit logs", make_auditd_format, "", 1, may_be_auditd},
    {"cef", "Common Event Format, with or without a syslog header", make_cef_format, "", 1,
     may_be_cef},
    {"zeek", "Zeek's tab-separated logs", make_zeek_format, "", 16, may_be_zeek},
    {"vpc-flow", "AWS VPC flow logs", make_vpc_flow_format, "", 2, may_be_vpc_flow},
});

}  // namespace

std::span<const BuiltinFormat> get_security_formats() { return formats; }

}  // namespace logcrunch
