#include "logcrunch/commands/own_fields.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>

#include "logcrunch/expr/analysis_functions.h"
#include "logcrunch/expr/definitions.h"

namespace logcrunch {
namespace {

constexpr auto envelope_fields =
    std::to_array<std::string_view>({"container", "unit", "namespace", "pod", "stream"});
constexpr std::size_t max_category_count = 20;  // A number with more values is a measurement.
// Each column costs time for every record, so if a keyed format has more fields than this, the
// rarer ones are read as pairs.
constexpr std::size_t max_column_count = 32;
constexpr std::size_t max_records_per_value = 8;  // Of a field that is then still a column.

}  // namespace

// A small sample proves nothing, and a small log is cheap.
bool is_nearly_unique(std::uint64_t value_count, std::uint64_t distinct_count) {
  return value_count >= 100 && distinct_count * 10 > value_count * 9;
}

OwnFields classify_own_fields(const std::vector<FileProfile>& files) {
  OwnFields fields;
  std::map<std::string, std::size_t> value_counts;
  std::set<std::string> column_fields;  // Those of some format that has no pairs.
  std::set<std::string> common_fields;
  for (const FileProfile& file : files) {
    std::size_t record_count = 0;  // A lower bound.
    for (const FieldProfile& field : file.fields)
      record_count = std::max(record_count, field.value_count);
    const bool is_keyed = file.format_name.contains("json") || file.format_name.contains("logfmt");
    fields.has_keyed_format = fields.has_keyed_format || is_keyed;
    for (const FieldProfile& field : file.fields) {
      const bool is_envelope_field = std::ranges::contains(envelope_fields, field.name);
      if ((field.is_standard && !is_envelope_field) || field.is_aliased || holds_time(field.type) ||
          field.name == "line" || field.name == "NF" || field.name.starts_with('$')) {
        if (find_derived_field(field.name) == nullptr) fields.others.insert(field.name);
      } else if (is_nearly_unique(field.value_count, field.distinct_count)) {
        fields.ids.insert(field.name);
      } else {
        value_counts[field.name] += field.value_count;
        if (!is_keyed || is_envelope_field) column_fields.insert(field.name);
        // Pairs have no arrays.
        if (field.value_count * max_records_per_value >= record_count ||
            field.example.starts_with('['))
          common_fields.insert(field.name);
        if (field.type == Type::number && field.distinct_count > max_category_count)
          fields.measurements.insert(field.name);
      }
    }
  }
  std::vector<std::string> names(std::from_range, value_counts | std::views::keys);
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return value_counts[name]; });
  for (std::string& name : names) {
    const bool is_common =
        names.size() <= max_column_count ||
        (common_fields.contains(name) && fields.descriptive.size() < max_column_count);
    if (!fields.ids.contains(name) && (is_common || column_fields.contains(name)))
      fields.descriptive.push_back(std::move(name));
  }
  return fields;
}

std::vector<std::vector<Expr>> make_own_field_sources(const OwnFields& fields,
                                                      const std::set<std::string>& excluded) {
  std::vector<std::vector<Expr>> sources;
  for (const std::string& name : fields.descriptive) {
    if (!excluded.contains(name)) sources.push_back({make_text(name), parse_expression(name)});
  }
  if (!fields.has_keyed_format) return sources;
  std::vector<Expr> unread_fields;
  for (const auto* names : {&fields.ids, &fields.others, &excluded}) {
    for (const std::string& name : *names) unread_fields.push_back(parse_expression(name));
  }
  sources.push_back({make_text(other_pairs_field), make_other_pairs(std::move(unread_fields))});
  return sources;
}

}  // namespace logcrunch
