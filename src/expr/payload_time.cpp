#include "logcrunch/expr/payload_time.h"

#include <algorithm>
#include <array>
#include <optional>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/time_pattern.h"

namespace logcrunch {
namespace {

// A rank is a set of these bits. The time with the greater rank is more complete.
constexpr unsigned zone_bit = 1;
constexpr unsigned year_bit = 2;
constexpr unsigned date_bit = 4;
constexpr unsigned clock_bit = 8;
constexpr unsigned complete_rank = clock_bit | date_bit | year_bit | zone_bit;

// Since 2001, an epoch time in s, ms, us or ns has 10, 13, 16 or 19 digits. Any other number,
// except a compact date and clock, is taken for an elapsed time.
unsigned rank_number(std::string_view text) {
  if (text.contains("e+") || text.contains('E')) return complete_rank;
  const std::size_t digit_count = std::min(text.find('.'), text.size());
  if (digit_count == 14 || digit_count == 17) return complete_rank & ~zone_bit;
  return digit_count >= 10 && digit_count % 3 == 1 ? complete_rank : 0;
}

// The result does not depend on the values of the digits.
unsigned rank_text(std::string_view text) {
  text = trim(text);
  if (!text.empty() && text.find_first_not_of("0123456789.eE+") == std::string_view::npos &&
      std::ranges::count(text, '.') <= 1) {
    return rank_number(text);
  }
  const Stamp stamp = scan_stamp(text).value_or(Stamp{});
  return (stamp.has_clock ? clock_bit : 0) | (stamp.has_date ? date_bit : 0) |
         (stamp.has_year ? year_bit : 0) | (stamp.offset || stamp.zone != nullptr ? zone_bit : 0);
}

unsigned rank_pattern(std::string_view pattern) {
  const unsigned components = get_time_components(pattern);
  const auto map_component = [&](unsigned component, unsigned bits) {
    return (components & component) != 0 ? bits : 0;
  };
  return map_component(time_component::hour, clock_bit) |
         map_component(time_component::day, date_bit) |
         map_component(time_component::year, year_bit) |
         map_component(time_component::zone, zone_bit);
}

// Caches the ranks of recent texts by size. A text that differs only in digits has the same rank.
class RankCache {
 public:
  unsigned get_rank(Cell cell) {
    if (cell.size() == 0) return 0;
    if (cell.size() >= max_size) return rank_text(cell.text());
    Entry& entry = entries_[cell.size()];
    const auto compare = [&](std::size_t offset) -> std::uint64_t {
      const char* actual = cell.data() + offset;
      const char* cached = entry.text.data() + offset;
      return Baseline::same(actual, cached) |
             (Baseline::between(actual, '0', '9') & Baseline::between(cached, '0', '9'));
    };
    const std::uint64_t equal_bytes = compare(0) | (cell.size() > 32 ? compare(32) << 32 : 0);
    if ((~equal_bytes & low_bits(cell.size())) != 0) [[unlikely]] {
      cell.text().copy(entry.text.data(), cell.size());
      entry.rank = rank_text(cell.text());
    }
    return entry.rank;
  }

 private:
  static constexpr std::size_t max_size = 64;

  struct Entry {
    std::array<char, max_size> text{};
    unsigned rank = 0;
  };

