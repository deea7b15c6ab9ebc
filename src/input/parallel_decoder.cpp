#include "logcrunch/input/parallel_decoder.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <new>
#include <optional>
#include <semaphore>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/machine.h"
#include "logcrunch/core/memory.h"
#include "logcrunch/core/object_pool.h"
#include "logcrunch/input/segment_splitter.h"

namespace logcrunch {
namespace {

// Format detection and `filter -n` need only this prefix, and do not wait for a whole segment.
constexpr std::uint64_t serial_prefix_size = std::uint64_t{512} << 10;
constexpr std::size_t max_segment_size = std::size_t{256} << 20;  // A block of xz -9 has 192 MiB.

std::atomic<std::size_t> total_queued_count;  // The segments that all streams have queued.

// Blocks until fewer than `threads` segments of all streams are being decoded. oneTBB's threads are
// not used: the reader waits within a pipeline stage, where it must not steal another stage's task.
auto acquire_decoding_slot(std::size_t threads) {
  static std::counting_semaphore<> slots(static_cast<std::ptrdiff_t>(threads));
  slots.acquire();
  const auto release_slot = [](std::counting_semaphore<>* semaphore) { semaphore->release(); };
  return std::unique_ptr<std::counting_semaphore<>, decltype(release_slot)>(&slots);
}

struct DecodedSegment {
  Pages buffer;
  std::size_t size = 0;
};

class ParallelDecodedStream final : public Stream {
 public:
  ParallelDecodedStream(const Encoding& encoding, StreamOpener open_stream,
                        const DecodingLimits& limits)
      : encoding_(encoding), open_stream_(std::move(open_stream)), limits_(limits) {
    restart_serial_decoder();
  }
  ~ParallelDecodedStream() override { cancel_segments(); }

  std::size_t read(std::span<char> into) override {
    if (limits_.threads > 1 && delivered_size_ >= serial_prefix_size &&
        !std::exchange(has_tried_splitting_, true)) {
      start_splitting();
    }
    for (;;) {
      while (!serial_decoder_ && unread_text_.empty()) take_next_segment();
      const std::uint64_t repeated_size = delivered_size_ - decoded_offset_;
      const std::size_t size =
          read_decoded(repeated_size > 0 ? into.first(std::min(repeated_size, into.size())) : into);
      decoded_offset_ += size;
      if (repeated_size == 0) {
        delivered_size_ += size;
        return size;
      }
      if (size == 0) throw Error(std::string(truncation_message));
    }
  }

  bool wait_until_readable(int /*timeout_ms*/) override { return true; }

 private:
  struct QueuedSegment {
    std::optional<std::uint64_t> member_offset;
    // Invalid for the entry that follows the last segment.
    std::future<std::optional<DecodedSegment>> result;
  };

  std::size_t read_decoded(std::span<char> into) {
    if (serial_decoder_) return serial_decoder_->read(into);
    const std::size_t size = unread_text_.copy(into.data(), into.size());
    unread_text_.remove_prefix(size);
    return size;
  }

  // The extra segments keep the threads busy while the oldest one is awaited or read.
  [[nodiscard]] std::size_t get_max_queued_count() const { return limits_.threads * 3 / 2; }

  void start_splitting() {
    const std::size_t memory = limits_.memory > 0 ? limits_.memory : default_memory_budget();
    max_decoded_size_ = std::min(memory / 4 / (get_max_queued_count() + 1), max_segment_size);
    splitter_ = encoding_.make_splitter(open_stream_(0));
    std::optional<Segment> segment = splitter_->read_segment(max_decoded_size_);
    if (!segment || !splitter_->has_more_input()) return splitter_.reset();
    serial_decoder_.reset();
    decoded_offset_ = 0;
    queue_segment(0, std::move(segment));
    fill_queue();
  }

  void fill_queue() {
    while (splitter_ && (queue_.empty() || total_queued_count < get_max_queued_count())) {
      const std::optional<std::uint64_t> member_offset = splitter_->get_member_offset();
      queue_segment(member_offset, splitter_->read_segment(max_decoded_size_));
    }
  }

