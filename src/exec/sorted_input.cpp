#include "logcrunch/exec/sorted_input.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "logcrunch/exec/time_seek.h"
#include "logcrunch/input/generations.h"

namespace logcrunch {
namespace {

std::vector<RecordTime> read_first_times(const ScanSpec& scan, ChunkSource& source,
                                         const FileFormat& format) {
  TimeProbe probe(scan, source, format);
  const std::string_view sample = source.get_sample();
  return probe.read_first_times(sample.substr(std::min(format.preamble, sample.size())),
                                make_framer({format.record_format}, true));
}

}  // namespace

class SortedInput::RestrictingFramer final : public Framer {
 public:
  RestrictingFramer(SortedInput& owner, ChunkSource& source, const FileFormat& format,
                    std::unique_ptr<Framer> framer)
      : probe(owner.scan_, source, format),
        owner_(owner),
        source_(source),
        framer_(std::move(framer)) {}

  Cut cut(std::string_view text, bool settled) override {
    if (has_cut_records_ && seek_target != nullptr) {
      const char* target = std::max(std::exchange(seek_target, nullptr), text.data());
      if (const std::size_t size = advance_framer(*framer_, {text.data(), target}); size > 0) {
        owner_.has_skipped_records_ = true;
        return {.skip = size};
      }
    }
    Cut records = framer_->cut(text, settled);
    if (records.size == 0) return records;
    has_cut_records_ = true;
    if ((is_before_range ||
         is_after_range(text.substr(records.skip, records.size), records.framing)) &&
        (!is_pipe || owner_.may_end_pipe_())) {
      owner_.has_skipped_records_ = true;
      source_.end_after_current_chunk();
    }
    return records;
  }

  TimeProbe probe;
  const char* seek_target = nullptr;  // In the mapped text.
  bool is_before_range = false;       // The whole file is.
  std::optional<Number> stop_time;    // No record after one of this time is in the range.
  bool is_pipe = false;

 private:
  bool is_after_range(std::string_view records, const std::shared_ptr<const Framing>& framing) {
    if (!stop_time) return false;
    if (framing != probe_framing_) {
      probe_framing_ = framing;
      probe_framer_ = make_framer({std::static_pointer_cast<const RecordFormat>(framing)}, true);
    }
    const std::vector<RecordTime> times = probe.read_first_times(records, probe_framer_);
    return !times.empty() && std::ranges::min(times, {}, &RecordTime::time).time >= *stop_time;
  }

  SortedInput& owner_;
  ChunkSource& source_;
  std::unique_ptr<Framer> framer_;
  bool has_cut_records_ = false;
  std::shared_ptr<const Framing> probe_framing_;
  std::shared_ptr<Framer> probe_framer_;
};

Zone get_input_zone(const RecordFormat& format, const InputOptions& options) {
  return make_time_context(format, options.zone, options.year, 0).zone;
}

SortedInput::SortedInput(InputSet& inputs, const ScanSpec& scan, std::function<bool()> may_end_pipe)
    : inputs_(inputs),
      scan_(scan),
      may_end_pipe_(std::move(may_end_pipe)),
      next_generations_(find_next_generations(inputs.files)) {}

SortedInput::Restriction SortedInput::restrict_file(std::size_t file, ChunkSource& source,
                                                    const FileFormat& format,
                                                    const std::shared_ptr<SearchIndex>& index,
                                                    std::unique_ptr<Framer> framer) {
  if (source.is_sample_complete()) return {std::move(framer)};
  auto result = std::make_unique<RestrictingFramer>(*this, source, format, std::move(framer));
  const Zone zone = get_input_zone(*format.record_format, scan_.input);
  const std::optional<Number> max_skipped_time = scan_.filter.since.transform(
      [&](Number since) { return since - get_disorder_tolerance(zone, since); });
  result->stop_time = scan_.filter.until.transform(
      [&](Number until) { return until + get_disorder_tolerance(zone, until); });
  // The index of an archive's member does not show whether the archive is a pipe.
  result->is_pipe = file < inputs_.files.size()
                        ? !inputs_.files[file].regular
                        : !std::ranges::all_of(inputs_.files, &InputFile::regular);
  const std::string_view text = source.get_mapped_text();
  if (text.empty() || (result->is_pipe && !may_end_pipe_())) {
    result->is_before_range =
        max_skipped_time && is_rotated_before(file, source, format, *max_skipped_time);
    return {std::move(result)};
  }
  const SeekResult seek = seek_time(text, format, index, result->probe, max_skipped_time);
  source.verify_unmodified();
  TimeOrderChecker checker(zone);
  for (const RecordTime& record : seek.probed_times)
    checker.add_record({record.time, source.get_stored_offset() + record.position});
  checker.verify_order(source.get_name(), "byte", scan_.context.zone);
  result->seek_target = text.data() + seek.offset;
  return {std::move(result), seek.offset > 0};
}

bool SortedInput::is_rotated_before(std::size_t file, ChunkSource& source, const FileFormat& format,
                                    Number max_time) {
  const auto next_generation = next_generations_.find(file);
  if (next_generation == next_generations_.end()) return false;
  const std::vector<RecordTime> times = read_first_times(scan_, source, format);
  if (times.empty() || times.front().time >= max_time) return false;
  std::vector<RecordTime> next_times;
  inputs_.visit_regular_file(next_generation->second,
                             [&](ChunkSource& next_source, const auto& next_format) {
                               if (next_format)
                                 next_times = read_first_times(scan_, next_source, *next_format);
                               return true;
                             });
  if (next_times.empty()) return false;
  // Files that start at about the same time may be concurrent logs rather than generations.
  const Number next_start = next_times.front().time;
  return times.back().time + disorder_tolerance < next_start && next_start < max_time;
}

}  // namespace logcrunch
