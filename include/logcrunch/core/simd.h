// Byte masks. A scanner is written once, as a generic lambda over a back end, and with_simd()
// compiles it for each CPU and picks one at run time:
//
//   with_simd([&]<class Simd>(Simd) { return find_byte<Simd>(text, end, '"'); });
//
// Every load reads whole vectors, so the text must be padded (see cell.h).
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace logcrunch {

template <class Word>
Word load(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

// The place of the lowest set bit, or the word's width. std::countr_zero would branch on zero.
template <class Word>
constexpr std::size_t first_bit(Word mask) {
  constexpr int width = 8 * sizeof mask;
  constexpr std::uint64_t stopper = std::uint64_t{1} << std::min(width, 63);
  return static_cast<std::size_t>(__builtin_ctzll(mask | stopper)) +
         (width == 64 && mask == 0 ? 1 : 0);
}

// Bit i of each mask speaks of byte i of 32. The baseline needs only what every x86-64 or ARM has.
struct Baseline {
  static std::uint32_t equal(const char* text, char byte) {
    return mask(text, [&](Bytes bytes, int) { return bytes == static_cast<std::uint8_t>(byte); });
  }
  static std::uint32_t either(const char* text, char one, char other) {
    return mask(text, [&](Bytes bytes, int) {
      return (bytes == static_cast<std::uint8_t>(one)) |
             (bytes == static_cast<std::uint8_t>(other));
    });
  }
  static std::uint32_t same(const char* text, const char* other) {
    return mask(text, [&](Bytes bytes, int at) { return bytes == load<Bytes>(other + at); });
  }
  static std::uint32_t between(const char* text, char low, char high) {
    return mask(text, [&](Bytes bytes, int) {
      return bytes - static_cast<std::uint8_t>(low) <= static_cast<std::uint8_t>(high - low);
    });
  }

  // Compares four bytes at a time with the halves of `word` in turn.
  static std::uint32_t equal_halves(const char* text, std::uint64_t word) {
    using Halves = std::uint32_t __attribute__((vector_size(16)));
    const auto halves = std::bit_cast<Halves>(std::array{word, word});
    return mask(text, [&](Bytes bytes, int) { return std::bit_cast<Halves>(bytes) == halves; });
  }

  // As first_bit().
  template <class Word>
  static std::size_t first(Word mask) {
    return first_bit(mask);
  }

  // Bit i is the parity of bits 0 to i.
  static std::uint64_t running_parity(std::uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

 private:
  using Bytes = std::uint8_t __attribute__((vector_size(16)));

  template <class Test>
  static std::uint32_t mask(const char* text, Test test) {
    return gather(test(load<Bytes>(text), 0)) | gather(test(load<Bytes>(text + 16), 16)) << 16;
  }

  template <class Lanes>
  static std::uint32_t gather(Lanes lanes) {
#if defined(__x86_64__)
    return static_cast<std::uint32_t>(_mm_movemask_epi8(load<__m128i>(&lanes)));
#elif defined(__aarch64__)
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8(load<uint8x16_t>(&lanes), weights);
    return vaddv_u8(vget_low_u8(bits)) | std::uint32_t{vaddv_u8(vget_high_u8(bits))} << 8;
#else
    std::uint32_t bits = 0;
    for (int lane = 0; lane < 16; ++lane) bits |= (lanes[lane] != 0 ? 1U : 0U) << lane;
    return bits;
#endif
  }
};

// False on a CPU without AVX2, or when LOGCRUNCH_SIMD=baseline.
extern const bool use_avx2;

#if defined(__x86_64__)
struct Avx2 {
  [[gnu::target("avx2")]] static std::uint32_t equal(const char* text, char byte) {
    return gather(_mm256_cmpeq_epi8(fetch(text), _mm256_set1_epi8(byte)));
  }
  [[gnu::target("avx2")]] static std::uint32_t either(const char* text, char one, char other) {
    return gather(_mm256_or_si256(_mm256_cmpeq_epi8(fetch(text), _mm256_set1_epi8(one)),
                                  _mm256_cmpeq_epi8(fetch(text), _mm256_set1_epi8(other))));
  }
  [[gnu::target("avx2")]] static std::uint32_t same(const char* text, const char* other) {
    return gather(_mm256_cmpeq_epi8(fetch(text), fetch(other)));
  }
  [[gnu::target("avx2")]] static std::uint32_t between(const char* text, char low, char high) {
    const __m256i above = _mm256_sub_epi8(fetch(text), _mm256_set1_epi8(low));
    const __m256i span = _mm256_set1_epi8(static_cast<char>(high - low));
    return gather(_mm256_cmpeq_epi8(_mm256_min_epu8(above, span), above));
  }

  [[gnu::target("avx2")]] static std::uint32_t equal_halves(const char* text, std::uint64_t word) {
    return gather(
        _mm256_cmpeq_epi32(fetch(text), _mm256_set1_epi64x(static_cast<long long>(word))));
  }

  [[gnu::target("bmi")]] static std::size_t first(std::uint32_t mask) { return _tzcnt_u32(mask); }
  [[gnu::target("bmi")]] static std::size_t first(std::uint64_t mask) { return _tzcnt_u64(mask); }

  [[gnu::target("avx2,pclmul")]] static std::uint64_t running_parity(std::uint64_t bits) {
    const __m128i word = _mm_cvtsi64_si128(static_cast<long long>(bits));
    return static_cast<std::uint64_t>(
        _mm_cvtsi128_si64(_mm_clmulepi64_si128(word, _mm_set1_epi8(-1), 0)));
  }

  [[gnu::target("avx2")]] static __m256i fetch(const char* text) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text));
  }

 private:
  [[gnu::target("avx2")]] static std::uint32_t gather(__m256i lanes) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(lanes));
  }
};

