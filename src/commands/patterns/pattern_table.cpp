#include "logcrunch/commands/patterns/pattern_table.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "logcrunch/commands/aggregation.h"

namespace logcrunch {

std::vector<MinedPattern> cluster_templates(const Table& templates, std::size_t thread_count) {
  std::vector<std::string_view> texts;
  std::vector<std::size_t> row_indices;
  for (std::size_t row = 0; row < templates.row_count(); ++row) {
    if (templates.row(row).front().missing()) continue;
    texts.push_back(templates.row(row).front().text());
    row_indices.push_back(row);
  }
  std::vector<MinedPattern> patterns = mine_patterns(texts, thread_count);
  for (MinedPattern& pattern : patterns) {
    for (std::size_t& index : pattern.template_indices) index = row_indices[index];
  }
  return patterns;
}

Number sum_pattern_column(const Table& templates, const MinedPattern& pattern, std::size_t column) {
  Number sum = 0;
  for (const std::size_t row : pattern.template_indices) sum += templates.row(row)[column].number();
  return sum;
}

std::size_t rank_patterns(std::vector<MinedPattern>& patterns, const Table& templates,
                          std::size_t row_limit) {
  std::vector<std::pair<Number, MinedPattern>> ranked;
  for (MinedPattern& pattern : patterns) {
    const Number count = sum_pattern_column(templates, pattern, 1);
    ranked.emplace_back(count, std::move(pattern));
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  if (row_limit != all_rows && patterns.size() > row_limit) patterns.resize(row_limit);
  for (auto [pattern, entry] : std::views::zip(patterns, ranked)) pattern = std::move(entry.second);
  return ranked.size() - patterns.size();
}

Table make_pattern_table(const Table& templates, std::size_t row_limit) {
  Table table{.headings = templates.headings, .key_count = 1};
  table.headings.front().name = "pattern";
  std::vector<MinedPattern> patterns = cluster_templates(templates, 1);
  table.rows_left_out = rank_patterns(patterns, templates, row_limit);
  for (const MinedPattern& pattern : patterns) {
    table.cells.push_back(store_text(table, pattern.text));
    for (std::size_t column = 1; column < table.headings.size(); ++column)
      table.cells.emplace_back(sum_pattern_column(templates, pattern, column));
  }
  return table;
}

}  // namespace logcrunch
