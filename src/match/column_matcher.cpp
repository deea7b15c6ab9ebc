#include "logcrunch/match/column_matcher.h"

#include <algorithm>
#include <array>

#include "logcrunch/core/simd.h"

namespace logcrunch {
namespace {

// Preparing the line matcher takes about as long as searching this many cells with a Regex.
constexpr std::size_t min_row_count = 1000;
constexpr std::size_t max_copied_cell_size = std::size_t{64} << 10;

// A line matcher ignores NULs at the start of a line and a CR at its end.
bool is_searchable_as_line(Cell cell) {
  return cell.size() - 1 < max_copied_cell_size && *cell.data() != '\0' && cell.end()[-1] != '\r';
}

}  // namespace

std::string_view ColumnMatcher::join_cells(const Column& cells, const Selection& rows) {
  const char* const begin = cells[rows[0]].data();
  const char* expected_start = begin;
  bool is_contiguous = true;
  std::size_t size = 0;
  for (const std::size_t row : rows) {
    is_contiguous &= (cells[row].data() == expected_start) & (*cells[row].end() == '\n');
    expected_start = cells[row].end() + 1;
    size += cells[row].size() + 1;
  }
  if (is_contiguous) return {begin, size};

  joined_text_.resize(std::max(joined_text_.size(), size + padding));
  char* out = joined_text_.data();
  for (const std::size_t row : rows) {
    out = std::ranges::copy(cells[row].text(), out).out;
    *out++ = '\n';
  }
  return {joined_text_.data(), size};
}

void ColumnMatcher::select_matching_rows(const Column& cells, Selection& rows) {
  const auto search_cell = [&](std::size_t row) {
    return !cells[row].missing() && regex_.search(cells[row].text());
  };
  searched_row_count_ += rows.size();
  // An anchored pattern is tried at one offset of each cell, which costs less than scanning it.
  if (searched_row_count_ < min_row_count || regex_.is_anchored())
    return rows.select(rows, search_cell);

  Selection line_rows;
  Selection other_rows;
  line_rows.select(
      rows, [&](std::size_t row) { return is_searchable_as_line(cells[row]); }, other_rows);
  std::string_view text = line_rows.empty() ? "" : join_cells(cells, line_rows);
  if (count_byte(text, '\n') != line_rows.size()) {
    line_rows.select(
        rows,
        [&](std::size_t row) {
          return is_searchable_as_line(cells[row]) && !cells[row].text().contains('\n');
        },
        other_rows);
    text = line_rows.empty() ? "" : join_cells(cells, line_rows);
  }

  std::array<bool, batch_rows> has_match{};
  for (const std::size_t row : other_rows) has_match[row] = search_cell(row);
  matching_lines_.clear();
  if (!line_matcher_) line_matcher_.emplace(get_line_matcher_());
  if (!text.empty()) line_matcher_->find_lines(text, matching_lines_);
  matching_lines_.push_back({UINT32_MAX, UINT32_MAX});
  const LineSpan* next_match = matching_lines_.data();
  for (std::size_t offset = 0; const std::size_t row : line_rows) {
    offset += cells[row].size() + 1;
    has_match[row] = next_match->begin < offset;
    next_match += has_match[row] ? 1 : 0;
  }
  rows.select(rows, [&](std::size_t row) { return has_match[row]; });
}

}  // namespace logcrunch
