#include "logcrunch/exec/file_profile.h"

#include <algorithm>
#include <set>
#include <utility>

#include "logcrunch/exec/nested_profile.h"
#include "logcrunch/expr/enrichment_fields.h"
#include "logcrunch/expr/file_context.h"
#include "logcrunch/expr/sample_scan.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/layered_format.h"

namespace logcrunch {
namespace {

void visit_sample(SampleScan& sample, const ScanSpec& scan, ChunkSource& source,
                  const std::function<void(const RecordBatch&)>& visit) {
  Arena arena;
  FileContext file = make_file_context(sample.format, source.get_sample(),
                                       sample.compiler.requirements, scan.context);
  file.path = arena.keep(source.get_name());
  file.time = make_time_context(*sample.format.record_format, scan.input.zone, scan.input.year,
                                source.get_modification_time());
  sample.visit_batches(source.get_sample(), std::move(file), visit);
}

struct Candidate {
  FieldProfile profile;
  Node* text;
  std::vector<FieldUse> uses;
  bool is_present = false;
  std::set<std::string, std::less<>> values;
};

// Returns the type that all the sampled values of an own field have.
Type infer_type(const std::set<std::string, std::less<>>& values) {
  const auto number_count = static_cast<std::size_t>(std::ranges::count_if(
      values, [](const std::string& value) { return parse_number(value).has_value(); }));
  if (number_count == 0) return Type::text;
  return number_count == values.size() ? Type::number : Type::loose;
}

// `names` has the standard fields first, so an own field is seen after any alias of it.
std::vector<Candidate> compile_candidates(const std::vector<std::string>& names, SampleScan& scan) {
  ExpressionCompiler& compiler = scan.compiler;
  std::vector<Candidate> candidates;
  std::set<std::size_t> aliased_columns;
  for (const std::string& name : names) {
    const std::size_t earlier_use_count = compiler.requirements.uses.size();
    Node& node = compiler.compile_key(parse_expression(name));
    Candidate& candidate =
        candidates.emplace_back(FieldProfile{name, node.type}, &compiler.as_text(node));
    candidate.uses.assign_range(std::span(compiler.requirements.uses).subspan(earlier_use_count));
    FieldProfile& profile = candidate.profile;
    profile.is_standard = find_derived_field(name) != nullptr ||
                          find_standard_field(name) != nullptr ||
                          (find_enrichment_field(name) != nullptr &&
                           !has_own_field(*scan.format.record_format, name));
    // The own field that would replace an enrichment field need not occur.
    if (profile.is_standard && find_enrichment_field(name) != nullptr) {
      std::erase_if(candidate.uses, [&](const FieldUse& use) { return use.name == name; });
      profile.type = name == "asset" ? Type::boolean : profile.type;
    }
    for (const FieldUse& use : candidate.uses) {
      if (profile.is_standard) {
        aliased_columns.insert_range(use.columns);
      } else if (use.columns.size() == 1 && quoted_name(use.name).ends_with(name.substr(1))) {
        profile.is_aliased =
            aliased_columns.contains(use.columns[0]) &&
            scan.resolver.get_requested_fields()[use.columns[0]] != "structured_data";
      }
    }
  }
  return candidates;
}

void sample_values(Candidate& candidate, const RecordBatch& batch) {
  candidate.is_present =
      candidate.is_present || std::ranges::all_of(candidate.uses, [&](const FieldUse& use) {
        return batch_has_field(use, batch);
      });
  const Column& cells = candidate.text->evaluate(batch.rows);
  for (const std::size_t row : batch.rows) {
    if (cells[row].missing()) continue;
    if (candidate.profile.example.empty()) candidate.profile.example = cells[row].text();
    ++candidate.profile.value_count;
    candidate.values.emplace(cells[row].text());
  }
}

}  // namespace

std::vector<std::string> list_field_names(const Schema& schema) {
  std::vector<std::string> names;
  for (const StandardField& field : standard_fields()) {
    if (shows(schema, field.name)) names.emplace_back(field.name);
  }
  for (const DerivedField& field : get_derived_fields()) {
    if (shows(schema, field.base)) names.emplace_back(field.name);
  }
  const std::size_t standard_count = names.size();
  for (const auto* own_names : {&schema.fields, &schema.parameters}) {
    for (const std::string& name : *own_names) {
      const bool is_standard = find_standard_field(name) != nullptr;
      const bool is_reserved = is_standard || find_derived_field(name) != nullptr ||
                               name == "line" || name == "file" || name == "NF";
      const bool is_listed = std::ranges::contains(std::span(names).first(standard_count), name);
      if ((is_listed && (schema.standard || is_standard)) || name.contains('`')) continue;
      names.push_back(is_reserved ? "`" + name + "`" : quoted_name(name));
    }
  }
  if (!schema.envelope) return names;
  for (std::string& name : list_field_names(*schema.envelope)) {
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

namespace {

std::vector<FieldProfile> profile_layer(const ScanSpec& scan, ChunkSource& source,
                                        const FileFormat& format) {
  const RecordFormat& record_format = *format.record_format;
  std::vector<std::string> names = list_field_names(record_format);
  for (const EnrichmentField& field : get_enrichment_fields()) {
    if (shows(record_format, field.base) && !std::ranges::contains(names, field.name) &&
        field.is_computable(scan.context)) {
      names.emplace_back(field.name);
    }
  }
  append_nested_field_names(source, format, names);
  for (const Definition& definition : scan.context.definitions.get_definitions()) {
    if (!std::ranges::contains(names, definition.name)) names.push_back(definition.name);
  }
  if (!record_format.reader) names.insert(names.end(), {"line", "template", "NF", "$1", "$NF"});
  SampleScan sample(scan.context, format);
  std::vector<Candidate> candidates = compile_candidates(names, sample);
  visit_sample(sample, scan, source, [&](const RecordBatch& batch) {
    for (Candidate& candidate : candidates) sample_values(candidate, batch);
  });
  std::vector<FieldProfile> profiles;
  for (Candidate& candidate : candidates) {
    FieldProfile& profile = candidate.profile;
    profile.distinct_count = candidate.values.size();
    if (profile.type == Type::loose && !candidate.values.empty())
      profile.type = infer_type(candidate.values);
    if (candidate.is_present || record_format.table) profiles.push_back(std::move(profile));
  }
  return profiles;
}

// Returns the name of the layer that gives the field `name` to the records of `format`.
std::string find_layer_name(const RecordFormat& format, const std::string& name) {
  if (!format.envelope) return format.name;
  Schema payload = format;
  payload.envelope.reset();
  const bool is_from_envelope = std::ranges::contains(list_field_names(*format.envelope), name) &&
                                !std::ranges::contains(list_field_names(payload), name);
  return is_from_envelope ? "" : format.name;
}

}  // namespace

std::vector<FieldProfile> profile_fields(const ScanSpec& scan, ChunkSource& source,
                                         const FileFormat& format) {
  if (!format.record_format->layered) return profile_layer(scan, source, format);
  if (format.record_format->layered->is_uniform())
    return profile_layer(scan, source, list_layers(format).back());
  // The envelope's own layer comes last, so that a payload's field is attributed to its format.
  std::vector<FileFormat> layers = list_layers(format);
  std::ranges::rotate(layers, layers.begin() + 1);
  std::vector<FieldProfile> merged;
  for (const FileFormat& layer : layers) {
    if (!layer.record_format->reader) continue;
    for (FieldProfile& field : profile_layer(scan, source, layer)) {
      field.layer_name = find_layer_name(*layer.record_format, field.name);
      if (field.layer_name.empty()) field.layer_name = format.record_format->name;
      const auto known = std::ranges::find(merged, field.name, &FieldProfile::name);
      if (known == merged.end()) {
        merged.push_back(std::move(field));
      } else if (known->example.empty()) {
        *known = std::move(field);
      } else {
        known->value_count += field.value_count;
        known->distinct_count = std::max(known->distinct_count, field.distinct_count);
      }
    }
  }
  // The envelope's fields come first, as they do in a line.
  std::ranges::stable_partition(merged, [&](const FieldProfile& field) {
    return field.layer_name == format.record_format->name;
  });
  return merged;
}

std::optional<std::vector<std::string>> find_fields_in_sample(const std::vector<FieldUse>& uses,
                                                              ChunkSource& source,
                                                              const FileFormat& format) {
  const ScanSpec scan;
  SampleScan sample(scan.context, format);
  for (const FieldUse& use : uses) {
    sample.compiler.compile_value({.form = use.own ? Expr::Form::own_field : Expr::Form::field,
                                   .name = use.name,
                                   .source = may_be_nested(use) ? use.reference.source : nullptr});
    if (find_enrichment_field(use.name) != nullptr && !use.fallback.empty())
      sample.compiler.compile_value({.name = use.fallback});
  }
  std::optional<std::vector<std::string>> names;
  visit_sample(sample, scan, source, [&](const RecordBatch& batch) {
    if (batch.rows.empty()) return;
    if (!names) names.emplace();
    for (const FieldUse& use : sample.compiler.requirements.uses) {
      if (batch_has_field(use, batch)) names->push_back(use.name);
    }
  });
  return names;
}

}  // namespace logcrunch
