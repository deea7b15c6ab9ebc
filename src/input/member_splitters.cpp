// Formats that consist of many members whose sizes are known without decoding: BGZF and zstd.
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <utility>

#include "logcrunch/input/segment_splitter.h"

namespace logcrunch {
namespace {

class MemberSplitter : public SegmentSplitter {
 public:
  using SegmentSplitter::SegmentSplitter;

  std::optional<Segment> read_segment(std::size_t max_size) final {
    // Small members are batched, which amortizes the cost of a task.
    constexpr std::size_t min_segment_size = std::size_t{512} << 10;
    constexpr int max_member_count = 64;
    Segment segment;
    segment.max_decoded_size = std::min(segment.max_decoded_size, max_size);
    for (int count = 0; count < max_member_count && segment.bytes.size() < min_segment_size;
         ++count) {
      const std::size_t size = measure_member(segment.max_decoded_size);
      if (size == 0 || peek_bytes(size).size() < size) break;
      segment.bytes += peek_bytes(size);
      consume_bytes(size);
    }
    if (segment.bytes.empty()) return std::nullopt;
    return segment;
  }

 private:
  // Returns the stored size of the next member, or 0 if that is unknown within `max_size` bytes.
  virtual std::size_t measure_member(std::size_t max_size) = 0;
};

// A BGZF member is a gzip member whose extra field "BC" holds its size minus one.
class BgzfSplitter final : public MemberSplitter {
 public:
  using MemberSplitter::MemberSplitter;

 private:
  std::size_t measure_member(std::size_t /*max_size*/) override {
    using namespace std::string_view_literals;
    constexpr std::size_t header_size = 18;
    const std::string_view header = peek_bytes(header_size);
    if (header.size() < header_size || !header.starts_with("\x1F\x8B\x08\x04") ||
        header.substr(12, 4) != "BC\x02\0"sv) {
      return 0;
    }
    const auto get_byte = [&](std::size_t index) -> std::size_t {
      return static_cast<unsigned char>(header[index]);
    };
    return (get_byte(16) | get_byte(17) << 8) + 1;
  }
};

class ZstdSplitter final : public MemberSplitter {
 public:
  using MemberSplitter::MemberSplitter;

 private:
  std::size_t measure_member(std::size_t max_size) override {
    // Most files are one frame, so the search for the end of the first is short. pzstd starts with
    // a small skippable frame.
    if (get_member_offset() == 0) max_size = std::min(max_size, std::size_t{2} << 20);
    for (std::size_t size = std::size_t{16} << 10;; size *= 2) {
      const std::string_view bytes = peek_bytes(size);
      const std::size_t result = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
      if (ZSTD_isError(result) == 0) return result;
      if (ZSTD_getErrorCode(result) != ZSTD_error_srcSize_wrong || bytes.size() < size ||
          size >= max_size) {
        return 0;
      }
    }
  }
};

}  // namespace

std::unique_ptr<SegmentSplitter> make_bgzf_splitter(std::unique_ptr<Stream> stream) {
  return std::make_unique<BgzfSplitter>(std::move(stream));
}

std::unique_ptr<SegmentSplitter> make_zstd_splitter(std::unique_ptr<Stream> stream) {
  return std::make_unique<ZstdSplitter>(std::move(stream));
}

}  // namespace logcrunch
