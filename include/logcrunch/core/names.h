// A fixed set of short names, found in any case without comparing text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "logcrunch/core/number.h"
#include "logcrunch/core/text.h"

namespace logcrunch {

class Names {
 public:
  // Each group is the spellings of one thing, apart by spaces.
  consteval Names(std::initializer_list<std::string_view> groups) {
    for (int group = 0; std::string_view spellings : groups) {
      for (std::size_t size = 0; !spellings.empty(); spellings.remove_prefix(size)) {
        const std::string_view name = spellings.substr(0, spellings.find(' '));
        size = name.size() + (name.size() < spellings.size() ? 1 : 0);
        const std::size_t slot = slot_of(key_of(name));
        keys_[slot] = key_of(name);
        groups_[slot] = static_cast<std::uint8_t>(group);
      }
      ++group;
    }
  }

  // The group of `name`, from 0.
  [[nodiscard]] std::optional<int> find(std::string_view name) const {
    if (name.empty() || name.size() >= sizeof(Unsigned128)) return std::nullopt;
    const std::size_t slot = slot_of(key_of(name));
    return keys_[slot] == 0 ? std::nullopt : std::optional<int>(groups_[slot]);
  }

 private:
  static constexpr Unsigned128 key_of(std::string_view name) {
    Unsigned128 key = name.size();
    for (const char byte : name) key = key << 8 | static_cast<unsigned char>(to_lower(byte));
    return key;
  }

  [[nodiscard]] constexpr std::size_t slot_of(Unsigned128 key) const {
    std::size_t slot = static_cast<std::uint64_t>(key) * 0x9E3779B97F4A7C15 >> 56;
    while (keys_[slot] != 0 && keys_[slot] != key) slot = (slot + 1) % keys_.size();
    return slot;
  }

  std::array<Unsigned128, 256> keys_{};
  std::array<std::uint8_t, 256> groups_{};
};

}  // namespace logcrunch
