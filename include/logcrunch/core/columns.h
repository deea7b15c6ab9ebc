// Simple work on the cells of a column. Where a whole batch is selected, as it mostly is, a loop
// has a fixed length, and the compiler turns it into vector instructions. It can only do so for a
// function that has no branch and looks at nothing but the cell's two words.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "logcrunch/core/batch.h"
#include "logcrunch/core/simd.h"

namespace logcrunch {

// Calls `add(total, cell)` for each row.
template <class Total, class Add>
Total fold_cells(const Column& cells, const Selection& rows, Total start, Add add) {
  return with_simd([&](auto) {
    Total total = start;
    if (rows.size() == batch_rows) {
      for (const Cell& cell : cells) add(total, cell);
    } else {
      for (const std::size_t row : rows) add(total, cells[row]);
    }
    return total;
  });
}

// Keeps the rows whose cells pass `test`. `cells` is anything that a row can index.
template <class Cells, class Test>
void sift(const Cells& cells, Selection& rows, Test test) {
  if (rows.size() < batch_rows)
    return rows.select(rows, [&](std::size_t row) { return test(cells[row]); });
  with_simd([&]<class Simd>(Simd) {
    std::array<char, batch_rows> verdicts;
    for (std::size_t row = 0; row < batch_rows; ++row)
      verdicts[row] = static_cast<char>(test(cells[row]));
    std::array<std::uint64_t, batch_rows / 64> passed;
    for (std::size_t word = 0; word < passed.size(); ++word)
      passed[word] = equal64<Simd>(&verdicts[64 * word], 1);
    rows.select_bits(passed);
  });
}

// The least and the greatest of some numbers. A missing one is less than any.
std::pair<Number, Number> extremes(const Column& numbers, const Selection& rows);

}  // namespace logcrunch
