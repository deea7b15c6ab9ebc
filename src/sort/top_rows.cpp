#include "logcrunch/sort/top_rows.h"

#include <algorithm>

#include "logcrunch/core/columns.h"
#include "logcrunch/core/parallel.h"
#include "logcrunch/sort/ranked.h"

namespace logcrunch {

void TopRows::offer(std::span<const Column* const> columns, const Selection& rows) {
  // Most rows lose on their first key alone, and so do most batches.
  const SortKey* first = ordering_->keys().data();
  const auto loses = [&](Cell cell) {
    if (!pruned_) return false;
    const std::weak_ordering order =
        compare(cell, cells_[(limit_ - 1) * width_ + first->column], first->type);
    return first->descending ? order < 0 : order > 0;
  };
  if (first != nullptr && pruned_ && !holds_text(first->type) && !rows.empty()) {
    const auto [least, greatest] = extremes(*columns[first->column], rows);
    if (loses(Cell(least)) && loses(Cell(greatest))) return;
  }
  std::vector<Cell> cells(width_);
  for (const std::size_t row : rows) {
    if (first != nullptr && loses((*columns[first->column])[row])) continue;
    for (std::size_t column = 0; column < width_; ++column) cells[column] = (*columns[column])[row];
    offer(cells);
  }
}

void TopRows::prune() {
  cells_ = finish({this, 1}, 1);
  pruned_ = true;
}

std::vector<Cell> TopRows::finish(std::span<const TopRows> parts, std::size_t threads) {
  const Ordering& ordering = *parts[0].ordering_;
  const std::size_t width = parts[0].width_;
  std::vector<std::size_t> starts{0};
  for (const TopRows& part : parts) starts.push_back(starts.back() + part.cells_.size() / width);
  std::vector<Ranked> rows(starts.back());
  for_each_index(rows.size() < worth_threads ? 1 : threads, parts.size(),
                 [&](std::size_t part, std::size_t) {
                   const Cell* row = parts[part].cells_.data();
                   for (std::size_t at = starts[part]; at < starts[part + 1]; ++at, row += width)
                     rows[at] = {ordering.word(row), 0, row};
                 });
  const Ranking ranking(
      ordering, [](const void* row, std::vector<Cell>&) { return static_cast<const Cell*>(row); });
  rows.resize(
      ranking.sort(rows, parts[0].limit_ == 0 ? SIZE_MAX : parts[0].limit_, threads).size());
  std::vector<Cell> cells(rows.size() * width);
  for_each_index(threads, rows.size() / worth_threads + 1, [&](std::size_t piece, std::size_t) {
    for (std::size_t at = piece * worth_threads;
         at < std::min(rows.size(), (piece + 1) * worth_threads); ++at) {
      __builtin_prefetch(rows[std::min(at + 16, rows.size() - 1)].row);
      std::copy_n(static_cast<const Cell*>(rows[at].row), width, &cells[at * width]);
    }
  });
  return cells;
}

}  // namespace logcrunch
