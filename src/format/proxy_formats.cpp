// Access logs of proxies, of S3, and of IIS without its directives.
#include <algorithm>
#include <array>

#include "logcrunch/format/builtin_layouts.h"
#include "logcrunch/format/table.h"

namespace logcrunch {
namespace {

constexpr LayoutStyle nginx_style{.escapes = Escapes::server};

bool may_be_proxy_manager(const Sample& lines) { return any_has_shape(lines, "[00/AAA/0000:"); }

// Its format "proxy" has two upstream fields and "Sent-to", and its format "standard" has not.
std::shared_ptr<RecordFormat> make_proxy_manager_format(const Sample& /*sample*/) {
  return make_builtin_layout(
      "nginx-proxy-manager",
      "[{time:time}] ({cache_status} {upstream_status:list} {status:integer} - |{status:integer} - "
      ")"
      R"x({method} {scheme} {vhost} "{url:quoted}" [Client {client}] [Length {bytes:integer}] )x"
      R"x([Gzip {gzip_ratio}] ([Sent-to {upstream:text}] |)"{agent:quoted}" {referrer:tail})x",
      nginx_style);
}

std::shared_ptr<RecordFormat> make_npmplus_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "npmplus",
      R"x([{time:time}] {vhost} {client} {request_time:number} "{request:quoted}" {status:integer} )x"
      "{bytes:integer} {bytes_sent:integer} {referrer} {agent:text}",
      nginx_style);
  format->aliases = {{"duration", "request_time", "seconds(_)"},
                     {"agent", "agent", "given(trim(_))"}};
  return format;
}

bool may_be_envoy(const Sample& lines) {
  return any_has_shape(lines, "[0000-00-00T00:00:00.000Z] \"");
}

// Envoy's default format, and Istio's, which has more fields in the middle and at the end.
std::shared_ptr<RecordFormat> make_envoy_format(const Sample& /*sample*/) {
  const std::string counters =
      R"x({received_bytes:integer} {bytes:integer} {duration_ms:integer} {upstream_service_time} ")x";
  const std::string failure = R"x("{upstream_transport_failure_reason:quoted}" )x";
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "envoy",
      R"x([{time:time}] "{request:quoted}" {status:integer} {response_flags} )x" +
          first_of(
              {counters,
               "{response_code_details} {connection_termination_details} " + failure + counters,
               R"x(("{:quoted}" |))x" + failure + counters,  // Istio before 1.9
               failure + counters}) +
          R"x({forwarded_for:quoted}" "{agent:quoted}" "{request_id:quoted}" "{authority:quoted}" )x"
          R"x("{upstream:quoted}"( {upstream_cluster} {upstream_local_address} )x"
          "{downstream_local_address} {downstream_remote_address}"
          "( {requested_server_name}( {route_name}|)|)|)");
  format->aliases = {{"client", "downstream_remote_address forwarded_for"}};
  return format;
}

bool may_be_s3(const Sample& lines) {
  return std::ranges::any_of(get_first_lines(lines), [](std::string_view line) {
    const std::size_t second_space = line.find(' ', line.find(' ') + 1);
    return second_space != std::string_view::npos &&
           has_shape(line.substr(second_space), " [00/AAA/0000:");
  });
}

// S3 writes a bare dash for the quoted fields of its own operations, and adds fields over time.
std::shared_ptr<RecordFormat> make_s3_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "s3",
      "{bucket_owner} {bucket} [{time:time}] {client} {user} {request_id} {operation} {key} "
      R"x(("{request:quoted}" |- ){status:integer} {error_code} {bytes:integer} )x"
      "{object_size:integer} {total_time_ms:integer} {turn_around_time_ms:integer} "
      R"x(("{referrer:quoted}" |- )("{agent:quoted}" |- ){version_id})x"
      "( {host_id} {signature_version} {ssl_cipher} {authentication_type} {vhost} {ssl_protocol}"
      "( {access_point_arn}( {acl_required}|)|)|)");
  format->aliases = {{"duration", "total_time_ms", "seconds(_, 1000)"}};
  return format;
}

bool may_be_squid(const Sample& lines) { return any_has_shape(lines, "0000000000.000 "); }

std::shared_ptr<RecordFormat> make_squid_format(const Sample& /*sample*/) {
  return make_builtin_layout(
      "squid",
      "{time:number} {:blanks}{duration_ms:integer} {client} {cache_status}/{status:integer} "
      "{bytes:integer} {method} {url} {user} {hierarchy}/{upstream} {content_type}");
}

constexpr std::size_t iis_column_count = 15;  // Before IIS 8.5, cs(Referer) is not among them.

// Returns the number of columns if `line` is a row of IIS's default columns, and otherwise 0.
std::size_t count_iis_columns(std::string_view line) {
  constexpr std::string_view shape = "0000-00-00 00:00:00 ";
  if (!has_shape(line, shape) || !line.contains(" /")) return 0;
  const std::vector<std::string_view> cells = split(trim(line), ' ');
  const auto is_integer = [](std::string_view cell) { return std::ranges::all_of(cell, is_digit); };
  const bool fits = (cells.size() == iis_column_count || cells.size() == iis_column_count - 1) &&
                    cells[4].starts_with('/') && is_integer(cells[6]) &&
                    cells[8].find_first_of(".:") != std::string_view::npos &&
                    cells[cells.size() - 4].size() == 3 &&
                    std::ranges::all_of(std::span(cells).last(4), is_integer);
  return fits ? cells.size() : 0;
}

bool may_be_iis(const Sample& lines) {
  return std::ranges::any_of(get_first_lines(lines), count_iis_columns);
}

std::shared_ptr<RecordFormat> make_iis_format(const Sample& sample) {
  const auto first_row = std::ranges::find_if(sample, count_iis_columns);
  std::vector<std::string> columns{"date",         "time",
                                   "s-ip",         "cs-method",
                                   "cs-uri-stem",  "cs-uri-query",
                                   "s-port",       "cs-username",
                                   "c-ip",         "cs(User-Agent)",
                                   "cs(Referer)",  "sc-status",
                                   "sc-substatus", "sc-win32-status",
                                   "time-taken"};
  if (first_row != sample.end() && count_iis_columns(*first_row) < iis_column_count)
    std::erase(columns, "cs(Referer)");
  std::shared_ptr<RecordFormat> format = make_table_format("iis", ' ', std::move(columns), "");
  format->directed = format->utc = true;
  return format;
}

// These precede `access`, whose alternative for mod_ssl's request log fits NPMplus's lines.
constexpr auto proxy_manager_formats = std::to_array<BuiltinFormat>({
    {"nginx-proxy-manager", "Nginx Proxy Manager", make_proxy_manager_format, "", 1,
     may_be_proxy_manager},
    {"npmplus", "NPMplus", make_npmplus_format, "", 1, may_be_proxy_manager},
});

constexpr auto proxy_formats = std::to_array<BuiltinFormat>({
    {"envoy", "Envoy's and Istio's default access logs", make_envoy_format, "", 1, may_be_envoy},
    {"s3", "Amazon S3 server access logs", make_s3_format, "", 1, may_be_s3},
    {"squid", "Squid's native access log", make_squid_format, "", 1, may_be_squid},
    {"iis", "IIS's default columns without #Fields", make_iis_format, "", 1, may_be_iis},
});

}  // namespace

std::span<const BuiltinFormat> get_proxy_manager_formats() { return proxy_manager_formats; }
std::span<const BuiltinFormat> get_proxy_formats() { return proxy_formats; }

}  // namespace logcrunch
