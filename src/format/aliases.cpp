#include "logcrunch/format/aliases.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "logcrunch/core/text.h"
#include "logcrunch/format/alias_table.h"
#include "logcrunch/format/keyed.h"

namespace logcrunch {
namespace {

constexpr auto standard = std::to_array<StandardField>({
    {"client", Type::text, "address or name of the client"},
    {"ident", Type::text, "identity of the client, by identd"},
    {"user", Type::text, "authenticated user"},
    {"time", Type::time, "when the record was written"},
    {"request", Type::text, "request line"},
    {"method", Type::text, "request method"},
    {"url", Type::text, "request target, as logged"},
    {"path", Type::text, "the url before '?'"},
    {"query", Type::text, "the url after '?'"},
    {"protocol", Type::text, "HTTP version"},
    {"status", Type::loose, "response status"},
    {"bytes", Type::number, "size of the response"},
    {"referrer", Type::text, "page that linked here"},
    {"agent", Type::text, "user agent"},
    {"vhost", Type::text, "virtual host"},
    {"forwarded_for", Type::text, "X-Forwarded-For list"},
    {"duration", Type::number, "time taken, in seconds"},
    {"host", Type::text, "machine that wrote the record; the client in an access log"},
    {"process", Type::text, "name of the program"},
    {"pid", Type::loose, "process id"},
    {"facility", Type::text, "syslog facility"},
    {"unit", Type::loose, "systemd unit"},
    {"namespace", Type::loose, "Kubernetes namespace"},
    {"pod", Type::loose, "Kubernetes pod"},
    {"container", Type::loose, "name of the container"},
    {"stream", Type::loose, "stdout or stderr"},
    {"source_file", Type::loose, "file that grep took the line from"},
    {"level", Type::level, "severity"},
    {"thread", Type::text, "name or id of the thread"},
    {"logger", Type::text, "class or module that wrote the record"},
    {"message", Type::text, "text of the record, with its continuation lines"},
    {"qname", Type::text, "name in a DNS query"},
    {"qtype", Type::text, "type of a DNS query"},
});

const std::string* find_similar_field(const Schema& schema, std::string_view name) {
  const auto field = std::ranges::find_if(
      schema.fields, [&](const std::string& own) { return is_similar_key(own, name); });
  return field == schema.fields.end() ? nullptr : &*field;
}

struct ResolvedSignature {
  Signature signature;   // Empty if the schema is closed, since its records all have its fields.
  bool sampled = false;  // The schema's fields satisfy it.
};

ResolvedSignature resolve_signature(const Schema& schema, std::string_view notation) {
  ResolvedSignature resolved{.sampled = notation.empty()};
  if (notation.empty()) return resolved;
  for (const std::string_view alternative : split(notation, ' ')) {
    std::vector<std::string> keys;
    bool sampled = true;
    for (const std::string_view key : split(alternative, '+')) {
      const std::string* field = find_similar_field(schema, key);
      sampled = sampled && field != nullptr;
      if (schema.open) keys.push_back(field != nullptr ? *field : make_variant_request(key));
    }
    resolved.sampled = resolved.sampled || sampled;
    if (schema.open) resolved.signature.push_back(std::move(keys));
  }
  return resolved;
}

void add_origins(const Schema& schema, const AliasRule& rule, std::vector<Origin>& found) {
  const ResolvedSignature resolved = resolve_signature(schema, rule.when);
  // Reading every message for a producer that the sample lacks would slow all other logs.
  if (!resolved.sampled && (!schema.open || rule.names == "=message")) return;
  const auto add_origin = [&](std::string name, bool own, bool sampled) {
    found.push_back({std::move(name), own, sampled && resolved.sampled, std::string(rule.via),
                     resolved.signature});
  };
  if (rule.names.starts_with('='))
    return add_origin(std::string(rule.names.substr(1)), false, true);
  for (const std::string_view name : split(rule.names, ' ')) {
    for (const std::string& own : schema.fields) {
      if (is_similar_key(own, name)) add_origin(own, true, true);
    }
    if (schema.open) add_origin(make_variant_request(name), true, false);
  }
}

// `dependent` is the field whose origin `name` is. It is excluded, since `url` and `query` refer
// to each other.
bool shows(const Schema& schema, std::string_view name, std::string_view dependent) {
  return std::ranges::any_of(origins(schema, name), [&](const Origin& origin) {
    return origin.sampled &&
           (origin.own || (origin.name != dependent && shows(schema, origin.name, name)));
  });
}

std::vector<Origin> get_declared_origins(const Schema& schema, std::string_view name) {
  std::vector<Origin> found;
  const auto replaces_own_field = [&](const Alias& alias) {
    return alias.standard == name && alias.names == name;
  };
  const std::optional<std::string> own = schema.find(name);
  if (schema.standard && own && !parse_envelope_request(*own) &&
      std::ranges::none_of(schema.aliases, replaces_own_field)) {
    found.push_back({std::string(name), true, true, name == "client" ? "address(_)" : "_"});
  }
  for (const Alias& alias : schema.aliases) {
    if (alias.standard != name) continue;
    const bool is_raw_client = name == "client" && !alias.via.starts_with("address(");
    const std::string via = is_raw_client ? "address(" + alias.via + ")" : alias.via;
    add_origins(schema, {name, alias.names, via, alias.when}, found);
  }
  return found;
}

std::vector<Origin> get_common_origins(const Schema& schema, std::string_view name) {
  std::vector<Origin> found;
  for (const AliasRule& rule : get_alias_rules()) {
    if (rule.standard == name) add_origins(schema, rule, found);
  }
  // In an access log, `host` is the client.
  if (name == "host" && is_web(schema)) {
    found.push_back({"client", false, true, "_"});
  } else if (name == "host" && schema.open) {
    found.push_back({"client", false, false, "if(status and (url or method), _)"});
  }
  // Where every record has every column, the best one is enough, unless the value decides which
  // rule applies.
  if (schema.open || name == "level" || name == "duration") return found;
  const auto best = std::ranges::find_if(
      found, [&](const Origin& origin) { return origin.own || shows(schema, origin.name, name); });
  if (best == found.end()) return {};
  const auto timestamp = std::ranges::find_if(found, [](const Origin& origin) {
    return std::ranges::any_of(timestamp_keys,
                               [&](auto key) { return is_similar_key(origin.name, key); });
  });
  const bool may_be_elapsed = best->is_unconverted() && is_similar_key(best->name, "time");
  return may_be_elapsed && timestamp != found.end() ? std::vector{*best, *timestamp}
                                                    : std::vector{*best};
}

// The envelope identifies the writer of a record. For any other field, the payload comes first.
void add_envelope_origins(const Schema& envelope, std::string_view name,
                          std::vector<Origin>& found) {
  std::vector<Origin> added = origins(envelope, name);
  std::erase_if(added, [](const Origin& origin) { return !origin.own; });
  for (Origin& origin : added) {
    origin.name = make_envelope_request(origin.name);
    for (std::string& key : origin.signature | std::views::join) key = make_envelope_request(key);
  }
  const auto is_among = [&](std::string_view names) {
    return std::ranges::contains(split(names, ' '), name);
  };
  if (is_among("host process pid") && std::ranges::any_of(added, &Origin::sampled)) found.clear();
  const bool has_precedence = is_among("unit namespace pod container stream source_file");
  found.insert_range(has_precedence ? found.begin() : found.end(), added);
}

}  // namespace

std::span<const StandardField> standard_fields() { return standard; }

const StandardField* find_standard_field(std::string_view name) {
  const auto* found = std::ranges::find(standard, name, &StandardField::name);
  return found == standard.end() ? nullptr : found;
}

std::vector<Origin> origins(const Schema& schema, std::string_view name) {
  std::vector<Origin> found = get_declared_origins(schema, name);
  if (found.empty()) found = get_common_origins(schema, name);
  if (name == "vhost") found.push_back({"url", false, false, "target_host(_)"});
  if (schema.envelope) add_envelope_origins(*schema.envelope, name, found);
  return found;
}

bool shows(const Schema& schema, std::string_view name) { return shows(schema, name, {}); }

bool is_only_in_message(const Schema& schema, std::string_view name) {
  std::vector<Origin> found = origins(schema, name);
  std::erase_if(found, [](const Origin& origin) { return !origin.sampled; });
  return !found.empty() && std::ranges::all_of(found, &Origin::is_in_message);
}

bool is_web(const Schema& schema) {
  return shows(schema, "status") && (shows(schema, "url") || shows(schema, "method"));
}

bool has_subsecond_duration_unit(const Schema& schema) {
  return std::ranges::any_of(origins(schema, "duration"), [](const Origin& origin) {
    return origin.sampled && origin.via.contains("seconds(_, 1");
  });
}

}  // namespace logcrunch
