#include "logcrunch/input/line_endings.h"

#include <utility>

#include "logcrunch/core/error.h"

namespace logcrunch {
namespace {

// The bytes of a window, with each CR and CRLF replaced by LF.
class LineFeedStream : public Stream {
 public:
  explicit LineFeedStream(std::unique_ptr<Window> window) : window_(std::move(window)) {}

  std::size_t read(std::span<char> into) override {
    std::size_t size = 0;
    while (size == 0 && window_->fill_to(1, -1) == FillStatus::filled) {
      const std::string_view text = window_->get_text().substr(0, into.size());
      size = converter_.convert_text(text, into.data());
      if (const std::string_view change = window_->find_modification(); !change.empty())
        throw Error(std::string(change));
      window_->consume_bytes(text.size());
    }
    if (size == 0 && !window_->get_read_error().empty())
      throw Error(std::string(window_->get_read_error()));
    return size;
  }

  bool wait_until_readable(int timeout_ms) override {
    return window_->fill_to(1, timeout_ms) != FillStatus::timed_out;
  }

 private:
  std::unique_ptr<Window> window_;
  LineEndingConverter converter_;
};

}  // namespace

std::size_t LineEndingConverter::convert_text(std::string_view text, char* output) {
  std::size_t size = 0;
  for (const char byte : text) {
    output[size] = byte == '\r' ? '\n' : byte;
    size += std::exchange(previous_byte_, byte) == '\r' && byte == '\n' ? 0U : 1U;
  }
  return size;
}

// An LF inside a quoted cell, or as the file's last byte, does not count as a line ending.
bool has_only_cr_endings(Window& window, int timeout_ms) {
  constexpr std::size_t max_probe_size = std::size_t{64} << 10;
  bool is_quoted = false;
  bool has_cr = false;
  std::string_view text = window.get_text();
  const auto has_byte = [&](std::size_t index) {
    if (index < text.size()) return true;
    window.fill_to(index + 1, timeout_ms);
    text = window.get_text();
    return index < text.size();
  };
  for (std::size_t index = 0; index < max_probe_size && has_byte(index); ++index) {
    const char byte = text[index];
    if (byte == '\n' && !(is_quoted && has_cr)) return has_cr && !has_byte(index + 1);
    is_quoted = is_quoted != (byte == '"');
    // The CR of a CRLF, or of the CR CR LF that a double conversion leaves, is not alone.
    has_cr = has_cr || (byte == '\r' && has_byte(index + 1) && text[index + 1] != '\n' &&
                        text[index + 1] != '\r');
  }
  return has_cr;
}

std::unique_ptr<Window> convert_line_endings(std::unique_ptr<Window> window, int timeout_ms) {
  if (!has_only_cr_endings(*window, timeout_ms)) return window;
  return std::make_unique<StreamWindow>(std::make_unique<LineFeedStream>(std::move(window)), 0);
}

}  // namespace logcrunch
