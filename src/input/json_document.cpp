#include "logcrunch/input/json_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/limits.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/input/sequential_source.h"

namespace logcrunch {
namespace {

constexpr bool is_whitespace(char byte) { return is_blank(byte) || byte == '\n' || byte == '\r'; }
constexpr bool is_opening(char byte) { return byte == '{' || byte == '['; }
constexpr bool is_closing(char byte) { return byte == '}' || byte == ']'; }
constexpr bool is_atom_byte(char byte) {
  return !is_whitespace(byte) && !is_opening(byte) && !is_closing(byte) && byte != ',' &&
         byte != ':' && byte != '"';
}

// Examines the next bytes of a window without consuming them.
class Lookahead {
 public:
  static constexpr std::size_t max_size = std::size_t{64} << 10;

  Lookahead(Window& window, int timeout_ms) : window_(window), timeout_ms_(timeout_ms) {}

  // Returns NUL at the end of the text, and from `max_size` on.
  char peek_byte() {
    if (offset >= text_.size() && offset < max_size) {
      window_.fill_to(offset + 1, timeout_ms_);
      text_ = window_.get_text().substr(0, max_size);
    }
    return offset < text_.size() ? text_[offset] : '\0';
  }

  // Skips whitespace and returns the byte after it.
  char peek_token() {
    for (; is_whitespace(peek_byte()); ++offset) has_newline = has_newline || peek_byte() == '\n';
    return peek_byte();
  }

  bool take_token(std::string_view token) {
    peek_token();
    return std::ranges::all_of(token, [&](char byte) { return peek_byte() == byte && ++offset; });
  }

  // Takes the bytes up to the array of {"Records": [{.
  bool take_wrapper() {
    return take_token("{") && take_token("\"Records\"") && take_token(":") && take_token("[") &&
           (peek_token() == '{' || peek_token() == ']');
  }

  // Takes the rest of the line, and returns it without surrounding blanks.
  std::string_view take_line() {
    const std::size_t start = offset;
    while (peek_byte() != '\n' && peek_byte() != '\0') ++offset;
    const std::string_view line = text_.substr(start, offset - start);
    return trim(line.substr(0, line.find_last_not_of('\r') + 1));
  }

  // Takes a comment or a Markdown fence, as a document that was copied or edited may have.
  bool take_comment() {
    const char marker = peek_token();
    if (marker != '#' && marker != '/' && marker != '`') return false;
    const std::size_t start = offset;
    const std::string_view line = take_line();
    if (marker == '#' || line.starts_with("//") || line.starts_with("```")) return true;
    offset = start;
    return false;
  }

  std::size_t offset = 0;
  bool has_newline = false;  // peek_token() has skipped one.

 private:
  Window& window_;
  int timeout_ms_;
  std::string_view text_;
};

// Only brackets, strings and separators are followed here. The JSON reader validates each element.
class ElementStream final : public Stream {
 public:
  ElementStream(std::unique_ptr<Window> window, std::deque<std::uint64_t>& line_numbers)
      : window_(std::move(window)), line_numbers_(line_numbers) {}

  std::size_t read(std::span<char> into) override {
    constexpr std::size_t max_step_size = std::size_t{64} << 10;
    char* out = into.data();
    while (out == into.data() && find_next_byte(-1) == FillStatus::filled) {
      // An input byte yields at most two output bytes.
      const std::size_t step_size = std::min(into.size() / 2, max_step_size);
      consume_bytes(copy_element(window_->get_text().substr(0, step_size), out));
      if (is_discarding_) out = into.data();
      is_discarding_ = is_discarding_ && is_in_element_;
      element_size_ += static_cast<std::size_t>(out - into.data());
      if (element_size_ > limits::record_bytes) {
        throw Error(fmt::format("the JSON element at line {} is longer than the limit of {} MiB",
                                element_line_, limits::record_bytes >> 20));
      }
    }
    if (out == into.data()) verify_end();
    return static_cast<std::size_t>(out - into.data());
  }

