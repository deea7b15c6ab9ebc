#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwctype>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/expr/lookup_function.h"
#include "logcrunch/expr/nested_functions.h"
#include "logcrunch/expr/regex_nodes.h"
#include "logcrunch/expr/text_builders.h"
#include "logcrunch/format/words.h"
#include "logcrunch/match/characters.h"

namespace logcrunch {
namespace {

constexpr auto npos = std::string_view::npos;

// A byte that is not valid UTF-8 counts as a character.
std::size_t next_character(std::string_view text) {
  return is_ascii(text[0]) ? 1 : std::max<std::size_t>(character_length(text), 1);
}

std::int64_t count_characters(std::string_view text) {
  if (is_all_ascii(text)) return std::ssize(text);
  std::int64_t count = 0;
  if (is_valid_utf8(text)) {
    for (std::size_t at = 0; at < text.size(); at += 32) {
      count +=
          std::popcount(~Baseline::between(&text[at], '\x80', '\xBF') & low_bits(text.size() - at));
    }
    return count;
  }
  for (; !text.empty(); ++count) text.remove_prefix(next_character(text));
  return count;
}

std::string_view drop_characters(std::string_view text, std::int64_t count) {
  for (; count > 0 && !text.empty(); --count) text.remove_prefix(next_character(text));
  return text;
}

std::int64_t small_integer(Cell cell) {
  return static_cast<std::int64_t>(std::clamp(cell.number(), -whole(unit), whole(unit))) / unit;
}

template <bool ToUpper>
Cell convert_case(std::string_view text, Arena& arena) {
  const auto convert_byte = [](char byte) {
    return ToUpper && is_letter(byte) ? static_cast<char>(byte & ~0x20) : to_lower(byte);
  };
  const char* end = text.data() + text.size();
  const auto changes = [](const char* bytes) {
    return Baseline::between(bytes, ToUpper ? 'a' : 'A', ToUpper ? 'z' : 'Z') |
           ~Baseline::between(bytes, 0, 0x7F);
  };
  if (scan_until(std::to_address(text.begin()), end, changes) >= end) return Cell(text);
  if (is_all_ascii(text)) {
    char* copy = arena.allocate(text.size());
    std::ranges::transform(text, copy, convert_byte);
    return {copy, text.size()};
  }
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  char* const copy = arena.allocate(text.size() * 2);
  char* out = copy;
  for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = next_character(text);
    if (size == 1 || unicode == nullptr) {
      out = std::ranges::transform(text.substr(0, size), out, convert_byte).out;
      continue;
    }
    const auto code = static_cast<wint_t>(decode_utf8(text.substr(0, size)));
    out = write_utf8(out, static_cast<int>((ToUpper ? towupper_l : towlower_l)(code, unicode)));
  }
  return {copy, static_cast<std::size_t>(out - copy)};
}

template <bool ToUpper>
Node& build_case_conversion(const Call& call) {
  return call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler](Cell cell) {
        return convert_case<ToUpper>(cell.text(), compiler.get_scratch());
      },
      call.text(0));
}

Node& length(const Call& call) {
  return call.compiler.make_map(
      Type::number, [](Cell cell) { return Cell(whole(count_characters(cell.text()))); },
      call.text(0));
}

Node& substring(const Call& call) {
  Node& count = call.arguments.size() > 2
                    ? call.number(2)
                    : call.compiler.make_constant(Type::number, Cell(whole(unit)));
  return call.compiler.make_map(
      Type::text,
      [](Cell cell, Cell from, Cell most) {
        const std::int64_t start = small_integer(from);
        const std::string_view rest = drop_characters(
            cell.text(), start < 0 ? count_characters(cell.text()) + start : start - 1);
        return Cell(rest.data(), rest.size() - drop_characters(rest, small_integer(most)).size());
      },
      call.text(0), call.number(1), count);
}

Cell part_of(Cell cell, Cell separator, Cell place) {
  std::string_view text = cell.text();
  const std::string_view gap = separator.text();
  std::int64_t number = small_integer(place);
  if (gap.empty()) return {};
  if (number < 0 && gap.size() == 1) {
    for (; number < -1; ++number) {
      const std::size_t index = text.rfind(gap[0]);
      if (index == npos) return {};
      text = text.substr(0, index);
    }
    return Cell(text.substr(text.rfind(gap[0]) + 1));
  }
  // Longer separators may overlap, so they are counted from the start.
  if (number < 0) {
    for (std::size_t at = 0; at != npos; ++number) {
      at = text.find(gap, at);
      if (at != npos) at += gap.size();
    }
    ++number;
  }
  if (number <= 0) return {};
  for (; number > 1; --number) {
    const std::size_t at = text.find(gap);
    if (at == npos) return {};
    text.remove_prefix(at + gap.size());
  }
  return Cell(text.substr(0, text.find(gap)));
}

