#include "logcrunch/format/payload_detection.h"

#include <algorithm>
#include <utility>

#include "logcrunch/core/level.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/format_score.h"
#include "logcrunch/format/line_classifier.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {
namespace {

using FormatPointer = std::shared_ptr<const RecordFormat>;

constexpr std::size_t max_source_count = 64;  // Later sources have only the generic layers.
constexpr std::size_t max_formats_per_source = 3;

struct SourceSample {
  std::array<std::string, 2> key;
  Sample payloads;  // None is blank.
  std::vector<FormatPointer> formats;
};

std::vector<SourceSample> split_by_source(LayeredFormat layered, std::string_view sample,
                                          bool merges_sources, Arena& arena) {
  layered.is_closed = true;
  LineClassifier classifier(layered, nullptr);
  std::vector<SourceSample> sources;
  RecordBatch lines;
  PieceEnds piece_ends{};
  while (!sample.empty()) {
    split_lines(sample, 0, lines);
    classifier.classify_lines(lines.records, lines.rows.size(), sample, {}, piece_ends);
    for (const std::size_t row : classifier.get_unmatched_rows()) {
      std::string_view payload = classifier.get_text(row).text();
      payload = payload.substr(0, payload.find('\n'));
      if (trim(payload).empty()) continue;
      const auto key =
          merges_sources ? EnvelopeReader::SourceKey{} : classifier.envelopes.get_source_key(row);
      auto source = std::ranges::find_if(
          sources, [&](const SourceSample& each) { return std::ranges::equal(each.key, key); });
      if (source == sources.end())
        source = sources.insert(source, {.key = {std::string(key[0]), std::string(key[1])}});
      source->payloads.push_back(arena.keep(payload).text());
    }
  }
  return sources;
}

// Detection costs too much to run for every program in a system log. This also passes the formats
// without a clock time: those that start with a number, a level or a tag such as "CEF:0|".
bool may_have_format(std::string_view payload) {
  const std::string_view word = payload.substr(0, payload.find_first_of(" :"));
  const std::string_view rest = payload.substr(word.size());
  const bool is_tag = std::ranges::all_of(word, is_upper) &&
                      (is_level_name(word) || (rest.starts_with(':') && !rest.starts_with(": ")));
  const bool is_number = !word.empty() && is_plain_number(word);
  return is_tag || is_number || payload.contains('\t') ||
         get_payload_shape(Cell(payload)) != PayloadShape::prose;
}

// Returns the score of the formats that it finds.
std::size_t detect_source_formats(SourceSample& source, bool is_system_log,
                                  const SampleDetectors& detectors, Arena& arena) {
  Sample lines = source.payloads;
  if (is_system_log) std::erase_if(lines, std::not_fn(may_have_format));
  std::size_t total_score = 0;
  while (!lines.empty() && source.formats.size() < max_formats_per_source) {
    const std::string_view text = join_lines(lines, arena);
    const FileFormat found = detectors.select_format(text);
    const RecordFormat& format = *found.record_format;
    const bool is_primary = source.formats.empty() && !is_system_log;
    const bool is_guess = is_fallback_format(format) || format.table;
    if (!format.reader || (is_guess && !is_primary) || found.guess == Guess::header) break;
    const std::size_t score = score_format(format, text);
    // Within a message of several lines, or among prose, only requests are distinctive enough.
    const bool may_be_text =
        (is_system_log && score * 2 < count_significant_lines(source.payloads)) ||
        (!source.formats.empty() && source.formats[0]->continuation == Continuation::any);
    if (score == 0 || (may_be_text && !is_web(format))) break;
    // A format with directives or banners also accounts for the lines that start no record.
    total_score += is_primary && format.ignores ? 2 * count_significant_lines(lines) : score;
    source.formats.push_back(found.record_format);
    lines = list_unmatched_lines(format, lines);
  }
  return total_score;
}

// A format precedes any that it refines, as in the registry.
void add_layers(LayeredFormat& layered, const std::vector<SourceSample>& sources) {
  std::vector<std::pair<std::string, FormatPointer>> formats;
  using Entry = decltype(formats)::value_type;
  for (const SourceSample& source : sources) {
    for (const FormatPointer& format : source.formats) {
      std::string key = format->make_cache_key();
      if (formats.size() + 1 < LayeredFormat::max_sampled_layer_count &&
          !std::ranges::contains(formats, key, &Entry::first)) {
        formats.emplace_back(std::move(key), format);
      }
    }
  }
  std::ranges::stable_sort(formats, {}, [](const Entry& entry) {
    return builtin_formats().find_format(entry.second->name);
  });
  for (const auto& [key, format] : formats)
    layered.layers.push_back(make_layer_format(format, layered.layers[0]));
  for (const SourceSample& source : sources) {
    PayloadSource added{source.key};
    for (const FormatPointer& format : source.formats) {
      const auto found = std::ranges::find(formats, format->make_cache_key(), &Entry::first);
      if (found == formats.end()) continue;
      const auto index = static_cast<std::size_t>(found - formats.begin()) + 1;
      added.layer_mask |= std::uint64_t{1} << index;
      if (added.continued_format == nullptr && format->continuation != Continuation::none)
        added.continued_format = layered.layers[index].get();
    }
    if (added.layer_mask != 0) layered.sources.push_back(std::move(added));
  }
}

void add_banner_lines(LayeredFormat& layered, const SourceSample& source) {
  if (source.formats.size() != 1 || source.formats[0]->continuation == Continuation::none) return;
  LineProbe probe(*source.formats[0]);
  for (const std::string_view payload : source.payloads) {
    if (probe.starts_record(Cell(payload))) return;
    layered.banner_lines.emplace(payload);
  }
}

}  // namespace

