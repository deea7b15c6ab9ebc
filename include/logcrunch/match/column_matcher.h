// Matches one pattern against the cells of a batch. The cells are searched as the lines of one
// text, so they get the engines of -e. A Regex decides those that are not valid lines.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/batch.h"
#include "logcrunch/match/line_matcher.h"
#include "logcrunch/match/regex.h"

namespace logcrunch {

// Each worker needs its own copy.
class ColumnMatcher {
 public:
  // `get_line_matcher` returns a matcher of the same pattern. It is not called for a small input.
  ColumnMatcher(const Regex& regex, std::function<const LineMatcher&()> get_line_matcher)
      : regex_(regex), get_line_matcher_(std::move(get_line_matcher)) {}

  // Keeps the rows whose cell is present and has a match.
  void select_matching_rows(const Column& cells, Selection& rows);

 private:
  // Returns the cells of `rows`, each followed by a newline.
  std::string_view join_cells(const Column& cells, const Selection& rows);

  Regex regex_;
  std::function<const LineMatcher&()> get_line_matcher_;
  std::optional<LineMatcher> line_matcher_;
  std::size_t searched_row_count_ = 0;
  std::string joined_text_;
  std::vector<LineSpan> matching_lines_;
};

}  // namespace logcrunch
