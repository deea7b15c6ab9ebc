#include "logcrunch/expr/field_resolver.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/expr/enrichment_fields.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/expr/own_day.h"
#include "logcrunch/expr/units.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/keyed.h"
#include "logcrunch/format/structured_data.h"
#include "logcrunch/format/words.h"

namespace logcrunch {
namespace {

bool is_upstream_time(std::string_view name) {
  return name.starts_with("upstream_") && name.ends_with("_time");
}

// JSON logs give nginx's variables other names, such as "upstreamTime" and "urt".
ListRule get_list_rule(std::string_view field) {
  const std::string name = lower_ascii(field);
  const auto has_any = [&](std::string_view parts) {
    return std::ranges::any_of(split(parts, ' '), [&](auto part) { return name.contains(part); });
  };
  if (has_any("status")) return ListRule::last;
  const bool is_upstream = name.contains("upstream") || name.starts_with("ups");
  if (is_upstream && has_any("code")) return ListRule::last;
  return (is_upstream && has_any("time duration latency bytes length size")) || name == "urt" ||
                 name == "uct" || name == "uht"
             ? ListRule::sum
             : ListRule::none;
}

bool has_alias(const Schema* schema, std::string_view name) {
  return schema != nullptr && std::ranges::contains(schema->aliases, name, &Alias::standard);
}

}  // namespace

FieldResolver::FieldResolver(ExpressionCompiler& compiler, const Schema* schema)
    : compiler_(compiler), definitions_(compiler.get_context().definitions), schema_(schema) {
  compiler.set_resolver(*this);
}

Node* FieldResolver::resolve_column(const Expr& expr) {
  if (expr.form == Expr::Form::field) return &resolve_name(expr);
  if (expr.form == Expr::Form::own_field) return &resolve_parsed_field(expr);
  if (!expr.is_internal && !compiler_.is_in_builtin()) return nullptr;
  if (expr.is_call("field_override")) return &resolve_override(expr.arguments.at(0));
  if (expr.is_call("trailing_text")) return resolve_nested_sources().trailing_text;
  if (expr.is_call("message_or_line")) return &resolve_with_fallback("message", "line", expr);
  return expr.is_call("requester") ? &resolve_with_fallback("client", "host", expr) : nullptr;
}

Node& FieldResolver::resolve_name(const Expr& expr) {
  const std::string& name = expr.name;
  if (!open_standard_fields_.empty())
    return name == "_" ? *alias_value_ : resolve_standard_field(name);
  if (name == "duration") compiler_.requirements.unit_inferences.push_back(expr);
  if (Node* defined = resolve_definition(name)) return *defined;
  if (name == "line" || name == "$0") return resolve_line();
  if (name == "NF" || name.starts_with('$')) return resolve_word(expr);
  if (name == "file") {
    return compiler_.get_shared_node("file", [&]() -> Node& {
      return compiler_.make_computed(Type::text, [this](const Selection&, Column& out) {
        out.fill(compiler_.evaluation.file.path);
      });
    });
  }
  if (const EnrichmentField* field = find_enrichment_field(name))
    return resolve_enrichment_field(*field, expr);
  const DerivedField* derived = find_derived_field(name);
  return derived == nullptr ? resolve_parsed_field(expr) : resolve_derived_field(*derived, expr);
}

// A file's own `route` or `day` serves where there is nothing to derive one from.
Node& FieldResolver::resolve_derived_field(const DerivedField& derived, const Expr& expr) {
  compiler_.requirements.definitions.insert(expr.name);
  const std::string base(derived.base);
  if (base.empty()) return compiler_.compile_builtin(derived.definition);
  // A format may define the field itself, as the database logs do for `template`.
  if (has_alias(schema_, expr.name) && !definitions_.has_definition(base)) {
    Node& node = compiler_.as_text(resolve_parsed_field(expr));
    compiler_.requirements.uses.back().name = base;
    return node;
  }
  const bool lacks_base =
      schema_ != nullptr && !shows(*schema_, base) && !definitions_.has_definition(base);
  // Either field may appear after the sample. `template` always has a value, that of the line.
  const bool reads_both = lacks_base && schema_->open && expr.name != "template";
  const bool reads_own = reads_both || (lacks_base && has_own_field(*schema_, expr.name));
  std::vector<FieldUse>& uses = compiler_.requirements.uses;
  std::vector<Node*> choices;
  if (reads_both || !reads_own) {
    const std::string outer = std::exchange(required_by_, "'" + expr.name + "'");
    choices.push_back(&compiler_.compile_builtin(derived.definition));
    required_by_ = outer;
  }
  if (!reads_own) return *choices[0];
  const Type type = base != "time" ? Type::text : expr.name == "day" ? Type::day : Type::time;
  Node& own = resolve_parsed_field(expr);
  choices.push_back(type == Type::day ? &convert_to_day(compiler_, own) : &compiler_.as(type, own));
  uses.back().name = base;
  if (reads_both) {
    FieldUse& base_use = uses[uses.size() - 2];
    base_use.columns.append_range(uses.back().columns);
    uses.pop_back();
  }
  return compiler_.make_coalesce(type, choices);
}

// Inside its own definition, a name means what it did before.
Node* FieldResolver::resolve_definition(const std::string& name) {
  for (const Definition& definition : definitions_.get_definitions() | std::views::reverse) {
    if (definition.name != name || std::ranges::contains(open_definitions_, &definition)) continue;
    open_definitions_.push_back(&definition);
    Node* node = &compiler_.compile_user_definition(definition.expr);
    open_definitions_.pop_back();
    compiler_.requirements.definitions.insert(name + "=" + definition.expr.spelling());
    return &convert_defined_field(definition, *node);
  }
  return nullptr;
}

Node& FieldResolver::resolve_with_fallback(const std::string& first, const std::string& second,
                                           const Expr& reference) {
  const bool has_second = second == "line" || definitions_.has_definition(second) ||
                          (schema_ != nullptr && shows(*schema_, second));
  const bool is_sparse = schema_ != nullptr && is_only_in_message(*schema_, first);
  const bool use_first = definitions_.has_definition(first) || schema_ == nullptr ||
                         (shows(*schema_, first) && !is_sparse) || !has_second;
  Expr named = reference;
  named.form = Expr::Form::field;
  const std::size_t use_count = compiler_.requirements.uses.size();
  std::vector<Node*> choices;
  const auto add_choice = [&](const std::string& name) {
    named.name = name;
    choices.push_back(&compiler_.as_text(resolve_name(named)));
  };
  // In an open schema, `first` may appear after the sample.
  if (use_first || (schema_->open && !is_sparse)) add_choice(first);
  if (!use_first) add_choice(second);
  if (!definitions_.has_definition(first)) {
    for (FieldUse& use : compiler_.requirements.uses | std::views::drop(use_count))
      use.fallback = second;
  }
  return compiler_.make_coalesce(Type::text, choices);
}

Node& FieldResolver::resolve_line() {
  return compiler_.get_shared_node("line", [&]() -> Node& {
    return compiler_.make_borrowed(Type::text, [this](const Selection&) -> const Column& {
      return compiler_.evaluation.batch->records;
    });
  });
}

Node& FieldResolver::resolve_word(const Expr& expr) {
  const std::string& name = expr.name;
  std::size_t number = 0;
  const char* end = name.data() + name.size();
  if (name != "NF" && name != "$NF" &&
      (std::from_chars(name.data() + 1, end, number).ptr != end || number == 0)) {
    throw expr.make_syntax_error(
        "expected $0, $1, $2... or $NF; other fields are written without the $");
  }
  compiler_.requirements.uses_words = true;
  if (schema_ != nullptr && schema_->numbered) {
    const std::size_t count = schema_->fields.size();
    if (name == "NF")
      return compiler_.make_constant(Type::number, Cell(whole(static_cast<std::int64_t>(count))));
    if (name == "$NF") number = count;
    return number == 0 || number > count
               ? compiler_.as_text(make_absent_field(Type::loose))
               : compiler_.as_text(resolve_own_field(schema_->fields[number - 1]));
  }
  return compiler_.get_shared_node(name, [&]() -> Node& {
    Node& lines = resolve_line();
    WordSplitter splitter(compiler_.get_context().separator.value_or(" "));
    const bool counts = name == "NF";
    return compiler_.make_computed(counts ? Type::number : Type::text,
                                   [=, &lines](const Selection& rows, Column& out) mutable {
                                     if (counts)
                                       return splitter.count(lines.evaluate(rows), rows, out);
                                     if (number == 0)
                                       return splitter.cut_last(lines.evaluate(rows), rows, out);
                                     splitter.cut(lines.evaluate(rows), rows, number, out);
                                   });
  });
}

Node& FieldResolver::resolve_parsed_field(const Expr& expr) {
  const std::string& name = expr.name;
  const bool own = expr.form == Expr::Form::own_field;
  if (!open_standard_fields_.empty()) return resolve_own_field(name);
  current_use_ = {.name = name, .required_by = required_by_, .own = own, .reference = expr};
  Node* node = !own && (find_standard_field(name) != nullptr || has_alias(schema_, name))
                   ? &resolve_standard_field(name)
                   : &resolve_user_field(name);
  node = &add_nested_values(*node, get_list_rule(name));
  if (!own && is_upstream_time(name)) node = &compiler_.as_number(*node);
  node->may_be_array = schema_ != nullptr && schema_->json && holds_text(node->type);
  compiler_.requirements.uses.push_back(std::exchange(current_use_, {}));
  return *node;
}

Node& FieldResolver::resolve_user_field(const std::string& name) {
  Node& values = resolve_own_field(name);
  if (schema_ == nullptr || !schema_->json) return values;
  const std::size_t column = request_column(make_object_request(name));
  current_use_.probes.emplace_back(
      [column](const RecordBatch& batch) { return batch.fields[column].filled; });
  return compiler_.get_shared_node("with objects " + name, [&]() -> Node& {
    Node& node = compiler_.make_borrowed(
        Type::loose,
        [this, &values, column,
         out = std::make_shared<Column>()](const Selection& rows) -> const Column& {
          const FieldColumn& objects = compiler_.evaluation.batch->fields[column];
          const Column& cells = values.evaluate(rows);
          if (!objects.filled) return cells;
          for (const std::size_t row : rows)
            (*out)[row] = objects.cells[row].missing() ? cells[row] : objects.cells[row];
          return *out;
        });
    node.list_rule = values.list_rule;
    return node;
  });
}

std::size_t FieldResolver::request_column(const std::string& name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(requested_fields_, name) -
                                              requested_fields_.begin());
  if (index == requested_fields_.size()) requested_fields_.push_back(name);
  return index;
}

