#include "logcrunch/format/nested_fields.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/escapes.h"
#include "logcrunch/format/json_values.h"
#include "logcrunch/format/keyed.h"

namespace logcrunch {
namespace {

constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_key_byte(char byte) {
  return is_word_byte(byte) || byte == '.' || byte == '-' || byte == '@' || !is_ascii(byte);
}
constexpr bool is_whitespace(char byte) { return is_blank(byte) || byte == '\n'; }
constexpr bool is_list_separator(char byte) { return byte == ',' || byte == ';' || byte == '|'; }
constexpr bool is_opening(char byte) { return byte == '(' || byte == '[' || byte == '{'; }
constexpr bool is_closing(char byte) { return byte == ')' || byte == ']' || byte == '}'; }

// Finds the pairs among prose, in linear time. A key follows whitespace, a list separator or an
// opening bracket, so a URL's parameters are not pairs. Neither is anything inside double quotes.
class PairScanner {
 public:
  explicit PairScanner(std::string_view text)
      : begin_(text.data()), cursor_(begin_), end_(begin_ + text.size()) {}

  // Sets the members below, or returns false after the last pair.
  bool scan_next_pair() {
    const auto find_marks = [](const char* bytes) {
      return Baseline::equal(bytes, '=') | Baseline::equal(bytes, '"');
    };
    while (cursor_ < end_ && (cursor_ = scan_until(cursor_, end_, find_marks)) < end_) {
      const char* const mark = cursor_++;
      if (*mark == '"') {
        // A quote after a word is an inch sign or a stray one.
        if (mark > begin_ && is_word_byte(mark[-1])) continue;
        if (const char* quote = find_closing_quote(mark)) cursor_ = quote + 1;
      } else if (scan_key(mark)) {
        scan_value();
        return true;
      }
    }
    return false;
  }

  Cell decode_value(Arena& arena) const {
    return is_escaped_value ? unescape(value, Escapes::json, arena) : Cell(value);
  }

  std::string_view key;
  std::string_view value;
  bool is_escaped_value = false;

 private:
  bool scan_key(const char* equals) {
    const char* start = equals;
    while (start > begin_ && is_key_byte(start[-1])) --start;
    key = {start, equals};
    if (key.empty() || is_digit(key[0]) || key[0] == '-' || key[0] == '.') return false;
    if (cursor_ < end_ && (*cursor_ == '=' || *cursor_ == '>')) return false;  // An operator.
    if (start == begin_ || is_whitespace(start[-1]) || is_opening(start[-1])) return true;
    return is_list_separator(start[-1]) ||
           (start[-1] == ':' && start - 1 > begin_ && start[-2] != '/');
  }

  // Returns null if the quote at `opening` is not closed.
  const char* find_closing_quote(const char* opening) {
    bool& has_none = lacks_closing_quote_[*opening == '"' ? 0 : 1];
    if (has_none || opening + 1 >= end_) return nullptr;
    const char* quote = *opening == '"' ? closing_quote<Baseline, 32>(opening + 1, end_)
                                        : std::find(opening + 1, end_, '\'');
    has_none = quote == end_;
    return has_none ? nullptr : quote;
  }

  void scan_value() {
    const char* const start = cursor_;
    const bool is_quoted = start < end_ && (*start == '"' || *start == '\'');
    const char* const quote = is_quoted ? find_closing_quote(start) : nullptr;
    cursor_ = quote != nullptr ? quote + 1 : find_bare_value_end(start);
    value =
        quote != nullptr ? std::string_view(start + 1, quote) : std::string_view(start, cursor_);
    is_escaped_value = quote != nullptr && *start == '"' && value.contains('\\');
  }

  // A bare value keeps its balanced brackets, and loses the punctuation that follows it.
  const char* find_bare_value_end(const char* start) {
    std::size_t depth = 0;
    const char* cursor = start;
    for (; cursor < end_; ++cursor) {
      if (is_opening(*cursor) && !lacks_closing_bracket_) {
        ++depth;
      } else if (depth > 0) {
        depth -= is_closing(*cursor) ? 1U : 0U;
      } else if (is_whitespace(*cursor) || is_closing(*cursor) || ends_list_item(cursor)) {
        break;
      }
    }
    if (depth == 0) return cursor;
    lacks_closing_bracket_ = true;
    return find_bare_value_end(start);
  }

