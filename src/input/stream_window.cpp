#include <algorithm>
#include <array>
#include <utility>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/error.h"
#include "logcrunch/core/object_pool.h"
#include "logcrunch/input/window.h"

namespace logcrunch {
namespace {

// A chunk that was only copied should stay in the cache. A decoder is faster the more it may write
// at a time, and the less often it moves to another core.
constexpr std::array<std::size_t, 2> chunk_sizes{std::size_t{256} << 10, std::size_t{2} << 20};
constexpr std::size_t extra_capacity = std::size_t{16} << 10;

struct BufferDeleter {
  void operator()(char* bytes) const { ::operator delete(bytes); }
};
using Buffer = std::unique_ptr<char, BufferDeleter>;

std::array<ObjectPool<Buffer>, chunk_sizes.size()> buffer_pools;

// Buffers of the two standard capacities are reused, which avoids page faults.
std::shared_ptr<char> acquire_buffer(std::size_t capacity) {
  const auto allocate = [&] {
    return Buffer(static_cast<char*>(::operator new(capacity + padding)));
  };
  for (std::size_t index = 0; index < chunk_sizes.size(); ++index) {
    if (capacity != chunk_sizes[index] + extra_capacity) continue;
    ObjectPool<Buffer>& pool = buffer_pools[index];
    std::optional<Buffer> buffer = pool.acquire_object();
    return {buffer ? buffer->release() : allocate().release(),
            [&pool](char* bytes) { pool.release_object(Buffer(bytes)); }};
  }
  return allocate();
}

}  // namespace

StreamWindow::StreamWindow(std::unique_ptr<Stream> stream, std::uint64_t size_hint, bool is_decoded)
    : stream_(std::move(stream)), size_hint_(size_hint), is_decoded_(is_decoded) {}

bool StreamWindow::detect_encoding(bool verbatim) {
  constexpr int max_layer_count = 4;  // Such as UTF-16 in a file that was compressed twice.
  for (int layer = is_decoded_ ? 1 : 0; layer < max_layer_count; ++layer) {
    while (may_be_encoded(get_text()) && fill_to(get_text().size() + 1, -1) == FillStatus::filled) {
    }
    if (!is_encoded(get_text(), verbatim)) break;
    stream_ = make_decoded_stream(get_text(), std::move(stream_));
    begin_ = end_ = 0;
    size_hint_ = 0;
    is_decoded_ = true;
  }
  return is_decoded_;
}

FillStatus StreamWindow::fill_to(std::size_t size, int timeout_ms) {
  constexpr std::size_t min_free_size = 64;  // Enough for any decoder to make progress.
  while (end_ - begin_ < size) {
    if (!read_error_.empty()) return FillStatus::ended;
    try {
      if (timeout_ms >= 0 && !stream_->wait_until_readable(timeout_ms))
        return FillStatus::timed_out;
      if (capacity_ - end_ < min_free_size) replace_buffer(size);
      const std::size_t read_size = stream_->read({buffer_.get() + end_, capacity_ - end_});
      if (read_size == 0) return FillStatus::ended;
      end_ += read_size;
    } catch (const Error& error) {
      read_error_ = error.what();
    }
  }
  return FillStatus::filled;
}

std::string_view StreamWindow::get_text() const {
  return {buffer_ ? buffer_.get() + begin_ : no_text.data(), end_ - begin_};
}

std::shared_ptr<const void> StreamWindow::consume_bytes(std::size_t size) {
  begin_ += size;
  consumed_size_ += size;
  return buffer_;
}

std::size_t StreamWindow::get_chunk_size() const {
  return chunk_sizes[is_decoded_ && consumed_size_ > chunk_sizes[1] ? 1 : 0];
}

void StreamWindow::replace_buffer(std::size_t size) {
  constexpr std::size_t margin = 1024;
  const std::size_t capacity = size_hint_ > 0
                                   ? std::exchange(size_hint_, 0) + margin
                                   : std::max(size + margin, get_chunk_size() + extra_capacity);
  std::shared_ptr<char> buffer = acquire_buffer(capacity);
  end_ = get_text().copy(buffer.get(), capacity);
  begin_ = 0;
  buffer_ = std::move(buffer);
  capacity_ = capacity;
}

}  // namespace logcrunch
