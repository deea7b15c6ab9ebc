#include "logcrunch/format/alias_table.h"

#include <array>

namespace logcrunch {
namespace {

// Producers' signatures, in the notation of Alias::when.
constexpr std::string_view caddy = "request.uri resp_headers.Server";
constexpr std::string_view cloudfront =
    "x-edge-location x-edge-request-id x-edge-result-type x-host-header";
constexpr std::string_view dotnet = "MessageTemplate EventId+Category";
constexpr std::string_view envoy =
    "upstream_cluster response_flags downstream_remote_address upstream_service_time";
constexpr std::string_view heroku = "dyno";
constexpr std::string_view java = "sourceClassName sourceMethodName loggerName";
constexpr std::string_view journald = "__REALTIME_TIMESTAMP __CURSOR";
constexpr std::string_view kong = "latencies.request";
constexpr std::string_view kubernetes_audit = "requestURI+verb";
constexpr std::string_view lograge = "controller+action";
constexpr std::string_view mongodb = "t.$date";
constexpr std::string_view mysql = "err_code+prio";
constexpr std::string_view nextcloud = "reqId+remoteAddr reqId+app";
constexpr std::string_view nginx =
    "upstream_response_time upstream_addr upstream_status upstreamtime body_bytes_sent time_local "
    "time_iso8601";
constexpr std::string_view pino_http = "res.statusCode req.method reqId";
constexpr std::string_view python = "levelname asctime funcName pathname+lineno";
constexpr std::string_view traefik = "DownstreamStatus RequestPath OriginDuration StartUTC";
constexpr std::string_view zeek = "id.orig_h";

constexpr std::string_view level_keys = "level log.level severity lvl loglevel log_level @l @level";

constexpr auto rules = std::to_array<AliasRule>({
    {"client",
     "client remote_addr client_ip clientip c-ip request.client_ip request.remote_ip client.ip "
     "source.ip client.address source.address ClientHost remote_ip remoteIp httpRequest.remoteIp "
     "req.remoteAddress request.remote_addr remote_address remoteAddr remote_host client_addr "
     "ClientAddr downstream_remote_address src_ip source_ip sourceIPAddress ip_address ip "
     "id.orig_h",
     "address(_)"},
    {"client", "httpRequest.clientIp", "address(_)"},  // AWS WAF
    {"client", "sourceIPs", "address(_)", kubernetes_audit},
    {"client", "fwd", "address(_)", heroku},
    {"client", "=message", "address(sshd_field(_, process, 'client'))", journald},
    {"ident", "ident remote_logname"},
    {"user", "user remote_user cs-username username user.name ClientUsername user_id"},
    // In CloudTrail, an assumed role and the root user have only an ARN.
    {"user", "userIdentity.userName userIdentity.arn"},
    {"user", "=message", "sshd_field(_, process, 'user')", journald},

    // A program may send the journal any other field, such as TIMESTAMP, with its own meaning.
    {"time", "__REALTIME_TIMESTAMP"},
    {"time", "time", "date_and_clock(`date`, _)", "date"},
    {"time",
     "time @timestamp timestamp ts time_iso8601 time_local StartUTC EdgeStartTimestamp datetime "
     "date_time asctime start_time eventTime timeMillis timeUnixNano @t msec t t.$date"},
    {"time", "instant.epochSecond", "_ + coalesce(`instant.nanoOfSecond`, 0) / 1000000000"},
    {"time", "date"},
    {"time", "time_stamp requestReceivedTimestamp record.time.timestamp"},
    {"time", "requestTime", "given(_)", "httpMethod"},  // Amazon API Gateway
    {"time", "started_at", "given(_)", kong},

    {"request", "request request_line"},
    {"method",
     "method request_method cs-method request.method http.request.method RequestMethod "
     "ClientRequestMethod httpRequest.requestMethod req.method http_method http.method verb "
     "httpMethod httpRequest.httpMethod"},
    {"method", "=request", "request_method(_)"},
    {"url", "cs-uri-stem", "with_query(cloudfront_url(_), query)", cloudfront},
    {"url",
     "url request_uri request.uri url.original cs-uri RequestPath ClientRequestURI "
     "httpRequest.requestUrl req.url request_url request.url http.url requestURI"},
    {"url", "request", "given(_)", "verb+response"},  // Logstash's pattern for access logs.
    {"url", "=request", "request_url(_)"},
    {"url",
     "uri path cs-uri-stem url.path request_path request.path http.path page httpRequest.uri "
     "resourcePath",
     "with_query(_, query)"},
    {"path", "=url", "url_path(_)"},
    {"query", "cs-uri-query", "cloudfront_url(_)", cloudfront},
    {"query", "query cs-uri-query query_string url.query args", "query_text(_)"},
    {"query", "=url", "url_query(_)"},
    {"protocol",
     "cs-protocol-version protocol server_protocol cs-version request.proto RequestProtocol "
     "ClientRequestProtocol httpRequest.protocol http_version http.version proto"},
    {"protocol", "=request", "request_protocol(_)"},
    {"status",
     "status sc-status status_code statusCode http.response.status_code DownstreamStatus "
     "EdgeResponseStatus httpRequest.status res.statusCode response_code response.status "
     "http_status http.status_code responseStatus.code",
     "drop_sentinel(_)"},
    {"status", "response", "drop_sentinel(_)", "verb+request"},
    {"bytes",
     "bytes body_bytes_sent sc-bytes bytes_sent http.response.body.bytes DownstreamContentSize "
     "EdgeResponseBytes httpRequest.responseSize response_size sent_bytes bytes_out size "
     "response_body_len resp_bytes",
     "drop_sentinel(_)"},
    {"referrer", "cs(Referer)", "cloudfront_url(_)", cloudfront},
    {"referrer",
     "referrer referer http_referer http_referrer cs(Referer) cs(Referrer) request.headers.Referer "
     "http.request.referrer request_Referer ClientRequestReferer httpRequest.referer "
     "req.headers.referer"},
    {"agent", "cs(User-Agent)", "cloudfront_header(_)", cloudfront},
    {"agent", "cs(User-Agent)", "w3c_header(_)"},
    {"agent",
     "http_user_agent user_agent useragent request.headers.User-Agent user_agent.original "
     "request_User-Agent ClientRequestUserAgent httpRequest.userAgent req.headers.user-agent "
     "agent ua"},
    {"vhost",
     "vhost server_name http_host cs-host x-host-header cs(Host) request.host url.domain "
     "RequestHost ClientRequestHost req.headers.host req.hostname authority",
     "address(_)"},
    {"vhost", "host", "address(_)", "remote_addr dyno remote_ip+uri id.orig_h"},
    {"vhost", "httpRequest.requestUrl", "target_host(_)"},
    {"forwarded_for", "x-forwarded-for", "cloudfront_header(_)", cloudfront},
    {"forwarded_for", "cs(X-Forwarded-For)", "w3c_header(_)"},
    {"forwarded_for",
     "forwarded_for http_x_forwarded_for x-forwarded-for request.headers.X-Forwarded-For "
     "request_X-Forwarded-For xff"},
    {"forwarded_for", "fwd", "given(_)", heroku},

    // The name or the value states the unit.
    {"duration", "httpRequest.latency latency_human duration_s duration_seconds", "seconds(_)"},
    {"duration",
     "duration_ms durationMs latency_ms elapsed_ms response_time_ms request_time_ms TimeTakenMS "
     "attr.durationMillis",
     "seconds(_, 1000)"},
    {"duration", "duration_us duration_usec", "seconds(_, 1000000)"},
    {"duration", "event.duration duration_ns", "seconds(_, 1000000000)"},
    // The producer determines the unit.
    {"duration", "Duration", "seconds(_, 1000000000)", traefik},
    {"duration", "duration", "seconds(_, 1000)", envoy},
    {"duration", "duration", "seconds(_, 1000)", lograge},
    {"duration", "duration", "seconds(_)", caddy},
    {"duration", "duration", "seconds(_)", zeek},
    {"duration", "latencies.request", "seconds(_, 1000)", kong},
    {"duration", "service", "seconds(_)", heroku},
    {"duration", "request_time responseTime", "seconds(_)", nginx},
    {"duration", "responseTime", "seconds(_, 1000)", pino_http},
    {"duration", "responseTime", "if(`level` in (10, 20, 30, 40, 50, 60), seconds(_, 1000))",
     "level+msg"},
    {"duration", "time-taken", "seconds(_)", cloudfront},
    {"duration", "time-taken", "time_taken(_)"},
    // Only the values or --duration-unit can.
    {"duration", "duration", "infer_seconds(_, 'duration')"},
    {"duration", "request_time", "infer_seconds(_, 'request_time')"},
    {"duration", "responseTime", "infer_seconds(_, 'responseTime')"},
    {"duration", "upstream_response_time", "seconds(_)"},

    {"host", "_HOSTNAME host hostname host.name host.hostname s-computername"},
    {"process", "processName", "given(_)", "levelname"},  // Python's `process` is the pid.
    {"process",
     "SYSLOG_IDENTIFIER _COMM process process.name program app_name appname processName"},
    {"pid", "_PID pid SYSLOG_PID process.pid process_id"},
    {"pid", "process", "given(_)", "levelname"},
    {"facility", "facility log.syslog.facility.name"},
    {"facility", "SYSLOG_FACILITY", "facility_name(_)"},
    {"unit", "unit _SYSTEMD_UNIT", "_"},
    {"namespace", "namespace kubernetes.namespace_name kubernetes.namespace", "_"},
    {"pod", "pod kubernetes.pod_name kubernetes.pod.name", "_"},
    {"container", "container container_name container.name kubernetes.container_name", "_"},
    {"stream", "stream", "_"},
    {"source_file", "source_file", "_"},

    // A name is preferred to a number, whose scale depends on the producer.
    {"level", "PRIORITY", "numbered_level(_)", journald},
    {"level", level_keys, "named_level(_)"},
    {"level", "levelname level_name severityText severity_text error_severity record.level.name",
     "named_level(_)"},
    {"level", "s", "named_level(_)", mongodb},
    {"level", "label", "named_level(_)", mysql},
    {"level", "at", "named_level(_)", heroku},
    {"level", "level", "numbered_level(_, 'nextcloud')", nextcloud},
    {"level", "level", "numbered_level(_, 'python')", python},
    {"level", "level", "numbered_level(_, 'java')", java},
    {"level", "level loglevel", "numbered_level(_, 'dotnet')", dotnet},
    {"level", "prio", "numbered_level(_, 'mysql')", mysql},
    {"level", "levelno", "numbered_level(_, 'python')"},
    {"level", "severityNumber severity_number", "numbered_level(_, 'opentelemetry')"},
    {"level", "severity", "numbered_level(_, 'google')"},
    {"level", level_keys, "numbered_level(_)"},
    {"level", "level_value", "numbered_level(_)"},
    // Serilog's compact format omits @l for this level.
    {"level", "@t", "if(_, 'Information')", "@mt @m"},

    {"thread", "thread thread_name threadName process.thread.name"},
    {"thread", "ctx", "given(_)", mongodb},
    {"logger", "logger logger_name loggerName log.logger SourceContext"},
    {"logger", "name", "given(_)", "levelname"},
    {"logger", "channel", "given(_)", "level_name"},
    {"logger", "c", "given(_)", mongodb},
    {"message", "MESSAGE", "journal_text(_)", journald},
    {"message",
     "message msg @m @mt RenderedMessage MessageTemplate short_message textPayload "
     "jsonPayload.message body.stringValue",
     "_"},
    {"message", "body", "_", "severityText severity_text severityNumber severity_number"},
    {"message", "log", "_", "stream"},
    {"message", "@message log_message record.message", "_"},
    {"message", "fields.message", "_", "level+target"},  // Rust's tracing
    {"message", "event", "_", "level+timestamp"},        // structlog
    {"qname", "qname query_name dns.question.name"},
    {"qname", "query", "given(_)", "id.orig_h+trans_id id.orig_h+qtype_name"},
    {"qtype", "qtype_name qtype query_type dns.question.type"},
});

}  // namespace

std::span<const AliasRule> get_alias_rules() { return rules; }

}  // namespace logcrunch
