// Builders for calls of the internal functions that `patterns`, `compare` and `why` use.
#pragma once

#include <string>
#include <utility>

#include "logcrunch/expr/expr_builder.h"

namespace logcrunch {

// Reads a field that a log need not have: it is then missing, and the pipeline still gets records.
inline Expr make_optional_field(std::string name) {
  return make_internal_call("optional_field", {make_text(std::move(name))});
}

// Rounds `value` down to 1, 2 or 5 times a power of ten. A value below zero gives a missing one.
inline Expr make_band(Expr value) { return make_internal_call("band", {std::move(value)}); }

// Returns the start of the band of `value`, which is at least zero.
Number round_down_to_band(Number value);

// Like make_band(), with 20 bands in each power of ten: the R20 numbers of ISO 3, from 1, 1.12 and
// 1.25 to 7.1, 8 and 9. They include 1, 2 and 5.
inline Expr make_fine_band(Expr value) {
  return make_internal_call("fine_band", {std::move(value)});
}

// The start of the bucket of `time`, whose width follows the span of the times that one worker has
// seen. The buckets nest in those of an automatic time key with AggregateStage::has_fine_buckets.
inline Expr make_automatic_bucket(Expr time) {
  return make_internal_call("automatic_bucket", {std::move(time)});
}

// Holds for a 5xx status, or a level of error or above. It is evaluated once for all its uses.
inline Expr make_error_test() { return make_internal_call("is_error"); }

// A key that yields each scalar of a JSON or logfmt record that the plan does not read otherwise,
// and that is not in one of `excluded_fields`. pair_key() and pair_value() split such a pair.
inline Expr make_other_pairs(std::vector<Expr> excluded_fields) {
  return make_internal_call("other_pairs", std::move(excluded_fields));
}

}  // namespace logcrunch