  // "a=1,b=2" and "a=1, then" end at the comma; "ids=1,2" does not.
  [[nodiscard]] bool ends_list_item(const char* separator) const {
    if (!is_list_separator(*separator)) return false;
    const char* const next = separator + 1;
    if (next == end_ || is_whitespace(*next)) return true;
    const char* const key_end = std::find_if_not(next, end_, is_key_byte);
    return key_end > next && key_end < end_ && *key_end == '=' && !is_digit(*next);
  }

  const char* begin_;
  const char* cursor_;
  const char* end_;
  // These prevent a repeated search to the end of the text.
  std::array<bool, 2> lacks_closing_quote_{};
  bool lacks_closing_bracket_ = false;
};

}  // namespace

bool may_have_trailing_text(const Schema& schema) {
  return schema.standard && !schema.open && !schema.table && is_web(schema);
}

bool may_have_nested_fields(const Schema& schema) {
  return shows(schema, "message") || may_have_trailing_text(schema);
}

Cell find_trailing_milliseconds(std::string_view trailing_text) {
  const std::string_view word = trailing_text.substr(trailing_text.rfind(' ') + 1);
  const bool is_duration = word.size() > 2 && word.ends_with("ms") &&
                           std::ranges::all_of(word.substr(0, word.size() - 2), is_digit);
  return is_duration ? Cell(word) : Cell();
}

// The object may end the first line, before a stack trace, or the whole text.
bool NestedFieldReader::walk_trailing_object(std::string_view text,
                                             const std::function<void()>& restart,
                                             const std::function<void(const JsonValue&)>& visit) {
  constexpr int max_attempt_count = 4;
  const auto walk_suffix = [&](std::string_view lines) {
    lines = trim(lines);
    if (!lines.ends_with('}')) return false;
    int attempt_count = 0;
    for (std::size_t brace = 0; (brace = lines.find('{', brace)) != npos; ++brace) {
      if (lines[lines.find_first_not_of(" \t\n", brace + 1)] != '"') continue;
      restart();
      if (walk_.walk(lines.substr(brace), visit)) return true;
      if (++attempt_count == max_attempt_count) break;
    }
    return false;
  };
  const std::size_t newline = text.find('\n');
  return walk_suffix(text.substr(0, newline)) || (newline != npos && walk_suffix(text));
}

Cell NestedFieldReader::find_value(std::string_view text, std::string_view name, Arena& arena) {
  for (PairScanner pair(text); pair.scan_next_pair();) {
    if (!name.starts_with(pair.key)) continue;
    const std::string_view rest = name.substr(pair.key.size());
    if (!rest.empty() && rest[0] != '.') continue;
    Cell value = pair.decode_value(arena);
    if (!rest.empty()) value = find_value(value.text(), rest.substr(1), arena);
    if (has_key(value)) return value;
  }
  std::string_view found;
  const bool has_object = walk_trailing_object(
      text, [&] { found = {}; },
      [&found, &name](const JsonValue& value) {
        if (value.path == name) found = value.text;
      });
  return has_object && !found.empty() ? decode_json_value(found, arena) : Cell();
}

void NestedFieldReader::collect_names(std::string_view text, std::vector<std::string>& names) {
  Arena arena;
  visit_values(text, arena, [&](std::string_view name, Cell) { note_field(names, name); });
}

void NestedFieldReader::visit_values(std::string_view text, Arena& arena,
                                     const std::function<void(std::string_view, Cell)>& visit) {
  for (PairScanner pair(text); pair.scan_next_pair();) visit(pair.key, pair.decode_value(arena));
  std::vector<std::pair<std::string, std::string_view>> members;
  const bool has_object = walk_trailing_object(
      text, [&] { members.clear(); },
      [&](const JsonValue& value) {
        if (value.form != JsonValue::Form::object && !value.path.empty())
          members.emplace_back(value.path, value.text);
      });
  if (!has_object) return;
  // Of a repeated JSON key, the last counts.
  std::unordered_map<std::string_view, std::string_view> last_values;
  for (const auto& [path, value] : members) last_values[path] = value;
  for (const auto& [path, value] : members)
    visit(path, decode_json_value(last_values[path], arena));
}

}  // namespace logcrunch
