// Merges the lines of partials into a worker's tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "logcrunch/aggregate/time_span.h"
#include "logcrunch/core/record_counts.h"
#include "logcrunch/partial/outdated_fields.h"
#include "logcrunch/partial/version_1_migration.h"

namespace logcrunch {

// Returns whether `sample`, the start of a file, is from a partial.
bool is_partial(std::string_view sample);

// What one chunk of a partial holds besides groups. Tables are known by their pipeline's index.
struct PartialChunk {
  std::uint64_t line_count = 0;
  RecordCounts counts;
  std::vector<std::string> field_names;
  std::vector<std::pair<std::size_t, TimeSpan>> time_spans;
  std::vector<std::pair<std::size_t, std::uint64_t>> pattern_counts;
  std::set<std::size_t> missing_tables;  // The partial was written without these.
  OutdatedFields outdated_fields;
  std::uint64_t error_line = 0;  // From 1 within the chunk; 0 if every line is valid.
  std::string error;
};

class PartialReader {
 public:
  // `plan` must outlive the reader.
  explicit PartialReader(const QueryPlan& plan);

  // Merges the padded `text` into `tables`, which has one entry for each pipeline, and stops at an
  // invalid line. Threads may call it concurrently, each with its own tables. `on_batch` is called
  // between batches of groups, and may spill the tables.
  PartialChunk read_chunk(
      std::string_view text, std::span<GroupTable* const> tables,
      const std::function<void()>& on_batch = [] {}) const;

 private:
  class ChunkParser;

  const Version1Mapping& get_version_1_mapping() const;

  const QueryPlan& plan_;
  std::string plan_fingerprint_;
  std::vector<TableFingerprint> table_fingerprints_;
  mutable std::once_flag version_1_flag_;
  mutable Version1Mapping version_1_mapping_;
};

}  // namespace logcrunch