  void queue_segment(std::optional<std::uint64_t> member_offset, std::optional<Segment> segment) {
    QueuedSegment& entry = queue_.emplace_back(member_offset);
    ++total_queued_count;
    if (!segment) return splitter_.reset();
    // The default policy decodes on the reader's thread if no thread can be started.
    entry.result = std::async([this, input = std::make_shared<Segment>(std::move(*segment))] {
      return decode_segment(*input);
    });
  }

  // Returns nothing if `segment` is invalid or decodes to more than its limit.
  std::optional<DecodedSegment> decode_segment(const Segment& segment) try {
    const auto slot = acquire_decoding_slot(limits_.threads);
    DecodedSegment decoded{buffers_.acquire_object().value_or(Pages())};
    // The decoder needs a free byte to reach the end of its input.
    const std::size_t capacity = segment.max_decoded_size + 1;
    if (decoded.buffer.size() < capacity) decoded.buffer = Pages(capacity);
    const std::span<char> output(decoded.buffer.data(), capacity);
    if (is_cancelled_) return std::nullopt;
    const std::optional<std::size_t> size = encoding_.decode_members != nullptr
                                                ? encoding_.decode_members(segment.bytes, output)
                                                : decode_in_steps(segment.bytes, output);
    if (!size) return std::nullopt;
    decoded.size = *size;
    return decoded;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }

  // Like Encoding::decode_members, but may throw an Error, and stops soon after a cancellation.
  std::optional<std::size_t> decode_in_steps(std::string_view input, std::span<char> output) const {
    constexpr std::size_t step_size = std::size_t{1} << 20;
    const std::unique_ptr<Stream> decoder = make_member_decoder(encoding_, input);
    for (std::size_t offset = 0; offset < output.size() && !is_cancelled_;) {
      const std::size_t size =
          decoder->read(output.subspan(offset, std::min(output.size() - offset, step_size)));
      if (size == 0) return offset;
      offset += size;
    }
    return std::nullopt;
  }

  void take_next_segment() {
    if (current_buffer_.size() > 0) buffers_.release_object(std::exchange(current_buffer_, {}));
    QueuedSegment& entry = queue_.front();
    if (entry.member_offset) restart_point_ = {*entry.member_offset, decoded_offset_};
    std::optional<DecodedSegment> decoded =
        entry.result.valid() ? entry.result.get() : std::nullopt;
    if (!decoded) {
      cancel_segments();
      return restart_serial_decoder();
    }
    queue_.pop_front();
    --total_queued_count;
    fill_queue();
    current_buffer_ = std::move(decoded->buffer);
    unread_text_ = {current_buffer_.data(), decoded->size};
  }

  void cancel_segments() {
    is_cancelled_ = true;
    total_queued_count -= queue_.size();
    queue_.clear();  // Joins the threads.
    splitter_.reset();
    while (buffers_.acquire_object()) {
    }
  }

  void restart_serial_decoder() {
    const std::uint64_t offset = restart_point_.stored_offset;
    serial_decoder_ = make_member_decoder(encoding_, {}, open_stream_(offset), offset);
    decoded_offset_ = restart_point_.decoded_offset;
  }

  const Encoding& encoding_;
  StreamOpener open_stream_;
  const DecodingLimits& limits_;

  std::unique_ptr<Stream> serial_decoder_;  // Null while the text comes from segments.
  std::uint64_t decoded_offset_ = 0;        // Of the next byte from either.
  std::uint64_t delivered_size_ = 0;
  struct {
    std::uint64_t stored_offset = 0;
    std::uint64_t decoded_offset = 0;
  } restart_point_;

  bool has_tried_splitting_ = false;
  std::size_t max_decoded_size_ = 0;
  std::unique_ptr<SegmentSplitter> splitter_;
  std::deque<QueuedSegment> queue_;
  std::atomic<bool> is_cancelled_ = false;
  ObjectPool<Pages> buffers_;
  Pages current_buffer_;
  std::string_view unread_text_;  // Within `current_buffer_`.
};

}  // namespace

std::unique_ptr<Stream> make_parallel_decoded_stream(const Encoding& encoding,
                                                     StreamOpener open_stream,
                                                     const DecodingLimits& limits) {
  return std::make_unique<ParallelDecodedStream>(encoding, std::move(open_stream), limits);
}

}  // namespace logcrunch