template <class Scanner>
[[gnu::target("avx2,bmi,bmi2,lzcnt,pclmul,popcnt"), gnu::flatten]] auto with_avx2(
    Scanner& scanner) {
  return scanner(Avx2{});
}
#endif

template <class Scanner>
auto with_simd(Scanner scanner) {
#if defined(__x86_64__)
  if (use_avx2) return with_avx2(scanner);
#endif
  return scanner(Baseline{});
}

template <class Simd>
std::uint64_t equal64(const char* text, char byte) {
  return Simd::equal(text, byte) | std::uint64_t{Simd::equal(text + 32, byte)} << 32;
}

template <class Simd>
std::uint64_t either64(const char* text, char one, char other) {
  return Simd::either(text, one, other) | std::uint64_t{Simd::either(text + 32, one, other)} << 32;
}

template <class Simd>
std::uint64_t same64(const char* text, const char* other) {
  return Simd::same(text, other) | std::uint64_t{Simd::same(text + 32, other + 32)} << 32;
}

template <class Simd>
std::uint64_t between64(const char* text, char low, char high) {
  return Simd::between(text, low, high) | std::uint64_t{Simd::between(text + 32, low, high)} << 32;
}

// The lowest `count` bits; all of them from 64 up.
constexpr std::uint64_t low_bits(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// The first byte from `at` on that has its bit set in `mask(place)`, which speaks of 32 or 64
// bytes. Where there is none before `end`, some place at or a little past it.
template <class Mask>
const char* scan_until(const char* at, const char* end, Mask mask) {
  for (;;) {
    const auto bits = mask(at);
    if (bits != 0) [[likely]] {
      return at + std::countr_zero(bits);
    }
    at += 8 * sizeof bits;
    if (at >= end) return end;
  }
}

// The first `byte` in [text, end), or `end`. It looks at `Window` bytes between branches: choose
// one that usually reaches the byte or the end.
template <class Simd, std::size_t Window = 32>
const char* find_byte(const char* text, const char* end, char byte) {
  static_assert(Window == 32 || Window == 64);
  for (;; text += Window) {
    const std::size_t at = Window == 32 ? Simd::first(Simd::equal(text, byte))
                                        : Simd::first(equal64<Simd>(text, byte));
    const char* found = std::min(text + at, end);
    if (found < text + Window) [[likely]] {
      return found;
    }
  }
}

// Sizes within one `Window` take the same branches.
template <class Simd, std::size_t Window = 32>
bool same_bytes(const char* left, const char* right, std::size_t size) {
  const auto differences = [&]() -> std::uint64_t {
    return Window == 32 ? std::uint32_t{~Simd::same(left, right)} : ~same64<Simd>(left, right);
  };
  for (; size >= Window; left += Window, right += Window, size -= Window) {
    if (differences() != 0) return false;
  }
  return (differences() & ((std::uint64_t{1} << size) - 1)) == 0;
}

// How often `byte` occurs in `text`, which need not be padded.
std::size_t count_byte(std::string_view text, char byte);

}  // namespace logcrunch
