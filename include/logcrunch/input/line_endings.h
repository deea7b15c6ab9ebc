// Files whose lines end in CR alone, such as the "Macintosh" exports of spreadsheets.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "logcrunch/input/window.h"

namespace logcrunch {

// Returns whether the lines in the first 64 KiB of `window` end in CR. Reads up to the first LF,
// waiting at most `timeout_ms` for each byte if that is not negative.
bool has_only_cr_endings(Window& window, int timeout_ms);

// Replaces each CR and CRLF by LF, in a text that arrives in parts.
class LineEndingConverter {
 public:
  // Returns the size of the result, which is at most that of `text`. `output` may be text.data().
  std::size_t convert_text(std::string_view text, char* output);

 private:
  char previous_byte_ = '\0';
};

// Returns `window` itself, or a window with LF line endings if has_only_cr_endings().
std::unique_ptr<Window> convert_line_endings(std::unique_ptr<Window> window, int timeout_ms);

}  // namespace logcrunch
