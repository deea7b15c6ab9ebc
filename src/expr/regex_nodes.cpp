#include "logcrunch/expr/regex_nodes.h"

#include "logcrunch/expr/resource_cache.h"
#include "logcrunch/match/column_matcher.h"

namespace logcrunch {
namespace {

ColumnMatcher make_column_matcher(ResourceCache& resources, const std::string& pattern) {
  return {resources.get_regex(pattern), [&resources, pattern]() -> const LineMatcher& {
            return resources.get_resource<LineMatcher>("line matcher " + pattern,
                                                       [&] { return PatternSet{{pattern}}; });
          }};
}

}  // namespace

Node& make_regex_test(ExpressionCompiler& compiler, Node& text, const std::string& pattern) {
  return compiler.make_predicate(
      [&text, matcher = make_column_matcher(compiler.get_resources(), pattern)](
          Selection& rows) mutable { matcher.select_matching_rows(text.evaluate(rows), rows); });
}

Node& make_regex_prefilter(ExpressionCompiler& compiler, Node& text, const std::string& pattern) {
  constexpr int bypassed_batch_count = 64;  // After a batch in which a third of the cells match.
  Node& node = compiler.make_computed(
      Type::text, [&text, matcher = make_column_matcher(compiler.get_resources(), pattern),
                   bypass_countdown = 0](const Selection& rows, Column& out) mutable {
        const Column& cells = text.evaluate(rows);
        Selection candidates = rows;
        if (bypass_countdown > 0) {
          --bypass_countdown;
        } else {
          matcher.select_matching_rows(cells, candidates);
          if (3 * candidates.size() > rows.size()) bypass_countdown = bypassed_batch_count;
          for (const std::size_t row : rows) out[row] = Cell();
        }
        for (const std::size_t row : candidates) out[row] = cells[row];
      });
  node.source_column = text.source_column;
  return node;
}

}  // namespace logcrunch
