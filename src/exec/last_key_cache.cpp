#include "logcrunch/exec/last_key_cache.h"

#include <array>
#include <utility>

namespace logcrunch {

std::optional<LastKeyCache> LastKeyCache::make_cache(std::span<Node* const> keys) {
  if (keys.size() < 3 || holds_text(keys.front()->type) || !holds_text(keys.back()->type))
    return std::nullopt;
  bool has_dependent_key = false;
  for (const Node* key : keys.subspan(1, keys.size() - 2)) {
    if (key->constant) continue;
    if (!key->follows(*keys.back())) return std::nullopt;
    has_dependent_key = true;
  }
  if (!has_dependent_key) return std::nullopt;
  return LastKeyCache(keys, *keys.front());
}

void LastKeyCache::locate_groups(GroupTable& table, const Selection& rows, States& states) {
  // The memory budget does not count the cache.
  constexpr std::size_t max_cache_size = std::size_t{4} << 20;
  if (std::exchange(table_generation_, table.get_generation()) != table.get_generation() ||
      entries_.bytes() > max_cache_size) {
    entries_ = KeyTable(sizeof(Entry));
  }
  const Column& numbers = number_key_->evaluate(rows);
  States entry_states;
  entries_.locate(keys_.back()->evaluate(rows), rows, entry_states);
  const auto get_entry = [&](std::size_t row) -> Entry& {
    return *reinterpret_cast<Entry*>(entry_states[row]);
  };
  std::array<KeyTable::RowOffset, batch_rows> row_offsets;
  Selection uncached_rows;
  uncached_rows.select(rows, [&](std::size_t row) {
    row_offsets[row] = get_entry(row).row_offset;
    return (row_offsets[row] == 0) | (get_entry(row).number.number() != numbers[row].number());
  });
  if (!uncached_rows.empty()) {
    std::vector<const Column*> columns;
    columns.reserve(keys_.size());
    for (Node* key : keys_) columns.push_back(&key->evaluate(uncached_rows));
    const States& found = table.locate(columns, uncached_rows);
    for (const std::size_t row : uncached_rows) {
      row_offsets[row] = table.get_row_offset(found[row]);
      get_entry(row) = {(*columns.front())[row], row_offsets[row]};
    }
  }
  for (const std::size_t row : rows) states[row] = table.get_state(row_offsets[row]);
}

}  // namespace logcrunch
