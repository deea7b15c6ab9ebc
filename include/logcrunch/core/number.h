// One exact number type: fixed-point with nine decimals, in 128 bits. It holds every 64-bit
// integer, and a time is the same type, as seconds since 1970. Nothing passes through a double.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace logcrunch {

__extension__ using Number = __int128;  // In billionths.
__extension__ using Unsigned128 = unsigned __int128;

inline constexpr std::int64_t unit = 1'000'000'000;

constexpr Number whole(std::int64_t value) { return Number{value} * unit; }

// Rounds towards minus infinity. `divisor` is positive.
constexpr Number floor_divide(Number value, Number divisor) {
  return (value - (value < 0 ? divisor - 1 : 0)) / divisor;
}

constexpr std::int64_t whole_part(Number value) {
  return static_cast<std::int64_t>(floor_divide(value, unit));
}

// For drawing and ranking only.
constexpr double approximate(Number value) { return static_cast<double>(value) / unit; }

// Reads "12", "-0.5" or "1.5e3", and nothing around it. A tenth decimal rounds.
std::optional<Number> parse_number(std::string_view text);

// Whether `text` is a number as JSON spells one, so not "007", "+1" or ".5".
bool is_plain_number(std::string_view text);

// Appends the shortest exact spelling: "3", "0.875".
void append_number(std::string& out, Number value);
std::string number_text(Number value);

// These throw Error on overflow, and round half away from zero. No divisor may be zero.
Number add(Number left, Number right);
Number multiply(Number left, Number right);
Number divide(Number left, Number right);
Number divide_by_count(Number total, std::uint64_t count);

// A quantity with a suffix: seconds for "500ms", "2h" or "1m30s"; bytes for "10MB" or "4GiB".
std::optional<Number> parse_duration(std::string_view text);
std::optional<Number> parse_size(std::string_view text);

}  // namespace logcrunch
