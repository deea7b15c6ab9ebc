// Splits a compressed file, without decoding it, into segments that can be decoded independently.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "logcrunch/input/window.h"

namespace logcrunch {

struct Segment {
  // One or more complete members. A block of a larger member gets a header and trailer of its own.
  std::string bytes;
  // The default holds any bzip2 block, and a frame of pzstd up to level 19.
  std::size_t max_decoded_size = std::size_t{48} << 20;
};

// A splitter reports no errors. It stops at anything irregular, which the serial decoder handles.
class SegmentSplitter {
 public:
  explicit SegmentSplitter(std::unique_ptr<Stream> stream) : window_(std::move(stream), 0) {}
  virtual ~SegmentSplitter() = default;

  // Returns nothing at the end of the input, or if the next segment cannot be delimited or may
  // decode to more than `max_size` bytes. It must not be called again after that.
  virtual std::optional<Segment> read_segment(std::size_t max_size) = 0;

  // Returns the offset of the next segment, unless that starts within a member.
  [[nodiscard]] std::optional<std::uint64_t> get_member_offset() const {
    return is_within_member_ ? std::nullopt : std::optional(offset_);
  }
  bool has_more_input() { return !peek_bytes(1).empty(); }

 protected:
  // Returns the next `size` bytes, or fewer at the end. They are valid until the next call.
  std::string_view peek_bytes(std::size_t size) {
    window_.fill_to(size, -1);
    return window_.get_text().substr(0, size);
  }
  void consume_bytes(std::size_t size) {
    window_.consume_bytes(size);
    offset_ += size;
  }

  bool is_within_member_ = false;

 private:
  StreamWindow window_;
  std::uint64_t offset_ = 0;
};

std::unique_ptr<SegmentSplitter> make_bgzf_splitter(std::unique_ptr<Stream> stream);
std::unique_ptr<SegmentSplitter> make_zstd_splitter(std::unique_ptr<Stream> stream);
std::unique_ptr<SegmentSplitter> make_xz_splitter(std::unique_ptr<Stream> stream);
std::unique_ptr<SegmentSplitter> make_bzip2_splitter(std::unique_ptr<Stream> stream);

}  // namespace logcrunch
