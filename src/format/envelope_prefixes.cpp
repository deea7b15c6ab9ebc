// The envelopes that tools put in front of the lines that they print.
#include <algorithm>
#include <array>

#include "logcrunch/core/level.h"
#include "logcrunch/format/builtin_layouts.h"
#include "logcrunch/format/envelope.h"
#include "logcrunch/format/grep_prefix.h"
#include "logcrunch/format/payload_shape.h"
#include "logcrunch/format/stamp.h"

namespace logcrunch {
namespace {

using enum EnvelopeMatch;

// Returns `text` after the first `separator` and one space after that.
std::string_view skip_past(std::string_view text, char separator) {
  text.remove_prefix(std::min(text.find(separator), text.size() - 1) + 1);
  return text.substr(separator != ' ' && text.starts_with(' ') ? 1 : 0);
}

std::string_view get_first_word(std::string_view text) { return text.substr(0, text.find(' ')); }

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool starts_with_time(std::string_view text) {
  return leading_stamp(text).value_or(Stamp{}).has_clock;
}

// Docker and Kubernetes write nine decimals, which few programs do.
bool starts_with_runtime_time(std::string_view text) {
  constexpr std::size_t last_decimal = std::string_view("2006-01-02T15:04:05.999999999").size() - 1;
  return measure_rfc3339_time(text) > last_decimal + 1 &&
         is_number(text.substr(last_decimal - 8, 9));
}

// A prefix may be followed by the time of --timestamps, which is told from a payload's own time by
// its precision, or by the structured payload after it. `get_payload` removes the prefix.
std::shared_ptr<RecordFormat> make_prefix_format(
    const char* name, const std::string& notation, const Sample& sample,
    EnvelopeMatch (*match_line)(std::string_view),
    std::string_view (*get_payload)(std::string_view)) {
  std::size_t line_count = 0;
  std::size_t timed_count = 0;
  std::size_t evidence_count = 0;
  for (const std::string_view line : sample) {
    if (match_line(line) == none) continue;
    ++line_count;
    const std::string_view payload = get_payload(line);
    if (measure_rfc3339_time(payload) == 0) continue;
    ++timed_count;
    if (starts_with_runtime_time(payload) ||
        get_payload_shape(Cell(skip_past(payload, ' '))) != PayloadShape::prose) {
      ++evidence_count;
    }
  }
  const bool has_times = timed_count * 10 >= line_count * 9 && evidence_count * 2 > line_count;
  return make_builtin_layout(name,
                             notation + (has_times ? "({time:time}~|)" : "") + "{message:text}");
}

// "web-1  | ", or "web_1  | " before Compose 2. A container_name has no replica number.
EnvelopeMatch match_compose_line(std::string_view line) {
  const std::string_view name = get_first_word(line);
  const std::size_t bar = line.find_first_not_of(' ', name.size());
  const auto is_name_byte = [](char byte) {
    return is_word_byte(byte) || byte == '-' || byte == '.';
  };
  if (bar == std::string_view::npos || line[bar] != '|' || !is_letter(line[0]) ||
      !std::ranges::all_of(name, is_name_byte) || is_level_name(name)) {
    return none;
  }
  const bool has_replica_number = is_number(name.substr(name.find_last_of("-_") + 1));
  const bool is_padded = bar > name.size() + 1;
  const bool has_more_columns = line.substr(bar + 1).contains(" | ");
  if (has_more_columns) return has_replica_number && is_padded ? likely : possible;
  return has_replica_number || is_padded ? certain : possible;
}

std::shared_ptr<RecordFormat> make_compose_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format =
      make_prefix_format("compose", R"({container}{:blanks}\|( |))", sample, match_compose_line,
                         [](std::string_view line) { return skip_past(line, '|'); });
  format->ignores = [](std::string_view line) {
    return line.starts_with("Attaching to ") ||
           skip_past(line, ' ').starts_with("exited with code ");
  };
  return format;
}

EnvelopeMatch match_kubectl_line(std::string_view line) {
  const std::string_view prefix = get_first_word(line);
  return prefix.starts_with("[pod/") && prefix.ends_with(']') &&
                 std::ranges::count(prefix, '/') == 2
             ? certain
             : none;
}

std::shared_ptr<RecordFormat> make_kubectl_format(const Sample& sample) {
  return make_prefix_format("kubectl", "[pod/{pod}/{container}]( |)", sample, match_kubectl_line,
                            [](std::string_view line) { return skip_past(line, ']'); });
}

bool is_kubernetes_name(std::string_view word) {
  return !word.empty() && is_letter(word[0]) && std::ranges::all_of(word, [](char byte) {
    return (is_word_byte(byte) && !is_upper(byte) && byte != '_') || byte == '-' || byte == '.';
  });
}

// A controller appends an ordinal, or five random characters without vowels. A Deployment puts the
// hash of its template before those.
EnvelopeMatch match_pod_name(std::string_view name) {
  if (!is_kubernetes_name(name) || !name.contains('-')) return none;
  const std::vector<std::string_view> parts = split(name, '-');
  const auto is_generated = [](std::string_view part) {
    return part.find_first_of("aeiouy.") == std::string_view::npos;
  };
  const bool has_hash =
      parts.size() > 2 && parts.end()[-2].size() >= 8 && is_generated(parts.end()[-2]);
  if (parts.back().size() == 5 && has_hash) return certain;
  return is_number(parts.back()) || (parts.back().size() == 5 && is_generated(parts.back()))
             ? likely
             : possible;
}

// "POD CONTAINER ". With --all-namespaces, "NAMESPACE " precedes it.
EnvelopeMatch match_stern_line(std::string_view line) {
  const EnvelopeMatch match = match_pod_name(get_first_word(line));
  return match != none && is_kubernetes_name(get_first_word(skip_past(line, ' '))) ? match : none;
}

EnvelopeMatch match_namespaced_stern_line(std::string_view line) {
  const EnvelopeMatch match = match_stern_line(skip_past(line, ' '));
  return is_kubernetes_name(get_first_word(line)) && match >= match_stern_line(line) ? match : none;
}

template <bool HasNamespace>
std::shared_ptr<RecordFormat> make_stern_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_prefix_format(
      "stern", HasNamespace ? "{namespace} {pod} {container}~" : "{pod} {container}~", sample,
      HasNamespace ? match_namespaced_stern_line : match_stern_line, [](std::string_view line) {
        return skip_past(skip_past(HasNamespace ? skip_past(line, ' ') : line, ' '), ' ');
      });
  // stern announces each container that it starts and stops reading.
  format->ignores = [](std::string_view line) {
    return line.starts_with("+ ") || line.starts_with("- ");
  };
  return format;
}

