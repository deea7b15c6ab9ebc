#include "logcrunch/format/chunk_scanner.h"

#include <algorithm>
#include <utility>

#include "logcrunch/format/layered_format.h"
#include "logcrunch/format/mixed_formats.h"
#include "logcrunch/format/records.h"

namespace logcrunch {

void ChunkScanner::start(std::string_view text, const std::vector<LineSpan>* matches, bool invert) {
  text_ = rest_ = text;
  matches_ = matches;
  invert_ = invert;
  unparsed_.clear();
  line_count_ = ignored_count_ = 0;
}

void ChunkScanner::resume_from(const ChunkScanner& other) {
  start(other.text_, other.matches_, other.invert_);
  rest_ = other.rest_;
}

void ChunkScanner::append_progress(const ChunkScanner& other) {
  rest_ = other.rest_;
  unparsed_.append_range(other.unparsed_);
  line_count_ += other.line_count_;
  ignored_count_ += other.ignored_count_;
}

std::vector<LineSpan>::const_iterator ChunkScanner::find_match(const char* position) const {
  return std::ranges::lower_bound(*matches_, static_cast<std::size_t>(position - text_.data()), {},
                                  [](LineSpan line) { return std::size_t{line.end}; });
}

std::unique_ptr<ChunkScanner> make_chunk_scanner(const std::shared_ptr<const RecordFormat>& format,
                                                 Grain grain, LayerBinder bind_layer) {
  if (format->layered && grain != Grain::lines) {
    const LayeredFormat& layered = *format->layered;
    return layered.envelope == nullptr
               ? make_mixed_scanner(layered, grain, std::move(bind_layer))
               : make_layered_scanner(layered, grain, std::move(bind_layer));
  }
  return std::make_unique<RecordScanner>(*format, bind_layer(0, format), grain);
}

}  // namespace logcrunch
