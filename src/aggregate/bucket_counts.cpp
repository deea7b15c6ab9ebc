#include "logcrunch/aggregate/bucket_counts.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "logcrunch/aggregate/binary_codec.h"
#include "logcrunch/aggregate/states.h"

namespace logcrunch {
namespace {

using states::as;

// Ordered input gives a group few entries for each bucket, so only long lists are compacted.
constexpr std::uint32_t min_compaction_size = 4'096;
constexpr std::size_t max_block_capacity = 63;

// The entries follow the header. With it, they take a size that ValuePool allocates.
struct Block {
  Block* next;
  std::size_t size;  // Not up to date in the first block of a list.
  std::size_t capacity;

  BucketCount* get_entries() { return reinterpret_cast<BucketCount*>(this + 1); }
  static std::size_t get_byte_size(std::size_t capacity) { return (capacity + 1) * sizeof(Block); }
};
static_assert(sizeof(Block) == 24 && sizeof(BucketCount) == 24);

// All zeros is an empty list. Adding an entry reads no block, which would be a cache miss.
class BucketList {
 public:
  [[gnu::always_inline]] void add_entry(BucketCount entry, ValuePool& pool) {
    if (latest_.get_count() != 0) {
      if (latest_.get_bucket_id() == entry.get_bucket_id()) return latest_.merge_entry(entry);
      if (head_size_ == head_capacity_) [[unlikely]] {
        compact_if_long(pool);
      }
      append_entry(latest_, pool);
    }
    latest_ = entry;
  }

  void absorb_list(BucketList& other, ValuePool& pool) {
    if (other.latest_.get_count() != 0) add_entry(other.latest_, pool);
    if (other.head_ == nullptr) return;
    if (head_ != nullptr) {
      Block* last = other.head_;
      while (last->next != nullptr) last = last->next;
      last->next = head_;
      head_->size = head_size_;
    }
    head_ = other.head_;
    head_size_ = other.head_size_;
    head_capacity_ = other.head_capacity_;
    size_ += other.size_;
    compact_if_long(pool);
  }

  // Returns the size in bytes of what copy_entries() writes.
  [[nodiscard]] std::size_t get_byte_size() const {
    return (std::size_t{size_} + (latest_.get_count() != 0 ? 1 : 0)) * sizeof(BucketCount);
  }

  void copy_entries(char* out) const {
    for (Block* block = head_; block != nullptr; block = block->next) {
      const std::span<const BucketCount> entries = get_entries(block);
      std::memcpy(out, entries.data(), entries.size_bytes());
      out += entries.size_bytes();
    }
    if (latest_.get_count() != 0) std::memcpy(out, &latest_, sizeof latest_);
  }

 private:
  [[nodiscard]] std::span<BucketCount> get_entries(Block* block) const {
    return {block->get_entries(), block == head_ ? head_size_ : block->size};
  }

  void append_entry(const BucketCount& entry, ValuePool& pool) {
    if (head_size_ == head_capacity_) [[unlikely]] {
      add_block(pool);
    }
    head_->get_entries()[head_size_++] = entry;
    ++size_;
  }

  void add_block(ValuePool& pool) {
    const std::size_t capacity = std::clamp(2UZ * head_capacity_ + 1, 3UZ, max_block_capacity);
    auto* block = static_cast<Block*>(pool.take(Block::get_byte_size(capacity)));
    *block = {head_, capacity, capacity};
    head_ = block;
    head_size_ = 0;
    head_capacity_ = static_cast<std::uint8_t>(capacity);
  }

  // Combines the entries of each bucket, so that unordered input takes no more memory than ordered.
  void compact_if_long(ValuePool& pool) {
    if (size_ < min_compaction_size || std::bit_width(size_) <= compacted_bit_width_) return;
    std::vector<BucketCount> entries;
    for (Block* block = head_; block != nullptr; block = block->next) {
      entries.append_range(get_entries(block));
      pool.give_back(block, Block::get_byte_size(block->capacity));
    }
    std::ranges::sort(entries, {}, &BucketCount::get_bucket_id);
    head_ = nullptr;
    size_ = head_size_ = head_capacity_ = 0;
    for (const BucketCount& entry : entries) {
      if (size_ > 0 && get_entries(head_).back().get_bucket_id() == entry.get_bucket_id()) {
        get_entries(head_).back().merge_entry(entry);
      } else {
        append_entry(entry, pool);
      }
    }
    compacted_bit_width_ = static_cast<std::uint8_t>(std::bit_width(size_) + 1);
  }

  BucketCount latest_;  // In the state itself, since the next record often has its bucket.
  Block* head_;
  std::uint32_t size_;  // The entries in the blocks.
  std::uint8_t head_size_;
  std::uint8_t head_capacity_;
  std::uint8_t compacted_bit_width_;  // Of twice `size_` after the last compaction.
};

class BucketCountsFunction final : public AggregateFunction {
 public:
  [[nodiscard]] std::size_t get_state_size() const override { return sizeof(BucketList); }

  void update_states(const States& states, std::size_t offset, Columns arguments,
                     const Selection& rows, ValuePool& pool) const override {
    const Column& buckets = *arguments[0];
    const Column& times = *arguments[1];
    const Column* counts = arguments.size() > 2 ? arguments[2] : nullptr;
    for (const std::size_t row : rows) {
      // Only a bucket that starts 1 ns after the epoch has the same id as a missing time.
      const std::uint64_t bucket_id = times[row].missing() ? 1 : buckets[row].low();
      const auto count =
          static_cast<std::uint64_t>(counts == nullptr ? 1 : whole_part((*counts)[row].number()));
      as<BucketList>(states[row] + offset).add_entry({bucket_id, times[row], count}, pool);
    }
  }

  void merge_states(char* target, char* source, ValuePool& pool) const override {
    as<BucketList>(target).absorb_list(as<BucketList>(source), pool);
  }

  SliceWriter write_slice(const char* /*state*/, std::string& /*out*/) const override {
    throw std::logic_error("a partial cannot store the aggregate 'bucket counts'");
  }
  bool read_slice(std::string_view /*slice*/, char* /*state*/, ValuePool& /*pool*/) const override {
    return false;
  }

  void spill_state(const char* state, std::string& out, SpillFile& /*file*/) const override {
    const std::size_t size = as<BucketList>(state).get_byte_size();
    append_binary(out, size);
    out.resize(out.size() + size);
    as<BucketList>(state).copy_entries(out.data() + out.size() - size);
  }

  void load_state(const char*& input, char* state, ValuePool& pool) const override {
    const auto size = read_binary<std::size_t>(input);
    visit_bucket_counts({std::exchange(input, input + size), size}, [&](const BucketCount& entry) {
      as<BucketList>(state).add_entry(entry, pool);
    });
  }
};

Cell finish_bucket_counts(const char* state, const FinishContext& context) {
  const std::size_t size = as<BucketList>(state).get_byte_size();
  char* const entries = context.scratch.allocate(size);
  as<BucketList>(state).copy_entries(entries);
  return {entries, size};
}

}  // namespace

const Aggregate& get_bucket_counts_aggregate() {
  static constexpr Aggregate aggregate{.name = bucket_counts_name,
                                       .signature = Aggregate::Signature::values,
                                       .state = StateKind::bucket_counts,
                                       .result = Aggregate::Result::list,
                                       .finish = finish_bucket_counts};
  return aggregate;
}

std::unique_ptr<AggregateFunction> make_bucket_counts_function() {
  return std::make_unique<BucketCountsFunction>();
}

}  // namespace logcrunch
