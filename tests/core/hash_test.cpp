#include "logcrunch/core/hash.h"

#include <fmt/format.h>

#include <set>
#include <string>

#include "chance.h"
#include "padded.h"
#include "testing.h"

using namespace logcrunch;

namespace {

std::uint32_t hash_of(std::string_view text) { return hash_text<Baseline>(Padded(text).text()); }

}  // namespace

// XXH3 multiplies a key's first two words, each after an exclusive or with a word of the secret. A
// first word that equals the secret's makes the product zero, so the second counts for nothing.
TEST_CASE("keys chosen to collide under the published XXH3 are spread") {
  constexpr std::size_t count = 10'000;
  std::set<std::uint64_t> unkeyed;
  std::set<std::uint32_t> keyed;
  for (std::size_t number = 0; number < count; ++number) {
    const std::string key =
        fmt::format("{}{:08}{:16}", "\xB8\xFE\x6C\x39\x23\xA4\x4B\xBE", number, "");
    unkeyed.insert(checksum(key));
    keyed.insert(hash_of(key));
  }
  REQUIRE(unkeyed.size() == 1);
  CHECK(keyed.size() > count - 10);  // Chance alone gives one collision in some 90 runs.
}

TEST_CASE("a text has one hash, whatever the window, the back end and the padding") {
  Chance chance(1);
  for (std::size_t size = 0; size < 2 * short_text; ++size) {
    CAPTURE(size);
    const std::string text = chance.text(size, {"\0a\x80\xFF", 4});
    const Padded padded(text, "\xFF");
    const auto hashes = [&]<class Simd>(Simd) {
      return std::set{hash_text<Simd, 32>(padded.text()), hash_text<Simd, 64>(padded.text()),
                      hash_text<Simd, short_text>(padded.text())};
    };
    REQUIRE(hashes(Baseline{}) == std::set{hash_of(text)});
    REQUIRE(with_simd(hashes) == std::set{hash_of(text)});
  }
}

TEST_CASE("a difference is seen at every byte of a text, and nowhere after it") {
  const auto check = []<class Simd>(Simd) {
    for (std::size_t size = 0; size <= short_text; ++size) {
      const Padded zeros(std::string(size, '\0'), "a");
      for (std::size_t at = 0; at <= size; ++at) {
        std::string text(size + 1, '\0');
        text[at] = '\x80';
        const Padded padded(text, "b");
        const char* other = padded.text().data();
        const bool agreed = size <= 32   ? agreement<Simd, 32>(other, zeros.text()) >= size
                            : size <= 64 ? agreement<Simd, 64>(other, zeros.text()) >= size
                                         : begins(Simd{}, zeros.text(), other);
        if (agreed != (at == size)) FAIL(size << " bytes, differing at " << at);
      }
    }
  };
  check(Baseline{});
  with_simd(check);
}

TEST_CASE("a quote or backslash is seen at every byte of a text, and no other byte is") {
  const auto check = []<class Simd>(Simd) {
    for (std::size_t size = masked_text + 1; size <= short_text; ++size) {
      for (std::size_t trial = 0; trial < 256 + 2 * size; ++trial) {
        const char byte = trial < 256 ? static_cast<char>(trial) : "\"\\"[trial % 2];
        std::string text(size, 'a');
        text[trial / 2 % size] = byte;
        if (holds_quote_or_backslash(Simd{}, Padded(text, "\"").text()) !=
            (byte == '"' || byte == '\\'))
          FAIL(size << " bytes, trial " << trial);
      }
    }
  };
  check(Baseline{});
  with_simd(check);
}

TEST_CASE("every byte of a text counts in its hash, and so does its size") {
  std::set<std::uint32_t> hashes;
  std::size_t count = 0;
  for (std::size_t size = 0; size <= short_text; ++size) {
    for (std::size_t at = 0; at <= size; ++at, ++count) {
      std::string text(size, '\0');
      if (at < size) text[at] = '\x80';
      hashes.insert(hash_of(text));
    }
  }
  CHECK(hashes.size() > count - 10);
}
