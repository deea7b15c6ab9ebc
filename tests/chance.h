// Seeded choices for tests. The standard distributions would differ between libraries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace logcrunch {

class Chance {
 public:
  explicit Chance(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  // Both ends may come.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(high - low) + 1));
  }
  template <class Choices>
  auto one_of(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

  std::string text(std::size_t size, std::string_view alphabet) {
    std::string made(size, ' ');
    for (char& byte : made) byte = one_of(alphabet);
    return made;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace logcrunch
