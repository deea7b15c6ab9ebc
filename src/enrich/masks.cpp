#include "logcrunch/enrich/masks.h"

#include <algorithm>
#include <cstring>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/address.h"

namespace logcrunch {
namespace {

// What a run of bytes is made of.
struct Makeup {
  static constexpr int token_turns = 3;

  std::size_t size = 0;
  std::size_t digits = 0;
  std::size_t hex_letters = 0;
  std::size_t dashes = 0;
  std::size_t other_letters = 0;  // And underscores.
  std::size_t turns = 0;          // From a letter to a digit.

  // A hash, a UUID, or a long token whose letters and digits are well mixed. Without a branch.
  [[nodiscard]] bool is_id() const {
    const std::size_t hex = digits + hex_letters;
    const bool hash = (hex == size) & (hex_letters > 0) & (size >= 8);
    const bool uuid = (other_letters == 0) & (hex == 32);
    const bool token = (size >= 16) & (turns >= token_turns) & (dashes <= 2);
    return (hex + dashes + other_letters == size) & (digits > 0) & (hash | uuid | token);
  }
};

template <class Simd>
Makeup makeup_of(const char* text, std::size_t size) {
  Makeup makeup{size};
  std::uint32_t after_letter = 0;
  for (std::size_t at = 0; at < size; at += 32) {
    const auto count = [&](std::uint32_t mask) {
      return static_cast<std::size_t>(std::popcount(mask & low_bits(size - at)));
    };
    const std::uint32_t digits = Simd::between(text + at, '0', '9');
    const std::uint32_t others = Simd::between(text + at, 'g', 'z') |
                                 Simd::between(text + at, 'G', 'Z') | Simd::equal(text + at, '_');
    const std::uint32_t hex =
        Simd::between(text + at, 'a', 'f') | Simd::between(text + at, 'A', 'F');
    makeup.digits += count(digits);
    makeup.hex_letters += count(hex);
    makeup.dashes += count(Simd::equal(text + at, '-'));
    makeup.other_letters += count(others);
    makeup.turns += count(digits & ((hex | others) << 1 | after_letter));
    after_letter = (hex | others) >> 31;
  }
  return makeup;
}

template <class Simd>
const char* next_digit(const char* at, const char* end) {
  for (; at < end; at += 64) {
    if (const std::uint64_t digits = between64<Simd>(at, '0', '9'))
      return std::min(at + first_bit(digits), end);
  }
  return end;
}

template <class Simd>
const char* digits_end(const char* at, const char* end) {
  return std::min(
      end, scan_until(at, end, [](const char* bytes) { return ~Simd::between(bytes, '0', '9'); }));
}

// Whole vectors are copied, into an arena's padding if need be. Where the text is in that arena
// too, its own padding may be the very place that is written.
char* append(char* out, const char* from, const char* to) {
  const auto size = static_cast<std::size_t>(to - from);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 64; at += 16) std::memmove(out + at, from + at, 16);
  if (size > 64) std::memcpy(out, from, size);
  return out + size;
}

char* append(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

// An id is a stem: a segment of a path, up to its first dot. These are masks of 64 bytes.
struct Stems {
  std::uint64_t slashes;
  std::uint64_t ends;     // The byte after each stem that may be an id. Most others are left out.
  std::uint64_t numbers;  // Those of them that are all digits.
};

// A segment starts at `at`. Adding a bit at each segment's start to a mask of some bytes carries it
// over the run of them, and leaves it on the byte after.
template <class Simd>
Stems sift_stems(const char* at, const char* end) {
  const std::uint64_t within = low_bits(static_cast<std::size_t>(end - at));
  const std::uint64_t slashes = equal64<Simd>(at, '/') & within;
  const std::uint64_t stops = slashes | equal64<Simd>(at, '.') | ~within;
  const std::uint64_t digits = between64<Simd>(at, '0', '9') & within;
  const auto made_of = [&](std::uint64_t bytes) { return (bytes + (slashes << 1 | 1)) & stops; };
  // Only a token has letters past f, and it turns from a letter to a digit several times.
  const bool may_have_token = std::popcount(digits & ~(digits | stops) << 1) >= Makeup::token_turns;
  const std::uint64_t allowed =
      ~stops & (~between64<Simd>(at, 'g', 'z') | -static_cast<std::uint64_t>(may_have_token));
  return {slashes, made_of(allowed) & ~made_of(allowed & ~digits), made_of(digits)};
}

template <class Simd>
Cell route(Cell path, Arena& arena) {
  const char* end = path.end();
  char* const begin = arena.allocate(path.size() * 3);
  char* out = begin;
  const char* copied = path.data();
  const auto consider = [&](const char* start, const char* stop, bool number) {
    if ((stop + 1 < end) & (stop[0] == '.') & is_digit(stop[1])) return;  // A version.
    if (!number) {
      const Makeup makeup = makeup_of<Simd>(start, static_cast<std::size_t>(stop - start));
      if (makeup.digits < makeup.size && !makeup.is_id()) return;
    }
    out = append(append(out, copied, start), ":id");
    copied = stop;
  };
  for (const char* at = path.data(); at < end;) {
    const Stems stems = sift_stems<Simd>(at, end);
    // Where the path goes on, the last segment here waits for the next 64 bytes.
    const auto taken = end - at < 64 ? 64 : static_cast<std::size_t>(std::bit_width(stems.slashes));
    for (std::uint64_t ends = stems.ends & low_bits(taken); ends != 0; ends &= ends - 1) {
      const std::uint64_t bit = ends & -ends;
      consider(at + std::bit_width(stems.slashes & (bit - 1)), at + std::countr_zero(bit),
               (stems.numbers & bit) != 0);
    }
    at += taken;
    if (taken > 0) continue;
    const char* slash = find_byte<Simd, 64>(at, end, '/');
    if (*at != '.') consider(at, find_byte<Simd, 64>(at, slash, '.'), false);
    at = slash + 1;
  }
  return Cell(std::string_view(begin, append(out, copied, end)));
}

template <class Simd>
std::uint32_t letters_and_digits(const char* bytes) {
  return Simd::between(bytes, '0', '9') | Simd::between(bytes, 'a', 'z') |
         Simd::between(bytes, 'A', 'Z');
}

template <class Simd>
std::uint32_t token_bytes(const char* bytes) {
  return letters_and_digits<Simd>(bytes) | Simd::between(bytes, '-', '.') |
         Simd::either(bytes, ':', '_');
}

// Returns whether the token is an IPv4 address with no port and at most three digits in each part.
// Unlike parse_address(), it has no branch on the sizes of the parts.
template <class Simd>
bool is_plain_ipv4(std::string_view token) {
  if (token.size() > 15) return false;
  const char* text = std::to_address(token.begin());
  const auto within = static_cast<std::uint32_t>(low_bits(token.size()));
  const std::uint32_t digits = Simd::between(text, '0', '9') & within;
  const std::uint32_t dots = Simd::equal(text, '.') & within;
  const auto find_above = [&](char digit) { return Simd::between(text, digit + 1, '9'); };
  // Each of these has the bit of the first of three digits.
  const std::uint32_t triples = digits & digits >> 1 & digits >> 2;
  const std::uint32_t above_55 =
      find_above('5') >> 1 | (Simd::equal(text, '5') >> 1 & find_above('5') >> 2);
  const std::uint32_t above_255 = find_above('2') | (Simd::equal(text, '2') & above_55);
  return ((digits | dots) == within) & (std::popcount(dots) == 3) &
         ((dots & digits << 1 & digits >> 1) == dots) &
         ((triples & (above_255 | digits >> 3)) == 0);
}

template <class Simd>
bool is_address(std::string_view token) {
  const auto count = [&](char byte) {
    return std::popcount(equal64<Simd>(std::to_address(token.begin()), byte) &
                         low_bits(token.size()));
  };
  if (count('.') != 3 && count(':') < 2) return false;
  const std::string_view host = count(':') == 0 ? token : without_port(token, false);
  return is_plain_ipv4<Simd>(host) || parse_address(host);
}

// A token has a digit in it. Its words are what lies between its dots, colons, dashes and
// underscores.
template <class Simd>
char* mask_token(std::string_view token, char* out) {
  if (is_address<Simd>(token)) return append(out, "<ip>");
  if (token.size() >= 8 && !token.contains('_') &&
      makeup_of<Simd>(token.data(), token.size()).is_id()) {
    return append(out, "<id>");
  }
  const char* at = token.data();
  const char* end = at + token.size();
  const char* word_end = at;
  for (const char* digit = next_digit<Simd>(at, end); digit < end;
       digit = next_digit<Simd>(at, end)) {
    // A sign or a decimal point is part of its number.
    const bool sign =
        digit > at && digit[-1] == '-' && (digit - 1 == token.data() || digit[-2] == '_');
    if (digit >= word_end && !sign) {
      const char* start = digit;
      while (start > at && is_letter(start[-1])) --start;
      word_end = std::min(end, scan_until(digit, end, [](const char* bytes) {
                            return ~letters_and_digits<Simd>(bytes);
                          }));
      const std::string_view word(start, word_end);
      if (word.starts_with("0x") ||
          (word.size() >= 8 && makeup_of<Simd>(start, word.size()).is_id())) {
        out = append(append(out, at, start), "<id>");
        at = word_end;
        continue;
      }
    }
    out = append(append(out, at, sign ? digit - 1 : digit), "<n>");
    at = digits_end<Simd>(digit, end);
    while (at + 1 < end && *at == '.' && is_digit(at[1])) at = digits_end<Simd>(at + 1, end);
  }
  return append(out, at, end);
}

// A token is a run of token_bytes(). They are found 64 bytes at a time, as a path's stems are.
template <class Simd>
Cell mask_line(const char* at, const char* end, Arena& arena) {
  char* const begin = arena.allocate(static_cast<std::size_t>(end - at) * 4);
  char* out = begin;
  const char* copied = at;
  const auto consider = [&](const char* start, const char* digit, const char* stop) {
    while (stop > digit + 1 && !is_word_byte(stop[-1])) --stop;
    // "from:10.0.0.1" has a label before its address.
    const std::string_view label(start, digit);
    if (label.ends_with(':') && std::ranges::count(std::string_view(start, stop), ':') <= 2 &&
        !label.ends_with("::"))
      start = digit;
    out = mask_token<Simd>({start, stop}, append(out, copied, start));
    copied = stop;
  };
  while (at < end) {
    const std::uint64_t gaps =
        ~((token_bytes<Simd>(at) | std::uint64_t{token_bytes<Simd>(at + 32)} << 32) &
          low_bits(static_cast<std::size_t>(end - at)));
    // A token that reaches the end of these bytes waits for the next 64.
    const auto taken = static_cast<std::size_t>(std::bit_width(gaps));
    for (std::uint64_t digits = between64<Simd>(at, '0', '9') & ~gaps & low_bits(taken);
         digits != 0;) {
      const std::uint64_t first = digits & -digits;
      const std::uint64_t after = (~gaps + first) & gaps;
      const char* start = at + std::bit_width(gaps & (first - 1));
      const char* digit = at + std::countr_zero(first);
      const char* stop = at + std::countr_zero(after);
      if ((start == digit) & ((~digits & (after - first)) == 0)) {
        out = append(append(out, copied, start), "<n>");
        copied = stop;
      } else {
        consider(start, digit, stop);
      }
      digits &= -after;
    }
    at += taken;
    if (taken > 0) continue;
    const char* stop = std::min(
        end, scan_until(at, end, [](const char* bytes) { return ~token_bytes<Simd>(bytes); }));
    if (const char* digit = next_digit<Simd>(at, stop); digit < stop) consider(at, digit, stop);
    at = stop;
  }
  return Cell(std::string_view(begin, append(out, copied, end)));
}

}  // namespace

void route_of(const Column& paths, const Selection& rows, Column& routes, Arena& arena) {
  with_simd([&]<class Simd>(Simd) {
    Selection suspects;
    suspects.select(rows, [&](std::size_t row) {
      const Cell path = routes[row] = paths[row];
      return (path.size() >= 64) | (sift_stems<Simd>(path.data(), path.end()).ends != 0);
    });
    for (const std::size_t row : suspects) routes[row] = route<Simd>(paths[row], arena);
  });
}

Cell template_of(Cell message, Arena& arena) {
  return with_simd([&]<class Simd>(Simd) {
    return mask_line<Simd>(message.data(), find_byte<Simd, 64>(message.data(), message.end(), '\n'),
                           arena);
  });
}

}  // namespace logcrunch
