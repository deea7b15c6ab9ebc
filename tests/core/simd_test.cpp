// Each back end against a loop over the bytes. with_simd() gives AVX2 where the CPU has it.
#include "logcrunch/core/simd.h"

#include <algorithm>
#include <array>
#include <string>

#include "chance.h"
#include "padded.h"
#include "testing.h"

using namespace logcrunch;

namespace {

// Those at which a signed comparison or a wrapped difference would go wrong.
constexpr std::string_view edge_bytes{"\0\x01/09:\"\x7F\x80\x81\xFE\xFF", 12};

template <class Scanner, class Answer>
void check_each(Scanner scanner, Answer expected) {
  REQUIRE(scanner(Baseline{}) == expected);
  REQUIRE(with_simd(scanner) == expected);
}

template <class Test>
std::uint64_t mask_of(Test test) {
  std::uint64_t mask = 0;
  for (std::size_t at = 0; at < 64; ++at) mask |= std::uint64_t{test(at)} << at;
  return mask;
}

}  // namespace

TEST_CASE("a mask has a bit for each byte that passes") {
  Chance chance(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string text = chance.text(64, edge_bytes);
    const std::string other = chance.text(64, edge_bytes);
    const auto code = [](char byte) { return static_cast<unsigned char>(byte); };
    const char low = std::ranges::min(other[0], other[1], {}, code);
    const char high = std::ranges::max(other[0], other[1], {}, code);
    const std::uint64_t equal = mask_of([&](std::size_t at) { return text[at] == low; });
    check_each([&]<class Simd>(Simd) { return equal64<Simd>(text.data(), low); }, equal);
    check_each([&]<class Simd>(Simd) { return either64<Simd>(text.data(), low, high); },
               mask_of([&](std::size_t at) { return text[at] == low || text[at] == high; }));
    check_each([&]<class Simd>(Simd) { return between64<Simd>(text.data(), low, high); },
               mask_of([&](std::size_t at) {
                 return code(low) <= code(text[at]) && code(text[at]) <= code(high);
               }));
    check_each([&]<class Simd>(Simd) { return same64<Simd>(text.data(), other.data()); },
               mask_of([&](std::size_t at) { return text[at] == other[at]; }));
    check_each([&]<class Simd>(Simd) { return Simd::running_parity(equal); },
               mask_of([&, odd = false](std::size_t at) mutable {
                 return odd = odd != (text[at] == low);
               }));
  }
}

TEST_CASE("each half of a word is compared with every other four bytes") {
  Chance chance(2);
  for (int round = 0; round < 1000; ++round) {
    const std::string text = chance.text(32, "aaab");
    const std::string word = chance.text(8, "aaab");
    check_each(
        [&]<class Simd>(Simd) {
          return Simd::equal_halves(text.data(), load<std::uint64_t>(word.data()));
        },
        mask_of([&](std::size_t at) {
          return at < 32 && text.substr(at / 4 * 4, 4) == word.substr(at / 4 % 2 * 4, 4);
        }));
  }
}

TEST_CASE("a search finds its byte at any place, and never in the padding") {
  for (std::size_t size = 0; size <= 130; ++size) {
    for (std::size_t place = 0; place <= size; ++place) {
      const Padded padded(std::string(place, 'a') + std::string(size - place, '"'), "a\"");
      const Cell text = padded.cell();
      CAPTURE(size, place);
      check_each(
          [&]<class Simd>(Simd) {
            return std::array<std::size_t, 3>{
                static_cast<std::size_t>(find_byte<Simd>(text.data(), text.end(), '"') -
                                         text.data()),
                static_cast<std::size_t>(find_byte<Simd, 64>(text.data(), text.end(), '"') -
                                         text.data()),
                size - count_byte(text.text(), '"')};
          },
          std::array{place, place, place});
    }
  }
}

TEST_CASE("texts differ by any one byte, and never by their padding") {
  for (std::size_t size = 0; size <= 130; ++size) {
    const Padded left(std::string(size, 'a'), "x");
    for (std::size_t place = 0; place <= size; ++place) {
      const Padded right(std::string(size + 1, 'a').replace(place, 1, "b"), "y");
      CAPTURE(size, place);
      check_each(
          [&]<class Simd>(Simd) {
            return std::array{same_bytes<Simd>(left.text().data(), right.text().data(), size),
                              same_bytes<Simd, 64>(left.text().data(), right.text().data(), size)};
          },
          std::array{place == size, place == size});
    }
  }
}
