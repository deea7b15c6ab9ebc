#include "logcrunch/exec/record_renderer.h"

#include <algorithm>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/core/unique_names.h"
#include "logcrunch/exec/file_profile.h"
#include "logcrunch/expr/expr_builder.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/keyed.h"

namespace logcrunch {
namespace {

// The keys of these formats vary by record, so they are read from each record's text.
bool is_json(const RecordFormat& format) { return format.name == "json"; }
bool is_logfmt(const RecordFormat& format) { return format.name == "logfmt"; }

// Returns whether `name` is an internal field that holds the unparsed text of `time`.
bool is_time_source(const RecordFormat& format, std::string_view name) {
  return name.contains("time_text") &&
         std::ranges::contains(format.aliases, "time_text", &Alias::names);
}

// A table keeps its own column names. Derived fields are left out.
std::vector<Expr> list_member_fields(const RecordFormat& format) {
  if (!format.reader) return {make_field("line")};
  std::vector<Expr> fields;
  const bool has_varying_keys = is_json(format) || is_logfmt(format);
  if (has_varying_keys && !format.envelope) return fields;
  if (format.table && !format.directed) {
    for (const std::string& name : format.fields) fields.push_back({Expr::Form::own_field, name});
    return fields;
  }
  for (const std::string& name : list_field_names(has_varying_keys ? *format.envelope : format)) {
    if (is_time_source(format, name)) continue;
    Expr field = parse_expression(name);
    // The payload stands for the envelope's message, and its own keys win.
    if (has_varying_keys &&
        (field.name == "message" || std::ranges::contains(format.fields, field.name)))
      continue;
    const bool is_derived = field.form == Expr::Form::field && find_derived_field(name) != nullptr;
    if (!is_derived || has_own_field(format, name)) fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace

Node& RowEvaluator::add_expression(ExpressionCompiler& compiler, const Expr& expr) {
  columns_.emplace_back();
  cells_.emplace_back();
  return *nodes_.emplace_back(&compiler.compile_value(expr));
}

void RowEvaluator::evaluate_rows(const Selection& rows) {
  for (std::size_t index = 0; index < nodes_.size(); ++index)
    columns_[index] = &nodes_[index]->evaluate(rows);
}

NestedMembers::NestedMembers(ExpressionCompiler& compiler, const RecordFormat& format,
                             std::span<const Heading> members)
    : has_trailing_text_(may_have_trailing_text(format)) {
  for (const Heading& member : members) member_names_.insert(member.name);
  if (has_trailing_text_)
    sources_.add_expression(compiler, make_internal_call("trailing_text", {}));
  if (shows(format, "message")) sources_.add_expression(compiler, make_field("message"));
  has_duration_ = has_trailing_text_ && !member_names_.contains("duration");
  if (has_duration_) sources_.add_expression(compiler, make_field("duration"));
}

void NestedMembers::collect_members(std::size_t row, Arena& arena, std::vector<Heading>& headings,
                                    std::vector<Cell>& values) {
  row_names_.clear();
  const auto add_member = [&](std::string name, Type type, Cell value) {
    if (member_names_.contains(name) || !row_names_.insert(name).second) return;
    headings.push_back({std::move(name), type});
    values.push_back(value);
  };
  const std::span<const Cell> cells = sources_.get_row(row);
  if (has_duration_ && !cells.back().missing()) add_member("duration", Type::number, cells.back());
  for (std::size_t index = 0; index < cells.size() - (has_duration_ ? 1 : 0); ++index) {
    const bool is_trailing_text = has_trailing_text_ && index == 0;
    reader_->visit_values(cells[index].text(), arena, [&](std::string_view name, Cell value) {
      add_member(std::string(name), Type::loose,
                 value.unless(is_trailing_text && value.text() == "-"));
    });
  }
}

RecordRenderer::RecordRenderer(std::span<const Term> projection, const ListingOptions& options,
                               const RowSink& output, ExpressionCompiler& compiler,
                               const RecordFormat& format)
    : options_(options),
      output_(output),
      evaluation_(compiler.evaluation),
      format_(format),
      has_projection_(!projection.empty()),
      is_verbatim_(!has_projection_ && !options.render_members && !options.prefixes_file_name) {
  for (const Term& column : projection) values_.add_expression(compiler, column.expr);
  if (has_projection_ || !options.render_members) return;
  std::vector<Expr> fields = list_member_fields(format);
  for (const Definition& definition : compiler.get_context().definitions.get_definitions()) {
    std::erase_if(fields, [&](const Expr& field) { return field.name == definition.name; });
    fields.push_back(make_field(definition.name));
  }
  if (options.prefixes_file_name) fields.push_back(make_field("file"));
  UniqueNames names;
  for (const Expr& field : fields)
    members_.push_back({names.add_name(field.name), values_.add_expression(compiler, field).type});
  if (!is_json(format) && !is_logfmt(format) && !format.table && may_have_nested_fields(format))
    nested_members_.emplace(compiler, format, members_);
}

void RecordRenderer::append_row(std::size_t row, bool is_selected, std::string& out) {
  if (has_projection_) return output_.render(values_.get_row(row), evaluation_.zone, out);
  if (options_.render_members) return append_object(row, out);
  if (options_.prefixes_file_name) {
    const std::string_view path = evaluation_.file.path.text();
    append_printable(out, path == "-" ? "(standard input)" : path);
    out += is_selected ? ':' : '-';
  }
  out.append(evaluation_.batch->records[row].text()) += '\n';
}

// The members of --let and -H come last, so they win over a key of the same name in the record.
void RecordRenderer::append_object(std::size_t row, std::string& out) {
  out += '{';
  const std::size_t start = out.size();
  const std::string_view payload = evaluation_.batch->get_payload(row).text();
  if (is_json(format_)) {
    out += trim(payload.substr(0, payload.rfind('}')).substr(payload.find('{') + 1));
    // In valid JSON these are white space.
    std::ranges::replace_if(
        std::span(out).subspan(start), [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  } else if (is_logfmt(format_)) {
    append_pairs(payload, out);
  }
  if (out.size() > start && !members_.empty()) out += ',';
  options_.render_members(members_, values_.get_row(row), evaluation_.zone, out);
  if (nested_members_) append_nested_members(row, out);
  out += "}\n";
}

void RecordRenderer::append_nested_members(std::size_t row, std::string& out) {
  pair_headings_.clear();
  pair_values_.clear();
  nested_members_->collect_members(row, evaluation_.batch->scratch, pair_headings_, pair_values_);
  if (pair_values_.empty()) return;
  out += ',';
  options_.render_members(pair_headings_, pair_values_, evaluation_.zone, out);
}

void RecordRenderer::append_pairs(std::string_view payload, std::string& out) {
  pair_values_.clear();
  visit_logfmt_pairs(payload, evaluation_.batch->scratch, [this](std::string_view key, Cell value) {
    if (pair_values_.size() == pair_headings_.size()) pair_headings_.push_back({"", Type::loose});
    pair_headings_[pair_values_.size()].name = key;
    pair_values_.push_back(value);
  });
  options_.render_members(std::span(pair_headings_).first(pair_values_.size()), pair_values_,
                          evaluation_.zone, out);
}

}  // namespace logcrunch
