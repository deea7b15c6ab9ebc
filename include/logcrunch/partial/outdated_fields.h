// Releases up to 0.2.2 gave some logs other values of `client`, `duration` and `template`, under
// the fingerprints that later releases still use. A table of such a field is valid by itself, but
// must not be merged with later data. Its partial is recognized by its contents, and keeps a marker
// when it is written again in the current version.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "logcrunch/expr/field_requirements.h"

namespace logcrunch {

// Its state consists of counts and sets, so the order of the lines and chunks does not matter.
class OutdatedFields {
 public:
  // `keys` is the encoded keys of a group of the table `table_name`.
  void add_version_1_group(std::string_view table_name, std::string_view keys);
  // Returns false if `name`, from a line of field_table, is a marker and not a field.
  bool add_field_line(std::string_view name, std::uint64_t version);
  // For each partial of the current version that has records.
  void add_current_partial() { ++current_partial_count_; }
  void add_fields(const OutdatedFields& other);

  // Returns the outdated fields among `requirements`, for a table of the command `command`.
  [[nodiscard]] std::set<std::string> find_used_fields(const FieldRequirements& requirements,
                                                       std::string_view command) const;
  // Returns whether some partial of the current version lacks the marker of `field`.
  [[nodiscard]] bool has_current_values(const std::string& field) const;

  // Returns the name in field_table that marks `field` as outdated.
  static std::string make_marker(const std::string& field);

 private:
  std::set<std::string> recognized_fields_;
  std::map<std::string, std::uint64_t> marker_counts_;
  // Version 1 partials that have `path`, minus those that have `duration`.
  std::int64_t missing_duration_count_ = 0;
  std::uint64_t current_partial_count_ = 0;
};

}  // namespace logcrunch
