#include "logcrunch/format/builtin.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>

#include "logcrunch/format/builtin_layouts.h"
#include "logcrunch/format/keyed.h"

namespace logcrunch {
namespace {

constexpr auto json_formats = std::to_array<BuiltinFormat>({
    {"json", "one JSON object on each line", make_json_format, "", 1, has_json_objects},
});

constexpr auto generic_formats = std::to_array<BuiltinFormat>({
    {"logfmt", "key=value pairs", make_logfmt_format},
    {"w3c", "W3C extended logs: IIS, CloudFront"},
    {"csv", "comma- or semicolon-separated values"},
    {"tsv", "tab-separated values"},
    {"text", "plain lines"},
});

}  // namespace

FormatRegistry::FormatRegistry(std::initializer_list<std::span<const BuiltinFormat>> groups) {
  for (const auto group : groups) formats_.insert(formats_.end(), group.begin(), group.end());
}

const BuiltinFormat* FormatRegistry::find_format(std::string_view name) const {
  const auto found = std::ranges::find(formats_, name, &BuiltinFormat::name);
  return found == formats_.end() ? nullptr : &*found;
}

std::vector<std::string> FormatRegistry::get_names() const {
  std::vector<std::string> names;
  names.reserve(formats_.size());
  for (const BuiltinFormat& format : formats_) names.emplace_back(format.name);
  return names;
}

const FormatRegistry& builtin_formats() {
  static const FormatRegistry registry{json_formats,
                                       get_proxy_manager_formats(),
                                       get_web_formats(),
                                       get_proxy_formats(),
                                       get_security_formats(),
                                       get_database_formats(),
                                       get_program_formats(),
                                       get_framework_formats(),
                                       get_console_formats(),
                                       get_service_formats(),
                                       get_application_formats(),
                                       get_syslog_formats(),
                                       get_pair_formats(),
                                       generic_formats};
  return registry;
}

// Detection tries each format on each file, so each notation is parsed only once.
std::shared_ptr<RecordFormat> make_builtin_layout(const char* name, const std::string& notation,
                                                  LayoutStyle style, Continuation continuation) {
  static std::mutex mutex;
  static std::unordered_map<std::string, std::shared_ptr<RecordFormat>> prototypes;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<RecordFormat>& prototype = prototypes[notation];
  if (!prototype) {
    prototype = make_layout_format(name, parse_layout(notation), style);
    prototype->continuation = continuation;
    prototype->variant = prototypes.size();
  }
  return std::make_shared<RecordFormat>(*prototype);
}

}  // namespace logcrunch
