#include "logcrunch/enrich/geoip.h"

#include <fmt/format.h>
#include <maxminddb.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/geoip_lookup.h"

namespace logcrunch {
namespace {

struct RecordPath {
  GeoAttribute attribute;
  std::array<const char*, 4> keys;  // Ends with a null.
};

// For each attribute: the layout of MaxMind and DB-IP, then those of IPinfo.
constexpr auto record_paths = std::to_array<RecordPath>({
    {GeoAttribute::country, {"country", "iso_code"}},
    {GeoAttribute::country, {"country_code"}},
    {GeoAttribute::country, {"country"}},
    {GeoAttribute::city, {"city", "names", "en"}},
    {GeoAttribute::city, {"city"}},
    {GeoAttribute::asn, {"autonomous_system_number"}},
    {GeoAttribute::asn, {"traits", "autonomous_system_number"}},
    {GeoAttribute::asn, {"asn"}},
    {GeoAttribute::as_name, {"autonomous_system_organization"}},
    {GeoAttribute::as_name, {"traits", "autonomous_system_organization"}},
    {GeoAttribute::as_name, {"as_name"}},
});

// Returns an empty string for a value that is not a valid `attribute`.
std::string format_value(const MMDB_entry_data_s& data, GeoAttribute attribute) {
  if (data.type == MMDB_DATA_TYPE_UINT32) return std::to_string(data.uint32);
  if (data.type != MMDB_DATA_TYPE_UTF8_STRING) return {};
  std::string_view text(data.utf8_string, data.data_size);
  if (attribute == GeoAttribute::asn && text.starts_with("AS")) text.remove_prefix(2);
  if (attribute == GeoAttribute::country && text.size() != 2) return {};
  return std::string(text);
}

// Returns the left (`bit` 0) or right (`bit` 1) record of the tree node at `node`. It may read one
// byte past the node; a separator of 16 bytes follows the tree.
template <std::size_t RecordBits>
std::uint32_t read_child(const char* node, std::uint32_t bit) {
  const auto word = load<std::uint32_t>(node + bit * (RecordBits == 32 ? 4 : 3));
  const std::uint32_t value =
      std::endian::native == std::endian::little ? std::byteswap(word) : word;
  if constexpr (RecordBits == 28) {
    // The middle byte holds the top four bits of both records.
    const std::uint32_t left = value >> 8 | (value & 0xF0) << 20;
    return left ^ ((left ^ (value & 0x0FFFFFFF)) & -bit);
  }
  return value >> (32 - RecordBits);
}

// Sets `values` to the tree record at which each of `addresses` ends. libmaxminddb searches for one
// address at a time and waits for a cache miss at most levels. Here the addresses descend together,
// so the misses overlap.
template <std::size_t RecordBits>
void search_tree(const MMDB_s& handle, std::span<const Unsigned128> addresses,
                 std::span<std::uint32_t> values) {
  struct Cursor {
    Unsigned128 remaining_bits;
    std::uint32_t node;
    std::uint32_t remaining_depth;
    std::size_t index;
  };
  constexpr std::size_t node_size = RecordBits / 4;
  const char* const tree = reinterpret_cast<const char*>(handle.file_content);
  const std::uint32_t node_count = handle.metadata.node_count;
  std::array<Cursor, 64> cursors;
  std::size_t cursor_count = 0;
  for (std::size_t index = 0; index < addresses.size() || cursor_count > 0;) {
    for (; index < addresses.size() && cursor_count < cursors.size(); ++index) {
      const Unsigned128 address = addresses[index];
      const Cursor cursor =
          address >> 32 == 0xFFFF
              ? Cursor{address << 96, handle.ipv4_start_node.node_value, 32, index}
              : Cursor{address, handle.metadata.ip_version == 6 ? 0 : node_count, 128, index};
      values[index] = cursor.node;
      if (cursor.node < node_count) cursors[cursor_count++] = cursor;
    }
    for (const Cursor cursor : std::span(cursors).first(std::exchange(cursor_count, 0))) {
      const std::uint32_t child = read_child<RecordBits>(
          tree + cursor.node * node_size, static_cast<std::uint32_t>(cursor.remaining_bits >> 127));
      __builtin_prefetch(tree + std::min(child, node_count) * node_size);
      values[cursor.index] = child;
      cursors[cursor_count] = {cursor.remaining_bits << 1, child, cursor.remaining_depth - 1,
                               cursor.index};
      cursor_count += static_cast<std::size_t>((child < node_count) & (cursor.remaining_depth > 1));
    }
  }
}

}  // namespace

class GeoDatabase {
 public:
  explicit GeoDatabase(const std::string& path) : path_(path) {
    const int status = MMDB_open(path.c_str(), MMDB_MODE_MMAP, &handle_);
    if (status == MMDB_FILE_OPEN_ERROR) throw make_system_error(path);
    check_status(status);
  }
  GeoDatabase(const GeoDatabase&) = delete;
  GeoDatabase& operator=(const GeoDatabase&) = delete;
  ~GeoDatabase() { MMDB_close(&handle_); }

