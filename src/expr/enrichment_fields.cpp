#include "logcrunch/expr/enrichment_fields.h"

#include <algorithm>
#include <array>

#include "logcrunch/expr/expr_builder.h"
#include "logcrunch/expr/field_resolver.h"
#include "logcrunch/expr/resource_cache.h"

namespace logcrunch {
namespace {

constexpr auto enrichment_fields = std::to_array<EnrichmentField>({
    {"country", "client", "find_country", "the client's ISO country code, from a GeoIP database",
     GeoAttribute::country},
    {"city", "client", "find_city", "the client's city, from a GeoIP database", GeoAttribute::city},
    {"asn", "client", "find_asn", "the number of the client's network, from a GeoIP database",
     GeoAttribute::asn},
    {"as_name", "client", "find_as_name", "the name of that network", GeoAttribute::as_name},
    {"browser", "agent", "parse_browser", "the browser's family"},
    {"browser_version", "agent", "parse_browser_version", "the browser's major version"},
    {"os", "agent", "parse_os", "the operating system's family"},
    {"bot_kind", "agent", "classify_bot",
     "search, ai, seo, social, monitor, scanner, tool or other; missing for a browser"},
    {"asset", "path", "is_asset", "true for a stylesheet, script, image, font or media file"},
    {"month", "time", "format_month", "the month, as 2026-05"},
    {"week", "time", "format_week", "the date of the week's Monday"},
});

}  // namespace

bool EnrichmentField::is_computable(const ExpressionContext& context) const {
  return !geo_attribute ||
         !context.resources->get_geo_databases().select_databases(*geo_attribute).empty();
}

std::span<const EnrichmentField> get_enrichment_fields() { return enrichment_fields; }

const EnrichmentField* find_enrichment_field(std::string_view name) {
  const auto* found = std::ranges::find(enrichment_fields, name, &EnrichmentField::name);
  return found == enrichment_fields.end() ? nullptr : found;
}

Node& FieldResolver::resolve_enrichment_field(const EnrichmentField& field, const Expr& expr) {
  if ((schema_ != nullptr && has_own_field(*schema_, expr.name)) ||
      !field.is_computable(compiler_.get_context())) {
    return resolve_parsed_field(expr);
  }
  const std::string base(field.base);
  // Partials of different zones must not merge. In UTC the fingerprint stays that of an own field.
  if (base == "time" && compiler_.evaluation.zone.identity() != Zone("UTC").identity())
    compiler_.requirements.uses_time = true;
  if (!definitions_.has_definition(base) && (schema_ == nullptr || !shows(*schema_, base))) {
    Node& own = resolve_parsed_field(expr);
    compiler_.requirements.uses.back().fallback = base;
    if (schema_ == nullptr || !schema_->open) return own;
  }
  Node& computed = compiler_.as(Type::loose, compiler_.compile_value(make_internal_call(
                                                 std::string(field.function), {make_field(base)})));
  if (schema_ == nullptr || !schema_->open) return computed;
  // In an open schema, the own field may first occur after the sample.
  return compiler_.make_coalesce(Type::loose, {&resolve_parsed_field(expr), &computed});
}

Node& FieldResolver::resolve_override(const Expr& field) {
  if (!definitions_.has_definition(field.name) &&
      (schema_ == nullptr || !has_own_field(*schema_, field.name))) {
    return compiler_.make_constant(Type::text, Cell());
  }
  Node& value =
      compiler_.compile_value(make_internal_call("optional_field", {make_text(field.name)}));
  return compiler_.make_coalesce(
      Type::text, {&compiler_.as_text(value), &compiler_.make_constant(Type::text, Cell(""))});
}

}  // namespace logcrunch
