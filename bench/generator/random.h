// Seeded randomness. The standard distributions differ between libraries, so these are our own.
#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>

namespace generator {

// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed * 0xd1342543de82ef95) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t below(std::uint64_t limit) { return next() % limit; }
  std::uint64_t between(std::uint64_t low, std::uint64_t high) {
    return low + below(high - low + 1);
  }
  bool percent(double chance) { return unit() * 100 < chance; }

  // A rank below `count`, each about as likely as the inverse of its rank.
  std::uint64_t zipf(std::uint64_t count) {
    const auto rank = static_cast<std::uint64_t>(std::pow(static_cast<double>(count + 1), unit()));
    return (rank - 1) % count;
  }

  // Log-normal, near enough: most values are close to `median` and a few are far above it.
  std::uint64_t around(double median) {
    return static_cast<std::uint64_t>(median * std::exp(3 * (unit() + unit() + unit() - 1.5)));
  }

  template <class Choices>
  const auto& any(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

  // The first choices are the likeliest.
  template <class Choices>
  const auto& skewed(const Choices& choices) {
    return choices[zipf(std::size(choices))];
  }

 private:
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  std::uint64_t state_;
};

}  // namespace generator
