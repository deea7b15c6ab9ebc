// A query as commands build it: one scan, and the pipelines of stages that it feeds. A plan holds
// expression trees, never query text.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "logcrunch/core/table.h"
#include "logcrunch/expr/expr.h"
#include "logcrunch/expr/expression_context.h"
#include "logcrunch/match/pattern_set.h"

namespace logcrunch {

// How logs are parsed. None of it is part of a partial's fingerprint.
struct InputOptions {
  std::string format;                // --format; empty to detect it.
  std::vector<std::string> columns;  // --columns
  std::optional<Zone> zone;          // --input-tz
  std::optional<int> year;           // --year
  bool strict = false;               // --strict
  bool is_sorted = false;            // --sorted
  bool unwraps_envelopes = true;     // False for --envelope none.
  bool prefers_web_logs = false;     // If some inputs are web logs, the others are skipped.
};

// Which records the scan passes on.
struct RecordFilter {
  std::vector<Expr> conditions;  // -w
  std::optional<Number> since;
  std::optional<Number> until;
  std::optional<PatternSet> patterns;  // -e, -f
  bool invert = false;                 // -v
};

struct ScanSpec {
  InputOptions input;
  RecordFilter filter;
  ExpressionContext context;
};

struct FilterStage {
  Expr condition;
};

// Keeps the rows whose `keys` equal the key columns of some row of `allowed_keys`.
struct KeyFilterStage {
  std::vector<Expr> keys;
  std::shared_ptr<const Table> allowed_keys;
  bool is_negated = false;  // Keeps the other rows instead.
};

struct ProjectStage {
  std::vector<Term> columns;
};

// Yields a row for each group: the keys, then the outputs. Without keys there is exactly one row.
struct AggregateStage {
  std::vector<Term> keys;
  std::vector<Term> outputs;      // Expressions over aggregate calls and keys.
  std::optional<Expr> condition;  // Only the rows that meet it are aggregated.
  // The index of a time key that is put in buckets of a second, minute, hour or day, by its span.
  std::optional<std::size_t> automatic_time_key;
  // If set, `keys` only declare the key columns, and a row is aggregated once for each of these
  // lists of key expressions, as by SQL's UNPIVOT. The lists are not part of a fingerprint.
  std::optional<std::vector<std::vector<Expr>>> key_sources;
  bool has_fine_buckets = false;  // See TimeSpan::is_fine.
};

// After an aggregate, empty `terms` give the default order, and the keys break ties.
struct SortStage {
  std::vector<SortTerm> terms;
  bool prefers_time_order = true;  // By default, a leading time key orders the rows.
  bool per_first_key = false;      // The first key orders the rows before all else.
};

struct LimitStage {
  std::size_t row_count = 0;   // 0 is no limit.
  bool per_first_key = false;  // Applies within each value of the first key. Needs such a sort.
};

using Stage =
    std::variant<FilterStage, KeyFilterStage, ProjectStage, AggregateStage, SortStage, LimitStage>;

// An aggregating pipeline starts with an AggregateStage, whose groups are what a partial stores,
// and has SortStage and LimitStage only at its end. A listing has at most one SortStage, one
// LimitStage and one ProjectStage, in that order.
struct Pipeline {
  std::string name;  // Unique in its plan, and not starting with '_'.
  std::vector<Stage> stages;
  // Offered rather than requested, as a report's panels are. It takes no records from a file that
  // lacks one of its fields, and a field that no record has is not an error. Where only the sample
  // of an open schema lacks a field, it takes the records that have it.
  bool optional = false;
  // The name of a pipeline whose key determines this one's, as `path` determines `route`. This
  // saves work and changes no result. The parent must have no parent itself.
  std::string parent;
  std::vector<std::string> required_fields;  // Besides those that its expressions read.
  // It also takes the records that InputOptions::prefers_web_logs leaves out of a file of several
  // formats. Such a pipeline is optional, and is neither a parent nor a child.
  bool includes_non_requests = false;

  [[nodiscard]] const AggregateStage& get_first_aggregate() const {
    return std::get<AggregateStage>(stages.front());
  }
};

struct QueryPlan {
  std::string command;  // Part of a partial's fingerprint.
  ScanSpec scan;
  std::vector<Pipeline> pipelines;
  // The user's expressions that optional pipelines were built from. Part of the fingerprint.
  std::vector<Expr> parameters;
  bool counts_patterns = false;  // Also counts the records that each of the patterns matches.
};

// Parses a list of keys, such as "day, lower(path) as page". Throws a syntax error.
std::vector<Term> parse_keys(const std::string& text);

// Parses "AGGREGATES [by KEYS]". Throws a syntax error.
AggregateStage parse_aggregate_stage(const std::string& text);

}  // namespace logcrunch
