// Builds a standard field from its origins: the first that has a value in a record applies.
#include <algorithm>
#include <utility>

#include "logcrunch/expr/durations.h"
#include "logcrunch/expr/field_resolver.h"
#include "logcrunch/expr/payload_time.h"
#include "logcrunch/expr/units.h"
#include "logcrunch/format/keyed.h"

namespace logcrunch {
namespace {

// A Signature whose fields are indices into RecordBatch::fields.
struct BoundSignature {
  std::vector<std::vector<std::size_t>> alternatives;

  template <class HasColumn>
  [[nodiscard]] bool is_satisfied(HasColumn has_column) const {
    return std::ranges::any_of(alternatives, [&](const std::vector<std::size_t>& columns) {
      return std::ranges::all_of(columns, has_column);
    });
  }
  [[nodiscard]] bool may_match(const RecordBatch& batch) const {
    return is_satisfied([&](std::size_t column) { return batch.fields[column].filled; });
  }
  [[nodiscard]] bool matches(const RecordBatch& batch, std::size_t row) const {
    return is_satisfied(
        [&](std::size_t column) { return has_key(batch.fields[column].cells[row]); });
  }
};

// Returns `value` for the records that have `signature`, and missing for the others.
Node& restrict_to_signature(ExpressionCompiler& compiler, Node& value,
                            const BoundSignature& signature) {
  const Evaluation& evaluation = compiler.evaluation;
  Node& node = compiler.make_borrowed(
      value.type,
      [&evaluation, &value, signature,
       out = std::make_shared<Column>()](const Selection& rows) -> const Column& {
        Selection matching_rows;
        matching_rows.select(
            rows, [&](std::size_t row) { return signature.matches(*evaluation.batch, row); });
        const Column& cells = value.evaluate(matching_rows);
        if (matching_rows.size() == rows.size()) return cells;
        for (const std::size_t row : rows) (*out)[row] = Cell();
        for (const std::size_t row : matching_rows) (*out)[row] = cells[row];
        return *out;
      });
  node.may_apply = [&evaluation, signature] { return signature.may_match(*evaluation.batch); };
  node.level_scale = value.level_scale;
  return node;
}

// Returns the request for the time of the envelope of `schema`, if it has one.
std::optional<std::string> find_envelope_time(const Schema& schema) {
  if (!schema.envelope) return std::nullopt;
  for (const Origin& origin : origins(*schema.envelope, "time")) {
    if (origin.own && origin.sampled) return make_envelope_request(origin.name);
  }
  return std::nullopt;
}

// `name` is that of an Origin.
bool is_key(const std::string& name, std::string_view key) {
  return is_similar_key(name, key) || name == make_variant_request(key);
}

bool is_timestamp_key(const std::string& name) {
  return std::ranges::any_of(timestamp_keys, [&](auto key) { return is_key(name, key); });
}

}  // namespace

Node& FieldResolver::resolve_standard_field(const std::string& name) {
  // A format's aliases may also define names of its own.
  const StandardField* field = find_standard_field(name);
  const Type type = field == nullptr ? Type::loose : field->type;
  if (schema_ == nullptr || std::ranges::contains(open_standard_fields_, name))
    return make_absent_field(type);
  open_standard_fields_.push_back(name);
  std::vector<Node*> choices;
  std::span<const LevelRange> level_scale;
  std::vector<std::pair<std::size_t, Node*>> time_keys;  // Each index in `choices`, with its text.
  std::vector<Node*> timestamps;
  for (const Origin& origin : origins(*schema_, name)) {
    if (!origin.own && (std::ranges::contains(open_standard_fields_, origin.name) ||
                        (!schema_->open && !shows(*schema_, origin.name)))) {
      continue;
    }
    choices.push_back(&resolve_origin(origin, type));
    if (origin.sampled && level_scale.empty()) level_scale = choices.back()->level_scale;
    if (type != Type::time || !origin.is_unconverted()) continue;
    if (parse_envelope_request(origin.name) || is_timestamp_key(origin.name)) {
      timestamps.push_back(choices.back());
    } else if (is_key(origin.name, "time") && (schema_->open || schema_->table)) {
      time_keys.emplace_back(choices.size() - 1, &resolve_own_field(origin.name));
    }
  }
  for (const auto& [index, text] : time_keys) {
    if (timestamps.empty()) break;
    const std::optional<std::string> request = find_envelope_time(*schema_);
    choices[index] = &exclude_elapsed_time(compiler_, *choices[index], *text, timestamps,
                                           request ? &resolve_own_field(*request) : nullptr);
  }
  open_standard_fields_.pop_back();
  if (choices.empty()) return make_absent_field(type);
  Node& node = compiler_.make_coalesce(type, choices);
  node.level_scale = level_scale;
  if (name == "status") node.list_rule = ListRule::last;
  return node;
}

Node& FieldResolver::resolve_origin(const Origin& origin, Type type) {
  const std::size_t column_count = current_use_.columns.size();
  const std::size_t probe_count = current_use_.probes.size();
  Node& source = origin.own ? resolve_own_field(origin.name) : resolve_standard_field(origin.name);
  Node* const outer_value = std::exchange(alias_value_, &source);
  Node& unconverted = origin.via == "_" ? source : compiler_.compile_builtin(origin.via);
  Node* value = &compiler_.as(type, unconverted);
  alias_value_ = outer_value;
  if (type == Type::time && !parse_envelope_request(origin.name)) {
    if (const std::optional<std::string> request = find_envelope_time(*schema_)) {
      value = &restrict_payload_time(compiler_, {*value, unconverted, origin.via},
                                     resolve_own_field(*request), has_input_zone_);
    }
  }

  BoundSignature signature;
  std::string key = "signature" + ExpressionCompiler::get_node_id(*value);
  for (const std::vector<std::string>& fields : origin.signature) {
    std::vector<std::size_t>& columns = signature.alternatives.emplace_back();
    for (const std::string& field : fields)
      key += " " + std::to_string(columns.emplace_back(request_column(field)));
    key += ",";
  }
  if (!origin.signature.empty()) {
    value = &compiler_.get_shared_node(
        key, [&]() -> Node& { return restrict_to_signature(compiler_, *value, signature); });
  }
  value->source_column = source.source_column;
  if ((origin.sampled && !origin.is_in_message()) || (origin.own && origin.signature.empty()))
    return *value;

  // The source columns alone do not prove that a record has the standard field.
  current_use_.columns.resize(column_count);
  current_use_.probes.resize(probe_count);
  current_use_.probes.emplace_back(
      [value, &evaluated = origin.own ? source : *value, signature](const RecordBatch& batch) {
        if (value->vacant()) return false;
        const Column& cells = evaluated.evaluate(batch.rows);
        return std::ranges::any_of(batch.rows, [&](std::size_t row) {
          return !cells[row].missing() &&
                 (signature.alternatives.empty() || signature.matches(batch, row));
        });
      });
  return *value;
}

// Gives a --let of a standard name that field's type, and `duration` its unit.
Node& FieldResolver::convert_defined_field(const Definition& definition, Node& value) {
  const StandardField* replaced = find_standard_field(definition.name);
  if (replaced == nullptr || replaced->type == Type::text || value.expand) return value;
  if (definition.name != "duration" || !holds_text(value.type))
    return compiler_.as(replaced->type, value);
  return compiler_.get_shared_node(
      "duration" + ExpressionCompiler::get_node_id(value), [&]() -> Node& {
        if (const std::optional<Number> scale = get_duration_unit(compiler_, definition.expr))
          return make_scaled(compiler_, value, *scale);
        return make_inferred_seconds(compiler_, value, {definition.expr.spelling()});
      });
}

}  // namespace logcrunch
