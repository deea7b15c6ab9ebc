#include "logcrunch/exec/request_filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"
#include "logcrunch/expr/expr_builder.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/layer_detection.h"
#include "logcrunch/format/layered_format.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {
namespace {

// Returns the condition that a record has one of the fields of `uses`, which is not empty.
Expr make_presence_condition(const std::vector<FieldUse>& uses) {
  std::optional<Expr> condition;
  for (const FieldUse& use : uses) {
    Expr field = use.reference;
    field.name = use.name;
    Expr test = make_internal_call("is_present", {std::move(field)});
    condition = condition ? make_call("or", {std::move(*condition), std::move(test)}) : test;
  }
  return std::move(condition).value();
}

// Without an envelope, the only companion with varying keys is a web server's JSON access log.
bool is_request_layer(const RecordFormat& format, const RecordFormat& layer) {
  return is_web(layer) || (format.layered->envelope == nullptr && layer.open);
}

// Some web logs also have their server's other records, as those of HAProxy, Caddy and application
// servers do. Returns the field that only the requests of `layer` then have, or null.
const char* find_request_marker(const RecordFormat& layer) {
  if (layer.name == "haproxy") return "frontend";  // A TCP connection has no status.
  const bool has_other_records =
      layer.continuation == Continuation::any || std::ranges::contains(layer.fields, "request.uri");
  return has_other_records ? "status" : nullptr;
}

}  // namespace

bool is_request_field(const FieldUse& use) {
  constexpr std::string_view names =
      "request method url path query protocol status bytes referrer agent vhost forwarded_for";
  return std::ranges::contains(split(names, ' '), use.name);
}

RequestFilter::RequestFilter(const ScanSpec& scan, std::vector<FieldUse> uses,
                             const std::vector<FieldUse>& output_uses, bool has_web_log)
    : prefers_web_logs_(scan.input.prefers_web_logs),
      uses_(std::move(uses)),
      outputs_request_field_(std::ranges::any_of(output_uses, is_request_field)),
      counts_clients_(prefers_web_logs_ &&
                      std::ranges::contains(output_uses, "host", &FieldUse::fallback)),
      has_web_log_(has_web_log) {}

bool RequestFilter::is_web_query(const RecordFormat& format) const {
  return std::ranges::any_of(uses_, is_request_field) &&
         any_layer(format, [&](const RecordFormat& layer) {
           return is_web(layer) && std::ranges::all_of(uses_, [&](const FieldUse& use) {
                    return provides_field(layer, use);
                  });
         });
}

RequestFilter::Rule RequestFilter::make_rule(const RecordFormat& format,
                                             const RecordFormat& layer) {
  if (!format.layered) return {};
  const bool has_requests = has_web_layer(format);
  if (format.layered->envelope == nullptr && !has_requests && !counts_clients_) {
    return is_request_layer(format, layer) ? Rule{.record_flag = &has_late_requests_}
                                           : make_provisional_rule(layer);
  }
  Rule rule = make_restriction(layer, has_web_log_ || has_requests, is_web_query(format));
  if (counts_clients_ && !rule.has_web_log)
    rule.selection_flag =
        is_request_layer(format, layer) ? &has_late_requests_ : &has_other_records_;
  return rule;
}

RequestFilter::Rule RequestFilter::make_provisional_rule(const RecordFormat& layer) {
  Rule rule =
      make_restriction(layer, true,
                       is_server_error_log(layer) &&
                           is_web_query(*builtin_formats().find_format("access")->make_format({})));
  rule.has_web_log = false;
  rule.is_provisional = true;
  rule.selection_flag = rule.rejects_all || rule.condition ? &has_other_records_ : nullptr;
  return rule;
}

RequestFilter::Rule RequestFilter::make_restriction(const RecordFormat& layer, bool has_web_log,
                                                    bool is_web_query) const {
  Rule rule{.has_web_log = has_web_log};
  if (is_web(layer)) {
    const char* const marker = find_request_marker(layer);
    if (marker != nullptr &&
        (prefers_web_logs_ ||
         (outputs_request_field_ && std::ranges::all_of(uses_, is_request_field)))) {
      rule.condition = make_field(marker);
    }
    return rule;
  }
  const bool has_used_field =
      std::ranges::any_of(uses_, [&](const FieldUse& use) { return provides_field(layer, use); });
  if (prefers_web_logs_ && rule.has_web_log) {
    // The sample of a JSON or logfmt source does not rule out later requests.
    rule.rejects_all = !layer.open;
    rule.condition = make_conjunction(
        {make_field("status"), make_call("or", {make_field("url"), make_field("method")})});
  } else if (is_server_error_log(layer) && is_web_query) {
    rule.rejects_all = true;
  } else if ((outputs_request_field_ || counts_clients_) && !has_used_field &&
             (rule.has_web_log || !layer.open)) {
    rule.condition = make_presence_condition(uses_);
  }
  return rule;
}

void RequestFilter::check_sample(const RecordFormat& format, std::string_view sample,
                                 const std::string& name) const {
  if (!counts_clients_ || has_web_log_ || !format.layered || !format.layered->envelope ||
      !format.layered->envelope->is_system_log || format.layered->is_closed ||
      has_web_layer(format)) {
    return;
  }
  for (std::size_t line_number = 1; !sample.empty(); ++line_number) {
    if (!contains_request(take_line(sample).text())) continue;
    throw Error(fmt::format(
        "{}:{}: this request matches no known format, so its client is unknown\n"
        "  describe the text after the {} header with --format nginx:... or apache:..., or count "
        "the machines with `top host`",
        name, line_number, format.name));
  }
}

void RequestFilter::check_selected_records() const {
  if (!has_late_requests_ || !has_other_records_) return;
  throw Error(
      "the input has requests, but only after a long run of other records\n"
      "  select the requests with -w 'status!=-', or count the machines with `top host`");
}

}  // namespace logcrunch
