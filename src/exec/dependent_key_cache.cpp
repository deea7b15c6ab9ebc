#include "logcrunch/exec/dependent_key_cache.h"

#include <array>
#include <utility>

namespace logcrunch {

void DependentKeyCache::locate_groups(GroupTable& table, Selection& rows, States& states) const {
  // No group has one of these positions.
  using Position = KeyTable::RowOffset;
  constexpr Position unlinked = 0;
  constexpr Position no_parent = 1;  // The parent did not aggregate the row.
  constexpr Position excluded = ~Position{0};
  const auto get_link = [parents = parent_states->data(),
                         offset = link_offset](std::size_t row) -> Position& {
    return *reinterpret_cast<Position*>(parents[row] + offset);
  };
  std::array<Position, batch_rows> positions;
  positions.fill(no_parent);
  for (const std::size_t row : *parent_rows) positions[row] = get_link(row);

  Selection uncached_rows;
  uncached_rows.select(rows, [&](std::size_t row) { return positions[row] <= no_parent; });
  Selection unlinked_rows;
  unlinked_rows.select(uncached_rows, [&](std::size_t row) {
    return std::exchange(positions[row], excluded) == unlinked;
  });
  if (condition != nullptr) condition->filter(uncached_rows);
  if (!uncached_rows.empty()) {
    std::vector<const Column*> columns;
    columns.reserve(keys.size());
    for (Node* key : keys) columns.push_back(&key->evaluate(uncached_rows));
    const States& found = table.locate(columns, uncached_rows);
    for (const std::size_t row : uncached_rows) positions[row] = table.get_row_offset(found[row]);
  }
  for (const std::size_t row : unlinked_rows) get_link(row) = positions[row];

  rows.select(rows, [&](std::size_t row) { return positions[row] != excluded; });
  for (const std::size_t row : rows) states[row] = table.get_state(positions[row]);
}

}  // namespace logcrunch
