// The sort itself. Rows are sorted by one word of their keys at a time, and rows that tie go on to
// the next word, so a row is touched once for each word rather than at every comparison.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "logcrunch/sort/ordering.h"

namespace logcrunch {

inline constexpr std::size_t worth_threads = 16'384;  // Rows.

struct Ranked {
  std::uint64_t word;     // The first of its keys.
  std::uint64_t arrival;  // Breaks ties, which makes the sort stable.
  const void* row;
};

class Ranking {
 public:
  // The cells of a row, which may be put in `scratch`. Any thread may ask.
  using CellsOf = std::function<const Cell*(const void* row, std::vector<Cell>& scratch)>;

  Ranking(const Ordering& ordering, CellsOf cells_of)
      : ordering_(ordering), cells_of_(std::move(cells_of)) {}

  bool operator()(const Ranked& left, const Ranked& right) const {
    return left.word != right.word ? left.word < right.word : precedes_in_full(left, right);
  }

  // Returns the first `limit` rows, in order. Their words are spoiled.
  std::span<Ranked> sort(std::span<Ranked> rows, std::uint64_t limit, std::size_t threads) const;

  void load_words(std::span<Ranked> rows, Ordering::Place place) const;

 private:
  struct Tie {
    std::span<Ranked> rows;
    Ordering::Place place;  // Of the word that is to part them.
  };

  [[nodiscard]] bool precedes_in_full(const Ranked& left, const Ranked& right) const;
  void sort_by_word(Tie tie, std::size_t threads, std::vector<Tie>& ties) const;

  const Ordering& ordering_;
  CellsOf cells_of_;
};

}  // namespace logcrunch
