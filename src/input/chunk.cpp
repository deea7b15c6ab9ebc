#include "logcrunch/input/chunk.h"

#include <cstring>

namespace logcrunch {

std::size_t whole_lines(std::string_view text) {
  const void* last = text.empty() ? nullptr : memrchr(text.data(), '\n', text.size());
  return last == nullptr
             ? 0
             : static_cast<std::size_t>(static_cast<const char*>(last) - text.data()) + 1;
}

Framer::Cut Framer::cut(std::string_view text, bool settled) {
  return {.size = settled ? text.size() : whole_lines(text)};
}

}  // namespace logcrunch
