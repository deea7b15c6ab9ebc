// The groups of the FormatRegistry, and the helpers that their factories share. Layouts are in the
// notation of layout.h, with the most frequent alternative first.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/text.h"
#include "logcrunch/format/builtin.h"
#include "logcrunch/format/layout.h"

namespace logcrunch {

// Uvicorn pads a level and its colon to 10 bytes.
inline constexpr std::string_view uvicorn_info_prefix = "INFO:     ";

std::span<const BuiltinFormat> get_web_formats();
std::span<const BuiltinFormat> get_proxy_manager_formats();
std::span<const BuiltinFormat> get_proxy_formats();
std::span<const BuiltinFormat> get_security_formats();
std::span<const BuiltinFormat> get_database_formats();
std::span<const BuiltinFormat> get_program_formats();
std::span<const BuiltinFormat> get_framework_formats();
std::span<const BuiltinFormat> get_console_formats();
std::span<const BuiltinFormat> get_pair_formats();
std::span<const BuiltinFormat> get_service_formats();  // Programs that log through syslog.
std::span<const BuiltinFormat> get_application_formats();
std::span<const BuiltinFormat> get_syslog_formats();

// Returns a new format whose parsed layout is shared with all others of the same `notation`.
std::shared_ptr<RecordFormat> make_builtin_layout(const char* name, const std::string& notation,
                                                  LayoutStyle style = {},
                                                  Continuation continuation = Continuation::none);

// Returns the notation of a time that only the strptime `pattern` can read.
inline std::string make_patterned_time(const std::string& pattern) {
  return "{time_text:time:" + pattern + "}";
}

inline void add_patterned_time_alias(RecordFormat& format, const std::string& pattern) {
  format.time_pattern = pattern;
  format.aliases.push_back({"time", "time_text", "parse_time(_, '" + pattern + "')"});
}

// Returns the notation of the `log4j` format, with the notation `message` for its last field.
std::string make_log4j_notation(const Sample& sample, const std::string& message);

// Returns the notation of PostgreSQL's severity, with the two spaces that always follow it.
std::string make_postgres_level();

// Returns the notation for the first of `alternatives` that matches.
inline std::string first_of(const std::vector<std::string>& alternatives) {
  return "(" + join(alternatives, "|") + ")";
}

}  // namespace logcrunch
