// Access and error logs of web servers and load balancers.
#include <algorithm>
#include <array>

#include "logcrunch/format/builtin_layouts.h"

namespace logcrunch {
namespace {

constexpr LayoutStyle access_style{.escapes = Escapes::server, .trims_line = true};

// Returns the notation of an access line up to the opening quote of its request.
std::string make_access_prefix() {
  const std::string user = R"x({ident:dash} {user:user} [{time:time}] ")x";
  // An X-Forwarded-For list may precede or replace the client's address.
  const std::string requester = first_of({
      "{client:word:,\"} " + user,
      R"x("{forwarded_for:text}" {client} )x" + user,
      "{client:peek:,}{forwarded_for:list} " + user,
      "{client:peek:,}{forwarded_for:list} {client} " + user,
  });
  const std::string dashes = R"x( {ident:dash} {user:dash} [{time:time}] ")x";
  const std::string vhost = R"x({vhost:host::"}(:{port:integer}|) )x";
  return first_of({"{client}" + dashes, vhost + "{client:host}" + dashes,
                   R"x({client} {ident:word:,} {user} [{time:time}] ")x", requester,
                   vhost + requester});
}

// Returns the notation of an access line up to its size, with any run of blanks between fields.
std::string make_padded_access_line() {
  const std::string fields =
      "{client:word:\t}{:gap}{ident:word:\t}{:gap}{user:word:\t}{:gap}"
      "[{time:time}]{:gap}";
  return first_of({fields, "{vhost:word::\t}(:{port:integer}|){:gap}" + fields}) +
         R"x("{request:quoted}"{:gap}{status:integer}{:gap}{bytes:integer}{:gap})x";
}

std::shared_ptr<RecordFormat> make_access_format(const Sample& /*sample*/) {
  static const std::string notation = [] {
    const std::string headers =
        first_of({R"x({referrer:tail}({agent:tail}("{forwarded_for:address}"|)|))x",
                  "{:blanks}{referrer:dash}{:gap}{agent:tail}", ""});
    return first_of({
        make_access_prefix() + R"x({request:quoted}" {status:integer} {bytes:integer}~)x" + headers,
        R"x([{time:time}] {client} {ssl_protocol} {ssl_cipher} "{request:quoted}" {bytes:integer}~)x",
        make_padded_access_line() + headers,
    });
  }();
  return make_builtin_layout("access", notation, access_style);
}

std::shared_ptr<RecordFormat> make_ingress_nginx_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "ingress-nginx",
      R"x({client} -( [{forwarded_for:text}] -|) {user:user} [{time:time}] "{request:quoted}" )x"
      R"x({status:integer} {bytes:integer} "{referrer:quoted}" "{agent:quoted}" )x"
      "{request_length:integer} {request_time:number} [{proxy_upstream_name:text}] "
      "([{proxy_alternative_upstream_name:text}] |){upstream:list} {upstream_response_length:list} "
      "{upstream_response_time:list} {upstream_status:list}( {req_id}|)",
      access_style);
  format->aliases = {{"duration", "request_time", "seconds(_)"}};
  return format;
}

std::shared_ptr<RecordFormat> make_alb_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "alb",
      "({time:time} |{type} {time:time} ){elb} {peer} {upstream} {request_processing_time:number} "
      "{target_processing_time:number} {response_processing_time:number} {status:number} "
      R"x({target_status:number} {received_bytes:integer} {bytes:integer} "{request:quoted}" )x"
      R"x("{agent:quoted}" {ssl_cipher} {ssl_protocol})x"
      R"x(( {target_group_arn} "{trace_id:quoted}"( "{vhost:quoted}" "{chosen_cert_arn:quoted}")x"
      R"x(( {matched_rule_priority} {request_creation_time} "{actions_executed:quoted}")x"
      R"x(( "{redirect_url:quoted}" "{error_reason:quoted}"|)|)|)|))x",
      access_style);
  format->minus_one_is_missing = true;
  format->aliases = {{"client", "peer", "before_port(_)"},
                     {"duration", "target_processing_time",
                      "`request_processing_time` + _ + `response_processing_time`"}};
  return format;
}