  bool wait_until_readable(int timeout_ms) override {
    return find_next_byte(timeout_ms) != FillStatus::timed_out;
  }

 private:
  enum class Level : std::uint8_t { top, array, wrapped_array, wrapper_end };

  void consume_bytes(std::size_t size) {
    offset_ += size;
    window_->consume_bytes(size);
  }

  void count_newline(std::size_t index) {
    ++line_;
    line_offset_ = offset_ + index + 1;
  }

  [[nodiscard]] Error make_syntax_error(std::string_view cause, std::size_t index) const {
    if (const std::string_view change = window_->find_modification(); !change.empty())
      return Error{std::string(change)};
    return Error{
        fmt::format("invalid JSON at line {}, column {}: {}; --format text reads its lines", line_,
                    offset_ + index - line_offset_ + 1, cause)};
  }

  void verify_end() const {
    for (const std::string_view error : {window_->find_modification(), window_->get_read_error()}) {
      if (!error.empty()) throw Error(std::string(error));
    }
    if (!is_in_element_ && level_ == Level::top) return;
    throw Error(fmt::format("truncated JSON: the {} that starts at line {} is not closed",
                            is_in_element_ ? "element" : "array",
                            is_in_element_ ? element_line_ : array_line_));
  }

  // Consumes the syntax between elements, until a byte of an element is available.
  FillStatus find_next_byte(int timeout_ms) {
    FillStatus status = FillStatus::filled;
    while ((status = window_->fill_to(1, timeout_ms)) == FillStatus::filled && !is_in_element_)
      consume_separator(window_->get_text()[0]);
    return status;
  }

  void consume_separator(char byte) {
    std::size_t size = 1;
    if (byte == '\n') {
      count_newline(0);
    } else if (level_ == Level::wrapper_end && !is_whitespace(byte)) {
      // The wrapper's other members are scanned as the rest of an element, and discarded.
      level_ = Level::top;
      depth_ = 1;
      is_in_element_ = is_discarding_ = true;
      size = 0;
    } else if (byte == ']' && level_ != Level::top) {
      level_ = level_ == Level::array ? Level::top : Level::wrapper_end;
    } else if (Lookahead lookahead(*window_, -1);
               !is_whitespace(byte) && lookahead.take_comment()) {
      size = lookahead.offset;
    } else if (!is_whitespace(byte) && byte != ',' && byte != '\0') {
      size = level_ == Level::top ? open_top_level_value(byte) : start_element(byte);
    }
    consume_bytes(size);
  }

  // These two return the number of bytes to consume.
  std::size_t open_top_level_value(char byte) {
    array_line_ = line_;
    if (byte == '[') {
      level_ = Level::array;
      return 1;
    }
    Lookahead lookahead(*window_, -1);
    if (byte == byte_order_mark[0] && lookahead.take_token(byte_order_mark))
      return lookahead.offset;
    if (byte != '{') throw make_syntax_error("expected '{' or '['", 0);
    if (!lookahead.take_wrapper()) return start_element(byte);
    level_ = Level::wrapped_array;
    for (std::size_t index = 0; index < lookahead.offset; ++index) {
      if (window_->get_text()[index] == '\n') count_newline(index);
    }
    return lookahead.offset;
  }

  std::size_t start_element(char byte) {
    if (byte == '}' || byte == ':') throw make_syntax_error("expected an element or ']'", 0);
    is_in_element_ = true;
    element_size_ = 0;
    previous_byte_ = ',';
    line_numbers_.push_back(element_line_ = line_);
    return 0;
  }

