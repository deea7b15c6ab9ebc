#include "logcrunch/exec/field_validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/exec/file_profile.h"
#include "logcrunch/expr/enrichment_fields.h"
#include "logcrunch/format/aliases.h"
#include "logcrunch/format/layer_detection.h"
#include "logcrunch/format/layered_format.h"
#include "logcrunch/format/nested_fields.h"

namespace logcrunch {
namespace {

constexpr const char* unused_separator_error =
    "-F has no effect: the query has no $N, and no input is a table";

bool is_time(const FieldUse& use) { return use.name == "time" && !use.own; }

bool has_field(const RecordFormat& format, const FieldUse& use) {
  return any_layer(format, [&](const RecordFormat& layer) { return provides_field(layer, use); });
}

// Returns whether a format that first occurs after the sample of `source` may have the field.
bool may_have_late_field(const RecordFormat& format, const FieldUse& use,
                         const ChunkSource& source) {
  return format.layered && !source.is_sample_complete() &&
         std::ranges::any_of(format.layered->generic_formats, [&](const BuiltinFormat* builtin) {
           const std::shared_ptr<const RecordFormat> layer = builtin->make_format({});
           return !layer->open && provides_field(*layer, use);
         });
}

// Such a file may be a log whose format was not recognized, so skipping it may lose records.
bool is_unstructured(const RecordFormat& format) {
  return format.name == "text" || is_fallback_format(format);
}

}  // namespace

FieldValidator::FieldValidator(InputSet& inputs, const ScanSpec& scan, FieldRequirements required,
                               const std::vector<FieldUse>& output_uses)
    : inputs_(inputs),
      scan_(scan),
      required_(std::move(required)),
      selecting_uses_(required_.uses) {
  if (!std::ranges::all_of(selecting_uses_, is_time)) std::erase_if(selecting_uses_, is_time);
  if (scan.input.prefers_web_logs || std::ranges::any_of(selecting_uses_, is_request_field))
    inputs.enable_request_search();
  if ((!selecting_uses_.empty() || scan.input.prefers_web_logs) && inputs.has_several_inputs())
    sample_inputs();
  request_filter_.emplace(scan, selecting_uses_, output_uses, has_web_log_);
}

void FieldValidator::sample_inputs() {
  const bool may_be_web_query = std::ranges::any_of(selecting_uses_, is_request_field);
  inputs_.visit_inputs([&](ChunkSource& source, const std::optional<FileFormat>& format) {
    if (!format) {
      has_partial_ = has_partial_ || !matching_format_;
      return scan_.input.prefers_web_logs;
    }
    const RecordFormat& record_format = *format->record_format;
    const std::vector<std::string> nested_names = list_nested_fields(source, *format);
    has_web_log_ = has_web_layer(record_format);
    is_web_query_ =
        has_web_log_ && may_be_web_query &&
        std::ranges::all_of(selecting_uses_, [&](const FieldUse& use) {
          return has_field(record_format, use) || std::ranges::contains(nested_names, use.name);
        });
    if (!matching_format_ && (has_selecting_field(record_format) || !nested_names.empty()))
      matching_format_ = record_format.name;
    if (scan_.input.prefers_web_logs) return !has_web_log_;
    return !matching_format_ || (may_be_web_query && !is_web_query_ && !record_format.open);
  });
}

std::vector<std::string> FieldValidator::list_nested_fields(ChunkSource& source,
                                                            const FileFormat& format) const {
  std::vector<std::string> names;
  for (const FileFormat& layer : list_layers(format))
    names.append_range(find_selecting_nested_fields(selecting_uses_, source, layer));
  return names;
}

bool FieldValidator::has_selecting_field(const RecordFormat& format) const {
  return std::ranges::any_of(selecting_uses_,
                             [&](const FieldUse& use) { return has_field(format, use); });
}

std::string FieldValidator::find_skip_reason(ChunkSource& source,
                                             const FileFormat& file_format) const {
  const RecordFormat& format = *file_format.record_format;
  // A container's requests may all follow the sample. RequestFilter rejects its other records.
  if (has_generic_layers(format) && !format.layered->envelope->is_system_log &&
      (scan_.input.prefers_web_logs || matching_format_ == format.name)) {
    return "";
  }
  if (!has_web_layer(format) && ((scan_.input.prefers_web_logs && has_web_log_) ||
                                 (is_web_query_ && is_server_error_log(format)))) {
    return "is not an access log";
  }
  if ((!matching_format_ && !has_partial_) || selecting_uses_.empty() ||
      has_selecting_field(format) || !list_nested_fields(source, file_format).empty()) {
    return "";
  }
  // A field may first occur late in a JSON file, so one is skipped only in favor of another format.
  if (format.open && (has_partial_ || matching_format_ == format.name)) return "";
  // So may a nested field.
  if (!format.table && matching_format_ == format.name && may_have_nested_fields(format)) return "";
  return "has no '" + printable(selecting_uses_[0].name) + "'";
}

bool FieldValidator::admit_file(ChunkSource& source, const FileFormat& file_format) {
  const RecordFormat& format = *file_format.record_format;
  if (source.get_sample().find_first_not_of(" \t\r\n") == std::string_view::npos) return true;
  if (const std::string reason = find_skip_reason(source, file_format); !reason.empty()) {
    inputs_.reporter.report_loss(fmt::format("{}: skipped, as its format ({}) {}",
                                             source.get_name(), describe_layers(format), reason),
                                 scan_.input.strict && is_unstructured(format));
    return false;
  }
  add_format(file_format.record_format);
  request_filter_->check_sample(format, source.get_sample(), source.get_name());
  const std::vector<FileFormat> layers = list_layers(file_format);
  for (const FileFormat& layer : layers) nested_hints_.add_file(required_.uses, source, layer);
  const bool is_only_input = inputs_.is_only_input(source);
  if (is_only_input && scan_.context.separator && !required_.uses_words && !format.table)
    throw Error(unused_separator_error);
  const auto absent_use = std::ranges::find_if(required_.uses, [&](const FieldUse& use) {
    return is_only_input && !use.own && !format.open && !format.directed &&
           !has_generic_layers(format) && !has_field(format, use) &&
           !may_have_late_field(format, use, source) &&
           std::ranges::none_of(layers, [&](const FileFormat& layer) {
             return layer.record_format->open || may_have_nested_field(use, source, layer);
           });
  });
  // The scan sees only the records that match the patterns, so the sample represents the others.
  const std::set<std::string> seen_fields = get_seen_fields();
  const bool needs_sample =
      scan_.filter.patterns && std::ranges::any_of(required_.uses, [&](const FieldUse& use) {
        return !seen_fields.contains(use.name);
      });
  if (absent_use == required_.uses.end() && !needs_sample) return true;
  for (const FileFormat& layer : layers) {
    const auto names = find_fields_in_sample(required_.uses, source, layer);
    if (!names) continue;
    if (absent_use != required_.uses.end()) throw make_unknown_field_error(*absent_use);
    for (const std::string& name : *names) add_seen_field(name);
  }
  return true;
}

void FieldValidator::add_format(const std::shared_ptr<const RecordFormat>& format) {
  const std::scoped_lock lock(mutex_);
  if (!std::ranges::contains(formats_, format)) formats_.push_back(format);
}

void FieldValidator::add_seen_field(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  seen_fields_.insert(name);
}

std::set<std::string> FieldValidator::get_seen_fields() const {
  const std::scoped_lock lock(mutex_);
  return seen_fields_;
}

void FieldValidator::check_seen_fields() const {
  if (scan_.context.separator && !required_.uses_words &&
      std::ranges::none_of(formats_, &RecordFormat::table)) {
    throw Error(unused_separator_error);
  }
  for (const FieldUse& use : required_.uses) {
    if (!use.own && !was_field_seen(use, seen_fields_)) throw make_unknown_field_error(use);
  }
}

Error FieldValidator::make_unknown_field_error(const FieldUse& use) const {
  if (const EnrichmentField* field = find_enrichment_field(use.name);
      field != nullptr && !field->is_computable(scan_.context)) {
    return Error{fmt::format("no record has the field '{}', and no GeoIP database has it\n  {}",
                             use.name, geoip_advice)};
  }
  std::vector<std::string> names{"line", "file"};
  for (const Definition& definition : scan_.context.definitions.get_definitions())
    names.push_back(definition.name);
  std::set<std::string> format_names;
  for (const std::shared_ptr<const RecordFormat>& format : formats_) {
    format_names.insert(describe_layers(*format));
    for (const FileFormat& layer : list_layers({format}))
      names.append_range(list_field_names(*layer.record_format));
  }
  names.append_range(nested_hints_.get_names());
  std::string message = "no record has the field '" + printable(use.name) + "'";
  if (!use.required_by.empty()) message += ", which " + use.required_by + " needs";
  if (use.name == "count") {
    message += "; to aggregate counts, write two stages: stats 'count by KEY | max(count)'";
  } else if (find_standard_field(use.name) == nullptr) {
    message += suggest_name(use.name, names);
  }
  if (use.reference.source && use.required_by.empty() && use.fallback.empty())
    message += "\n" + format_caret_lines(*use.reference.source, use.reference.position);
  if (format_names == std::set<std::string>{"text"}) {
    return Error{message +
                 "\n  the input fits no known format, so it is text: use '$1', '$2'..., or name "
                 "its fields with --format or --columns"};
  }
  return Error{fmt::format("{}\n  read as {}; `logcrunch fields` lists the fields{}", message,
                           fmt::join(format_names, ", "), nested_hints_.describe_trailing_text())};
}

}  // namespace logcrunch
