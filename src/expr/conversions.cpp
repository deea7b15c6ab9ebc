// Between the types. Text from a log becomes a number or a time only where a query needs one.
#include <algorithm>
#include <type_traits>
#include <utility>

#include "logcrunch/core/columns.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/expr/functions.h"

namespace logcrunch {
namespace {

// The value of one to eight digits in padded text, or -1. Neighbouring digits are joined in pairs,
// then the pairs, then the fours.
[[gnu::always_inline]] inline std::int64_t short_integer(const char* text, std::size_t size) {
  if (size - 1 >= 8 || std::endian::native != std::endian::little) return -1;
  std::uint64_t digits = (load<std::uint64_t>(text) ^ 0x3030303030303030) << (64 - 8 * size);
  if (((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) != 0) return -1;
  digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return static_cast<std::int64_t>(digits * (10'000ULL << 32 | 1) >> 32);
}

// In billionths, for the plain spellings that nearly all numbers in logs have; else -1.
std::int64_t short_number(Cell cell) {
  static constexpr std::array<std::int64_t, 9> weights{
      0, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1'000, 100, 10};
  if (const std::int64_t integer = short_integer(cell.data(), cell.size()); integer >= 0)
    return integer * unit;
  const std::size_t point = first_bit(Baseline::equal(cell.data(), '.'));
  if (point >= cell.size()) return -1;
  const std::size_t decimals = cell.size() - point - 1;
  const std::int64_t integer = short_integer(cell.data(), point);
  const std::int64_t fraction = short_integer(cell.data() + point + 1, decimals);
  return integer < 0 || fraction < 0 ? -1 : integer * unit + fraction * weights[decimals];
}

bool is_unset_list(std::string_view text) {
  return text.find_first_not_of("-,: ") == std::string_view::npos;
}

}  // namespace

std::optional<Number> read_number(std::string_view text, ListRule list_rule) {
  text = trim(text);
  if (const std::optional<Number> number = parse_number(text)) return number;
  if (text.ends_with('s')) return parse_duration(text);
  if (list_rule == ListRule::none || (!text.contains(", ") && !text.contains(" : ")))
    return std::nullopt;
  std::optional<Number> total;
  for (std::string_view part : split(text, ' ')) {
    if (part.ends_with(',')) part.remove_suffix(1);
    if (part == "-" || part == ":") continue;
    const std::optional<Number> number = parse_number(part);
    if (!number) return std::nullopt;
    total = list_rule == ListRule::sum ? add(total.value_or(0), *number) : *number;
  }
  return total;
}

Node& ExpressionCompiler::as_number(Node& node, bool quietly) {
  if (!holds_text(node.type)) return node;
  Node& number =
      get_shared_node((quietly ? "quiet number" : "number") + get_node_id(node), [&]() -> Node& {
        return make_computed(
            Type::number, [this, &node, quietly](const Selection& rows, Column& out) {
              const Column& cells = node.evaluate(rows);
              for (const std::size_t row : rows) {
                if (const std::int64_t value = short_number(cells[row]); value >= 0) [[likely]] {
                  out[row] = Cell(Number{value});
                } else if (is_unset(cells[row])) {
                  out[row] = Cell();
                } else {
                  const std::optional<Number> read = read_number(cells[row].text(), node.list_rule);
                  out[row] = read ? Cell(*read) : Cell();
                  if (!read && !quietly && !is_unset_list(cells[row].text()))
                    evaluation.bad.note(row, cells[row], "is not a number");
                }
              }
            });
      });
  number.source_column = node.source_column;
  return number;
}

Node& ExpressionCompiler::as_time(Node& node) {
  if (holds_time(node.type)) return node;
  Node& text = as_text(node);
  return get_shared_node("time" + get_node_id(text), [&]() -> Node& {
    return make_computed(
        Type::time, [this, &text, parser = TimeParser({}), file_number = std::uint64_t{0}](
                        const Selection& rows, Column& out) mutable {
          if (std::exchange(file_number, evaluation.file_number) != evaluation.file_number)
            parser = TimeParser(evaluation.file.time);
          const Column& cells = text.evaluate(rows);
          if (parser.parse(cells, rows, out)) return;
          for (const std::size_t row : rows) {
            if (out[row].missing() && !is_unset(cells[row])) [[unlikely]] {
              evaluation.bad.note(row, cells[row], time_complaint(cells[row].text()),
                                  is_ambiguous_time(cells[row].text()));
            }
          }
        });
  });
}

Node& ExpressionCompiler::as_text(Node& node) { return as(Type::text, node); }

Node& ExpressionCompiler::as_condition(Node& node) {
  if (node.type == Type::boolean) return node;
  if (!holds_text(node.type)) return make_test(node, [](Cell) { return true; });
  return make_element_test(node, [this](Node& text) -> Node& { return make_truth_test(text); });
}

Node& ExpressionCompiler::make_truth_test(Node& node) {
  const auto keeping = [&node](auto verdict) {
    return [&node, verdict](Selection& rows) {
      const Column& cells = node.evaluate(rows);
      // Compares with "false" in any case, without a branch.
      const auto is_false = [&](std::size_t row) {
        const char* const text = cells[row].size() == 5 ? cells[row].data() : no_text.data();
        return ((load<std::uint32_t>(text) | 0x20202020) == load<std::uint32_t>("false")) &
               ((text[4] | 0x20) == 'e');
      };
      Selection fives = rows;
      sift(cells, fives, [](const Cell& cell) { return cell.size() == 5; });
      if (std::ranges::none_of(fives, is_false))
        return sift(cells, rows,
                    [verdict](const Cell& cell) { return (cell.size() > 0) == verdict; });
      rows.select(rows, [&](std::size_t row) {
        return ((cells[row].size() > 0) & !is_false(row)) == verdict;
      });
    };
  };
  Node*& truth = shared_nodes_["truth" + get_node_id(node)];
  if (truth == nullptr)
    truth = &make_predicate(keeping(std::true_type()), keeping(std::false_type()));
  truth->decided_by = &node;
  return *truth;
}

Node& ExpressionCompiler::as(Type type, Node& node) {
  if (node.type == type) return node;
  if (type == Type::boolean) return as_condition(node);
  if (type == Type::day) {
    return make_map(
        type,
        [this](Cell time) {
          return Cell(evaluation.zone.bucket(time.number(), whole(seconds_per_day)).start);
        },
        as_time(node));
  }
  Node& converted = type == Type::time     ? as_time(node)
                    : type == Type::number ? as_number(node)
                                           : node;
  if (converted.type == type) return converted;
  Node& result = get_shared_node(
      std::string(type_name(type)) + " from" + get_node_id(converted), [&]() -> Node& {
        if (!holds_text(type) || holds_text(converted.type)) {
          return make_borrowed(type, [&converted](const Selection& rows) -> const Column& {
            return converted.evaluate(rows);
          });
        }
        return make_map(
            type,
            [this, from = converted.type, text = std::string()](Cell cell) mutable {
              text.clear();
              if (from == Type::boolean) text = cell.is_true() ? "true" : "false";
              if (from == Type::number) append_number(text, cell.number());
              if (from == Type::time) evaluation.zone.append_time(text, cell.number());
              if (from == Type::day) evaluation.zone.append_day(text, cell.number());
              return get_scratch().keep(text);
            },
            converted);
      });
  result.source_column = converted.source_column;
  if (holds_text(type) && converted.list_rule != ListRule::none)
    result.list_rule = converted.list_rule;
  return result;
}

}  // namespace logcrunch
