// A cell is one value in sixteen bytes: a view of text, a number, or missing. Its column's Type
// says which. Text in a batch is followed by `padding` readable bytes, so scanners load whole
// vectors and never test for the end first.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "logcrunch/core/number.h"

namespace logcrunch {

inline constexpr std::size_t padding = 192;
inline constexpr std::array<char, padding> no_text{};

enum class Type : std::uint8_t {
  text,
  loose,  // Text with no declared type: it orders and prints as a number where it spells one.
  level,  // Text that compares by severity.
  number,
  time,
  day,      // A time that prints as its date.
  boolean,  // The number 0 or 1.
};

constexpr bool holds_text(Type type) { return type <= Type::level; }
constexpr bool holds_time(Type type) { return type == Type::time || type == Type::day; }
std::string_view type_name(Type type);

class Cell {
 public:
  // Missing. It reads as empty text, which saves hot loops a branch.
  Cell() : low_(std::bit_cast<std::uint64_t>(no_text.data())), high_(missing_mark) {}
  Cell(const char* data, std::size_t size)
      : low_(std::bit_cast<std::uint64_t>(data)), high_(size) {}
  explicit Cell(std::string_view text) : Cell(text.data(), text.size()) {}
  explicit Cell(Number number)
      : low_(static_cast<std::uint64_t>(number)), high_(static_cast<std::uint64_t>(number >> 64)) {}
  static Cell truth(bool value) { return Cell(Number{value ? unit : 0}); }

  [[nodiscard]] bool missing() const { return high_ == missing_mark; }
  [[nodiscard]] const char* data() const { return std::bit_cast<const char*>(low_); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::uint32_t>(high_); }
  [[nodiscard]] const char* end() const { return data() + size(); }
  [[nodiscard]] std::string_view text() const { return {data(), size()}; }
  [[nodiscard]] Number number() const {
    return static_cast<Number>(Unsigned128{high_} << 64 | low_);
  }
  // The halves of number().
  [[nodiscard]] std::uint64_t low() const { return low_; }
  [[nodiscard]] std::uint64_t high() const { return high_; }
  [[nodiscard]] bool is_true() const { return low_ == unit; }

  // Missing if `gone`, else itself; without a branch. It still points at its text.
  [[nodiscard]] Cell unless(bool gone) const {
    Cell cell = *this;
    cell.high_ = __builtin_expect_with_probability(gone, 1, 0.5) ? missing_mark : high_;
    return cell;
  }

  // The size of text, with the top bit set for missing: tells missing from empty in one word.
  [[nodiscard]] std::uint32_t marked_size() const {
    return static_cast<std::uint32_t>(high_ | high_ >> 32);
  }
  static constexpr std::uint32_t missing_size = std::uint32_t{1} << 31;

 private:
  static constexpr std::uint64_t missing_mark = std::uint64_t{1} << 63;
  std::uint64_t low_;
  std::uint64_t high_;
};

}  // namespace logcrunch
