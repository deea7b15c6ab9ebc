#include "logcrunch/aggregate/group_table.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "logcrunch/aggregate/short_key.h"

namespace logcrunch {
namespace {

// A key of up to eight bytes, or a missing one, that most of the first rows have.
std::optional<Cell> usual_key(const Column& keys, const Selection& rows) {
  constexpr std::size_t sample_rows = 16;
  if (rows.size() < 4 * sample_rows) return std::nullopt;
  const Cell key = keys[rows[ShortKey(keys[rows[0]]) == ShortKey(keys[rows[1]]) ? 0 : 2]];
  if (key.size() > ShortKey::most_bytes) return std::nullopt;
  const auto count = std::count_if(rows.begin(), rows.begin() + sample_rows, [&](std::size_t row) {
    return ShortKey(keys[row]) == ShortKey(key);
  });
  return 2 * static_cast<std::size_t>(count) > sample_rows ? std::optional(key) : std::nullopt;
}

}  // namespace

std::size_t GroupLayout::add_part(StateKind kind, std::span<const Type> argument_types) {
  const std::size_t first_argument =
      parts.empty() ? 0 : parts.back().first_argument + parts.back().argument_count;
  const Part& part = parts.emplace_back(make_aggregate_function(kind, argument_types), state_size,
                                        first_argument, argument_types.size());
  state_size += part.function->get_state_size();
  return part.offset;
}

const States& GroupTable::locate(Columns keys, const Selection& rows) {
  if (!packs_keys()) {
    table_.locate(*keys[0], rows, states_);
    return states_;
  }
  if (keys.size() != 1) return locate_packed(keys, rows);
  // A lone number is mostly a time's bucket, and the same as the row before.
  const Column& numbers = *keys[0];
  Selection changes;
  std::size_t before = rows[0];
  changes.select(rows, [&](std::size_t row) {
    return (row == rows[0]) |
           (numbers[row].number() != numbers[std::exchange(before, row)].number());
  });
  locate_packed(keys, changes);
  const auto* change = changes.begin();
  for (const std::size_t row : rows) {
    change += change + 1 != changes.end() && change[1] == row ? 1 : 0;
    states_[row] = states_[*change];
  }
  return states_;
}

const States& GroupTable::locate_packed(Columns keys, const Selection& rows) {
  if (rows.empty()) return states_;
  return locate_encoded_keys(packer_.pack_keys(layout_->keys, keys, rows), rows);
}

void GroupTable::update(Columns keys, Columns values, const Selection& rows) {
  if (rows.empty()) return;
  if (keys.empty() || (keys.size() == 1 && packs_keys() && has_identical_cells(*keys[0], rows)))
    return update_one(keys, values, rows);
  // Its rows are added up in one go, rather than each after the one before.
  const std::optional<Cell> usual = packs_keys() ? std::nullopt : usual_key(*keys[0], rows);
  if (!usual) return accumulate(locate(keys, rows), values, rows);
  Selection alike;
  Selection others;
  alike.select(
      rows,
      [cells = keys[0]->data(), key = ShortKey(*usual), size = usual->size()](std::size_t row) {
        return ShortKey(cells[row], size) == key;
      },
      others);
  update_one(keys, values, alike);
  if (!others.empty()) accumulate(locate(keys, others), values, others);
}

void GroupTable::update_one(Columns keys, Columns values, const Selection& rows) {
  Selection one;
  one.add(rows[0]);
  char* const state = locate(keys, one)[rows[0]];
  add_records(state, rows.size());
  for (const GroupLayout::Part& part : layout_->parts) {
    const Columns arguments = part.select_arguments(values);
    if (part.function->fold_rows(state + part.offset, arguments, rows)) continue;
    states_.fill(state);
    part.function->update_states(states_, part.offset, arguments, rows, *pool_);
  }
}

void GroupTable::accumulate(const States& states, Columns values, const Selection& rows) {
  for (const std::size_t row : rows) add_records(states[row], 1);
  for (const GroupLayout::Part& part : layout_->parts)
    part.function->update_states(states, part.offset, part.select_arguments(values), rows, *pool_);
}

void GroupTable::absorb(char* into, char* from) const {
  add_records(into, record_count(from));
  for (const GroupLayout::Part& part : layout_->parts) {
    part.function->merge_states(into + part.offset, from + part.offset, *pool_);
  }
  std::memset(from, 0, layout_->state_size);
}

void GroupTable::merge(std::span<GroupTable* const> tables, std::size_t threads) {
  std::vector<KeyTable*> keyed;
  for (GroupTable* table : tables) keyed.push_back(&table->table_);
  // Each thread of the merge allocates from a pool of its own.
  KeyTable::merge(keyed, threads, [&](char* into, char* from, std::size_t worker) {
    tables[worker]->absorb(into, from);
  });
}

void GroupTable::read_block(std::size_t block, const Visit& visit) const {
  const std::span<const Type> types = layout_->keys;
  std::vector<Column> keys(types.size());
  States states{};
  std::size_t row_count = 0;
  const auto visit_rows = [&] {
    if (packs_keys()) {
      std::array<const char*, batch_rows> inputs;
      for (std::size_t row = 0; row < row_count; ++row)
        inputs[row] = table_.key(states[row]).data();
      for (std::size_t key = 0; key < types.size(); ++key)
        KeyPacker::unpack_column(types[key], std::span(inputs).first(row_count), keys[key]);
    } else {
      for (std::size_t row = 0; row < row_count; ++row) keys[0][row] = table_.key(states[row]);
    }
    Selection rows;
    rows.select_first(std::exchange(row_count, 0));
    visit(keys, states, rows);
  };
  table_.for_each_state(block, [&](char* state) {
    // After a merge the empty groups are scattered, so a branch would be mispredicted.
    states[row_count] = state;
    row_count += static_cast<std::size_t>(record_count(state) != 0);
    if (row_count == batch_rows) visit_rows();
  });
  if (row_count != 0) visit_rows();
}

}  // namespace logcrunch
