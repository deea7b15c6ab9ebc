#include "logcrunch/format/layer_detection.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <ranges>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/format_score.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/payload_detection.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {
namespace {

using FormatPointer = std::shared_ptr<const RecordFormat>;

// Returns the best match that at least half of `lines` reach.
EnvelopeMatch match_lines(const Envelope& envelope, const Sample& lines) {
  std::vector<EnvelopeMatch> matches;
  for (const std::string_view line : lines) {
    const EnvelopeMatch match = envelope.match_line(line);
    if (match != EnvelopeMatch::none || !(is_blank(line[0]) || is_stack_frame(line)))
      matches.push_back(match);
  }
  std::ranges::sort(matches);
  return matches.empty() ? EnvelopeMatch::none : matches[matches.size() / 2];
}

bool has_signature(const Envelope& envelope, const RecordFormat& format) {
  const auto has_field = [&](std::string_view name) {
    return std::ranges::contains(format.fields, name);
  };
  return format.name == envelope.base_format && has_field(envelope.payload_field) &&
         std::ranges::any_of(envelope.signature, has_field);
}

class EnvelopeDetection {
 public:
  EnvelopeDetection(std::string_view sample, const FormatPointer& unwrapped,
                    const SampleDetectors& detectors)
      : sample_(sample), unwrapped_(unwrapped), detectors_(detectors) {}

  FormatPointer try_envelope(const Envelope& envelope) {
    if (envelope.match_line != nullptr) return try_prefix(envelope);
    // A --format that names the envelope's own format turns unwrapping off.
    if (is_explicit() && unwrapped_->name == envelope.base_format) return nullptr;
    const FormatPointer& base = get_base_format();
    if (!has_signature(envelope, *base)) return nullptr;
    // A --format for syslog may describe the header too, and an unanchored regex: matches both.
    const bool wins_ties = !is_explicit() || !envelope.is_system_log ||
                           count_plausible_records(*unwrapped_, "", sample_) == 0;
    return try_format(envelope, copy_format(base),
                      {.needs_payloads = is_explicit(), .wins_ties = wins_ties});
  }

 private:
  struct Criteria {
    bool needs_payloads = false;  // The payloads must match better than the whole lines.
    bool wins_ties = false;
  };

  [[nodiscard]] bool is_explicit() const { return static_cast<bool>(detectors_.detect_format); }

  const FormatPointer& get_base_format() {
    if (!is_explicit()) return unwrapped_;
    if (!detected_format_) detected_format_ = detectors_.detect_format(sample_).record_format;
    return detected_format_;
  }

  FormatPointer try_prefix(const Envelope& envelope) {
    EnvelopeMatch match = match_lines(envelope, first_lines_);
    // A table's header has no prefix, although its first column may resemble one.
    if (match == EnvelopeMatch::none ||
        (unwrapped_->table && !is_explicit() &&
         envelope.match_line(first_lines_[0]) == EnvelopeMatch::none)) {
      return nullptr;
    }
    std::shared_ptr<RecordFormat> format = envelope.make_format(sample_lines(sample_));
    if (!format) return nullptr;
    if (is_explicit() && (unwrapped_->table || match != EnvelopeMatch::certain))
      match = EnvelopeMatch::possible;
    return try_format(envelope, format,
                      {.needs_payloads = is_explicit() || match != EnvelopeMatch::certain,
                       .wins_ties = match != EnvelopeMatch::possible});
  }

  FormatPointer try_format(const Envelope& envelope, const std::shared_ptr<RecordFormat>& format,
                           Criteria criteria) {
    if (criteria.needs_payloads && !criteria.wins_ties && is_complete_match()) return nullptr;
    format->name = envelope.name;
    LayeredFormat layered{.envelope = &envelope, .layers = {format}};
    layered.joins_pieces =
        envelope.has_pieces != nullptr && envelope.has_pieces(sample_lines(sample_), *format);
    if (envelope.parse_path != nullptr)
      format->fields.append_range(std::array{"namespace", "pod", "container"});
    const PayloadScore payloads = detect_payload_formats(layered, sample_, detectors_);
    const bool is_minority = payloads.score == 0 || payloads.score * 2 < payloads.line_count;
    if (criteria.needs_payloads) {
      // A prefix makes the lines of a stack trace match the whole-line format too.
      const std::size_t limit = unwrapped_->name == "timed" ? payloads.line_count : SIZE_MAX;
      if ((is_minority && !is_explicit()) ||
          payloads.score + (criteria.wins_ties ? 1 : 0) <= std::min(get_unwrapped_score(), limit)) {
        return nullptr;
      }
    }
    if (is_explicit() && !layered.is_closed) return nullptr;
    // An event of several lines has the prefix only once, so its format says what continues it.
    if (!envelope.is_system_log && format->continuation == Continuation::indented &&
        std::ranges::contains(layered.layers, Continuation::any, &RecordFormat::continuation)) {
      format->continuation = Continuation::any;
    }
    return attach_layers(format, std::move(layered));
  }

  std::size_t get_unwrapped_score() {
    if (!unwrapped_score_) unwrapped_score_ = score_format(*unwrapped_, sample_);
    return *unwrapped_score_;
  }

  bool is_complete_match() {
    return get_unwrapped_score() >= 2 * count_significant_lines(sample_lines(sample_));
  }

  static constexpr std::size_t shape_line_count = 32;

  std::string_view sample_;
  const FormatPointer& unwrapped_;
  const SampleDetectors& detectors_;
  Sample first_lines_ = sample_lines(sample_, shape_line_count);
  FormatPointer detected_format_;
  std::optional<std::size_t> unwrapped_score_;
};

}  // namespace

bool is_server_error_log(const RecordFormat& format) {
  return format.name == "nginx-error" || format.name == "apache-error";
}

bool has_web_layer(const RecordFormat& format) {
  return any_layer(format, [](const RecordFormat& layer) { return is_web(layer); });
}

bool may_have_later_requests(const RecordFormat& format) {
  return format.layered && !format.layered->generic_formats.empty() && !has_web_layer(format);
}

std::string find_request_lines(const PrefixReader& read_prefix) {
  constexpr std::size_t prefix_size = std::size_t{16} << 20;
  constexpr std::size_t max_size = std::size_t{16} << 10;
  constexpr std::string_view protocol = "HTTP/";
  std::string requests;
  for (std::string_view text = read_prefix(prefix_size); requests.size() < max_size;) {
    const void* found = memmem(text.data(), text.size(), protocol.data(), protocol.size());
    if (found == nullptr) break;
    text.remove_prefix(whole_lines({text.data(), static_cast<const char*>(found)}));
    const std::string_view line = take_line(text).text();
    if (contains_request(line)) requests.append(line) += '\n';
  }
  return requests;
}

FormatPointer detect_envelope(std::string_view sample, const FormatPointer& unwrapped,
                              const SampleDetectors& detectors) {
  EnvelopeDetection detection(sample, unwrapped, detectors);
  for (const auto group :
       {get_runtime_envelopes(), get_prefix_envelopes(), get_syslog_envelopes()}) {
    for (const Envelope& envelope : group) {
      if (FormatPointer format = detection.try_envelope(envelope)) return format;
    }
  }
  return nullptr;
}

}  // namespace logcrunch
