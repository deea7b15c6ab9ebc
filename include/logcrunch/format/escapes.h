// Undoing the escapes that servers and loggers write. One that is not understood stays as written.
#pragma once

#include <cstdint>
#include <string_view>

#include "logcrunch/core/memory.h"
#include "logcrunch/core/simd.h"

namespace logcrunch {

enum class Escapes : std::uint8_t {
  none,
  server,  // Apache's and nginx's: \" \\ \n \xHH
  json,    // \" \\ \/ \n \uHHHH
};

Cell unescape(std::string_view text, Escapes escapes, Arena& arena);

// Whether the byte at `at` follows an odd run of backslashes that starts at or after `begin`.
inline bool is_escaped(const char* begin, const char* at) {
  const char* run = at;
  while (run > begin && run[-1] == '\\') --run;
  return (at - run) % 2 != 0;
}

// The first quote in [begin, end) that is not escaped, or `end`. `begin` follows the opening quote.
template <class Simd, std::size_t Window>
const char* closing_quote(const char* begin, const char* end) {
  for (const char* at = begin;; ++at) {
    at = scan_until(at, end, [](const char* bytes) {
      if constexpr (Window == 32) {
        return Simd::equal(bytes, '"');
      } else {
        return equal64<Simd>(bytes, '"');
      }
    });
    if (at >= end) [[unlikely]] {
      return end;
    }
    if (at[-1] != '\\' || !is_escaped(begin, at)) [[likely]] {
      return at;
    }
  }
}

}  // namespace logcrunch
