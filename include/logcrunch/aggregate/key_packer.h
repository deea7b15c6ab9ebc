// Encodes the key columns of each row as one text for a KeyTable. Hashing, comparing and storing a
// key cost in proportion to its size, so this encoding is shorter than that of core/packing.h.
//
// A cell starts with a tag byte. Text has its size there and then its bytes, or `extended_tag` and
// a 32-bit size. A number has 0 and then its low word, or `extended_tag` and both words.
#pragma once

#include <span>

#include "logcrunch/core/batch.h"
#include "logcrunch/core/memory.h"

namespace logcrunch {

class KeyPacker {
 public:
  // Returns the encoded key of each of `rows`, which is not empty. The result is valid until the
  // next call. `keys` has a column for each of `types`.
  const Column& pack_keys(std::span<const Type> types, std::span<const Column* const> keys,
                          const Selection& rows);

  // Decodes one cell from each of `inputs`, and advances it past that. Text is not copied.
  static void unpack_column(Type type, std::span<const char*> inputs, Column& cells);

 private:
  Arena scratch_;
  Column packed_keys_;
};

// Returns whether all `rows` have the same cell. Equal text at different addresses is not the same.
bool has_identical_cells(const Column& cells, const Selection& rows);

}  // namespace logcrunch
