#include "logcrunch/format/hazards.h"

#include <algorithm>
#include <ranges>

#include "logcrunch/core/level.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/date_inference.h"
#include "logcrunch/format/dialects.h"
#include "logcrunch/format/envelope_reader.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/stamp.h"

namespace logcrunch {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view no_break_space = "\xC2\xA0";

// A line's start, where the time and the level stand.
std::string_view head_of(std::string_view line) { return line.substr(0, 60); }

bool is_upper_level(std::string_view word) {
  return !word.empty() && is_upper(word.back()) && is_level_name(word);
}

bool has_no_break_head(std::string_view line) {
  const std::size_t space = head_of(line).find(no_break_space);
  if (space == nowhere) return false;
  const std::string_view before = line.substr(0, space);
  const std::optional<Stamp> stamp = leading_stamp(before);
  if (stamp && stamp->length + 2 >= before.size()) return true;
  if (before.ends_with(':') && is_level_name(before.substr(0, before.size() - 1))) return true;
  const std::string_view word = before.substr(before.find_last_of(" [") + 1);
  return is_upper_level(word.substr(0, word.find(']')));
}

// Returns whether no-break spaces stand where `line` needs spaces between its fields.
bool has_no_break_separators(std::string_view line) {
  constexpr std::size_t min_separator_count = 3;
  if (!line.contains(no_break_space)) return false;
  if (has_no_break_head(line)) return true;
  // Prose has an ordinary space before it has several others, and JSON has them only in strings.
  const std::string_view head = line.substr(0, line.find_first_of(" \"{"));
  const std::size_t word_count =
      static_cast<std::size_t>(std::ranges::distance(std::views::split(head, no_break_space)));
  return word_count > min_separator_count && std::ranges::any_of(head, is_digit);
}

bool has_no_break_payload(std::string_view sample, const LayeredFormat& format) {
  EnvelopeReader reader(format);
  return std::ranges::any_of(sample_lines(sample), [&](std::string_view line) {
    return reader.read_line(Cell(line)) && has_no_break_separators(reader.get_payloads()[0].text());
  });
}

bool has_no_break_lines(std::string_view sample, const RecordFormat& format) {
  const bool has_literal = sample.contains(no_break_space);
  if (has_literal && std::ranges::any_of(sample_lines(sample), has_no_break_separators))
    return true;
  return format.layered && format.layered->envelope != nullptr &&
         (has_literal ||
          (format.json && (sample.contains(R"(\u00a0)") || sample.contains(R"(\u00A0)")))) &&
         has_no_break_payload(sample, *format.layered);
}

// A necessary condition for starts_like_record(), which rejects most continuation lines cheaply.
// A time that starts with a name has a colon before a digit in its first 64 bytes.
bool may_start_like_record(std::string_view line) {
  const char* const text = line.data();
  const char first = text[line.starts_with('[') ? 1 : 0];
  if (is_digit(first)) return true;
  return with_simd([text, first, size = line.size()]<class Simd>(Simd) {
    std::uint64_t marks = equal64<Simd>(text, no_break_space[0]);
    if (is_letter(first) || !is_ascii(first))
      marks |= equal64<Simd>(text, ':') & between64<Simd>(text + 1, '0', '9');
    return Simd::first(marks) < std::min<std::size_t>(size, 64);
  });
}

std::string table_hazard(const FileFormat& format, bool parses) {
  switch (format.guess) {
    case Guess::none:
    case Guess::year_first: break;
    case Guess::header:
      if (parses) break;  // A query that names a column has settled the doubt.
      return "its first row was taken for a header; say --format text if it is none, or --format " +
             format.record_format->name + " if it is";
    case Guess::units: return "the row under its header was taken for units, and is not a record";
    case Guess::record:
      return "the row under its header has words where the others have numbers, and was taken for "
             "a record; if it holds units, delete it";
  }
  return {};
}

}  // namespace

std::string reading_hazard(std::string_view sample, const FileFormat& format, std::int64_t modified,
                           bool parses) {
  if (format.record_format->table) return table_hazard(format, parses);
  if (!parses) return {};
  if (has_no_break_lines(sample, *format.record_format))
    return R"(its no-break spaces may hide fields; pass it through sed -E 's/\xc2\xa0|\\u00[aA]0/ /g')";
  if (format.guess == Guess::year_first && has_alternative_date_order(sample, modified)) {
    return "its dates were read as year/month/day, but could be in another order; "
           "--format 'log4j:%d{yy/MM/dd HH:mm:ss} ...' says which";
  }
  return {};
}

bool starts_like_record(std::string_view line) {
  if (!may_start_like_record(line)) return false;
  const std::optional<Stamp> stamp = leading_stamp(line);
  return (stamp && stamp->has_date && stamp->has_clock) || has_no_break_separators(line);
}

}  // namespace logcrunch