  std::array<Entry, max_size> entries_{};
};

// Returns the last string literal of the expression `via`.
std::string_view get_last_literal(std::string_view via) {
  via = via.substr(0, via.rfind('\''));
  return via.substr(via.rfind('\'') + 1);
}

// An epoch time in seconds and an elapsed time in nanoseconds both have up to 10 digits.
bool may_be_elapsed_time(Cell cell) {
  constexpr std::size_t max_digit_count = 10;
  const std::size_t digit_count = Baseline::first(~Baseline::between(cell.data(), '0', '9'));
  return cell.size() > 0 && (digit_count >= cell.size() ? cell.size() <= max_digit_count
                                                        : digit_count <= max_digit_count &&
                                                              cell.data()[digit_count] == '.' &&
                                                              is_plain_number(cell.text()));
}

// The tolerance covers any error in the zone. If not `has_year`, that of `reference` is a guess.
bool is_near_reference(Number time, Number reference, bool has_year) {
  const Number tolerance = whole(2 * seconds_per_day);
  const Number mean_year = whole(31'556'952);
  const Number distance = std::max(time, reference) - std::min(time, reference);
  if (has_year) return distance <= tolerance;
  return (distance + tolerance) % mean_year <= 2 * tolerance;
}

}  // namespace

Node& exclude_elapsed_time(ExpressionCompiler& compiler, Node& time, Node& text,
                           const std::vector<Node*>& references, Node* envelope_text) {
  Node& reference = compiler.make_coalesce(Type::time, references);
  const auto select_times = [=, &time, &text, &reference, out = std::shared_ptr<Column>()](
                                const Selection& rows) mutable -> const Column& {
    const Column& times = time.evaluate(rows);
    if (std::ranges::all_of(references, &Node::vacant)) return times;
    const Column& texts = text.evaluate(rows);
    Selection numeric_rows;
    numeric_rows.select(rows, [&](std::size_t row) {
      return !times[row].missing() && may_be_elapsed_time(texts[row]);
    });
    if (numeric_rows.empty()) return times;
    if (!out) out = std::make_shared<Column>();
    for (const std::size_t row : rows) (*out)[row] = times[row];
    const Column& reference_times = reference.evaluate(numeric_rows);
    const Column* envelope_texts =
        envelope_text == nullptr ? nullptr : &envelope_text->evaluate(numeric_rows);
    for (const std::size_t row : numeric_rows) {
      if (reference_times[row].missing()) continue;
      const auto is_near = [&](bool has_year) {
        return is_near_reference(times[row].number(), reference_times[row].number(), has_year);
      };
      if (is_near(true) || (envelope_texts != nullptr && is_near(false) &&
                            (rank_text((*envelope_texts)[row].text()) & year_bit) == 0)) {
        continue;
      }
      (*out)[row] = Cell();
    }
    return *out;
  };
  Node& node = compiler.get_shared_node(
      "not elapsed" + ExpressionCompiler::get_node_id(time),
      [&]() -> Node& { return compiler.make_borrowed(Type::time, select_times); });
  node.source_column = time.source_column;
  return node;
}

Node& restrict_payload_time(ExpressionCompiler& compiler, const PayloadTime& payload,
                            Node& envelope_text, bool has_input_zone) {
  Node* const text = holds_text(payload.source.type) ? &payload.source : nullptr;
  const unsigned implied_rank = has_input_zone ? zone_bit : 0;
  const unsigned pattern_rank = payload.via.starts_with("parse_time(")
                                    ? rank_pattern(get_last_literal(payload.via))
                                    : complete_rank;
  if (text == nullptr && (pattern_rank | implied_rank) == complete_rank) return payload.time;
  struct State {
    RankCache payload_ranks;
    RankCache envelope_ranks;
    Column times;
  };
  Node& time = payload.time;
  const auto select_times = [=, &time, &envelope_text, state = std::shared_ptr<State>()](
                                const Selection& rows) mutable -> const Column& {
    // Most origins of an open schema are never evaluated.
    if (!state) state = std::make_shared<State>();
    const Column* texts = text == nullptr ? nullptr : &text->evaluate(rows);
    const Column& envelope_texts = envelope_text.evaluate(rows);
    Selection accepted_rows;
    accepted_rows.select(rows, [&](std::size_t row) {
      const unsigned rank =
          implied_rank |
          (texts == nullptr ? pattern_rank : state->payload_ranks.get_rank((*texts)[row]));
      return rank == complete_rank ||
             rank >= (implied_rank | state->envelope_ranks.get_rank(envelope_texts[row]));
    });
    if (accepted_rows.size() == rows.size()) return time.evaluate(rows);
    for (const std::size_t row : rows) state->times[row] = Cell();
    if (accepted_rows.empty()) return state->times;
    const Column& times = time.evaluate(accepted_rows);
    for (const std::size_t row : accepted_rows) state->times[row] = times[row];
    return state->times;
  };
  return compiler.get_shared_node(
      "payload time" + ExpressionCompiler::get_node_id(time),
      [&]() -> Node& { return compiler.make_borrowed(Type::time, select_times); });
}

}  // namespace logcrunch