  // A type that is not one of MaxMind's or DB-IP's may have any attribute.
  [[nodiscard]] bool may_have(GeoAttribute attribute) const {
    const std::string_view type = handle_.metadata.database_type;
    const bool is_network = attribute == GeoAttribute::asn || attribute == GeoAttribute::as_name;
    if (type.contains("-ASN")) return is_network || type.contains("-Country");
    if (type.contains("-Country")) return attribute == GeoAttribute::country;
    return !type.contains("-City") || !is_network;
  }

  // A record's id is its offset from the end of the tree.
  void find_records(std::span<const Unsigned128> addresses, std::span<GeoRecordId> records) const {
    switch (handle_.metadata.record_size) {
      case 24: search_tree<24>(handle_, addresses, records); break;
      case 28: search_tree<28>(handle_, addresses, records); break;
      default: search_tree<32>(handle_, addresses, records);  // MMDB_open() rejects other sizes.
    }
    for (GeoRecordId& record : records.first(addresses.size())) {
      if (record < handle_.metadata.node_count) check_status(MMDB_CORRUPT_SEARCH_TREE_ERROR);
      record -= handle_.metadata.node_count;
      if (record != no_geo_record && record - separator_size >= handle_.data_section_size)
        check_status(MMDB_CORRUPT_SEARCH_TREE_ERROR);
      // A new record is decoded next, and most are shorter than two cache lines.
      const std::uint8_t* const data = handle_.data_section - separator_size + record;
      __builtin_prefetch(data);
      __builtin_prefetch(data + 64);
    }
  }

  [[nodiscard]] std::string read_attribute(GeoRecordId id, GeoAttribute attribute) const {
    MMDB_entry_s record{&handle_, id - separator_size};
    for (const RecordPath& path : record_paths) {
      if (path.attribute != attribute) continue;
      MMDB_entry_data_s data{};
      const int status = MMDB_aget_value(&record, &data, path.keys.data());
      if (status == MMDB_LOOKUP_PATH_DOES_NOT_MATCH_DATA_ERROR) continue;
      check_status(status);
      if (data.has_data) return format_value(data, attribute);
    }
    return {};
  }

 private:
  static constexpr std::uint32_t separator_size = 16;  // Between the tree and the data section.

  void check_status(int status) const {
    if (status == MMDB_SUCCESS) return;
    throw Error(fmt::format("{}: this GeoIP database is damaged or is not an .mmdb file: {}",
                            printable(path_), MMDB_strerror(status)));
  }

  std::string path_;
  MMDB_s handle_{};
};

GeoDatabaseSet::GeoDatabaseSet(std::span<const std::string> paths) {
  for (const std::string& path : paths) add_path(path);
  if (!paths.empty()) return;
  if (const char* variable = std::getenv("LOGCRUNCH_GEOIP")) {
    for (const std::string_view path : split(variable, ':')) {
      if (!path.empty()) add_path(std::string(path));
    }
    return;
  }
  for (const char* directory : {"/var/lib/GeoIP", "/usr/share/GeoIP"}) {
    if (std::error_code error; std::filesystem::is_directory(directory, error)) add_path(directory);
  }
}

void GeoDatabaseSet::add_path(const std::string& path) {
  std::error_code error;
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    if (lower_ascii(entry.path().extension().native()) == ".mmdb") files.insert(entry.path());
  }
  // Opening a path that cannot be listed either succeeds or reports the cause.
  if (error) files.insert(path);
  for (const std::string& file : files) databases_.push_back(std::make_shared<GeoDatabase>(file));
}

std::vector<std::shared_ptr<const GeoDatabase>> GeoDatabaseSet::select_databases(
    GeoAttribute attribute) const {
  auto selected = databases_;
  std::erase_if(selected, [&](const auto& database) { return !database->may_have(attribute); });
  return selected;
}

void find_geo_records(const GeoDatabase& database, std::span<const Unsigned128> addresses,
                      std::span<GeoRecordId> records) {
  database.find_records(addresses, records);
}

std::string read_geo_attribute(const GeoDatabase& database, GeoRecordId record,
                               GeoAttribute attribute) {
  return database.read_attribute(record, attribute);
}

}  // namespace logcrunch
