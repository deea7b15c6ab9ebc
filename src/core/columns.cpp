#include "logcrunch/core/columns.h"

#include <algorithm>

namespace logcrunch {

std::pair<Number, Number> extremes(const Column& numbers, const Selection& rows) {
  // A time from 1970 to 2262 fits one word, as do most other numbers, and vectors can compare
  // those.
  struct Words {
    std::int64_t least = INT64_MAX;
    std::int64_t greatest = 0;
    std::uint64_t beyond = 0;
  };
  const Words words = fold_cells(numbers, rows, Words{}, [](Words& total, const Cell& cell) {
    total.least = std::min(total.least, static_cast<std::int64_t>(cell.low()));
    total.greatest = std::max(total.greatest, static_cast<std::int64_t>(cell.low()));
    total.beyond |= cell.high();
  });
  if (words.beyond == 0 && words.least >= 0) return {words.least, words.greatest};
  const auto [first, last] =
      std::ranges::minmax(rows, {}, [&](std::size_t row) { return numbers[row].number(); });
  return {numbers[first].number(), numbers[last].number()};
}

}  // namespace logcrunch
