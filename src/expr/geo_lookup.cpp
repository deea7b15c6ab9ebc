// The attributes of one address share a node that finds its record, and a record is decoded once.
#include "logcrunch/expr/geo_lookup.h"

#include <fmt/format.h>

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "logcrunch/aggregate/key_table.h"
#include "logcrunch/enrich/address.h"
#include "logcrunch/enrich/geoip_lookup.h"
#include "logcrunch/expr/enrichment_attributes.h"
#include "logcrunch/expr/resource_cache.h"

namespace logcrunch {
namespace {

// Fills a column with the bytes of each address's GeoRecordId as text, or with missing.
class RecordFinder {
 public:
  RecordFinder(std::shared_ptr<const GeoDatabase> database, Node& address, bool caches_addresses)
      : database_(std::move(database)), address_(&address), caches_addresses_(caches_addresses) {}

  void operator()(const Selection& rows, Column& out) {
    const Column& addresses = address_->evaluate(rows);
    if (caches_addresses_) {
      find_cached_records(addresses, rows);
    } else {
      find_records(addresses, rows);
    }
    for (const std::size_t row : rows) {
      out[row] = Cell(reinterpret_cast<const char*>(&records_[row]), sizeof(GeoRecordId))
                     .unless(records_[row] == no_geo_record);
    }
  }

 private:
  struct alignas(8) CacheEntry {
    GeoRecordId record;
    bool is_set;
  };

  void find_records(const Column& addresses, const Selection& rows) {
    std::array<Unsigned128, batch_rows> parsed_addresses;
    Selection parsed_rows;
    for (const std::size_t row : rows) {
      records_[row] = no_geo_record;
      if (const std::optional<Unsigned128> address = parse_address(addresses[row].text())) {
        parsed_addresses[parsed_rows.size()] = *address;
        parsed_rows.add(row);
      }
    }
    std::array<GeoRecordId, batch_rows> found_records;
    find_geo_records(*database_, std::span(parsed_addresses).first(parsed_rows.size()),
                     found_records);
    for (std::size_t index = 0; index < parsed_rows.size(); ++index)
      records_[parsed_rows[index]] = found_records[index];
  }

  void find_cached_records(const Column& addresses, const Selection& rows) {
    constexpr std::size_t max_cache_size = std::size_t{16} << 20;
    if (cache_.bytes() > max_cache_size) cache_ = KeyTable(sizeof(CacheEntry));
    States states;
    cache_.locate(addresses, rows, states);
    const auto get_entry = [&](std::size_t row) -> CacheEntry& {
      return *reinterpret_cast<CacheEntry*>(states[row]);
    };
    Selection uncached_rows;
    uncached_rows.select(rows, [&](std::size_t row) {
      records_[row] = get_entry(row).record;
      return !get_entry(row).is_set;
    });
    find_records(addresses, uncached_rows);
    for (const std::size_t row : uncached_rows) get_entry(row) = {records_[row], true};
  }

  std::shared_ptr<const GeoDatabase> database_;
  Node* address_;
  bool caches_addresses_;
  KeyTable cache_{sizeof(CacheEntry)};
  std::array<GeoRecordId, batch_rows + padding / sizeof(GeoRecordId)> records_{};
};

AttributeValues read_attributes(const std::shared_ptr<const GeoDatabase>& database, Cell record,
                                AttributeSet requested) {
  AttributeValues values;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!requested[index]) continue;
    values[index] = read_geo_attribute(*database, load<GeoRecordId>(record.data()),
                                       static_cast<GeoAttribute>(index));
  }
  return values;
}

}  // namespace

Node& make_geo_lookup(ExpressionCompiler& compiler, Node& address, GeoAttribute attribute,
                      bool caches_addresses) {
  std::vector<Node*> values;
  for (const auto& database :
       compiler.get_resources().get_geo_databases().select_databases(attribute)) {
    const std::string key = fmt::format("GeoIP record {} {}", fmt::ptr(database.get()),
                                        ExpressionCompiler::get_node_id(address));
    Node& record = compiler.get_shared_node(key, [&]() -> Node& {
      return compiler.make_computed(Type::text, RecordFinder(database, address, caches_addresses));
    });
    record.source_column = address.source_column;
    record.decided_by = &address;
    values.push_back(&make_attribute(compiler, "GeoIP", record, std::to_underlying(attribute),
                                     std::bind_front(read_attributes, database)));
  }
  return compiler.make_coalesce(Type::text, values);
}

}  // namespace logcrunch
