// Work is done a batch at a time: a column has a cell for each row, and a selection lists the rows
// still in play. A batch is small enough for its text to stay in the nearest caches.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "logcrunch/core/cell.h"

namespace logcrunch {

inline constexpr std::size_t batch_rows = 256;

using Column = std::array<Cell, batch_rows>;

// Row numbers, in rising order wherever one room hands them to another.
class Selection {
 public:
  Selection() = default;
  // Compilers copy the whole array with a string instruction, which is slow to start.
  Selection(const Selection& other) { *this = other; }
  Selection& operator=(const Selection& other) {
    if (this != &other) std::copy_n(other.rows_.begin(), size_ = other.size_, rows_.begin());
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const std::uint16_t* begin() const { return rows_.data(); }
  [[nodiscard]] const std::uint16_t* end() const { return rows_.data() + size_; }
  std::size_t operator[](std::size_t index) const { return rows_[index]; }

  // Both must be in order.
  [[nodiscard]] bool includes(const Selection& other) const {
    if (other.empty() || other.size_ > size_) return other.empty();
    const bool gapless = rows_[size_ - 1] == size_ - 1;
    return gapless ? other.rows_[other.size_ - 1] < size_ : std::ranges::includes(*this, other);
  }

  void clear() { size_ = 0; }
  void add(std::size_t row) { rows_[size_++] = static_cast<std::uint16_t>(row); }

  void select_first(std::size_t count) {
    static constexpr auto all = [] {
      std::array<std::uint16_t, batch_rows> rows{};
      std::iota(rows.begin(), rows.end(), std::uint16_t{0});
      return rows;
    }();
    rows_ = all;
    size_ = count;
  }

  // A bit for each row of a batch.
  void select_bits(const std::array<std::uint64_t, batch_rows / 64>& words) {
    if (std::ranges::count(words, ~std::uint64_t{0}) == std::ssize(words))
      return select_first(batch_rows);
    std::size_t kept = 0;
    for (std::size_t word = 0; word < words.size(); ++word) {
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
        rows_[kept++] = static_cast<std::uint16_t>(
            64 * word + static_cast<std::size_t>(std::countr_zero(bits)));
    }
    size_ = kept;
  }

  // Becomes the rows of `from` that pass `keep`, without a branch. `from` may be this selection.
  template <class Keep>
  void select(const Selection& from, Keep keep) {
    std::size_t kept = 0;
    for (const std::uint16_t row : from) {
      rows_[kept] = row;
      kept += static_cast<std::size_t>(keep(row));
    }
    size_ = kept;
  }

  // The same, and `rest` becomes the other rows.
  template <class Keep>
  void select(const Selection& from, Keep keep, Selection& rest) {
    std::size_t passed = 0;
    std::size_t kept = 0;
    for (const std::uint16_t row : from) {
      rows_[kept] = rest.rows_[passed++ - kept] = row;
      kept += static_cast<std::size_t>(keep(row));
    }
    rest.size_ = passed - kept;
    size_ = kept;
  }

  void remove(const Selection& excluded) {
    std::array<bool, batch_rows> gone{};
    for (const std::uint16_t row : excluded) gone[row] = true;
    select(*this, [&](std::size_t row) { return !gone[row]; });
  }

 private:
  std::array<std::uint16_t, batch_rows> rows_;
  std::size_t size_ = 0;
};

}  // namespace logcrunch
