// Counts visits in one pass over the entries, sorted by visitor and time. Within a bucket, an entry
// starts a visit if it is the visitor's first there or follows a gap. For example, a visitor with
// requests at 23:50 and 00:10 has one visit in the week, and one on each of the two days.
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

#include "logcrunch/aggregate/visitor_activity.h"
#include "logcrunch/core/parallel.h"

namespace logcrunch {
namespace {

constexpr Number max_visit_gap = whole(30 * 60);

// The bucket starts of all bucketings cut time into segments, each within one bucket of every
// bucketing.
class BucketIndex {
 public:
  explicit BucketIndex(std::span<const std::vector<Number>> bucketings) {
    for (std::size_t index = 0; index < bucketings.size(); ++index) {
      if (!bucketings[index].empty()) bucketing_indices.push_back(index);
    }
    const auto to_minute = [](Number time) {
      return static_cast<std::int64_t>(floor_divide(time, ActivityEntry::minute_length));
    };
    for (const std::vector<Number>& starts : bucketings)
      minutes_.append_range(starts | std::views::transform(to_minute));
    std::ranges::sort(minutes_);
    minutes_.erase(std::ranges::unique(minutes_).begin(), minutes_.end());
    for (const std::int64_t minute : minutes_) {
      for (const std::size_t index : bucketing_indices) {
        const std::vector<Number>& starts = bucketings[index];
        buckets_.push_back(
            get_index(starts, std::ranges::upper_bound(starts, minute, {}, to_minute)));
      }
    }
  }

  // Without any bucket, every minute is in segment 0.
  [[nodiscard]] std::size_t get_segment_count() const { return std::max(minutes_.size(), 1UZ); }

  [[nodiscard]] std::size_t find_segment(std::int64_t minute) const {
    // A binary search without branches, since the minutes of successive entries are unrelated.
    std::size_t index = 0;
    for (std::size_t count = minutes_.size(); count > 1; count -= count / 2)
      index += count / 2 * static_cast<std::size_t>(minutes_[index + count / 2] <= minute);
    return index;
  }

  // Returns a bucket for each of `bucketing_indices`.
  [[nodiscard]] std::span<const std::size_t> get_buckets(std::size_t segment) const {
    return std::span(buckets_).subspan(bucketing_indices.size() * segment,
                                       bucketing_indices.size());
  }

  std::vector<std::size_t> bucketing_indices;  // Of those that have buckets.

 private:
  // Returns the index of the element before `upper_bound`, or 0.
  static std::size_t get_index(const auto& values, auto upper_bound) {
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(upper_bound - values.begin() - 1, 0));
  }

  std::vector<std::int64_t> minutes_;
  std::vector<std::size_t>
      buckets_;  // For each of `minutes_`, one for each of `bucketing_indices`.
};

void add_counts(VisitCounts& target, const VisitCounts& source) {
  target.visitor_count += source.visitor_count;
  target.visit_count += source.visit_count;
  target.page_view_count += source.page_view_count;
}

// One thread's counts.
class alignas(64) VisitCounter {
 public:
  VisitCounter(const BucketIndex& index, VisitSummary empty_summary)
      : index_(&index), summary_(std::move(empty_summary)), segments_(index.get_segment_count()) {}

  // `entries` has every entry of its visitors, sorted by key and first time.
  void count_entries(std::span<const ActivityEntry> entries) {
    std::size_t previous_segment = 0;
    std::optional<Number> last_time;
    for (std::size_t position = 0; position < entries.size(); ++position) {
      const ActivityEntry& entry = entries[position];
      if (position == 0 || entry.get_digest() != entries[position - 1].get_digest()) {
        ++summary_.total.visitor_count;
        last_time.reset();
      }
      summary_.total.page_view_count += entry.page_view_count;
      if (entry.get_minute() == ActivityEntry::undated_minute) continue;
      const bool starts_visit = !last_time || entry.get_first_time() - *last_time > max_visit_gap;
      summary_.total.visit_count += starts_visit ? 1 : 0;
      const std::size_t segment = index_->find_segment(entry.get_minute());
      add_counts(segments_[segment],
                 {last_time ? 0U : 1U, starts_visit ? 1U : 0U, entry.page_view_count});
      if (last_time && segment != previous_segment)
        count_bucket_changes(previous_segment, segment, starts_visit);
      previous_segment = segment;
      last_time = std::max(entry.get_last_time(), last_time.value_or(entry.get_last_time()));
    }
  }

  void add_to_summary(VisitSummary& target) const {
    add_counts(target.total, summary_.total);
    for (auto [sum, counts] :
         std::views::zip(target.buckets | std::views::join, summary_.buckets | std::views::join)) {
      add_counts(sum, counts);
    }
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
      for (const auto [bucketing, bucket] :
           std::views::zip(index_->bucketing_indices, index_->get_buckets(segment))) {
        add_counts(target.buckets[bucketing][bucket], segments_[segment]);
      }
    }
  }