// Many programs write "[TIME] [LEVEL]". Apache's time starts with a weekday, or with an
// ErrorLogFormat of `%{cu}t`, a module precedes the level.
bool may_be_apache_error(const Sample& lines) {
  return std::ranges::any_of(lines, [](std::string_view line) {
    if (!line.starts_with('[')) return false;
    const std::size_t start = line.find("] [");
    if (start == std::string_view::npos) return false;
    const std::string_view tag = line.substr(start + 3, line.find(']', start + 3) - start - 3);
    return has_shape(line, "[AAA AAA ") || tag.contains(':') || line.contains("] [client ") ||
           line.contains("] [pid ");
  });
}

std::shared_ptr<RecordFormat> make_apache_error_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format = make_builtin_layout(
      "apache-error",
      "[{time:time}] [({logger:word:]}:{level:level}] |{level:level}] |:{level:level}] )"
      "([pid {pid:integer}:tid {thread}] |[pid {pid:integer}] |)"
      "([client {peer:text}] |[remote {peer:text}] |"
      "{message:peek}{:text} [client {peer:text}] {:text}|)({:end}|{message:text})",
      {}, Continuation::indented);
  // Apache 2.4, which also logs its pid, writes a port after any address.
  format->aliases = {{"client", "peer", "if(`pid`, before_port(_), _)"}};
  return format;
}

std::shared_ptr<RecordFormat> make_nginx_error_format(const Sample& /*sample*/) {
  std::shared_ptr<RecordFormat> format =
      make_builtin_layout("nginx-error",
                          "{time:time} [{level:level}] {pid:integer}#{thread:integer}: "
                          "(*{connection:integer} |){message:text}",
                          {}, Continuation::any);
  // "server" is the first server_name of the block, often "_"; "host" is the Host header.
  format->aliases = {
      {"client", "message", "between(_, ', client: ', ',')"},
      {"vhost", "message",
       R"x(address(coalesce(between(_, ', host: "', '"'), between(_, ', server: ', ','))))x"},
      {"request", "message", "between(_, ', request: \"', '\"')"},
      {"referrer", "message", "between(_, ', referrer: \"', '\"')"}};
  return format;
}

bool may_be_php_fpm_access(const Sample& lines) {
  return std::ranges::any_of(lines, [](std::string_view line) {
    const std::size_t quote = line.find(" \"");
    constexpr std::string_view time_shape = " 00/AAA/0000:00:00:00 ";
    constexpr std::size_t time_size = time_shape.size() + std::string_view("+0000").size();
    return quote != std::string_view::npos && quote >= time_size &&
           has_shape(line.substr(quote - time_size), time_shape);
  });
}

// The default access.format, `%R - %u %t "%m %r" %s`. %R is "-" on a Unix socket, and %u is empty
// without a user.
std::shared_ptr<RecordFormat> make_php_fpm_access_format(const Sample& /*sample*/) {
  return make_builtin_layout(
      "php-fpm-access",
      R"x({client} - ( |{user} ){time:time} "{method} {url:quoted}" {status:integer}~)x");
}

constexpr auto formats = std::to_array<BuiltinFormat>({
    {"ingress-nginx", "Kubernetes' ingress-nginx controller", make_ingress_nginx_format, "", 2},
    {"access", "Apache and nginx, common and combined", make_access_format},
    {"php-fpm-access", "PHP-FPM's access log", make_php_fpm_access_format, "", 1,
     may_be_php_fpm_access},
    {"alb", "AWS Application and Classic Load Balancers", make_alb_format},
    {"apache-error", "Apache 2.2 and 2.4 error logs", make_apache_error_format, "", 1,
     may_be_apache_error},
    {"nginx-error", "nginx error logs", make_nginx_error_format},
});

}  // namespace

std::span<const BuiltinFormat> get_web_formats() { return formats; }

}  // namespace logcrunch
