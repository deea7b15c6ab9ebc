// Tells the files that a page loads from pages.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "logcrunch/core/simd.h"

namespace logcrunch {

inline constexpr std::size_t max_asset_extension_size = 5;

// `extension` is padded, and has at most max_asset_extension_size bytes.
bool is_asset_extension(std::string_view extension);

// Returns whether the extension of the padded `path` is that of a stylesheet, script, image, font
// or media file, in any case.
template <class Simd>
bool is_asset_path(std::string_view path) {
  // Java containers append parameters, as in "/a.css;jsessionid=1".
  const char* const end = find_byte<Simd, 64>(path.data(), path.data() + path.size(), ';');
  const std::size_t tail_size =
      std::min(static_cast<std::size_t>(end - path.data()), max_asset_extension_size + 1);
  const char* const tail = end - tail_size;
  const std::uint32_t dots = Simd::equal(tail, '.') & ((1U << tail_size) - 1);
  const char* const extension = tail + std::bit_width(dots | 1);
  return is_asset_extension({extension, dots == 0 ? 0 : static_cast<std::size_t>(end - extension)});
}

}  // namespace logcrunch
