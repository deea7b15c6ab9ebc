#include "logcrunch/expr/compiler.h"

#include <algorithm>
#include <utility>

#include "logcrunch/aggregate/aggregate_function.h"
#include "logcrunch/core/limits.h"
#include "logcrunch/expr/condition_rewriter.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/expr/synopses.h"
#include "logcrunch/expr/units.h"

namespace logcrunch {
namespace {

const Function& get_called_function(const Expr& expr, bool allows_internal) {
  const Function* function = find_function(expr.name);
  if (function == nullptr ||
      (function->usage.empty() && !allows_internal &&
       std::ranges::count(operator_functions(), expr.name, &Function::name) == 0)) {
    if (find_aggregate(expr.name)) {
      throw expr.make_syntax_error(
          expr.name +
          "() is an aggregate, so it belongs in `stats` before 'by', or in "
          "--having, and not inside another");
    }
    std::vector<std::string> names;
    for (const auto& synopses : {function_synopses(), aggregate_synopses()}) {
      for (const Synopsis& synopsis : synopses) names.push_back(synopsis.name);
    }
    throw expr.make_syntax_error(
        "there is no function '" + expr.name + "'" +
        (expr.name == "mean" ? "; did you mean 'avg'?" : suggest_name(expr.name, names)));
  }
  if (expr.arguments.size() < function->least || expr.arguments.size() > function->most) {
    throw expr.make_syntax_error("wrong number of arguments; write " +
                                 std::string(function->usage));
  }
  return *function;
}

// In `duration_ms + 1s` and `bucket(duration_ms, 1s)`, the literal means 1000.
void convert_unit_literals(Call& call) {
  const Expr& expr = call.expr;
  const bool is_bucket = expr.name == "bucket";
  if (!is_bucket && (expr.name.size() != 1 || !std::string_view("+-/%").contains(expr.name)))
    return;
  for (std::size_t index = 0; index < 2; ++index) {
    const Expr& literal = expr.arguments[index];
    const Expr& operand = expr.arguments[1 - index];
    if (operand.is_literal() || !parse_unit_literal(literal) ||
        (literal.form != Expr::Form::number && !is_bucket)) {
      continue;
    }
    // A quotient of different dimensions is a rate.
    if (expr.name == "/" &&
        !(parse_duration(literal.name) && get_duration_unit(call.compiler, operand))) {
      continue;
    }
    call.arguments[index] = &call.compiler.make_constant(
        Type::number,
        Cell(convert_unit_literal(call.compiler, operand, *call.arguments[1 - index], literal)));
  }
}

}  // namespace

ExpressionCompiler::ExpressionCompiler(const ExpressionContext& context) : context_(context) {
  evaluation.zone = context.zone;
}

Node& ExpressionCompiler::add_node(std::unique_ptr<Node> node) {
  requirements.uses_time = requirements.uses_time || holds_time(node->type);
  return *nodes_.emplace_back(std::move(node));
}

std::string ExpressionCompiler::get_node_id(const Node& node) {
  return " " + std::to_string(reinterpret_cast<std::uintptr_t>(&node));
}

Node& ExpressionCompiler::get_shared_node(const std::string& key,
                                          const std::function<Node&()>& make_node) {
  if (const auto found = shared_nodes_.find(key); found != shared_nodes_.end()) {
    found->second->shared = true;
    return *found->second;
  }
  Node& node = make_node();
  shared_nodes_[key] = &node;
  return node;
}

Node& ExpressionCompiler::make_constant(Type type, Cell value) {
  const std::string key = value.missing() ? ""
                                          : "=" + (holds_text(type) ? std::string(value.text())
                                                                    : number_text(value.number()));
  Node*& node = shared_nodes_["constant " + std::string(type_name(type)) + key];
  if (node != nullptr) return *node;
  if (holds_text(type) && !value.missing()) value = constants_.keep(value.text());
  const auto cells = std::make_shared<Column>();
  cells->fill(value);
  node = &make_borrowed(type, [cells](const Selection&) -> const Column& { return *cells; });
  node->constant = value;
  return *node;
}

Node& ExpressionCompiler::make_coalesce(Type type, const std::vector<Node*>& choices) {
  if (choices.size() == 1) return *choices[0];
  std::string key = "coalesce";
  for (const Node* choice : choices) key += get_node_id(*choice);
  return get_shared_node(key, [&]() -> Node& {
    Node& node = make_borrowed(
        type, [choices, out = std::make_shared<Column>()](const Selection& rows) -> const Column& {
          static const Column missing_cells{};
          Selection remaining_rows = rows;
          for (Node* choice : choices) {
            if (choice->vacant()) continue;
            const Column& cells = choice->evaluate(remaining_rows);
            const auto is_missing = [&](std::size_t row) { return cells[row].missing(); };
            const auto missing_count =
                static_cast<std::size_t>(std::ranges::count_if(remaining_rows, is_missing));
            if (missing_count == remaining_rows.size()) continue;
            if (missing_count == 0 && remaining_rows.size() == rows.size()) return cells;
            for (const std::size_t row : remaining_rows) (*out)[row] = cells[row];
            if (missing_count == 0) return *out;
            remaining_rows.select(remaining_rows, is_missing);
          }
          if (remaining_rows.size() == rows.size()) return missing_cells;
          for (const std::size_t row : remaining_rows) (*out)[row] = Cell();
          return *out;
        });
    node.may_apply = [choices] { return !std::ranges::all_of(choices, &Node::vacant); };
    return node;
  });
}

Node& ExpressionCompiler::make_memoized(Node& input, std::function<Cell(Cell, Arena&)> function) {
  struct Memo {
    KeyTable table{sizeof(Cell)};  // A new answer points nowhere.
    Arena text;
    std::uint64_t batch_number = 0;
  };
  constexpr std::size_t max_bytes = std::size_t{16} << 20;
  Node& node =
      make_computed(Type::text, [this, &input, function = std::move(function), memo = Memo()](
                                    const Selection& rows, Column& out) mutable {
        // It starts afresh when it is full, but not while this batch may still hold its text.
        if (std::exchange(memo.batch_number, evaluation.batch_number) != evaluation.batch_number &&
            memo.table.bytes() > max_bytes) {
          memo = {.batch_number = evaluation.batch_number};
        }
        const Column& cells = input.evaluate(rows);
        States states;
        memo.table.locate(cells, rows, states);
        for (const std::size_t row : rows) {
          Cell& result = *reinterpret_cast<Cell*>(states[row]);
          if (result.data() == nullptr) [[unlikely]] {
            const Cell value = cells[row].missing() ? Cell() : function(cells[row], get_scratch());
            result = value.missing() ? Cell() : memo.text.keep(value.text());
          }
          out[row] = result;
        }
      });
  node.source_column = input.source_column;
  node.decided_by = &input;
  return node;
}

Node& ExpressionCompiler::compile_value(const Expr& expr) {
  Node& node = compile_key(expr);
  if (node.expand)
    throw expr.make_syntax_error("this yields several values, so it can only be a key by itself");
  return node;
}

Node& ExpressionCompiler::compile_key(const Expr& expr) {
  // Definitions that refer to each other can multiply the size of a short query.
  constexpr std::size_t max_step_count = 100'000;
  if (++step_count_ > max_step_count || depth_ > 2 * limits::nesting)
    throw expr.make_syntax_error("the query is too large once its --let definitions are expanded");
  ++depth_;
  Node* node = resolver_->resolve_column(expr);
  if (node == nullptr) {
    node = expr.form == Expr::Form::call     ? &compile_call(expr)
           : expr.form == Expr::Form::number ? &make_constant(Type::number, Cell(expr.number))
                                             : &make_constant(Type::text, Cell(expr.name));
  }
  --depth_;
  return *node;
}

Node& ExpressionCompiler::compile_call(const Expr& expr) {
  if (const std::optional<Expr> rewritten = rewrite_condition(expr))
    return compile_call(*rewritten);
  if (is_comparison(expr)) return build_comparison(*this, expr);
  const Function& function = get_called_function(expr, is_in_builtin() || expr.is_internal);
  Call call{*this, expr, {}};
  for (const Expr& argument : expr.arguments) call.arguments.push_back(&compile_value(argument));
  convert_unit_literals(call);
  std::string key = expr.name + "()";
  for (const Node* argument : call.arguments) key += get_node_id(*argument);
  return get_shared_node(key, [&]() -> Node& { return function.build(call); });
}

Node& ExpressionCompiler::compile_builtin(std::string_view definition) {
  ++builtin_depth_;
  Node& node = compile_value(parse_expression(std::string(definition)));
  --builtin_depth_;
  return node;
}

Node& ExpressionCompiler::compile_user_definition(const Expr& expr) {
  const std::size_t outer_depth = std::exchange(builtin_depth_, 0);
  Node& node = compile_key(expr);
  builtin_depth_ = outer_depth;
  return node;
}

}  // namespace logcrunch
