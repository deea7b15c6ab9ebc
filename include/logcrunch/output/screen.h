// Text laid out in a terminal's cells. It is UTF-8 whatever the locale, so that the same run gives
// the same bytes everywhere. Text passed in must already be printable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace logcrunch {

enum class Ink : std::uint8_t { plain, bold, dim, blue, yellow, green, magenta, cyan, red };

struct Screen {
  std::size_t width = 0;   // 0: not a terminal, so nothing is cut to fit.
  std::size_t height = 0;  // Set only for a frame that is redrawn, which must not scroll.
  bool colour = false;

  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
  // For what must have some width, such as a chart.
  [[nodiscard]] std::size_t drawing_width() const { return width == 0 ? 100 : width; }
};

// The cells that `text` takes. Colour sequences take none.
std::size_t display_width(std::string_view text);

// At most `width` cells, ending in an ellipsis if anything was cut.
std::string shorten(std::string_view text, std::size_t width);

// Spaces are added to reach `width`; nothing is cut.
std::string align_left(std::string_view text, std::size_t width);
std::string align_right(std::string_view text, std::size_t width);

std::string repeat(std::string_view text, std::size_t count);

// `fraction` of `width` cells, to an eighth of a cell. Anything above zero shows.
std::string horizontal_bar(double fraction, std::size_t width);

// Breaks `text` at spaces into lines that each start with `indent` spaces and end in a newline.
std::string wrap(std::string_view text, std::size_t width, std::size_t indent = 0);

}  // namespace logcrunch
