// The lines of a chunk, as the engines find them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "logcrunch/match/line_matcher.h"

namespace logcrunch {

// When a fast engine's word that a line matches can be taken.
enum class Trust : std::uint8_t { never, on_ascii_lines, always };

struct Candidate {
  LineSpan line;
  Trust trust;
};

// The first newline from `at` on, or the end of the text.
inline std::size_t end_of_line(std::string_view text, std::size_t at) {
  return std::min(text.find('\n', at), text.size());
}

// The start of the line that holds `at`, which is known to be at `floor` or later.
inline std::size_t start_of_line(std::string_view text, std::size_t floor, std::size_t at) {
  const auto* newline = static_cast<const char*>(memrchr(text.data() + floor, '\n', at - floor));
  return newline == nullptr ? floor : static_cast<std::size_t>(newline + 1 - text.data());
}

inline LineSpan line_span(std::size_t begin, std::size_t end) {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

inline LineSpan line_from(std::string_view text, std::size_t begin) {
  return line_span(begin, end_of_line(text, begin));
}

}  // namespace logcrunch
