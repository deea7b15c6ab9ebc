// Hashes for tables. They are keyed afresh in every process, so no input can be made to collide,
// and no result may depend on them.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "logcrunch/core/number.h"
#include "logcrunch/core/short_text.h"

namespace logcrunch {

struct HashKey {
  alignas(32) std::array<char, short_text> text;
  std::uint64_t second_block;  // What it adds to a sum of pair_products() if it is all zeros.
  std::array<std::uint64_t, 4> words;
};
extern const HashKey hash_key;

// Two words under the key, multiplied and folded, as XXH3 mixes each sixteen bytes of short input.
inline std::uint64_t mixed(std::uint64_t low, std::uint64_t high, std::size_t place) {
  const Unsigned128 product =
      Unsigned128{low ^ hash_key.words[2 * place]} * (high ^ hash_key.words[2 * place + 1]);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

inline std::uint32_t finished(std::uint64_t sum, std::size_t size) {
  return static_cast<std::uint32_t>(mixed(sum, size, 1) >> 16);
}

std::uint32_t hash_long_text(std::string_view text);

template <class Simd, std::size_t Window>
std::uint32_t hash_in_window(std::string_view text) {
  const std::uint64_t sum = pair_products<Window>(Simd{}, text, hash_key.text.data());
  return finished(sum + (Window == 32 ? hash_key.second_block : 0), text.size());
}

// Of padded text. Short text is hashed by NH, and the result is the same for any `Simd` and
// `Window`; text that suits the window takes no branch. XXH3 branches on the size in steps too fine
// for a processor to predict, so it takes only long text.
template <class Simd, std::size_t Window = 32>
std::uint32_t hash_text(std::string_view text) {
  if (Window == short_text ? !suits_widest(text.size()) : text.size() > Window) [[unlikely]] {
    if (text.size() > short_text) return hash_long_text(text);
    return text.size() > masked_text ? hash_in_window<Simd, short_text>(text)
                                     : hash_in_window<Simd, masked_text>(text);
  }
  return hash_in_window<Simd, Window>(text);
}

inline std::uint32_t hash_number(Number number) {
  return finished(
      mixed(static_cast<std::uint64_t>(number), static_cast<std::uint64_t>(number >> 64), 0),
      sizeof number);
}

// For what is stored: the same in every process and release.
inline std::uint64_t checksum(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace logcrunch
