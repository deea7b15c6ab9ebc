#include "logcrunch/enrich/sql.h"

#include <algorithm>

#include "logcrunch/core/substring.h"
#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_whitespace(char byte) { return is_blank(byte) || byte == '\n' || byte == '\r'; }

bool is_identifier_byte(char byte) { return is_word_byte(byte) || byte == '$' || !is_ascii(byte); }

// Each of these returns the size of the token that `text` starts with. A token that a truncated
// statement leaves open extends to its end.

std::size_t measure_until(std::string_view text, std::string_view terminator, std::size_t start) {
  const std::size_t index = text.find(terminator, start);
  return index == npos ? text.size() : index + terminator.size();
}

std::size_t measure_quoted(std::string_view text, bool has_backslash_escapes) {
  for (std::size_t index = 1; index < text.size(); ++index) {
    const bool is_doubled = text[index] == text[0] && text.substr(index + 1).starts_with(text[0]);
    if (is_doubled || (text[index] == '\\' && has_backslash_escapes)) {
      ++index;
    } else if (text[index] == text[0]) {
      return index + 1;
    }
  }
  return text.size();
}

std::size_t measure_word(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_identifier_byte) -
                                  text.begin());
}

// 12, 1.5, 0x1F and 1e-3.
std::size_t measure_number(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() &&
         (is_word_byte(text[size]) || text[size] == '.' ||
          ((text[size] == '-' || text[size] == '+') && to_lower(text[size - 1]) == 'e'))) {
    ++size;
  }
  return size;
}

// PostgreSQL's $$text$$ and $tag$text$tag$; 0 for a parameter such as $1.
std::size_t measure_dollar_quoted(std::string_view text) {
  const auto* close = std::find_if_not(text.begin() + 1, text.end(), is_word_byte);
  if (close == text.end() || *close != '$' || is_digit(text[1])) return 0;
  const std::string_view delimiter(text.begin(), close + 1);
  return measure_until(text, delimiter, delimiter.size());
}

// 0 if `text` starts with neither whitespace nor a comment.
std::size_t measure_separator(std::string_view text, SqlDialect dialect) {
  if (is_whitespace(text[0])) return 1;
  if (text.starts_with("/*")) return measure_until(text, "*/", 2);
  return text.starts_with(dialect == SqlDialect::mysql ? "-- " : "--")
             ? measure_until(text, "\n", 2)
             : 0;
}

// 0 if `text` starts with no literal. `output` is the masked text before it.
std::size_t measure_literal(std::string_view text, SqlDialect dialect, std::string_view output) {
  const bool is_mysql = dialect == SqlDialect::mysql;
  const char next = text.size() > 1 ? text[1] : ' ';
  if (is_digit(text[0])) return measure_number(text);
  if (text[0] == '\'' || (text[0] == '"' && is_mysql)) return measure_quoted(text, is_mysql);
  if (next == '\'' && std::string_view("benx").contains(to_lower(text[0])))
    return 1 + measure_quoted(text.substr(1), is_mysql || to_lower(text[0]) == 'e');
  if (text[0] == '$' && !is_mysql) return measure_dollar_quoted(text);
  if ((text[0] != '-' && text[0] != '.') || !is_digit(next)) return 0;
  // After an operand, a minus is a subtraction.
  output = trim(output);
  return output.empty() || std::string_view("(,=<>+*/").contains(output.back())
             ? measure_number(text)
             : 0;
}

// Removes a separator from the end of `output` if `element` precedes it, and returns whether it
// did.
bool remove_list_separator(std::string_view& output, std::string_view element) {
  std::string_view rest = trim(output);
  if (!rest.ends_with(',')) return false;
  rest = trim(rest.substr(0, rest.size() - 1));
  if (!rest.ends_with(element)) return false;
  output = rest;
  return true;
}

}  // namespace

Cell mask_sql_literals(std::string_view statement, SqlDialect dialect, Arena& arena) {
  char* const buffer = arena.allocate(statement.size());
  std::string_view output(buffer, buffer);
  const auto append = [&](std::string_view text) {
    output = {buffer, output.size() + text.copy(buffer + output.size(), text.size())};
  };
  for (std::size_t size = 0; !statement.empty(); statement.remove_prefix(size)) {
    if (size = measure_separator(statement, dialect); size > 0) {
      if (!output.empty() && !output.ends_with(' ')) append(" ");
    } else if (size = measure_literal(statement, dialect, output); size > 0) {
      if (!remove_list_separator(output, "(?") && !remove_list_separator(output, "( ?"))
        append("?");
    } else {
      size = statement[0] == '"' || statement[0] == '`' ? measure_quoted(statement, false)
                                                        : std::max(measure_word(statement), 1UZ);
      append(statement.substr(0, size));
      // The rows of VALUES (?), (?) become one.
      std::string_view before = output.substr(0, output.size() - std::min(output.size(), 3UZ));
      if (output.ends_with("(?)") && remove_list_separator(before, "(?)")) output = before;
    }
  }
  return Cell(trim(output));
}

SlowLogEntry::SlowLogEntry(std::string_view text) {
  constexpr std::string_view user_label = "# User@Host: ";
  constexpr std::string_view timestamp_label = "timestamp=";
  while (!text.empty() && timestamp_.empty()) {
    const std::size_t line_size = std::min(text.find('\n'), text.size());
    const std::string_view line = trim(text.substr(0, line_size));
    if (line.starts_with(user_label)) {
      user_line_ = line.substr(user_label.size());
    } else if (line.starts_with('#') && !line.starts_with("# administrator command: ")) {
      if (!user_line_.empty()) attributes_ = {user_line_.end(), line.end()};
    } else if (line.starts_with("SET ") && line.ends_with(';') && line.contains(timestamp_label)) {
      timestamp_ = line.substr(line.find(timestamp_label) + timestamp_label.size());
      timestamp_.remove_suffix(1);
    } else if (!line.empty() && (!line.starts_with("use ") || line_size == text.size())) {
      break;
    }
    text.remove_prefix(std::min(line_size + 1, text.size()));
  }
  statement_ = {std::ranges::find_if_not(text, is_whitespace), text.end()};
}

std::string_view SlowLogEntry::get_user() const {
  // The name in brackets is the one that logged in, and the one before it is the account's.
  const std::string_view names = user_line_.substr(0, user_line_.find("] @"));
  const std::size_t bracket = names.find('[');
  return bracket == 0 ? names.substr(1) : names.substr(0, bracket);
}

std::string_view SlowLogEntry::get_client() const {
  const std::size_t start = find_last_substring(user_line_, " @ ");
  const std::size_t bracket = user_line_.find('[', start);
  if (bracket == npos) return {};
  const std::string_view address =
      user_line_.substr(bracket + 1, user_line_.find(']', bracket) - bracket - 1);
  return address.empty() ? trim(user_line_.substr(start + 2, bracket - start - 2)) : address;
}

std::string_view SlowLogEntry::find_attribute(std::string_view label) const {
  const std::size_t index = attributes_.find(label);
  if (index == npos) return {};
  const std::string_view rest = attributes_.substr(index + label.size());
  return {rest.begin(), std::ranges::find_if(rest, is_whitespace)};
}

}  // namespace logcrunch
