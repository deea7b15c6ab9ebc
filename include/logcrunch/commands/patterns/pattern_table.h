// Turns a finished `count by template` table into a table of patterns.
#pragma once

#include <cstddef>
#include <vector>

#include "logcrunch/core/table.h"
#include "logcrunch/enrich/pattern_miner.h"

namespace logcrunch {

// Clusters the first column of `templates`, which has all the rows of a table keyed by `template`.
// The patterns' indices are row indices. A row with a missing template is in no pattern.
std::vector<MinedPattern> cluster_templates(const Table& templates, std::size_t thread_count);

// Sorts `patterns` by the counts in the second column of `templates`, descending, and keeps the
// first `row_limit`, or all if that is 0. Returns the number removed.
std::size_t rank_patterns(std::vector<MinedPattern>& patterns, const Table& templates,
                          std::size_t row_limit);

// Returns a row for each of the `row_limit` largest patterns, or for all if that is 0: the pattern,
// then the sum of each other column of `templates`. Those columns are counts.
Table make_pattern_table(const Table& templates, std::size_t row_limit);

// Returns the sum of `column` of `templates` over the rows of `pattern`.
Number sum_pattern_column(const Table& templates, const MinedPattern& pattern, std::size_t column);

}  // namespace logcrunch
