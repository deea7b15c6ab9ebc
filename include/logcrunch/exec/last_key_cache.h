// Finds groups by the text of their last key alone, where that determines the other keys but for
// one number: `agent` in (day, bot, agent). Those keys are then evaluated, packed and hashed only
// when the text is new or the number differs from that of its previous row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "logcrunch/aggregate/group_table.h"
#include "logcrunch/expr/node.h"

namespace logcrunch {

class LastKeyCache {
 public:
  // Returns nothing unless `keys` have that shape, with at least one key that the last determines.
  static std::optional<LastKeyCache> make_cache(std::span<Node* const> keys);

  // Sets `states` to the groups of `rows` in `table`, which is the same in every call.
  void locate_groups(GroupTable& table, const Selection& rows, States& states);

 private:
  struct Entry {
    Cell number;
    KeyTable::RowOffset row_offset;  // 0 in a new entry.
  };

  LastKeyCache(std::span<Node* const> keys, Node& number_key)
      : keys_(keys.begin(), keys.end()), number_key_(&number_key) {}

  std::vector<Node*> keys_;
  Node* number_key_;
  KeyTable entries_{sizeof(Entry)};
  std::uint64_t table_generation_ = 0;
};

}  // namespace logcrunch
