// Finds the groups of a lone number key with few values, such as a status or a band, in a
// direct-mapped cache. Only the other numbers are packed and hashed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "logcrunch/aggregate/group_table.h"

namespace logcrunch {

class NumberKeyCache {
 public:
  // Does what table.update() does. `table` is the same in every call, and `rows` is not empty.
  void update_table(GroupTable& table, Columns keys, Columns arguments, const Selection& rows);

 private:
  struct Entry {
    Cell key;
    KeyTable::RowOffset row_offset = 0;  // 0 in an empty entry.
  };

  std::vector<Entry> entries_;
  std::uint64_t table_generation_ = 0;
  std::size_t bypassed_batch_count_ = 0;  // So many more batches do not use the cache.
};

}  // namespace logcrunch
