#include "logcrunch/sort/ranked.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <array>

#include "logcrunch/core/parallel.h"
#include "logcrunch/sort/radix.h"

namespace logcrunch {

bool Ranking::precedes_in_full(const Ranked& left, const Ranked& right) const {
  thread_local std::vector<Cell> first;
  thread_local std::vector<Cell> second;
  const std::weak_ordering order =
      ordering_(cells_of_(left.row, first), cells_of_(right.row, second));
  return order != 0 ? order < 0 : left.arrival < right.arrival;
}

void Ranking::load_words(std::span<Ranked> rows, Ordering::Place place) const {
  thread_local std::vector<Cell> scratch;
  const SortKey& key = ordering_.keys()[place.key];
  // A row lies anywhere in memory, and so does its text. Each is fetched for many rows at a time.
  std::array<Cell, 64> cells;
  for (std::size_t first = 0; first < rows.size(); first += cells.size()) {
    const std::span<Ranked> some = rows.subspan(first, std::min(cells.size(), rows.size() - first));
    for (const Ranked& row : some) __builtin_prefetch(row.row);
    for (std::size_t at = 0; at < some.size(); ++at) {
      cells[at] = cells_of_(some[at].row, scratch)[key.column];
      if (holds_text(key.type)) __builtin_prefetch(cells[at].data() + place.byte.value_or(0));
    }
    for (std::size_t at = 0; at < some.size(); ++at)
      some[at].word = ordering_.word(cells[at], place);
  }
}

// Adds the runs of equal words that have further words to `ties`.
void Ranking::sort_by_word(Tie tie, std::size_t threads, std::vector<Tie>& ties) const {
  const std::span<Ranked> rows = tie.rows;
  const auto less = [](const Ranked& left, const Ranked& right) {
    return (Unsigned128{left.word} << 64 | left.arrival) <
           (Unsigned128{right.word} << 64 | right.arrival);
  };
  if (!std::is_sorted(rows.begin(), rows.end(), less)) {
    if (rows.size() >= worth_threads && std::ranges::is_sorted(rows, {}, &Ranked::arrival)) {
      radix_sort(rows, threads);
    } else if (threads > 1) {
      with_threads(threads, [&] { tbb::parallel_sort(rows.begin(), rows.end(), less); });
    } else {
      std::sort(rows.begin(), rows.end(), less);
    }
  }
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
    last =
        std::find_if(first, rows.end(), [&](const Ranked& row) { return row.word != first->word; });
    if (last - first == 1) continue;
    const std::optional<Ordering::Place> next = ordering_.after(tie.place, first->word);
    if (next && next->key == ordering_.keys().size()) continue;
    if (next && last - first > 2) {
      ties.push_back({{first, last}, *next});
    } else {
      std::sort(first, last, std::cref(*this));
    }
  }
}

std::span<Ranked> Ranking::sort(std::span<Ranked> rows, std::uint64_t limit,
                                std::size_t threads) const {
  if (rows.size() > limit) {
    std::nth_element(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(limit), rows.end(),
                     std::cref(*this));
    rows = rows.first(limit);
  }
  if (rows.size() < worth_threads) threads = 1;
  std::vector<Tie> ties;
  sort_by_word({rows, {}}, threads, ties);
  // All the threads work on each large tie, and then each takes small ones.
  const std::size_t large = std::max(worth_threads, rows.size() / threads / 2);
  std::vector<Tie> small;
  while (!ties.empty()) {
    const Tie tie = ties.back();
    ties.pop_back();
    if (threads == 1 || tie.rows.size() < large) {
      small.push_back(tie);
      continue;
    }
    const std::size_t share = tie.rows.size() / threads + 1;
    for_each_index(
        threads, (tie.rows.size() + share - 1) / share, [&](std::size_t part, std::size_t) {
          load_words(
              tie.rows.subspan(part * share, std::min(share, tie.rows.size() - part * share)),
              tie.place);
        });
    sort_by_word(tie, threads, ties);
  }
  for_each_index(threads, small.size(), [&](std::size_t index, std::size_t) {
    thread_local std::vector<Tie> waiting;
    for (waiting = {small[index]}; !waiting.empty();) {
      const Tie tie = waiting.back();
      waiting.pop_back();
      load_words(tie.rows, tie.place);
      sort_by_word(tie, 1, waiting);
    }
  });
  return rows;
}

}  // namespace logcrunch
