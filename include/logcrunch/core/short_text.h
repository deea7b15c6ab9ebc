// Hashing and searching padded text without a branch on its size, in blocks of 32 bytes. The text
// must suit the `Window`. One of up to 64 bytes is loaded whole, and what is past the text is
// masked. The widest is for text of more than 64 bytes, which its blocks cover by overlapping.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/simd.h"

namespace logcrunch {

inline constexpr std::size_t masked_text = 64;
// The widest window. Nearly every user agent fits.
inline constexpr std::size_t short_text = 160;
static_assert(short_text <= padding);

constexpr bool suits_widest(std::size_t size) { return size > masked_text && size <= short_text; }

// `size` bytes of ones, and then zeros.
inline const char* byte_mask(std::size_t size) {
  alignas(64) static constexpr auto bytes = [] {
    std::array<char, 2 * masked_text> ones{};
    std::fill_n(ones.begin(), masked_text, '\xFF');
    return ones;
  }();
  return bytes.data() + masked_text - size;
}

template <std::size_t Window>
constexpr std::size_t block_start(std::size_t block, std::size_t size) {
  if (Window <= masked_text || block < 2) return 32 * block;
  return block == 2 ? std::min<std::size_t>(64, size - 32) : size - (Window - 32 * block);
}

// At least the size of `text` if `other`, which is padded too, starts with it, and otherwise less.
// It is never more than the window, which is not the widest.
template <class Simd, std::size_t Window>
std::size_t agreement(const char* other, std::string_view text) {
  if constexpr (Window == 32) return Simd::first(~Simd::same(other, text.data()));
  return Simd::first(~same64<Simd>(other, text.data()));
}

// The next two take text that suits the widest window.

inline bool holds_quote_or_backslash(Baseline /*simd*/, std::string_view text) {
  std::uint32_t found = 0;
  for (std::size_t block = 0; block < short_text / 32; ++block)
    found |= Baseline::either(text.data() + block_start<short_text>(block, text.size()), '"', '\\');
  return found != 0;
}

inline bool begins(Baseline /*simd*/, std::string_view text, const char* other) {
  return same_bytes<Baseline, 64>(text.data(), other, text.size());
}

// The sum of NH, the hash of UMAC: the key is added to the text in 32-bit words, which are then
// multiplied in pairs.
template <std::size_t Window>
std::uint64_t pair_products(Baseline /*simd*/, std::string_view text, const char* key) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < Window; at += 8) {
    const auto word = [&](std::size_t half) -> std::uint32_t {
      auto bytes = load<std::uint32_t>(text.data() + block_start<Window>(half / 32, text.size()) +
                                       half % 32);
      if constexpr (Window <= masked_text)
        bytes &= load<std::uint32_t>(byte_mask(text.size()) + half);
      return bytes + load<std::uint32_t>(key + half);
    };
    sum += std::uint64_t{word(at)} * word(at + 4);
  }
  return sum;
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] inline bool holds_quote_or_backslash(Avx2 /*simd*/, std::string_view text) {
  // Only these two find themselves in the table, at the place of their low four bits.
  const __m256i table = _mm256_setr_epi8(1, 0, '"', 0, 0, 0, 0, 0, 0, 0, 0, 0, '\\', 0, 0, 0,  //
                                         1, 0, '"', 0, 0, 0, 0, 0, 0, 0, 0, 0, '\\', 0, 0, 0);
  __m256i found{};
#pragma GCC unroll 5
  for (std::size_t block = 0; block < short_text / 32; ++block) {
    const __m256i bytes = Avx2::fetch(text.data() + block_start<short_text>(block, text.size()));
    found |= _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, bytes), bytes);
  }
  return _mm256_movemask_epi8(found) != 0;
}

[[gnu::target("avx2")]] inline bool begins(Avx2 /*simd*/, std::string_view text,
                                           const char* other) {
  __m256i differences{};
#pragma GCC unroll 5
  for (std::size_t block = 0; block < short_text / 32; ++block) {
    const std::size_t at = block_start<short_text>(block, text.size());
    differences |= Avx2::fetch(text.data() + at) ^ Avx2::fetch(other + at);
  }
  return _mm256_testz_si256(differences, differences) != 0;
}

template <std::size_t Window>
[[gnu::target("avx2")]] std::uint64_t pair_products(Avx2 /*simd*/, std::string_view text,
                                                    const char* key) {
  __m256i sums{};
#pragma GCC unroll 5
  for (std::size_t at = 0; at < Window; at += 32) {
    __m256i words = Avx2::fetch(text.data() + block_start<Window>(at / 32, text.size()));
    if constexpr (Window <= masked_text) words &= Avx2::fetch(byte_mask(text.size()) + at);
    words = _mm256_add_epi32(words, Avx2::fetch(key + at));
    sums = _mm256_add_epi64(sums, _mm256_mul_epu32(words, _mm256_srli_epi64(words, 32)));
  }
  const __m128i two =
      _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
  return static_cast<std::uint64_t>(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two))[0]);
}
#endif

}  // namespace logcrunch
