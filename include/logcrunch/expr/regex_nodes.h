// Nodes that match a regex against a whole batch. Both throw Error if `pattern` is not valid.
#pragma once

#include <string>

#include "logcrunch/expr/compiler.h"

namespace logcrunch {

// Returns the condition `text ~ pattern`.
Node& make_regex_test(ExpressionCompiler& compiler, Node& text, const std::string& pattern);

// Returns `text`, in which cells without a match may be replaced by missing. Where matches are
// rare, that is faster than searching each cell for captures.
Node& make_regex_prefilter(ExpressionCompiler& compiler, Node& text, const std::string& pattern);

}  // namespace logcrunch
