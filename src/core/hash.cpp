#include "logcrunch/core/hash.h"

#include <sys/auxv.h>

#include <bit>
#include <cstring>

namespace logcrunch {

// The kernel leaves sixteen random bytes for every process.
const HashKey hash_key = []() noexcept {
  const auto* random = std::bit_cast<const char*>(getauxval(AT_RANDOM));
  std::uint64_t seed = 0;
  HashKey key{};
  for (std::uint64_t& word : key.words) word = XXH3_64bits_withSeed(random, 16, seed++);
  for (std::size_t at = 0; at < short_text; at += 8) {
    const std::uint64_t word = XXH3_64bits_withSeed(random, 16, seed++);
    std::memcpy(&key.text[at], &word, sizeof word);
  }
  key.second_block = pair_products<32>(Baseline{}, Cell().text(), &key.text[32]);
  return key;
}();

std::uint32_t hash_long_text(std::string_view text) {
  return static_cast<std::uint32_t>(
      XXH3_64bits_withSecret(text.data(), text.size(), hash_key.text.data(), hash_key.text.size()));
}

}  // namespace logcrunch
