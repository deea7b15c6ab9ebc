// The functions behind the enrichment fields, and those that mask addresses.
#include <array>
#include <memory>
#include <utility>

#include "logcrunch/core/month.h"
#include "logcrunch/enrich/anonymize.h"
#include "logcrunch/enrich/assets.h"
#include "logcrunch/enrich/bot.h"
#include "logcrunch/enrich/bot_kind.h"
#include "logcrunch/enrich/user_agent.h"
#include "logcrunch/expr/enrichment_attributes.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/expr/geo_lookup.h"

namespace logcrunch {
namespace {

template <GeoAttribute Attribute>
Node& build_geo_lookup(const Call& call) {
  // The keys of an aggregate seldom repeat, so a cache would cost more than it saves.
  return make_geo_lookup(call.compiler, call.text(0), Attribute,
                         call.expr.arguments[0].form != Expr::Form::column);
}

// The parser is created on first use, so that type checking does not load the rules.
template <AgentAttribute Attribute>
Node& build_agent_parser(const Call& call) {
  const auto read_attributes = [parser = std::shared_ptr<UserAgentParser>()](
                                   Cell agent, AttributeSet requested) mutable {
    if (!parser) parser = std::make_shared<UserAgentParser>();
    parser->set_agent(agent.text());
    AttributeValues values;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (requested[index])
        values[index] = parser->parse_attribute(static_cast<AgentAttribute>(index));
    }
    return values;
  };
  return make_attribute(call.compiler, "agent", call.text(0), std::to_underlying(Attribute),
                        read_attributes);
}

Node& build_classify_bot(const Call& call) {
  return call.compiler.make_memoized(
      call.text(0), [detector = std::make_shared<BotDetector>()](Cell agent, Arena&) {
        const std::optional<std::string_view> name = detector->name(agent.text());
        return name ? Cell(classify_bot(*name, agent.text())) : Cell();
      });
}

// The result is text, as that of a file's own `asset` is.
Node& build_is_asset(const Call& call) {
  const auto make_constant_cell = [&](std::string_view text) {
    return call.compiler.make_constant(Type::text, Cell(text)).constant.value();
  };
  const std::array results{make_constant_cell("false"), make_constant_cell("true")};
  Node& node = scanned(call, [results]<class Simd>(Simd, Cell path) {
    return results[is_asset_path<Simd>(path.text()) ? 1 : 0].unless(path.missing());
  });
  node.decided_by = &call.text(0);
  return node;
}

template <std::string (*Mask)(std::string_view)>
Node& build_anonymize(const Call& call) {
  return call.compiler.make_memoized(
      call.text(0), [](Cell cell, Arena& arena) { return arena.keep(Mask(cell.text())); });
}

// apply_override(override, computed) is the value of an enrichment field, given the result of
// field_override(). `computed` is evaluated only for the rows without an override.
Node& build_apply_override(const Call& call) {
  return call.compiler.make_map(
      Type::loose, [](Cell cell) { return cell.size() == 0 ? Cell() : cell; },
      call.compiler.make_coalesce(Type::text, {&call.text(0), &call.text(1)}));
}

Node& build_month_start(const Call& call) {
  return call.compiler.make_map(
      Type::day,
      [&zone = call.compiler.evaluation.zone, month = Zone::Bucket()](Cell time) mutable {
        if (time.number() < month.start || time.number() >= month.end)
          month = find_month(time.number(), zone);
        return Cell(month.start);
      },
      call.time(0));
}

constexpr auto table = std::to_array<Function>({
    {"anonymize", 1, 1, build_anonymize<anonymize_text>, "anonymize(x)",
     "with each IP address masked to its /24 or /48"},
    {"anonymize_host", 1, 1, build_anonymize<anonymize_host>, "anonymize_host(x)",
     "the same, and a host name as *.example.net"},
    {"find_country", 1, 1, build_geo_lookup<GeoAttribute::country>},
    {"find_city", 1, 1, build_geo_lookup<GeoAttribute::city>},
    {"find_asn", 1, 1, build_geo_lookup<GeoAttribute::asn>},
    {"find_as_name", 1, 1, build_geo_lookup<GeoAttribute::as_name>},
    {"parse_browser", 1, 1, build_agent_parser<AgentAttribute::browser>},
    {"parse_browser_version", 1, 1, build_agent_parser<AgentAttribute::browser_version>},
    {"parse_os", 1, 1, build_agent_parser<AgentAttribute::os>},
    {"classify_bot", 1, 1, build_classify_bot},
    {"is_asset", 1, 1, build_is_asset},
    {"month_start", 1, 1, build_month_start},
    {"apply_override", 2, 2, build_apply_override},
});

}  // namespace

std::span<const Function> enrichment_functions() { return table; }

}  // namespace logcrunch
