#include "logcrunch/format/mixed_formats.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "logcrunch/core/text.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/payload_detection.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {
namespace {

using FormatPointer = std::shared_ptr<const RecordFormat>;

constexpr auto request_format_names = std::to_array<std::string_view>(
    {"ingress-nginx", "access", "envoy", "php-fpm-access", "gin", "uwsgi"});
constexpr auto program_format_names = std::to_array<std::string_view>(
    {"apache-error", "nginx-error", "postgres", "klog", "redis", "php", "ruby", "nest", "log4j"});

// The entry points of nginx's image report their steps as "NAME.sh: ...", among its log lines.
bool is_entry_point_message(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t")).ends_with(".sh:");
}

std::vector<const BuiltinFormat*> list_companion_formats(const RecordFormat& detected,
                                                         bool is_web_log) {
  std::vector<const BuiltinFormat*> formats;
  for (const BuiltinFormat& builtin : builtin_formats()) {
    const bool is_companion =
        std::ranges::contains(program_format_names, builtin.name) ||
        (!is_web_log && std::ranges::contains(request_format_names, builtin.name)) ||
        // A server may log its requests as JSON. In other programs' messages JSON is a quotation.
        (builtin.name == "json" && is_server_error_log(detected));
    if (is_companion && builtin.name != detected.name) formats.push_back(&builtin);
  }
  return formats;
}

// Returns the format of the requests among the error lines of `sample` if it is one that needs a
// sample, as JSON and logfmt do. Returns null otherwise.
FormatPointer detect_keyed_requests(std::string_view sample, const RecordFormat& error_format,
                                    const SampleDetectors& detectors) {
  const Sample lines = list_unmatched_lines(error_format, sample_lines(sample));
  if (lines.empty()) return nullptr;
  Arena arena;
  FormatPointer format = detectors.select_format(join_lines(lines, arena)).record_format;
  return is_web(*format) && !std::ranges::contains(request_format_names, format->name) ? format
                                                                                       : nullptr;
}

// Appends the generic layers that have a record in `sample` to the sampled layers.
void add_sampled_companions(LayeredFormat& layered, std::string_view sample) {
  std::vector<FormatPointer> found_formats;
  {
    const auto scanner = make_mixed_scanner(layered, Grain::records,
                                            [&](std::size_t layer, const FormatPointer& format) {
                                              if (layer >= layered.layers.size())
                                                found_formats.push_back(format);
                                              return std::vector<std::string>();
                                            });
    for (scanner->start(sample); scanner->next();) {
    }
  }
  std::ranges::sort(found_formats, {}, [](const FormatPointer& format) {
    return builtin_formats().find_format(format->name);
  });
  layered.layers.append_range(found_formats);
}

}  // namespace

bool may_start_companion_record(const LayeredFormat& format, Cell line) {
  if (line.size() == 0 || is_blank(*line.data())) return false;
  const PayloadShape shape = get_payload_shape(line);
  if (shape == PayloadShape::json) return format.generic_formats.front()->name == "json";
  // A long X-Forwarded-For list may precede the time of a request.
  return shape == PayloadShape::timed || contains_request(line.text());
}

FormatPointer attach_companion_formats(std::string_view sample, const FormatPointer& detected,
                                       const SampleDetectors& detectors) {
  // Any line of a statement in the slow log is SQL, even if it quotes another log.
  if (detected->table || detected->name == "mysql-slow") return nullptr;
  const bool has_continuation = detected->continuation != Continuation::none;
  const bool is_error_log = is_server_error_log(*detected);
  const bool is_web_log = !has_continuation && is_web(*detected);
  if (!is_web_log && (!has_continuation || detected->open)) return nullptr;
  auto text_format = std::make_shared<RecordFormat>();
  text_format->name = "text";
  if (is_web_log || is_error_log) text_format->ignores = is_entry_point_message;
  LayeredFormat layered{.layers = {text_format, detected},
                        .generic_formats = list_companion_formats(*detected, is_web_log),
                        .is_closed = true};
  layered.default_source.layer_mask = std::uint64_t{1} << detected_layer;
  if (FormatPointer requests =
          is_error_log ? detect_keyed_requests(sample, *detected, detectors) : nullptr) {
    layered.default_source.layer_mask |= std::uint64_t{1} << layered.layers.size();
    layered.layers.push_back(std::move(requests));
  }
  add_sampled_companions(layered, sample);
  return attach_layers(detected, std::move(layered));
}

}  // namespace logcrunch
