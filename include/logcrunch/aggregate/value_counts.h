// How often each value occurs in one group: the state behind exact distinct counts and percentiles.
// Its memory follows the distinct values. All zeros is an empty table, and it may be moved as
// bytes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "logcrunch/core/batch.h"
#include "logcrunch/core/memory.h"

namespace logcrunch {

// Where one worker's tables live. They are never destroyed one by one; they go with the pools.
class ValuePool {
 public:
  // Zeroed. `size` is a power of two, or three times one.
  void* take(std::size_t size);
  void give_back(void* block, std::size_t size) { spare_[grade(size)].push_back(block); }
  // Padded, and never reused.
  char* allocate_bytes(std::size_t size) { return arena_.allocate(size); }
  [[nodiscard]] std::size_t get_memory_size() const { return arena_.capacity(); }

 private:
  static std::size_t grade(std::size_t size) {
    return 2 * static_cast<std::size_t>(std::countr_zero(size)) +
           (std::has_single_bit(size) ? 0 : 1);
  }

  Arena arena_;
  std::array<std::vector<void*>, 80> spare_;
};

class ValueCounts {
 public:
  struct Entry {
    Cell value;
    std::uint64_t count : 48;  // 0 for an empty entry.
    std::uint64_t tag : 16;    // Of the hash, which spares most comparisons of text.
  };

  // Of one value. To pass it is an Error.
  static constexpr std::uint64_t most_count = (std::uint64_t{1} << 48) - 1;

  using Hashes = std::array<std::uint32_t, batch_rows>;
  static std::uint32_t hash(Cell value, bool text);
  static void hash(const Column& values, const Selection& rows, bool text, Hashes& hashes);

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(entries_ + (hash & mask_)); }

  void prefetch_text(std::uint32_t hash) const {
    if (entries_ != nullptr) __builtin_prefetch(entries_[hash & mask_].value.data());
  }

  // Text is copied into the pool when it is new.
  void add(Cell value, std::uint32_t hash, std::uint64_t count, bool text, ValuePool& pool);
  // Leaves `other` empty.
  void absorb(ValueCounts& other, bool text, ValuePool& pool);

  [[nodiscard]] std::size_t distinct() const { return size_; }
  // Returns the number of entries that copy_to() yields.
  [[nodiscard]] std::size_t get_entry_count() const { return size_; }
  // In no order.
  void copy_to(std::vector<Entry>& out) const;

 private:
  Entry& entry_for(Cell value, std::uint32_t hash, bool text);
  void reserve(std::size_t size, bool text, ValuePool& pool);
  [[nodiscard]] std::span<Entry> entries() const {
    return {entries_, entries_ == nullptr ? 0 : std::size_t{mask_} + 1};
  }

  Entry* entries_;
  std::uint32_t size_;
  std::uint32_t mask_;
};

}  // namespace logcrunch
