// The unread bytes of a file as one padded range of memory, whether mapped or read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "logcrunch/input/chunk.h"
#include "logcrunch/input/stream.h"

namespace logcrunch {

enum class FillStatus : std::uint8_t {
  filled,     // The text has the requested size.
  timed_out,  // It is shorter, and no bytes arrived within the timeout.
  ended,      // It is shorter, and no more bytes will arrive.
};

class Window {
 public:
  virtual ~Window() = default;

  // Tries to make get_text() at least `size` bytes long. A negative `timeout_ms` never expires.
  virtual FillStatus fill_to(std::size_t size, int timeout_ms) = 0;
  [[nodiscard]] virtual std::string_view get_text() const = 0;

  // Advances past `size` bytes, which stay valid for as long as the result is held.
  virtual std::shared_ptr<const void> consume_bytes(std::size_t size) = 0;

  // The number of bytes that a worker should process at a time.
  [[nodiscard]] virtual std::size_t get_chunk_size() const = 0;

  // Describes a change of the file that invalidates its bytes, or returns "". Thread-safe.
  [[nodiscard]] virtual std::string_view find_modification() const { return {}; }

  [[nodiscard]] virtual std::shared_ptr<const Witness> get_witness() const { return nullptr; }

  // The reason why the text ended early, or "". The bytes before the error are valid.
  [[nodiscard]] virtual std::string_view get_read_error() const { return {}; }
};

inline constexpr std::size_t max_mapped_chunk_size = std::size_t{2} << 20;

// Maps the bytes of `descriptor` from `start` to `size`. Returns null if mmap() fails or would use
// too much of a limited address space. The descriptor must outlive the window.
std::unique_ptr<Window> map_file(const std::string& name, int descriptor, std::uint64_t start,
                                 std::uint64_t size);

// Reads the first byte of each huge page that starts within `text`, a part of a mapped file. Linux
// continues its read-ahead in huge pages only if that is the first byte of the page to be accessed.
void prefault_huge_pages(std::string_view text);

// Removes the pages of `text`, a part of a mapped file, from the resident set. It stays readable.
void release_mapped_pages(std::string_view text);

// A stream's text, decoded if its first bytes require it. `size_hint` is 0 if unknown.
class StreamWindow : public Window {
 public:
  StreamWindow(std::unique_ptr<Stream> stream, std::uint64_t size_hint, bool is_decoded = false);

  // Waits for the first bytes, and returns true if they need decoding.
  bool detect_encoding(bool verbatim);

  FillStatus fill_to(std::size_t size, int timeout_ms) override;
  [[nodiscard]] std::string_view get_text() const override;
  std::shared_ptr<const void> consume_bytes(std::size_t size) override;
  [[nodiscard]] std::size_t get_chunk_size() const override;
  [[nodiscard]] std::string_view get_read_error() const override { return read_error_; }

 private:
  void replace_buffer(std::size_t size);

  std::unique_ptr<Stream> stream_;
  std::uint64_t size_hint_;
  std::shared_ptr<char> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string read_error_;
  bool is_decoded_;
  std::uint64_t consumed_size_ = 0;
};

}  // namespace logcrunch