// `kubectl logs --timestamps`, `docker logs --timestamps` and CloudWatch's exports to S3.
EnvelopeMatch match_timestamp_line(std::string_view line) {
  if (measure_rfc3339_time(line) == 0) return none;
  // A payload with a time of its own shows that the first is a prefix.
  const std::string_view payload = skip_past(line, ' ');
  const bool has_own_time = starts_with_time(payload) || payload.starts_with("time=") ||
                            payload.starts_with("ts=") || payload.contains(" msg=audit(");
  const bool is_uvicorn_line = payload.starts_with(uvicorn_info_prefix);
  return starts_with_runtime_time(line) || has_own_time || is_uvicorn_line ? likely : possible;
}

std::shared_ptr<RecordFormat> make_timestamp_format(const Sample& /*sample*/) {
  return make_builtin_layout("timestamps", "{time:time}~{message:text}", {},
                             Continuation::indented);
}

// `aws logs tail` puts the name of the log stream after the time.
EnvelopeMatch match_cloudwatch_line(std::string_view line) {
  if (!line.substr(0, measure_rfc3339_time(line)).ends_with("+00:00")) return none;
  // Lambda and ECS name a stream like a path, and the CloudWatch agent after its instance.
  const std::string_view stream = get_first_word(skip_past(line, ' '));
  const bool is_stream_name = (stream.contains('/') || stream.starts_with("i-")) &&
                              std::ranges::any_of(stream, is_letter) &&
                              stream.find_first_of("=:{\"") == std::string_view::npos;
  return is_stream_name ? likely : none;
}

std::shared_ptr<RecordFormat> make_cloudwatch_format(const Sample& /*sample*/) {
  return make_builtin_layout("cloudwatch", "{time:time} {log_stream}~{message:text}", {},
                             Continuation::indented);
}

constexpr Envelope make_entry(std::string_view name, decltype(Envelope::match_line) match_line,
                              decltype(Envelope::make_format) make_format,
                              std::array<std::string_view, 2> source_fields = {}) {
  return {.name = name,
          .match_line = match_line,
          .make_format = make_format,
          .source_fields = source_fields};
}

constexpr std::array envelopes{
    make_entry("compose", match_compose_line, make_compose_format, {"container"}),
    make_entry("kubectl", match_kubectl_line, make_kubectl_format, {"pod", "container"}),
    make_entry("stern", match_namespaced_stern_line, make_stern_format<true>, {"pod", "container"}),
    make_entry("stern", match_stern_line, make_stern_format<false>, {"pod", "container"}),
    make_entry("cloudwatch", match_cloudwatch_line, make_cloudwatch_format, {"log_stream"}),
    make_entry("timestamps", match_timestamp_line, make_timestamp_format),
    make_entry("grep", match_grep_file_line, make_grep_file_format, {"source_file"}),
    make_entry("grep", match_grep_number_line, make_grep_number_format),
};

}  // namespace

std::span<const Envelope> get_prefix_envelopes() { return envelopes; }

std::size_t measure_rfc3339_time(std::string_view text) {
  if (text.size() < 20 || text[4] != '-' || text[10] != 'T') return 0;
  const std::string_view word = get_first_word(text);
  const std::optional<Stamp> stamp = scan_stamp(word);
  return stamp && stamp->offset && stamp->length == word.size() ? word.size() : 0;
}

}  // namespace logcrunch
