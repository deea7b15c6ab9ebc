#include "logcrunch/partial/outdated_fields.h"

#include <algorithm>

namespace logcrunch {
namespace {

constexpr std::string_view marker_prefix = "$version_1_";

}  // namespace

void OutdatedFields::add_version_1_group(std::string_view table_name, std::string_view keys) {
  // The clients in sshd's messages were not read.
  if (table_name == "processes" && (keys == "sshd" || keys.starts_with("sshd-")))
    recognized_fields_.emplace("client");
  // The template of a PostgreSQL statement kept its prefix and its string literals.
  if (keys.contains("duration:%20<n>%20ms%20%20")) recognized_fields_.emplace("template");
}

bool OutdatedFields::add_field_line(std::string_view name, std::uint64_t version) {
  // A duration after an access line was not read, and the partial does not say if there was one.
  if (version == 1) missing_duration_count_ += name == "path" ? 1 : name == "duration" ? -1 : 0;
  if (!name.starts_with(marker_prefix)) return true;
  ++marker_counts_[std::string(name.substr(marker_prefix.size()))];
  return false;
}

void OutdatedFields::add_fields(const OutdatedFields& other) {
  recognized_fields_.insert_range(other.recognized_fields_);
  for (const auto& [field, count] : other.marker_counts_) marker_counts_[field] += count;
  missing_duration_count_ += other.missing_duration_count_;
  current_partial_count_ += other.current_partial_count_;
}

std::set<std::string> OutdatedFields::find_used_fields(const FieldRequirements& requirements,
                                                       std::string_view command) const {
  std::set<std::string> fields = recognized_fields_;
  // Any other command failed on a log without the durations that it needed.
  if (missing_duration_count_ > 0 && command == "report") fields.emplace("duration");
  for (const auto& [field, count] : marker_counts_) fields.insert(field);
  std::erase_if(fields, [&](const std::string& field) {
    return !requirements.definitions.contains(field) &&
           !std::ranges::contains(requirements.uses, field, &FieldUse::name);
  });
  return fields;
}

bool OutdatedFields::has_current_values(const std::string& field) const {
  const auto found = marker_counts_.find(field);
  return current_partial_count_ > (found == marker_counts_.end() ? 0 : found->second);
}

std::string OutdatedFields::make_marker(const std::string& field) {
  return std::string(marker_prefix) + field;
}

}  // namespace logcrunch
