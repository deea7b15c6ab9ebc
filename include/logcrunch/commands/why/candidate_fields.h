// The fields in which `why` looks for a cause.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/commands/own_fields.h"
#include "logcrunch/exec/file_profile.h"

namespace logcrunch {

struct CandidateFields {
  // The standard fields that describe or measure a record, and those of --let. They depend on the
  // query alone, as the tables of a partial must.
  std::vector<std::string> standard;
  // Those of them, apart from --let, that no sample has.
  std::set<std::string> unsampled;
  // The name and value of each field of the files' own, as key expressions.
  std::vector<std::vector<Expr>> own_sources;
  // Fields that one file rules out for all: ids, and aliases of what the condition reads. The
  // latter are in `standard`.
  std::set<std::string> excluded;
};

// Apart from the excluded ones, no candidate restates `condition`.
CandidateFields find_candidate_fields(const Expr& condition, const ExpressionContext& context,
                                      const std::vector<FileProfile>& files);

// Returns whether `field` is compared by ranges, not by values.
inline bool is_measure_field(std::string_view field) {
  return field == "duration" || field == "bytes";
}

// Returns whether two fields are views of one value, as `path` and `route` are.
bool are_related_fields(std::string_view left, std::string_view right);

}  // namespace logcrunch
