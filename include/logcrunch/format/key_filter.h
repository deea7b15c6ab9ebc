// A set of keys that may give false positives. It tests only a key's first byte, last byte and
// size, so the path of a nested JSON value can be tested before it is built. Letter case is
// ignored.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace logcrunch {

class KeyFilter {
 public:
  // `key` is not empty.
  void add_key(std::string_view key) {
    size_masks_[hash_ends(key.front(), key.back())] |= std::uint64_t{1} << key.size() % 64;
  }

  [[nodiscard]] bool may_contain(char first_byte, char last_byte, std::size_t size) const {
    return (size_masks_[hash_ends(first_byte, last_byte)] >> size % 64 & 1) != 0;
  }

 private:
  static std::size_t hash_ends(char first_byte, char last_byte) {
    return static_cast<std::uint8_t>((first_byte | 0x20) * 7 + (last_byte | 0x20));
  }

  std::array<std::uint64_t, 256> size_masks_{};
};

}  // namespace logcrunch
