// Finds where --since starts in a mapped file whose times are in order.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "logcrunch/exec/time_probe.h"
#include "logcrunch/input/search_index.h"

namespace logcrunch {

struct SeekResult {
  std::size_t offset = 0;                // A record boundary in the text, or 0.
  std::vector<RecordTime> probed_times;  // In file order, with offsets in the text.
};

// Searches `mapped_text` for a late run of records whose times are all before `max_time`. It also
// probes the whole text at even intervals, so that the caller can check the order. `index` is the
// result of make_framing_index().
SeekResult seek_time(std::string_view mapped_text, const FileFormat& format,
                     const std::shared_ptr<SearchIndex>& index, TimeProbe& probe,
                     std::optional<Number> max_time);

// Cuts `text`, which starts at a record boundary, as far as possible. Returns the last boundary.
std::size_t advance_framer(Framer& framer, std::string_view text);

}  // namespace logcrunch
