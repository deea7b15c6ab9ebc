// A literal takes its meaning from what it is compared with: 5xx is a range beside a number, warn a
// severity beside a level, and 2024-03-04 a time beside a time.
#include <algorithm>
#include <array>
#include <functional>

#include "logcrunch/aggregate/short_key.h"
#include "logcrunch/core/columns.h"
#include "logcrunch/core/level.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/address.h"
#include "logcrunch/expr/durations.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/expr/list_file.h"
#include "logcrunch/expr/regex_nodes.h"
#include "logcrunch/expr/units.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/sort/ordering.h"

namespace logcrunch {
namespace {

using Form = Expr::Form;

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

bool is_status_class(std::string_view word) {
  return word.size() == 3 && is_digit(word[0]) && equal_ignoring_case(word.substr(1), "xx");
}

// Remembers the severities of short names, of which a log has a few.
class SeverityCache {
 public:
  std::optional<int> get_severity(Cell level) {
    if (level.size() > ShortKey::most_bytes) return severity(level.text());
    const ShortKey key(level);
    Entry& entry = entries_[(key.word + key.size) * 0x9E3779B97F4A7C15 >> (64 - index_bits)];
    if (entry.key != key) entry = {key, severity(level.text())};
    return entry.rank;
  }

 private:
  static constexpr int index_bits = 7;
  struct Entry {
    ShortKey key{Cell()};
    std::optional<int> rank;
  };
  std::array<Entry, 1 << index_bits> entries_;
};

// Unless `quietly`, a level that has no severity is added to Evaluation::bad.
Node& make_severity(ExpressionCompiler& compiler, Node& level, bool quietly) {
  return compiler.make_computed(Type::number, [&compiler, &level, quietly, cache = SeverityCache()](
                                                  const Selection& rows, Column& out) mutable {
    const Column& cells = level.evaluate(rows);
    for (const std::size_t row : rows) {
      const std::optional<int> rank = cache.get_severity(cells[row]);
      out[row] = rank ? Cell(Number{*rank}) : Cell();
      if (!rank && !quietly && !cells[row].missing() && !is_unset(cells[row])) [[unlikely]] {
        compiler.evaluation.bad.note(row, cells[row], "is not a known log level");
      }
    }
  });
}

// A number in a query is on the scale of the numbers in the file.
std::optional<int> parse_level_literal(const Node& level, std::string_view text) {
  const LevelRange* range = find_level_range(level.level_scale, text);
  return severity(range != nullptr ? range->name : text);
}

// Returns the value of the literal `text` beside `operand`, which is a level or is not text.
Number parse_typed_literal(const ExpressionCompiler& compiler, const Node& operand,
                           const std::string& text, const Expr& where) {
  const Type type = operand.type;
  if (type == Type::level) {
    if (const std::optional<int> rank = parse_level_literal(operand, text)) return *rank;
    throw where.make_syntax_error("unknown log level '" + printable(text) +
                                  "'; expected one of trace, debug, info, notice, warn, error, "
                                  "fatal, alert and emerg");
  }
  if (type == Type::boolean && (text == "true" || text == "false"))
    return Cell::truth(text == "true").number();
  if (holds_time(type)) {
    const std::optional<Number> number = parse_number(text);
    if (number && *number < whole(100'000'000)) {
      throw where.make_syntax_error(
          "this compares a time with a number; for the hour of day, write date(time, '%H')");
    }
    return compiler.get_resources().get_time(text, compiler.get_context().zone);
  }
  for (const auto parse : {parse_number, parse_duration, parse_size}) {
    if (const std::optional<Number> number = parse(text)) return *number;
  }
  throw where.make_syntax_error("'" + printable(text) +
                                "' is not a number, so this could never match");
}

// What would quietly match nothing, or everything.
void refuse_slips(const ExpressionCompiler& compiler, const Expr& left, const Expr& word,
                  bool regex) {
  if (word.form != Form::bare || compiler.is_in_builtin()) return;
  const std::string text = printable(word.name);
  if (regex && text.size() > 2 && text.starts_with('/') &&
      (text.ends_with('/') || text.ends_with("/i")) &&
      !is_one_of(left.name, "path url route referrer request file")) {
    const std::string inside = text.substr(1, text.rfind('/') - 1);
    throw word.make_syntax_error("a regex is written without slashes, as in ~'" +
                                 std::string(text.ends_with('i') ? "(?i)" : "") + inside +
                                 "'; to match the slashes too, write '" + text + "'");
  }
  if (regex) return;
  if (compiler.get_context().definitions.is_field_name(text)) {
    throw word.make_syntax_error("write '" + text + "' in quotes for the text, or (" + text +
                                 ") for the field");
  }
  if (text.size() > 1 && text.contains('*')) {
    throw word.make_syntax_error(
        "= takes no wildcards; use a regex, as in " + left.spelling() + "~'" +
        (text.starts_with('*') ? text.substr(1) : "^" + text.substr(0, text.find('*'))) +
        "', or quotes for a real *");
  }
  if (left.form == Form::field && left.name == "bot" &&
      is_one_of(lower_ascii(text), "true false yes no 1 0")) {
    throw word.make_syntax_error(
        "bot is the crawler's name; write bot for any crawler, or 'not bot' for none");
  }
}

void add_literal(ValueSet& set, const ExpressionCompiler& compiler, const Expr& left,
                 const Node& input, const Expr& literal, const std::string& text) {
  const Type type = input.type;
  // `level=DETAIL` asks for that label, not for every level of its severity.
  const bool is_severity = type == Type::level && parse_level_literal(input, text) &&
                           (is_digit(text[0]) || is_level_name(text));
  const bool written = literal.form == Form::bare || literal.form == Form::number;
  const StandardField* standard =
      left.form == Form::field ? find_standard_field(left.name) : nullptr;
  const bool may_be_number = standard == nullptr || standard->type != Type::text;
  const std::optional<Number> number =
      literal.form == Form::number ? literal.number : parse_number(text);
  if (text == "-") {
    set.missing = true;
    if (holds_text(type)) set.add_text(text);
  } else if (is_status_class(text) && may_be_number &&
             (written || !holds_text(type) || left.name == "status")) {
    set.numbers.add(whole(100L * (text[0] - '0')), whole(100L * (text[0] - '0' + 1)) - 1);
  } else if (!holds_text(type) || is_severity) {
    const Number value = parse_typed_literal(compiler, input, text, literal);
    set.numbers.add(value, value);
  } else if (written && number && may_be_number && type != Type::level && is_plain_number(text)) {
    set.numbers.add(*number, *number);
  } else {
    set.add_text(text);
    // An IPv6 address has many spellings.
    const std::optional<Unsigned128> address =
        !text.contains(':') ? std::nullopt : parse_address(text);
    if (address) set.networks.add(*address, *address);
    if (const std::optional<Network> network = parse_network(text))
      set.networks.add(network->first, network->last);
  }
}

Node& among_texts(ExpressionCompiler& compiler, Node& input, const ValueSet& set) {
  if (set.texts.size() > 4)
    return compiler.make_test(input, [&set](Cell cell) { return set.texts.contains(cell.text()); });
  return compiler.make_predicate(
      [&input, few = std::vector<Cell>(set.texts.begin(), set.texts.end())](Selection& rows) {
        const Column& cells = input.evaluate(rows);
        with_simd([&]<class Simd>(Simd) {
          rows.select(rows, [&](std::size_t row) {
            bool found = false;
            for (const Cell text : few) {
              found |= (cells[row].marked_size() == text.size()) &
                       same_bytes<Simd>(cells[row].data(), text.data(),
                                        std::min(text.size(), cells[row].size()));
            }
            return found;
          });
        });
      });
}

Node& among_numbers(ExpressionCompiler& compiler, Node& input, const Ranges<Number>& ranges) {
  if (const auto only = ranges.only()) {
    // A missing cell is below every number. It is cell - first <= span, in words that vectors hold.
    return compiler.make_predicate([&input, first = Cell(only->first),
                                    span = Cell(only->second - only->first)](Selection& rows) {
      sift(input.evaluate(rows), rows, [first, span](const Cell& cell) {
        const std::uint64_t low = cell.low() - first.low();
        const std::uint64_t high = cell.high() - first.high() - (cell.low() < first.low() ? 1 : 0);
        return (high < span.high()) | ((high == span.high()) & (low <= span.low()));
      });
    });
  }
  return compiler.make_test(input, [&ranges](Cell cell) { return ranges.contains(cell.number()); });
}

// The ways in which `input` may be in `set`.
std::vector<Node*> membership_tests(ExpressionCompiler& compiler, Node& input, const ValueSet& set,
                                    bool quietly) {
  std::vector<Node*> tests;
  if (set.missing)
    tests.push_back(
        &compiler.make_none_of({&compiler.make_test(input, [](Cell) { return true; })}));
  if (!set.texts.empty()) tests.push_back(&among_texts(compiler, input, set));
  if (!set.numbers.empty()) {
    Node& number = input.type == Type::level ? make_severity(compiler, input, !set.texts.empty())
                                             : compiler.as_number(input, quietly);
    tests.push_back(&among_numbers(compiler, number, set.numbers));
  }
  if (!set.networks.empty()) {
    tests.push_back(&compiler.make_test(input, [&set](Cell cell) {
      const std::optional<Unsigned128> address = parse_address(cell.text());
      return address && set.networks.contains(*address);
    }));
  }
  return tests;
}

template <class Holds>
Node& related(ExpressionCompiler& compiler, Node& left, Node& right, Type type, Holds holds) {
  return compiler.make_predicate([&left, &right, type, holds](Selection& rows) {
    const Column& first = left.evaluate(rows);
    const Column& second = right.evaluate(rows);
    const auto narrow = [&](auto test) {
      rows.select(rows, [&](std::size_t row) {
        return !first[row].missing() && !second[row].missing() && test(first[row], second[row]);
      });
    };
    if (holds_text(type))
      return narrow([&](Cell one, Cell other) { return holds(compare(one, other, type)); });
    narrow([&](Cell one, Cell other) { return holds(one.number() <=> other.number()); });
  });
}

// Compares two values in the type that suits both.
Node& relation(ExpressionCompiler& compiler, std::string_view symbol, Node* left, Node* right) {
  Type type = Type::loose;
  if (left->type == Type::level || right->type == Type::level) type = Type::level;
  if (left->constant || right->constant) type = Type::text;
  if (!holds_text(left->type) || !holds_text(right->type)) type = Type::number;
  if (holds_time(left->type) || holds_time(right->type)) type = Type::time;
  for (Node** side : {&left, &right}) {
    if (!holds_text(type) && holds_text((*side)->type)) *side = &compiler.as(type, **side);
  }
  if (symbol == "<")
    return related(compiler, *left, *right, type,
                   [](std::weak_ordering order) { return order < 0; });
  if (symbol == "<=")
    return related(compiler, *left, *right, type,
                   [](std::weak_ordering order) { return order <= 0; });
  if (symbol == ">")
    return related(compiler, *left, *right, type,
                   [](std::weak_ordering order) { return order > 0; });
  if (symbol == ">=")
    return related(compiler, *left, *right, type,
                   [](std::weak_ordering order) { return order >= 0; });
  return related(compiler, *left, *right, type,
                 [](std::weak_ordering order) { return order == 0; });
}

// Compares `left`, the compiled `left_expr`, with `right_expr`. Durations in different units are
// compared in seconds.
Node& compare_operands(ExpressionCompiler& compiler, std::string_view symbol, const Expr& left_expr,
                       Node& left, const Expr& right_expr) {
  Node& right = compiler.compile_value(right_expr);
  const std::optional<Number> left_unit = get_duration_unit(compiler, left_expr);
  const std::optional<Number> right_unit = get_duration_unit(compiler, right_expr);
  const bool converts = left_unit && right_unit && left_unit != right_unit &&
                        !holds_time(left.type) && !holds_time(right.type);
  return compiler.make_element_test(left, [&](Node& first) -> Node& {
    return compiler.make_element_test(right, [&](Node& second) -> Node& {
      if (!converts) return relation(compiler, symbol, &first, &second);
      return relation(compiler, symbol, &make_scaled(compiler, first, left_unit.value_or(unit)),
                      &make_scaled(compiler, second, right_unit.value_or(unit)));
    });
  });
}

// Returns whether `literal` is a duration or size that is compared with `operand` as a quantity.
// Beside text of no known unit, it is that only if the parser took it for a number.
bool is_quantity(const ExpressionCompiler& compiler, const Expr& operand, Type type,
                 const Expr& literal) {
  if (operand.is_literal() || !parse_unit_literal(literal)) return false;
  if (type != Type::text && type != Type::loose) return type == Type::number;
  return literal.form == Form::number ||
         (literal.form == Form::bare && has_known_unit(compiler, operand));
}

Node& make_quantity_constant(ExpressionCompiler& compiler, const Expr& literal) {
  return compiler.make_constant(Type::number, Cell(parse_unit_literal(literal).value_or(0)));
}

const ValueSet& get_literal_set(ExpressionCompiler& compiler, const Expr& expr, const Node& input) {
  const Expr& left = expr.arguments[0];
  const std::span<const Expr> values = std::span(expr.arguments).subspan(1);
  std::string key = std::string(type_name(input.type)) + " " + left.spelling();
  for (const LevelRange& range : input.level_scale) key += range.name;
  for (const Expr& right : values) key += "\n" + right.spelling();
  ResourceCache& resources = compiler.get_resources();
  return resources.get_value_set(key, [&](ValueSet& set) {
    for (const Expr& right : values) {
      if (right.form == Form::list_file) {
        const std::vector<std::string>& lines = resources.get_list(right.name);
        for (const std::string& value : parse_list_file(lines, right, left, input.type))
          add_literal(set, compiler, left, input, right, value);
      } else if (right.is_literal() &&
                 (holds_text(input.type) || !is_quantity(compiler, left, input.type, right))) {
        add_literal(set, compiler, left, input, right, right.name);
      }
    }
  });
}

Node& make_any_of(ExpressionCompiler& compiler, const std::vector<Node*>& tests) {
  return tests.size() == 1 ? *tests[0] : compiler.make_none_of({&compiler.make_none_of(tests)});
}

Node& equality(ExpressionCompiler& compiler, const Expr& expr) {
  const Expr& left = expr.arguments[0];
  Node& input = compiler.compile_value(left);
  std::vector<Node*> tests;
  bool has_array_literal = false;
  for (const Expr& right : std::span(expr.arguments).subspan(1)) {
    refuse_slips(compiler, left, right, false);
    if (!right.is_literal()) {
      tests.push_back(&compare_operands(compiler, "=", left, input, right));
    } else if (right.form == Form::list_file) {
      compiler.requirements.lists.push_back(right.name);
    } else if (is_quantity(compiler, left, input.type, right)) {
      tests.push_back(&compiler.make_element_test(input, [&](Node& value) -> Node& {
        Node& number = compiler.as_number(value, true);
        return relation(compiler, "=", &convert_to_base_unit(compiler, expr, left, number, right),
                        &make_quantity_constant(compiler, right));
      }));
    }
    has_array_literal = has_array_literal || (right.is_literal() && right.name.starts_with('['));
  }
  const ValueSet& set = get_literal_set(compiler, expr, input);
  // Where a field may be any text, text that is not the number asked for is no surprise.
  const bool quietly = left.name != "status" || !set.texts.empty();
  if (!input.may_be_array || has_array_literal)
    tests.append_range(membership_tests(compiler, input, set, quietly));
  if (input.may_be_array) {
    tests.push_back(&compiler.make_element_test(input, [&](Node& value) -> Node& {
      return make_any_of(compiler, membership_tests(compiler, value, set, quietly));
    }));
  }
  return expr.name == "!=" ? compiler.make_none_of(tests) : make_any_of(compiler, tests);
}

Node& matching(ExpressionCompiler& compiler, const Expr& expr) {
  const Expr& pattern = expr.arguments[1];
  refuse_slips(compiler, expr.arguments[0], pattern, true);
  if (!pattern.is_literal()) throw pattern.make_syntax_error("expected a regex; put it in quotes");
  Node& test = compiler.make_element_test(
      compiler.compile_value(expr.arguments[0]), [&](Node& value) -> Node& {
        return make_regex_test(compiler, compiler.as_text(value), pattern.name);
      });
  return expr.name == "~" ? test : compiler.make_none_of({&test});
}

Node& order(ExpressionCompiler& compiler, const Expr& expr) {
  // `5 < x` is compiled as `x > 5`.
  const bool is_mirrored = expr.arguments[0].is_literal() && !expr.arguments[1].is_literal();
  const Expr& left = expr.arguments[is_mirrored ? 1 : 0];
  const Expr& right = expr.arguments[is_mirrored ? 0 : 1];
  std::string symbol = expr.name;
  if (is_mirrored) symbol[0] = symbol[0] == '<' ? '>' : '<';
  Node& input = compiler.compile_value(left);
  const Type type = input.type;
  if (is_quantity(compiler, left, type, right)) {
    return compiler.make_element_test(input, [&](Node& value) -> Node& {
      return relation(compiler, symbol, &convert_to_base_unit(compiler, expr, left, value, right),
                      &make_quantity_constant(compiler, right));
    });
  }
  const bool names_level = type == Type::level && right.form == Form::field &&
                           !compiler.get_context().definitions.is_field_name(right.name);
  if (!names_level && (!right.is_literal() || type == Type::text || type == Type::loose))
    return compare_operands(compiler, symbol, left, input, right);
  const bool is_plain = right.form == Form::number && type == Type::number;
  const Number bound =
      is_plain ? right.number : parse_typed_literal(compiler, input, right.name, right);
  return compiler.make_element_test(input, [&](Node& value) -> Node& {
    Node& subject = type == Type::level ? make_severity(compiler, value, false) : value;
    return relation(compiler, symbol, &subject, &compiler.make_constant(subject.type, Cell(bound)));
  });
}

}  // namespace

bool is_comparison(const Expr& expr) {
  return expr.form == Form::call && is_one_of(expr.name, "= != in ~ !~ < <= > >=") &&
         expr.arguments.size() > 1;
}

Node& build_comparison(ExpressionCompiler& compiler, const Expr& expr) {
  if (expr.name.ends_with('~')) return matching(compiler, expr);
  return expr.name[0] == '<' || expr.name[0] == '>' ? order(compiler, expr)
                                                    : equality(compiler, expr);
}

}  // namespace logcrunch
