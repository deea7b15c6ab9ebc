// Chooses among the times of a record: those in its payload, and that of its envelope.
#pragma once

#include <string_view>
#include <vector>

#include "logcrunch/expr/compiler.h"

namespace logcrunch {

struct PayloadTime {
  Node& time;
  Node& source;          // The value of `via`, before its conversion to `time`.
  std::string_view via;  // As in Alias.
};

// Returns `payload.time`, but missing for the records whose `envelope_text` is a more complete
// time. If `has_input_zone`, a time without a zone counts as having one.
Node& restrict_payload_time(ExpressionCompiler& compiler, const PayloadTime& payload,
                            Node& envelope_text, bool has_input_zone);

// Returns `time`, the value of a key named "time" whose text is `text`. It is missing where `text`
// is a number of at most 10 digits that the first of `references`, the record's other times, shows
// to be an elapsed time. `envelope_text` is the text of the envelope's time, or null.
Node& exclude_elapsed_time(ExpressionCompiler& compiler, Node& time, Node& text,
                           const std::vector<Node*>& references, Node* envelope_text);

}  // namespace logcrunch
