// No probe starts at a guessed boundary. A framer cuts the text from a known boundary up to the
// probe's offset, as it would cut a chunk. Most framers read only the last lines of that text. A
// W3C framer searches all of it for directives, and a table's searches back to the last quote.
#include "logcrunch/exec/time_seek.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "logcrunch/format/mapped_framing.h"

namespace logcrunch {
namespace {

// A record boundary, with a framer that is positioned there.
struct Cursor {
  std::size_t offset;
  std::shared_ptr<Framer> framer;
};

class TimeSeeker {
 public:
  TimeSeeker(std::string_view text, SearchIndex* index, TimeProbe& probe,
             std::optional<Number> max_time)
      : text_(text), index_(index), probe_(probe), max_time_(max_time) {}

  SeekResult run_search(const Cursor& first) {
    constexpr std::size_t interval_count = 8;
    constexpr std::size_t resolution = std::size_t{16} << 10;
    const std::size_t span = text_.size() - std::min(text_.size(), first.offset + resolution);
    Cursor low = first;
    std::size_t high = first.offset;
    Cursor cursor = first;
    for (std::size_t step = 0; step <= interval_count; ++step) {
      const std::size_t offset = first.offset + span / interval_count * step;
      if (index_ != nullptr)
        index_->search_in_parallel(text_.substr(cursor.offset, offset - cursor.offset));
      cursor = advance_cursor(cursor, offset);
      if (is_before_max_time(cursor)) {
        low = cursor;
        high = std::min(offset + span / interval_count, first.offset + span);
      } else if (index_ != nullptr) {
        break;  // A further probe would cost a search of the text before it.
      }
    }
    while (high > low.offset + resolution) {
      const std::size_t middle = std::midpoint(low.offset, high);
      cursor = advance_cursor(low, middle);
      if (cursor.offset > low.offset && is_before_max_time(cursor)) {
        low = cursor;
      } else {
        high = middle;
      }
    }
    std::ranges::sort(probed_times_, {}, &RecordTime::position);
    return {low.offset > first.offset ? low.offset : 0, std::move(probed_times_)};
  }

 private:
  [[nodiscard]] Cursor advance_cursor(const Cursor& start, std::size_t end) const {
    std::shared_ptr<Framer> framer = fork_framer(start.framer);
    const std::size_t size =
        advance_framer(*framer, text_.substr(start.offset, end - start.offset));
    return {start.offset + size, std::move(framer)};
  }

  // Requiring it of several records keeps one wrong time from misleading the search.
  bool is_before_max_time(const Cursor& cursor) {
    const std::vector<RecordTime> times =
        probe_.read_first_times(text_.substr(cursor.offset), cursor.framer);
    for (const RecordTime& record : times)
      probed_times_.push_back({record.time, cursor.offset + record.position});
    return max_time_ && !times.empty() &&
           std::ranges::max(times, {}, &RecordTime::time).time < *max_time_;
  }

  std::string_view text_;
  SearchIndex* index_;
  TimeProbe& probe_;
  std::optional<Number> max_time_;
  std::vector<RecordTime> probed_times_;
};

}  // namespace

SeekResult seek_time(std::string_view mapped_text, const FileFormat& format,
                     const std::shared_ptr<SearchIndex>& index, TimeProbe& probe,
                     std::optional<Number> max_time) {
  return TimeSeeker(mapped_text, index.get(), probe, max_time)
      .run_search({format.preamble, make_indexed_framer({format.record_format}, true, index)});
}

std::size_t advance_framer(Framer& framer, std::string_view text) {
  for (std::size_t offset = 0;;) {
    const Framer::Cut cut =
        offset < text.size() ? framer.cut(text.substr(offset), false) : Framer::Cut{};
    if (cut.skip + cut.size == 0) return offset;
    offset += cut.skip + cut.size;
  }
}

}  // namespace logcrunch
