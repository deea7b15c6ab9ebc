#include "logcrunch/enrich/assets.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace logcrunch {
namespace {

// Returns the first `size` bytes of `word` with their letters in lower case, and `size` above them.
constexpr std::uint64_t pack_extension(std::uint64_t word, std::size_t size) {
  static_assert(std::endian::native == std::endian::little);
  word &= (std::uint64_t{1} << 8 * size) - 1;
  return word | (word & 0x4040404040) >> 1 | std::uint64_t{size} << 56;
}

constexpr auto asset_extensions = std::to_array<std::string_view>(
    {"css",  "js",    "mjs",  "cjs",  "map",  "wasm", "png",  "jpg",  "jpeg", "gif", "ico",
     "svg",  "svgz",  "webp", "avif", "apng", "bmp",  "tif",  "tiff", "heic", "jxl", "cur",
     "woff", "woff2", "ttf",  "otf",  "eot",  "mp3",  "mp4",  "m4a",  "m4v",  "m4s", "m3u8",
     "mpd",  "ts",    "webm", "ogg",  "oga",  "ogv",  "opus", "wav",  "flac", "aac", "mov",
     "avi",  "mkv",   "wmv",  "mpg",  "mpeg", "flv",  "swf",  "vtt"});

// A perfect hash table. A search with branches would be mispredicted for most paths.
struct ExtensionTable {
  static constexpr int index_bits = 9;

  [[nodiscard]] constexpr std::size_t compute_index(std::uint64_t packed) const {
    return packed * multiplier >> (64 - index_bits);
  }

  // Returns false if two extensions collide.
  constexpr bool fill_slots() {
    slots.fill(~std::uint64_t{0});
    return std::ranges::all_of(asset_extensions, [&](std::string_view extension) {
      std::array<char, sizeof(std::uint64_t)> bytes{};
      std::ranges::copy(extension, bytes.begin());
      const std::uint64_t packed =
          pack_extension(std::bit_cast<std::uint64_t>(bytes), extension.size());
      return std::exchange(slots[compute_index(packed)], packed) == ~std::uint64_t{0};
    });
  }

  std::uint64_t multiplier = 0x9E3779B97F4A7C15;
  std::array<std::uint64_t, 1 << index_bits> slots{};
};

constexpr ExtensionTable extension_table = [] {
  ExtensionTable table;
  while (!table.fill_slots()) table.multiplier *= ExtensionTable().multiplier;
  return table;
}();

}  // namespace

bool is_asset_extension(std::string_view extension) {
  const std::uint64_t packed =
      pack_extension(load<std::uint64_t>(extension.data()), extension.size());
  return extension_table.slots[extension_table.compute_index(packed)] == packed;
}

}  // namespace logcrunch
