// Fields inside a text: its key=value pairs, and the keys of a JSON object that ends it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/memory.h"
#include "logcrunch/format/json_walk.h"
#include "logcrunch/format/schema.h"

namespace logcrunch {

// Requests the text after a layout's last step, as written. A query cannot spell this name.
inline constexpr std::string_view trailing_text_request("\0rest", 5);

// Returns whether `schema` is of access lines, which may continue after their last field.
bool may_have_trailing_text(const Schema& schema);
// Returns whether its records have a message or trailing text.
bool may_have_nested_fields(const Schema& schema);

// Returns the last word of `trailing_text` if it is a count of milliseconds, as Traefik writes.
Cell find_trailing_milliseconds(std::string_view trailing_text);

// Each worker has its own. All texts are padded.
class NestedFieldReader {
 public:
  // Returns the value of the first pair `name`, else that of the JSON key, else missing. Dots in
  // `name` descend into objects and into the value of a pair.
  Cell find_value(std::string_view text, std::string_view name, Arena& arena);

  // Adds the names of the pairs and JSON values of `text` to `names`, as note_field() does.
  void collect_names(std::string_view text, std::vector<std::string>& names);

  // Calls `visit` for each pair of `text`, and then for each value of its JSON object. A name may
  // occur several times, and the first is the one that find_value() returns.
  void visit_values(std::string_view text, Arena& arena,
                    const std::function<void(std::string_view name, Cell value)>& visit);

 private:
  // Returns false if `text` ends in no valid object. `restart` precedes each attempt.
  bool walk_trailing_object(std::string_view text, const std::function<void()>& restart,
                            const std::function<void(const JsonValue&)>& visit);

  JsonWalk walk_;
};

}  // namespace logcrunch
