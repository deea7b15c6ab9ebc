#include "logcrunch/aggregate/value_counts.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/hash.h"
#include "logcrunch/core/simd.h"

namespace logcrunch {
namespace {

constexpr std::size_t hash_window = 64;

// A count that wrapped could make its entry pass for an empty one.
void set_count(ValueCounts::Entry& entry, std::uint64_t count) {
  if (count > ValueCounts::most_count) [[unlikely]] {
    throw Error("overflow: one value occurs more than 280 trillion times");
  }
  entry.count = count & ValueCounts::most_count;
}

template <class Simd>
std::uint32_t hash_value(Cell value, bool text) {
  return text ? hash_text<Simd, hash_window>(value.text()) : hash_number(value.number());
}

// The hash of a text is stored before it, so that growing and merging need not read the text.
Cell store_text(Cell text, std::uint32_t hash, ValuePool& pool) {
  char* const block = pool.allocate_bytes(sizeof hash + text.size());
  std::memcpy(block, &hash, sizeof hash);
  std::memcpy(block + sizeof hash, text.data(), text.size());
  return {block + sizeof hash, text.size()};
}

// Calls `visit` with each entry that is not empty, and its hash.
template <class Visit>
void visit_entries(std::span<const ValueCounts::Entry> entries, bool is_text, Visit visit) {
  constexpr std::size_t prefetch_distance = 32;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const ValueCounts::Entry& later =
        entries[std::min(index + prefetch_distance, entries.size() - 1)];
    if (is_text) __builtin_prefetch(later.count == 0 ? no_text.data() : later.value.data() - 1);
    const ValueCounts::Entry& entry = entries[index];
    if (entry.count == 0) continue;
    visit(entry, is_text ? load<std::uint32_t>(entry.value.data() - sizeof(std::uint32_t))
                         : hash_number(entry.value.number()));
  }
}

}  // namespace

void* ValuePool::take(std::size_t size) {
  std::vector<void*>& spare = spare_[grade(size)];
  if (spare.empty()) return arena_.allocate(size);
  void* block = spare.back();
  spare.pop_back();
  return std::memset(block, 0, size);
}

std::uint32_t ValueCounts::hash(Cell value, bool text) { return hash_value<Baseline>(value, text); }

void ValueCounts::hash(const Column& values, const Selection& rows, bool text, Hashes& hashes) {
  with_simd([&]<class Simd>(Simd) {
    for (const std::size_t row : rows) hashes[row] = hash_value<Simd>(values[row], text);
  });
}

// The entry that has `value`, or the empty one where it belongs.
ValueCounts::Entry& ValueCounts::entry_for(Cell value, std::uint32_t hash, bool text) {
  for (std::uint32_t at = hash & mask_;; at = (at + 1) & mask_) {
    Entry& entry = entries_[at];
    if (entry.count == 0) return entry;
    if (text ? entry.tag == hash >> 16 && entry.value.size() == value.size() &&
                   same_bytes<Baseline>(entry.value.data(), value.data(), value.size())
             : entry.value.number() == value.number()) {
      return entry;
    }
  }
}

void ValueCounts::reserve(std::size_t size, bool text, ValuePool& pool) {
  const std::span<Entry> old = entries();
  if (size * 4 <= old.size() * 3) [[likely]] {
    return;
  }
  const std::size_t capacity = std::bit_ceil((size * 4 + 2) / 3);
  if (capacity > std::size_t{1} << 32)
    throw Error("a group has more than three billion distinct values");
  entries_ = static_cast<Entry*>(pool.take(capacity * sizeof(Entry)));
  mask_ = static_cast<std::uint32_t>(capacity - 1);
  visit_entries(old, text, [&](const Entry& entry, std::uint32_t hash) {
    entry_for(entry.value, hash, text) = entry;
  });
  if (!old.empty()) pool.give_back(old.data(), old.size_bytes());
}

void ValueCounts::add(Cell value, std::uint32_t hash, std::uint64_t count, bool text,
                      ValuePool& pool) {
  if (entries_ == nullptr) reserve(1, text, pool);
  Entry* entry = &entry_for(value, hash, text);
  if (entry->count == 0) {
    if (std::size_t{++size_} * 4 > entries().size() * 3) [[unlikely]] {
      reserve(size_, text, pool);
      entry = &entry_for(value, hash, text);
    }
    entry->value = text ? store_text(value, hash, pool) : value;
    entry->tag = static_cast<std::uint16_t>(hash >> 16);
  }
  set_count(*entry, entry->count + count);
}

void ValueCounts::absorb(ValueCounts& other, bool text, ValuePool& pool) {
  if (other.size_ > size_) std::swap(*this, other);
  if (other.size_ == 0) return;
  // Entries come in the order of their hashes, which would pile up in a table that grew meanwhile.
  reserve(std::size_t{size_} + other.size_, text, pool);
  visit_entries(other.entries(), text, [&](const Entry& entry, std::uint32_t hash) {
    Entry& own = entry_for(entry.value, hash, text);
    const std::uint64_t count = own.count;
    size_ += count == 0 ? 1 : 0;
    own = entry;
    set_count(own, count + entry.count);
  });
  pool.give_back(other.entries_, other.entries().size_bytes());
  other = {};
}

void ValueCounts::copy_to(std::vector<Entry>& out) const {
  out.resize(std::size_t{size_} + 1);
  std::size_t count = 0;
  for (const Entry& entry : entries()) {
    out[count] = entry;
    count += entry.count != 0 ? 1 : 0;
  }
  out.pop_back();
}

}  // namespace logcrunch
