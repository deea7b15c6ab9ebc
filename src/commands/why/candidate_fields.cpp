#include "logcrunch/commands/why/candidate_fields.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>

#include "logcrunch/core/text.h"
#include "logcrunch/expr/field_resolver.h"

namespace logcrunch {
namespace {

// Of related fields with the same figures, the earlier is the one shown.
constexpr auto descriptive_fields = std::to_array<std::string_view>(
    {"status",        "method",   "path",     "route",  "protocol", "vhost",    "client",
     "forwarded_for", "user",     "referrer", "bot",    "agent",    "host",     "process",
     "pid",           "facility", "level",    "thread", "logger",   "template", "qname",
     "qtype",         "hour",     "duration", "bytes"});

constexpr auto families = std::to_array<std::string_view>(
    {"request url path route query", "time day hour minute", "agent bot", "message template",
     "referrer search_engine search_term", "process pid"});

// The other names under which a file has the fields `named`: standard ones for its own, and `host`
// where that is only the client again.
std::vector<std::string> find_synonyms(const std::vector<std::string>& condition_fields,
                                       const FileProfile& file) {
  std::vector<std::string> names;
  for (const FieldProfile& source : file.fields) {
    if (!std::ranges::contains(condition_fields, source.name)) continue;
    const std::size_t earlier_count = names.size();
    for (const FieldProfile& field : file.fields) {
      const bool may_repeat =
          source.is_aliased ? field.is_standard : source.name == "client" && field.name == "host";
      if (may_repeat && field.example == source.example) names.push_back(field.name);
    }
    // A duration in another unit has another example.
    if (source.is_aliased && source.type == Type::number && names.size() == earlier_count)
      names.emplace_back("duration");
  }
  return names;
}

bool restates_fields(const std::string& candidate, const std::vector<std::string>& condition_fields,
                     const ExpressionContext& context) {
  const std::vector<std::string> sources =
      collect_requirements(context, parse_expression(candidate)).list_field_names();
  return std::ranges::any_of(condition_fields, [&](const std::string& name) {
    return are_related_fields(name, candidate) || std::ranges::contains(sources, name);
  });
}

}  // namespace

bool are_related_fields(std::string_view left, std::string_view right) {
  return left == right || std::ranges::any_of(families, [&](std::string_view family) {
           const std::vector<std::string_view> members = split(family, ' ');
           return std::ranges::contains(members, left) && std::ranges::contains(members, right);
         });
}

CandidateFields find_candidate_fields(const Expr& condition, const ExpressionContext& context,
                                      const std::vector<FileProfile>& files) {
  std::vector<std::string> query_fields(descriptive_fields.begin(), descriptive_fields.end());
  for (const Definition& definition : context.definitions.get_definitions()) {
    if (!std::ranges::contains(query_fields, definition.name))
      query_fields.push_back(definition.name);
  }
  const std::vector<std::string> condition_fields =
      collect_requirements(context, condition).list_field_names();
  CandidateFields candidates;
  for (const std::string& name : query_fields) {
    if (!restates_fields(name, condition_fields, context)) candidates.standard.push_back(name);
  }
  for (const std::string& name : candidates.standard) {
    const auto has_field = [&](const FileProfile& file) {
      return std::ranges::contains(file.fields, name, &FieldProfile::name);
    };
    if (!context.definitions.has_definition(name) && std::ranges::none_of(files, has_field))
      candidates.unsampled.insert(name);
  }
  for (const FileProfile& file : files) {
    const std::vector<std::string> synonyms = find_synonyms(condition_fields, file);
    for (const std::string& name : candidates.standard) {
      if (restates_fields(name, synonyms, context)) candidates.excluded.insert(name);
    }
  }
  const OwnFields own_fields = classify_own_fields(files);
  const auto is_compared_elsewhere = [&](const std::string& name) {
    return std::ranges::contains(query_fields, name) ||
           restates_fields(name, condition_fields, context);
  };
  std::ranges::copy_if(own_fields.ids,
                       std::inserter(candidates.excluded, candidates.excluded.end()),
                       std::not_fn(is_compared_elsewhere));
  std::set<std::string> skipped;
  std::ranges::copy_if(own_fields.descriptive, std::inserter(skipped, skipped.end()),
                       is_compared_elsewhere);
  candidates.own_sources = make_own_field_sources(own_fields, skipped);
  return candidates;
}

}  // namespace logcrunch
