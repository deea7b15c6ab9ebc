#include "logcrunch/output/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace logcrunch {
namespace {

// Three significant digits, without trailing zeros.
std::string rounded(double value) {
  return fmt::format(fmt::runtime(std::abs(value) >= 100 ? "{:.0f}" : "{:.3g}"), value);
}

std::string scaled(double value, const std::array<const char*, 7>& suffixes) {
  std::size_t step = 0;
  for (; std::abs(value) >= 999.5 && step + 1 < suffixes.size(); ++step) value /= 1000;
  return rounded(value) + suffixes[step];
}

}  // namespace

std::string quantity_text(Number value, Unit measured_in) {
  if (measured_in != Unit::none) return compact_text(approximate(value), measured_in);
  std::string text = number_text(value);
  const std::size_t first_digit = value < 0 ? 1 : 0;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > first_digit + 3;) {
    at -= 3;
    text.insert(at, 1, ',');
  }
  return text;
}

std::string compact_text(double value, Unit measured_in) {
  switch (measured_in) {
    case Unit::bytes: return scaled(value, {" B", " kB", " MB", " GB", " TB", " PB", " EB"});
    case Unit::fraction: return percent_text(value);
    case Unit::seconds:
      return value != 0 && std::abs(value) < 1 ? rounded(value * 1000) + " ms"
                                               : rounded(value) + " s";
    case Unit::none: break;
  }
  return scaled(value, {"", "k", "M", "G", "T", "P", "E"});
}

std::string percent_text(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  if (fraction < 1 && fraction >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", fraction * 100);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", quantity_text(Number{count} * unit), noun, count == 1 ? "" : "s");
}

std::string span_text(Number seconds) {
  static constexpr std::array<std::pair<std::int64_t, const char*>, 5> spans{
      {{604'800, "week"}, {86'400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}}};
  for (const auto& [length, name] : spans) {
    if (seconds == whole(length)) return name;
    if (seconds % whole(length) == 0) {
      return counted(static_cast<std::uint64_t>(seconds / whole(length)), name);
    }
  }
  return quantity_text(seconds, Unit::seconds);
}

}  // namespace logcrunch