Node& split_part(const Call& call) {
  const Node& place = *call.arguments[2];
  if (place.constant && place.type == Type::number && place.constant->number() == 0) {
    throw call.expr.arguments[2].make_syntax_error("parts count from 1, or from -1 for the last");
  }
  return call.compiler.make_map(Type::text, part_of, call.text(0), call.text(1), call.number(2));
}

// Group 1 of the last match if the regex has one, else the match.
Cell captured(const Regex& regex, bool has_group) {
  const std::optional<std::string_view> text = regex.group(has_group ? 1 : 0);
  return text ? Cell(*text) : Cell();
}

Node& extract(const Call& call) {
  const Regex pattern = call.regex(1);
  return call.compiler.make_map(
      Type::text,
      [regex = pattern, has_group = !pattern.group_names().empty()](Cell cell) mutable {
        return regex.search(cell.text()) ? captured(regex, has_group) : Cell();
      },
      make_regex_prefilter(call.compiler, call.text(0), call.literal_text(1)));
}

Node& replace(const Call& call) {
  return call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler, out = std::string()](Cell cell, Cell from, Cell to) mutable {
        std::string_view rest = cell.text();
        out.clear();
        for (std::size_t at = 0; from.size() > 0 && (at = rest.find(from.text())) != npos;
             rest.remove_prefix(at + from.size())) {
          out.append(rest.substr(0, at)).append(to.text());
        }
        return rest.size() == cell.size() ? cell : compiler.get_scratch().keep(out.append(rest));
      },
      call.text(0), call.text(1), call.text(2));
}

Node& expanded(const Call& call, Node& text, std::function<void(Cell, std::vector<Cell>&)> expand) {
  Node& node = call.compiler.make_borrowed(
      Type::text, [&text](const Selection& rows) -> const Column& { return text.evaluate(rows); });
  node.expand = std::move(expand);
  return node;
}

Node& words(const Call& call) {
  return expanded(call, call.text(0),
                  [](Cell cell, std::vector<Cell>& found) { append_words(cell, found); });
}

Node& matches(const Call& call) {
  const Regex pattern = call.regex(1);
  Node& text = make_regex_prefilter(call.compiler, call.text(0), call.literal_text(1));
  return expanded(
      call, text,
      [regex = pattern, has_group = !pattern.group_names().empty()](
          Cell cell, std::vector<Cell>& found) mutable {
        for (std::size_t from = 0; from < cell.size() && regex.search(cell.text(), from);) {
          const Cell match = captured(regex, false);
          if (match.size() > 0) found.push_back(captured(regex, has_group));
          from = std::max(static_cast<std::size_t>(match.end() - cell.data()), from + 1);
        }
      });
}

constexpr auto table = std::to_array<Function>({
    {"lower", 1, 1, build_case_conversion<false>, "lower(x)", "in lower case"},
    {"upper", 1, 1, build_case_conversion<true>, "upper(x)", "in upper case"},
    {"concat", 1, SIZE_MAX, build_concat, "concat(x, y...)",
     "the texts joined; a missing one is empty"},
    {"len", 1, 1, length, "len(x)", "the number of characters"},
    {"substr", 2, 3, substring, "substr(x, start, length)",
     "characters from start (from 1; negative from the end)"},
    {"split", 3, 3, split_part, "split(x, sep, n)",
     "part n (from 1; negative from the end), or missing"},
    {"extract", 2, 2, extract, "extract(x, regex)", "group 1, else the match, else missing"},
    {"replace", 3, 3, replace, "replace(x, old, new)",
     "with each occurrence of the text old as new"},
    {"get", 2, 2, build_get, "get(x, 'a.b')",
     "a key=value pair of x, or a key of the JSON object that ends x"},
    {"each", 1, 1, build_each, "each(x)", "as a key: each element of a JSON array"},
    {"regex_replace", 3, 3, build_regex_replace, "regex_replace(x, regex, new)",
     "with each match as new, in which \\1 is group 1"},
    {"lookup", 2, 3, build_lookup, "lookup(x, @FILE, 'column')",
     "from the row of a CSV or TSV whose first cell is x, or its smallest network"},
    {"words", 1, 1, words, "words(x)", "as a key: each word"},
    {"matches", 2, 2, matches, "matches(x, regex)", "as a key: each match, or its group 1"},
});

}  // namespace

Cell lowered(std::string_view text, Arena& arena) { return convert_case<false>(text, arena); }

std::span<const Function> text_functions() { return table; }

}  // namespace logcrunch
