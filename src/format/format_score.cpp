#include "logcrunch/format/format_score.h"

#include <algorithm>
#include <array>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/records.h"

namespace logcrunch {
namespace {

// The unindented lines of Java, JavaScript, .NET, Python, PHP and Go traces, which may also have
// lost their indentation in transport.
bool is_stack_trace_line(std::string_view line) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"at ", "Caused by: ", "Suppressed: ", "... ", "--- End of ", "Traceback (", "File \"",
       "During handling of ", "The above exception ", "Stack trace:", "goroutine ", "created by "});
  if (is_blank(line[0])) return !leading_stamp(line.substr(1));
  if (line.size() > 1 && line[0] == '#' && is_digit(line[1])) return true;
  if (!is_letter(line[0]) && line[0] != '.' && line[0] != '-') return false;
  const std::string_view word = line.substr(0, line.find_first_of(" :("));
  const bool is_call =
      word.contains('.') && line.substr(word.size()).starts_with('(') && line.ends_with(')');
  return is_call || word.ends_with("Exception") || word.ends_with("Error") ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return line.starts_with(prefix); });
}

// Returns whether `text` is "FILE:" or "FILE:LINE:" and an IP address.
bool has_grep_prefix(std::string_view text) {
  constexpr std::ptrdiff_t min_ipv6_colon_count = 6;  // Without "::", and with an IPv4 suffix.
  const std::ptrdiff_t colon_count = std::ranges::count(text, ':');
  if (colon_count == 0 || text.contains(',') || text.starts_with('[')) return false;
  const auto is_hex_digit = [](char byte) { return hex_value(byte) >= 0; };
  if (colon_count > 1 && !std::ranges::all_of(text.substr(0, text.find(':')), is_hex_digit))
    return true;
  return colon_count < min_ipv6_colon_count && !text.contains("::") &&
         std::ranges::count(text.substr(text.rfind(':')), '.') == 3;
}

// Rejects what a shifted or prefixed line puts in place of an address or host name: a timestamp,
// punctuation, or grep's "FILE:" before an IPv4 address.
bool is_plausible_host(std::string_view text) {
  constexpr std::size_t epoch_digits = 10;
  if (std::ranges::any_of(text, [](char byte) { return byte == '|' || byte == '{'; })) return false;
  if (has_grep_prefix(text)) return false;
  if (text.size() >= epoch_digits && is_digit(text[epoch_digits - 1]) && text.starts_with('1') &&
      is_plain_number(text)) {
    return false;
  }
  const std::optional<Stamp> stamp = leading_stamp(text);
  return !stamp || (!stamp->has_date && stamp->length != text.size());
}

}  // namespace

std::size_t count_significant_lines(const Sample& lines) {
  const std::size_t count =
      lines.size() - static_cast<std::size_t>(std::ranges::count_if(lines, is_stack_trace_line));
  return count == 0 ? lines.size() : count;
}

std::size_t count_plausible_records(const RecordFormat& format, std::string_view required_field,
                                    std::string_view sample) {
  std::vector<std::string> fields;
  for (const char* name : {"client", "host"}) {
    if (format.standard && format.find(name)) fields.emplace_back(name);
  }
  const std::size_t host_field_count = fields.size();
  if (!required_field.empty()) fields.emplace_back(required_field);
  RecordScanner scanner(format, fields, Grain::records);
  scanner.start(sample);
  std::size_t count = 0;
  while (scanner.next()) {
    const RecordBatch& batch = scanner.batch();
    for (const std::size_t row : batch.rows) {
      const auto is_plausible = [&](const FieldColumn& field) {
        return is_plausible_host(field.cells[row].text());
      };
      if ((!required_field.empty() && batch.fields.back().cells[row].missing()) ||
          !std::ranges::all_of(std::span(batch.fields).first(host_field_count), is_plausible)) {
        continue;
      }
      count += 1 + (format.table ? count_byte(batch.records[row].text(), '\n') : 0);
    }
  }
  return count;
}

}  // namespace logcrunch
