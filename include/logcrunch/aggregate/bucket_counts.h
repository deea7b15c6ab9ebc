// The aggregate behind `compare`: a group's records by time bucket, as a sparse list.
//
// With the bucket as a key, a log with many clients has nearly as many groups as records. Here a
// bucket costs one appended entry of 24 bytes, and the hash table has one group for each client.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "logcrunch/aggregate/aggregate_function.h"

namespace logcrunch {

// Query text cannot spell this name. The arguments are the start of the bucket, the time and,
// optionally, the number of records that the row stands for. The state has no text form, so a plan
// that writes a partial cannot use it.
inline constexpr std::string_view bucket_counts_name = "bucket counts";

// The result is a text that holds an array of these. Their order and their number for one bucket
// depend on the threads, but the sum of a bucket's counts and its earliest time do not.
class BucketCount {
 public:
  BucketCount() = default;
  // `bucket_id` is the same for all entries of a bucket, and `first_time` may be missing.
  BucketCount(std::uint64_t bucket_id, Cell first_time, std::uint64_t count)
      : bucket_id_(bucket_id), count_and_high_time_(count << 8) {
    if (!first_time.missing())
      set_biased_time(static_cast<Unsigned128>(first_time.number() + time_bias));
  }

  [[nodiscard]] std::uint64_t get_bucket_id() const { return bucket_id_; }
  [[nodiscard]] std::uint64_t get_count() const { return count_and_high_time_ >> 8; }
  [[nodiscard]] Cell get_first_time() const {
    const auto time = static_cast<Number>(get_biased_time());
    return time == 0 ? Cell() : Cell(time - time_bias);
  }

  void merge_entry(const BucketCount& other) {
    count_and_high_time_ += other.get_count() << 8;
    if (other.get_biased_time() < get_biased_time()) [[unlikely]] {
      set_biased_time(other.get_biased_time());
    }
  }

 private:
  // With this added, a time of the calendar is above zero and has at most 72 bits.
  static constexpr Number time_bias = Number{1} << 70;
  static constexpr std::uint64_t high_time_mask = 0xFF;

  [[nodiscard]] Unsigned128 get_biased_time() const {
    return Unsigned128{count_and_high_time_ & high_time_mask} << 64 | low_time_;
  }
  void set_biased_time(Unsigned128 time) {
    low_time_ = static_cast<std::uint64_t>(time);
    count_and_high_time_ = (count_and_high_time_ & ~high_time_mask) |
                           (static_cast<std::uint64_t>(time >> 64) & high_time_mask);
  }

  // These are whole words, since access to bit-fields defeats store-to-load forwarding.
  std::uint64_t bucket_id_ = 0;
  std::uint64_t low_time_ = 0;
  std::uint64_t count_and_high_time_ = 0;
};

template <class Visit>
void visit_bucket_counts(Cell result, Visit visit) {
  for (std::size_t offset = 0; offset < result.size(); offset += sizeof(BucketCount))
    visit(load<BucketCount>(result.data() + offset));
}

const Aggregate& get_bucket_counts_aggregate();
std::unique_ptr<AggregateFunction> make_bucket_counts_function();

}  // namespace logcrunch
