// One meaning has one standard name in every format. These tables say where each comes from.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/cell.h"
#include "logcrunch/format/schema.h"

namespace logcrunch {

// The keys that always hold the time of a record, whereas "time" may hold an elapsed time.
inline constexpr auto timestamp_keys =
    std::to_array<std::string_view>({"@timestamp", "timestamp", "ts", "time_iso8601", "time_local",
                                     "datetime", "date_time", "asctime"});

struct StandardField {
  std::string_view name;
  Type type;
  std::string_view summary;
};

std::span<const StandardField> standard_fields();
const StandardField* find_standard_field(std::string_view name);

// A record has a signature if it has all the requested fields of one element.
using Signature = std::vector<std::vector<std::string>>;

struct Origin {
  std::string name;     // A field to request from the reader.
  bool own = true;      // Otherwise `name` is another standard field.
  bool sampled = true;  // False if a record may have the origin, but the schema does not show it.
  std::string via;      // As in Alias.
  Signature signature;  // If not empty, the origin applies only to the records that have it.

  // Returns whether the value is that of an own field, as written.
  [[nodiscard]] bool is_unconverted() const { return own && (via == "_" || via == "given(_)"); }
  [[nodiscard]] bool is_in_message() const { return !own && name == "message"; }
};

// Where a record's value of `name` may be, in order of preference.
std::vector<Origin> origins(const Schema& schema, std::string_view name);

// Whether the schema is known to have a standard field.
bool shows(const Schema& schema, std::string_view name);

// Whether a standard field is only in the text of some messages, as sshd's client is in syslog.
bool is_only_in_message(const Schema& schema, std::string_view name);

// Whether its records are HTTP requests.
bool is_web(const Schema& schema);

// Whether its producer writes `duration` in a unit smaller than seconds.
bool has_subsecond_duration_unit(const Schema& schema);

}  // namespace logcrunch
