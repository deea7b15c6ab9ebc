// What the formats' aliases and the commands use to bring a log's own values to their standard
// meaning.
#include <array>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/masks.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/format/json_values.h"

namespace logcrunch {
namespace {

Node& given(const Call& call) {
  return call.compiler.make_map(
      Type::text, [](Cell cell) { return is_unset(cell) ? Cell() : cell; }, call.text(0));
}

Node& build_trim(const Call& call) {
  const auto trim_whitespace = [](Cell cell) {
    const std::string_view text = cell.text();
    return Cell(trim(text.substr(std::min(text.find_first_not_of(" \t\n"), text.size()))));
  };
  return call.compiler.make_map(Type::text, trim_whitespace, call.text(0));
}

Node& build_drop_sentinel(const Call& call) { return drop_sentinels(call.compiler, call.text(0)); }

// The first place of `wanted`, which is not empty. Its two ends are looked for together.
template <class Simd>
const char* find_text(const char* at, const char* end, std::string_view wanted) {
  for (; at + wanted.size() <= end; ++at) {
    const char* last = end - wanted.size() + 1;
    at = scan_until(at, last, [&](const char* bytes) {
      return Simd::equal(bytes, wanted.front()) &
             Simd::equal(bytes + wanted.size() - 1, wanted.back());
    });
    if (at < last && std::string_view(at, end).starts_with(wanted)) return at;
  }
  return end;
}

Node& between(const Call& call) {
  return scanned(call, [before = call.literal_text(1), after = call.literal_text(2)]<class Simd>(
                           Simd, Cell cell) {
    const char* found = find_text<Simd>(cell.data(), cell.end(), before);
    if (found == cell.end()) return Cell();
    found += before.size();
    return Cell(std::string_view(found, find_text<Simd>(found, cell.end(), after)));
  });
}

Node& date_and_clock(const Call& call) {
  ExpressionCompiler& compiler = call.compiler;
  return compiler.make_computed(
      Type::text,
      [&compiler, &date = call.text(0), &clock = call.text(1)](const Selection& rows, Column& out) {
        const Column& dates = date.evaluate(rows);
        const Column& clocks = clock.evaluate(rows);
        for (const std::size_t row : rows) {
          out[row] = clocks[row];
          if (is_unset(dates[row]) || !clocks[row].text().substr(0, 3).contains(':')) continue;
          out[row] = joined(dates[row], ' ', clocks[row], compiler.get_scratch());
        }
      });
}

// journalctl writes a value that has control characters or invalid UTF-8 as an array of bytes.
Node& build_journal_text(const Call& call) {
  return call.compiler.make_computed(Type::text, [&compiler = call.compiler, &text = call.text(0)](
                                                     const Selection& rows, Column& out) {
    const Column& cells = text.evaluate(rows);
    for (const std::size_t row : rows) {
      out[row] = is_json_array(cells[row], compiler.evaluation.batch->records[row])
                     ? decode_byte_array(cells[row], compiler.get_scratch())
                     : cells[row];
    }
  });
}

Node& masked(const Call& call) {
  return call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler](Cell cell) { return template_of(cell, compiler.get_scratch()); },
      call.text(0));
}

// Unlike a field used as a condition, this is also true of empty text and of "false".
Node& is_present(const Call& call) {
  return call.compiler.make_predicate([&input = *call.arguments[0]](Selection& rows) {
    if (input.vacant()) return rows.clear();
    const Column& cells = input.evaluate(rows);
    rows.select(rows, [&](std::size_t row) { return !cells[row].missing(); });
  });
}

constexpr auto table = std::to_array<Function>({
    {"is_present", 1, 1, is_present},
    {"given", 1, 1, given},
    {"trim", 1, 1, build_trim},
    {"drop_sentinel", 1, 1, build_drop_sentinel},
    {"between", 3, 3, between},
    {"date_and_clock", 2, 2, date_and_clock},
    {"journal_text", 1, 1, build_journal_text},
    {"template_of", 1, 1, masked},
});

}  // namespace

Node& drop_sentinels(ExpressionCompiler& compiler, Node& text) {
  return compiler.make_map(
      Type::text, [](Cell cell) { return is_unset(cell) || is_minus_one(cell) ? Cell() : cell; },
      text);
}

Cell joined(Cell left, char between, Cell right, Arena& arena) {
  const std::size_t size = left.size() + 1 + right.size();
  char* text = arena.allocate(size);
  text[left.text().copy(text, size)] = between;
  right.text().copy(text + left.size() + 1, size);
  return {text, size};
}

std::span<const Function> log_functions() { return table; }

}  // namespace logcrunch
