// Arithmetic, logic and choice.
#include <algorithm>
#include <array>

#include "logcrunch/core/calendar.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/expr/text_builders.h"

namespace logcrunch {
namespace {

constexpr std::size_t any = SIZE_MAX;

Node& summed(const Call& call, bool time, int sign) {
  return call.compiler.make_map(
      time ? Type::time : Type::number,
      [time, sign](Cell left, Cell right) {
        const Number sum = add(left.number(), sign * right.number());
        return time && !within_calendar(sum) ? Cell() : Cell(sum);
      },
      call.number(0), call.number(1));
}

Node& plus(const Call& call) {
  return summed(call, holds_time(call.arguments[0]->type) != holds_time(call.arguments[1]->type),
                1);
}

Node& minus(const Call& call) {
  return summed(call, holds_time(call.arguments[0]->type) && !holds_time(call.arguments[1]->type),
                -1);
}

Node& times(const Call& call) {
  return call.compiler.make_map(
      Type::number,
      [](Cell left, Cell right) { return Cell(multiply(left.number(), right.number())); },
      call.number(0), call.number(1));
}

Node& over(const Call& call) {
  const auto quotient = [](Cell left, Cell right) {
    return right.number() == 0 ? Cell() : Cell(divide(left.number(), right.number()));
  };
  return call.compiler.make_map(Type::number, quotient, call.number(0), call.number(1));
}

// The result has the sign of the dividend, as in awk and SQL.
Node& build_remainder(const Call& call) {
  const auto compute_remainder = [](Cell left, Cell right) {
    return right.number() == 0 ? Cell() : Cell(left.number() % right.number());
  };
  return call.compiler.make_map(Type::number, compute_remainder, call.number(0), call.number(1));
}

Node& build_abs(const Call& call) {
  return call.compiler.make_map(
      Type::number, [](Cell cell) { return Cell(std::max(cell.number(), -cell.number())); },
      call.number(0));
}

// Rounds half away from zero.
Node& build_round(const Call& call) {
  const Number digits = call.arguments.size() > 1 ? call.literal_number(1) : 0;
  if (digits % unit != 0 || digits < whole(-18))
    throw call.expr.arguments[1].make_syntax_error("expected a whole number of digits, from -18");
  Number step = 1;
  for (Number position = whole(9); position > digits; position -= unit) step *= 10;
  return call.compiler.make_map(
      Type::number,
      [step](Cell cell) {
        return Cell(add(cell.number(), (cell.number() < 0 ? -step : step) / 2) / step * step);
      },
      call.number(0));
}

std::vector<Node*> conditions(const Call& call) {
  for (const Expr& argument : call.expr.arguments) {
    if (!argument.is_literal()) continue;
    throw argument.make_syntax_error(
        "a value alone is not a condition; for one of several, write status in (404, 500)");
  }
  std::vector<Node*> nodes;
  nodes.reserve(call.arguments.size());
  for (Node* argument : call.arguments) nodes.push_back(&call.compiler.as_condition(*argument));
  return nodes;
}

Node& all_hold(const Call& call) {
  return call.compiler.make_predicate([parts = conditions(call)](Selection& rows) {
    for (Node* part : parts) part->filter(rows);
  });
}

Node& none_holds(const Call& call) { return call.compiler.make_none_of(conditions(call)); }
Node& any_holds(const Call& call) { return call.compiler.make_none_of({&none_holds(call)}); }

// The one type that the arguments from `first` on can all have.
Type common_type(const Call& call, std::size_t first) {
  const std::span<Node* const> nodes = std::span(call.arguments).subspan(first);
  const auto some = [&](auto test) { return std::ranges::any_of(nodes, test); };
  if (!some([&](const Node* node) { return node->type != nodes[0]->type; })) return nodes[0]->type;
  const bool words = some([](const Node* node) {
    return node->type == Type::level || (node->constant && holds_text(node->type));
  });
  if (words || !some([](const Node* node) { return !holds_text(node->type); })) return Type::text;
  return some([](const Node* node) { return holds_time(node->type); }) ? Type::time : Type::loose;
}

Node& choose(const Call& call) {
  ExpressionCompiler& compiler = call.compiler;
  const Type type = common_type(call, 1);
  Node& condition = compiler.as_condition(*call.arguments[0]);
  Node& yes = compiler.as(type, *call.arguments[1]);
  Node& no = call.arguments.size() > 2 ? compiler.as(type, *call.arguments[2])
                                       : compiler.make_constant(type, Cell());
  return compiler.make_computed(type, [&](const Selection& rows, Column& out) {
    const Column& truths = condition.evaluate(rows);
    Selection part;
    for (const bool branch : {true, false}) {
      part.select(rows, [&](std::size_t row) { return truths[row].is_true() == branch; });
      const Column& cells = (branch ? yes : no).evaluate(part);
      for (const std::size_t row : part) out[row] = cells[row];
    }
  });
}

Node& coalesce(const Call& call) {
  const Type type = common_type(call, 0);
  std::vector<Node*> choices;
  choices.reserve(call.arguments.size());
  for (Node* argument : call.arguments) choices.push_back(&call.compiler.as(type, *argument));
  return call.compiler.make_coalesce(type, choices);
}

constexpr auto table = std::to_array<Function>({
    {"+", 2, 2, plus},
    {"-", 2, 2, minus},
    {"*", 2, 2, times},
    {"/", 2, 2, over},
    {"%", 2, 2, build_remainder},
    {"$", 1, 1, build_indexed_word},
    {"and", 2, any, all_hold},
    {"or", 2, any, any_holds},
    {"not", 1, 1, none_holds},
    {"round", 1, 2, build_round, "round(x, digits)",
     "rounded half away from zero, by default to a whole number"},
    {"abs", 1, 1, build_abs, "abs(x)", "the absolute value"},
    {"if", 2, 3, choose, "if(CONDITION, x, y)",
     "x where the condition holds, else y, or missing without one"},
    {"coalesce", 1, any, coalesce, "coalesce(x, y...)", "the first that is not missing"},
});

}  // namespace

Node& ExpressionCompiler::make_none_of(std::vector<Node*> conditions) {
  Node& node = make_predicate([conditions](Selection& rows) {
    for (Node* part : conditions) part->reject(rows);
  });
  if (conditions.size() == 1) node.decided_by = conditions[0];
  return node;
}

std::span<const Function> operator_functions() { return table; }

}  // namespace logcrunch