PayloadScore detect_payload_formats(LayeredFormat& layered, std::string_view sample,
                                    const SampleDetectors& detectors) {
  Arena arena;
  const bool is_explicit = static_cast<bool>(detectors.detect_format);
  std::vector<SourceSample> sources = split_by_source(layered, sample, is_explicit, arena);
  sources.resize(std::min(sources.size(), max_source_count));
  PayloadScore result;
  for (SourceSample& source : sources) {
    result.line_count += count_significant_lines(source.payloads);
    if (is_explicit) {
      const std::string_view text = join_lines(source.payloads, arena);
      source.formats = {detectors.select_format(text).record_format};
      result.score += score_format(*source.formats[0], text);
    } else {
      result.score +=
          detect_source_formats(source, layered.envelope->is_system_log, detectors, arena);
      add_banner_lines(layered, source);
    }
  }
  add_layers(layered, sources);
  if (is_explicit && !layered.sources.empty()) {
    layered.is_closed = true;
    layered.default_source = std::exchange(layered.sources, {})[0];
    return result;
  }
  for (const BuiltinFormat& builtin : builtin_formats()) {
    if (builtin.make_format != nullptr && builtin.weight > 0)
      layered.generic_formats.push_back(&builtin);
  }
  return result;
}

std::size_t score_format(const RecordFormat& format, std::string_view sample) {
  if (!format.reader) return 0;
  const BuiltinFormat* builtin = builtin_formats().find_format(format.name);
  const bool has_required_field = builtin != nullptr && format.find(builtin->required_field);
  return count_plausible_records(format, has_required_field ? builtin->required_field : "",
                                 sample) *
         (is_fallback_format(format) ? 1 : 2);
}

Sample list_unmatched_lines(const RecordFormat& format, const Sample& lines) {
  LineProbe probe(format);
  Sample unmatched = lines;
  std::erase_if(unmatched, [&](std::string_view line) {
    return get_payload_shape(Cell(line)) == PayloadShape::prose || probe.starts_record(Cell(line));
  });
  return unmatched;
}

std::string_view join_lines(const Sample& lines, Arena& arena) {
  std::string text;
  for (const std::string_view line : lines) text.append(line) += '\n';
  return arena.keep(text).text();
}

}  // namespace logcrunch
