// Numbers for people to read. Forms that programs read never use these.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "logcrunch/core/number.h"

namespace logcrunch {

enum class Unit : std::uint8_t { none, bytes, seconds, fraction };

// Without a unit it is exact: "1,234,567.25". Otherwise "2.7 GB", "840 ms", "12.5%".
std::string quantity_text(Number value, Unit measured_in = Unit::none);

// Short enough for an axis: "1.5k", "20M".
std::string compact_text(double value, Unit measured_in);

// "12.5%". What is neither none nor all never rounds to either.
std::string percent_text(double fraction);

// "1 row", "1,200 rows".
std::string counted(std::uint64_t count, std::string_view noun);

// A bucket's width: "minute", "6 hours".
std::string span_text(Number seconds);

}  // namespace logcrunch