  // Copies the bytes of the current element that start `text`, which is padded, to `out`. Returns
  // the number of bytes used.
  std::size_t copy_element(std::string_view text, char*& out) {
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (is_in_string_) index = copy_string(text, index, out);
      if (index == text.size()) break;
      const char byte = text[index];
      if (depth_ == 0 && is_atom_byte(previous_byte_) && !is_atom_byte(byte))
        return end_element(index, out);
      if (is_whitespace(byte)) {
        if (byte == '\n') count_newline(index);
        follows_whitespace_ = true;
        continue;
      }
      // "1 2" must stay invalid.
      if (std::exchange(follows_whitespace_, false) && is_atom_byte(previous_byte_) &&
          is_atom_byte(byte)) {
        *out++ = ' ';
      }
      *out++ = previous_byte_ = byte;
      if (is_opening(byte)) ++depth_;
      if (is_closing(byte)) --depth_;
      is_in_string_ = is_in_string_ != (byte == '"');
      if (depth_ == 0 && !is_in_string_ && !is_atom_byte(byte)) return end_element(index + 1, out);
    }
    return text.size();
  }

  // Returns the index of the closing quote, or the size of `text`.
  std::size_t copy_string(std::string_view text, std::size_t index, char*& out) {
    const auto find_special_bytes = [](const char* bytes) {
      return Baseline::equal(bytes, '"') | Baseline::equal(bytes, '\\') |
             Baseline::equal(bytes, '\n');
    };
    const char* const end = text.data() + text.size();
    const char* cursor = text.data() + index;
    while (cursor < end) {
      if (!is_escaped_) {
        const char* const special = std::min(scan_until(cursor, end, find_special_bytes), end);
        out = std::copy(std::exchange(cursor, special), special, out);
        if (cursor == end || *cursor == '"') break;
      }
      if (*cursor == '\n') {
        throw make_syntax_error("a string is not closed",
                                static_cast<std::size_t>(cursor - text.data()));
      }
      is_escaped_ = !is_escaped_;
      *out++ = *cursor++;
    }
    return static_cast<std::size_t>(cursor - text.data());
  }

  std::size_t end_element(std::size_t used_size, char*& out) {
    *out++ = '\n';
    is_in_element_ = false;
    return used_size;
  }

  std::unique_ptr<Window> window_;
  std::deque<std::uint64_t>& line_numbers_;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t line_offset_ = 0;  // Of the start of `line_`.
  std::uint64_t array_line_ = 0;
  Level level_ = Level::top;

  // The current element.
  std::uint64_t element_line_ = 0;
  std::size_t element_size_ = 0;
  std::size_t depth_ = 0;
  char previous_byte_ = ',';  // The last one copied, apart from the contents of strings.
  bool is_in_element_ = false;
  bool is_discarding_ = false;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
  bool follows_whitespace_ = false;
};

}  // namespace

bool is_json_document(Window& window, int timeout_ms) {
  Lookahead lookahead(window, timeout_ms);
  // A log line may start with brackets too, so a complete first line must also end like JSON.
  const auto has_line_end = [&](std::string_view last_bytes) {
    if (lookahead.has_newline) return true;
    const std::string_view line = lookahead.take_line();
    return lookahead.peek_byte() == '\0' || line.empty() || last_bytes.contains(line.back());
  };
  while (lookahead.take_comment()) {
  }
  const char first_byte = lookahead.peek_token();
  if (!is_opening(first_byte)) return false;
  lookahead.has_newline = false;
  const std::size_t start = lookahead.offset++;
  if (first_byte == '[') {
    if (lookahead.take_token("]")) return lookahead.peek_token() == '\0';
    return lookahead.take_token("{") &&
           (lookahead.peek_token() == '"' || lookahead.peek_token() == '}') &&
           has_line_end("[]{},");
  }
  if (lookahead.peek_token() != '"') return false;
  if (lookahead.has_newline) return true;
  lookahead.offset = start;
  if (lookahead.take_wrapper()) return true;
  // The first key shares the line of the brace. A JSON line that was cut off is followed by a
  // brace.
  const std::string_view line = lookahead.take_line();
  return !line.empty() && (line.back() == ',' || is_opening(line.back())) &&
         lookahead.peek_token() == '"';
}

std::unique_ptr<Window> split_json_document(std::unique_ptr<Window> window,
                                            std::deque<std::uint64_t>& line_numbers) {
  return std::make_unique<StreamWindow>(
      std::make_unique<ElementStream>(std::move(window), line_numbers), 0);
}

}  // namespace logcrunch