Node& FieldResolver::resolve_own_field(const std::string& name) {
  const std::optional<std::string> own = schema_ == nullptr ? std::nullopt : schema_->find(name);
  if (!own && schema_ != nullptr && schema_->find("structured_data") &&
      open_standard_fields_.empty()) {
    const std::size_t before = current_use_.columns.size();
    Node& elements = resolve_own_field("structured_data");
    if (!has_own_field(*schema_, name)) current_use_.columns.resize(before);
    return compiler_.make_map(
        Type::loose,
        [this, name](Cell cell) {
          return element_parameter(cell.text(), name, compiler_.get_scratch());
        },
        elements);
  }
  if (!own) return make_absent_field(Type::loose);
  const std::size_t index = request_column(*own);
  current_use_.columns.push_back(index);
  Node*& node = own_field_nodes_[*own];
  if (node == nullptr) {
    node = &compiler_.make_borrowed(Type::loose, [this, index](const Selection&) -> const Column& {
      return compiler_.evaluation.batch->fields[index].cells;
    });
    node->source_column = index;
    if (schema_->minus_one_is_missing && *own != "message") {
      node = &compiler_.make_map(
          Type::loose, [](Cell cell) { return is_minus_one(cell) ? Cell() : cell; }, *node);
    }
    node->list_rule = get_list_rule(*own);
  }
  return *node;
}

// Unlike a constant, it is not taken for a literal.
Node& FieldResolver::make_absent_field(Type type) {
  Node& missing = compiler_.make_constant(type, Cell());
  return compiler_.get_shared_node("absent" + compiler_.get_node_id(missing), [&]() -> Node& {
    return compiler_.make_borrowed(type, [&missing](const Selection& rows) -> const Column& {
      return missing.evaluate(rows);
    });
  });
}

FieldRequirements collect_requirements(const ExpressionContext& context, const Expr& expr) {
  ExpressionCompiler compiler(context);
  FieldResolver resolver(compiler, nullptr);
  compiler.compile_key(expr);
  return std::move(compiler.requirements);
}

}  // namespace logcrunch