 private:
  // Counts a returning visitor in each bucket that holds `segment` but not `previous_segment`.
  void count_bucket_changes(std::size_t previous_segment, std::size_t segment,
                            bool is_visit_counted) {
    for (const auto [bucketing, previous_bucket, bucket] :
         std::views::zip(index_->bucketing_indices, index_->get_buckets(previous_segment),
                         index_->get_buckets(segment))) {
      const unsigned change = bucket != previous_bucket ? 1 : 0;
      add_counts(summary_.buckets[bucketing][bucket], {change, is_visit_counted ? 0 : change});
    }
  }

  const BucketIndex* index_;
  VisitSummary summary_;
  std::vector<VisitCounts> segments_;  // The counts that apply to the bucket of every bucketing.
};

// A counting sort of the entries that `visit_entries` yields, by `bit_count` bits of their key from
// bit `shift` up. Calls store(position, entry), and returns the end position of each bin.
std::vector<std::size_t> distribute_entries(int shift, int bit_count, const auto& visit_entries,
                                            const auto& store) {
  std::vector<std::size_t> positions(std::size_t{1} << bit_count);
  const auto get_position = [&](const ActivityEntry& entry) -> std::size_t& {
    return positions[static_cast<std::size_t>(entry.key >> shift) & (positions.size() - 1)];
  };
  visit_entries([&](const ActivityEntry& entry) { ++get_position(entry); });
  std::exclusive_scan(positions.begin(), positions.end(), positions.begin(), 0UZ);
  visit_entries([&](const ActivityEntry& entry) { store(get_position(entry)++, entry); });
  return positions;
}

// The digests of a partition are uniform, so the bins are short, unless one visitor has many
// entries.
std::vector<ActivityEntry> sort_partition(std::span<const ActivityEntry* const> partition) {
  std::vector<ActivityEntry> sorted(partition.size());
  const std::vector<std::size_t> bin_ends = distribute_entries(
      ActivityEntry::minute_bits, std::bit_width(partition.size()),
      [&](const auto& visit) {
        constexpr std::size_t prefetch_distance = 16;
        for (std::size_t index = 0; index < partition.size(); ++index) {
          __builtin_prefetch(partition[std::min(index + prefetch_distance, partition.size() - 1)]);
          visit(*partition[index]);
        }
      },
      [&](std::size_t position, const ActivityEntry& entry) { sorted[position] = entry; });
  // Long bins are listed without a branch, which would often be mispredicted.
  std::vector<std::size_t> long_bins(partition.size() / 2 + 1);
  std::size_t long_bin_count = 0;
  for (std::size_t bin = 0, bin_start = 0; bin < bin_ends.size(); bin_start = bin_ends[bin++]) {
    long_bins[long_bin_count] = bin;
    long_bin_count += static_cast<std::size_t>(bin_ends[bin] - bin_start > 1);
  }
  for (const std::size_t bin : std::span(long_bins).first(long_bin_count)) {
    std::sort(sorted.data() + (bin == 0 ? 0 : bin_ends[bin - 1]), sorted.data() + bin_ends[bin],
              [](const ActivityEntry& left, const ActivityEntry& right) {
                return left.key != right.key ? left.key < right.key
                                             : left.first_offset < right.first_offset;
              });
  }
  return sorted;
}

}  // namespace

VisitSummary count_visits(const char* state, std::span<const std::vector<Number>> bucketings,
                          std::size_t thread_count) {
  const std::vector<std::span<const ActivityEntry>> blocks = list_activity_blocks(state);
  std::size_t entry_count = 0;
  for (const std::span<const ActivityEntry> block : blocks) entry_count += block.size();

  // Partitions of up to about 8,192 entries fit in the cache.
  const int partition_bits = std::bit_width(entry_count >> 13 | 1);
  std::vector<const ActivityEntry*> partitioned(entry_count);
  const std::vector<std::size_t> partition_ends = distribute_entries(
      128 - partition_bits, partition_bits,
      [&](const auto& visit) { std::ranges::for_each(blocks | std::views::join, visit); },
      [&](std::size_t position, const ActivityEntry& entry) { partitioned[position] = &entry; });

  const BucketIndex index(bucketings);
  VisitSummary total;
  for (const std::vector<Number>& starts : bucketings) total.buckets.emplace_back(starts.size());
  std::vector<VisitCounter> counters(thread_count, {index, total});
  for_each_index(thread_count, partition_ends.size(),
                 [&](std::size_t partition, std::size_t worker) {
                   const std::size_t start = partition == 0 ? 0 : partition_ends[partition - 1];
                   counters[worker].count_entries(sort_partition(
                       std::span(partitioned).subspan(start, partition_ends[partition] - start)));
                 });
  for (const VisitCounter& counter : counters) counter.add_to_summary(total);
  return total;
}

}  // namespace logcrunch
