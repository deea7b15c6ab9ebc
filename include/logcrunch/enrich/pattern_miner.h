// Clusters the values of the `template` field into patterns, without configuration.
//
// Templates with equal tokens apart from their variables start in one cluster. Clusters of equal
// length then merge where they differ in tokens that are probably arguments:
//
//   session opened for user root
//   session opened for user ann     merges with the first: session opened for user <*>
//   session closed for user root    stays apart: "opened" and "closed" are states
//
// The result depends on the set of templates alone, and time is linear in their total size.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace logcrunch {

struct MinedPattern {
  std::string text;                           // With <*> where its templates differ.
  std::vector<std::size_t> template_indices;  // Ascending.
};

// Each of `templates` belongs to exactly one of the returned patterns, which are sorted by text.
// A repeated template does not change them.
std::vector<MinedPattern> mine_patterns(std::span<const std::string_view> templates,
                                        std::size_t thread_count);

// Returns a regex that matches every template of the pattern with this `text`.
std::string make_pattern_regex(std::string_view text);

}  // namespace logcrunch
