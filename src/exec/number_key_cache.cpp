#include "logcrunch/exec/number_key_cache.h"

#include <array>
#include <utility>

#include "logcrunch/aggregate/key_packer.h"

namespace logcrunch {
namespace {

constexpr int index_bits = 9;
// After a batch in which most rows missed, the key probably has many values.
constexpr std::size_t bypass_batch_count = 32;

}  // namespace

void NumberKeyCache::update_table(GroupTable& table, Columns keys, Columns arguments,
                                  const Selection& rows) {
  const Column& numbers = *keys[0];
  if (has_identical_cells(numbers, rows)) return table.update_one(keys, arguments, rows);
  if (bypassed_batch_count_ > 0) {
    --bypassed_batch_count_;
    return table.update(keys, arguments, rows);
  }
  if (std::exchange(table_generation_, table.get_generation()) != table.get_generation())
    entries_.clear();
  entries_.resize(std::size_t{1} << index_bits);
  const auto get_entry = [&numbers, entries = entries_.data()](std::size_t row) -> Entry& {
    return entries[numbers[row].low() * 0x9E3779B97F4A7C15 >> (64 - index_bits)];
  };
  std::array<KeyTable::RowOffset, batch_rows> row_offsets;
  Selection uncached_rows;
  uncached_rows.select(rows, [&](std::size_t row) {
    const Entry& entry = get_entry(row);
    row_offsets[row] = entry.row_offset;
    return (entry.row_offset == 0) | (entry.key.number() != numbers[row].number());
  });
  if (!uncached_rows.empty()) {
    const States& found = table.locate(keys, uncached_rows);
    for (const std::size_t row : uncached_rows) {
      row_offsets[row] = table.get_row_offset(found[row]);
      get_entry(row) = {numbers[row], row_offsets[row]};
    }
    if (2 * uncached_rows.size() > rows.size()) bypassed_batch_count_ = bypass_batch_count;
  }
  States states;
  for (const std::size_t row : rows) states[row] = table.get_state(row_offsets[row]);
  table.accumulate(states, arguments, rows);
}

}  // namespace logcrunch
