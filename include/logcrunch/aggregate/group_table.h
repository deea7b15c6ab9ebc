// One worker's groups for one group-by.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "logcrunch/aggregate/aggregate_function.h"
#include "logcrunch/aggregate/key_packer.h"

namespace logcrunch {

// What the tables of one group-by have in common. A group's state is its count of records, then
// the part of each aggregate function.
struct GroupLayout {
  struct Part {
    std::unique_ptr<AggregateFunction> function;
    std::size_t offset;
    std::size_t first_argument;  // The index of its first column among the arguments of all parts.
    std::size_t argument_count;

    [[nodiscard]] Columns select_arguments(Columns arguments) const {
      return arguments.subspan(first_argument, argument_count);
    }
  };

  // Returns the new part's offset.
  std::size_t add_part(StateKind kind, std::span<const Type> argument_types);
  // Returns the offset of space for a KeyTable::RowOffset, which is no part and is never stored.
  std::size_t add_link() { return std::exchange(state_size, state_size + 8); }

  std::vector<Type> keys;
  std::vector<Part> parts;
  std::size_t state_size = sizeof(std::uint64_t);
};

// A group whose count is 0 has been merged into another table's, and is no group.
inline std::uint64_t record_count(const char* state) { return load<std::uint64_t>(state); }
inline void add_records(char* state, std::uint64_t count) {
  count += record_count(state);
  std::memcpy(state, &count, sizeof count);
}

inline std::vector<const Column*> addresses(std::span<const Column> columns) {
  std::vector<const Column*> pointers;
  for (const Column& column : columns) pointers.push_back(&column);
  return pointers;
}

class GroupTable {
 public:
  // `pool` must outlive every table that this one is merged with.
  GroupTable(const GroupLayout& layout, ValuePool& pool)
      : layout_(&layout), pool_(&pool), table_(layout.state_size) {}

  // `values` has the argument columns of each part of the layout.
  void update(Columns keys, Columns values, const Selection& rows);
  // Quicker, for some rows whose keys are the same.
  void update_one(Columns keys, Columns values, const Selection& rows);

  // The states of the rows' groups, until the next call. There must be some rows.
  const States& locate(Columns keys, const Selection& rows);

  // For spilling: a group's keys as the one text that the hash table stores.
  [[nodiscard]] Cell get_encoded_key(const char* state) const { return table_.key(state); }
  const States& locate_encoded_keys(const Column& keys, const Selection& rows) {
    table_.locate(keys, rows, states_);
    return states_;
  }

  // What update() does once it has the states.
  void accumulate(const States& states, Columns values, const Selection& rows);

  [[nodiscard]] KeyTable::RowOffset get_row_offset(const char* state) const {
    return table_.get_row_offset(state);
  }
  [[nodiscard]] char* get_state(KeyTable::RowOffset row_offset) const {
    return table_.get_state(row_offset);
  }

  // Frees the groups and empties the pool, to which no other table may refer.
  void clear_groups() {
    table_ = KeyTable(layout_->state_size);
    *pool_ = ValuePool();
    ++generation_;
  }
  // Changes whenever the row offsets become invalid.
  [[nodiscard]] std::uint64_t get_generation() const { return generation_; }

  // Moves `from` into `into`. Any states of this layout will do.
  void absorb(char* into, char* from) const;

  // Afterwards each group is in one of `tables`, which are at least `threads`. They can take more.
  static void merge(std::span<GroupTable* const> tables, std::size_t threads);

  // Up to batch_rows groups at a time, with a column for each key.
  using Visit =
      std::function<void(std::span<Column> keys, const States& states, const Selection& rows)>;
  void read_block(std::size_t block, const Visit& visit) const;
  [[nodiscard]] std::size_t block_count() const { return table_.block_count(); }
  [[nodiscard]] std::size_t size() const { return table_.size(); }
  // Returns the bytes that the table and its pool have allocated.
  [[nodiscard]] std::size_t get_memory_size() const {
    return table_.get_memory_size() + pool_->get_memory_size();
  }
  [[nodiscard]] const GroupLayout& get_layout() const { return *layout_; }
  [[nodiscard]] ValuePool& pool() const { return *pool_; }

 private:
  const States& locate_packed(Columns keys, const Selection& rows);
  [[nodiscard]] bool packs_keys() const {
    return layout_->keys.size() != 1 || !holds_text(layout_->keys[0]);
  }

  const GroupLayout* layout_;
  ValuePool* pool_;
  KeyTable table_;
  KeyPacker packer_;
  States states_{};
  std::uint64_t generation_ = 0;
};

}  // namespace logcrunch
