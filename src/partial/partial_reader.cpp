#include "logcrunch/partial/partial_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "logcrunch/aggregate/stored.h"
#include "logcrunch/core/calendar.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/partial/partial_format.h"

namespace logcrunch {
namespace {

constexpr const char* damaged_line = "this line of the partial is damaged";

// Returns the format version of `line`, if it has the shape of a partial's line.
std::optional<std::uint64_t> parse_version(std::string_view line) {
  take_until(line, '\t');
  std::uint64_t version = 0;
  if (!line.starts_with(partial_mark) ||
      !parse_count(take_until(line, ' ').substr(partial_mark.size()), version) || line.empty()) {
    return std::nullopt;
  }
  return version;
}

// Removes the checksum from `line`, and returns whether it matches.
bool take_checksum(std::string_view& line) {
  constexpr std::size_t size = 9;
  std::uint64_t stored = 0;
  if (line.size() < size || line[line.size() - size] != ' ' ||
      !parse_count(line.substr(line.size() - size + 1), stored, 16)) {
    return false;
  }
  line.remove_suffix(size);
  return stored == compute_line_checksum(line);
}

// Returns why a line with the fingerprint `actual` cannot be merged, or null if it can.
const char* explain_mismatch(std::string_view actual, std::string_view expected) {
  const auto differs = [&](std::size_t digit_count) {
    return actual.substr(0, digit_count) != expected.substr(0, digit_count);
  };
  if (differs(query_digits)) {
    return "this partial is from another query; read it with the command, keys and aggregates "
           "that wrote it";
  }
  if (differs(query_digits + filter_digits))
    return "this partial was made with another filter; give the same -w, -e and --no-bots options";
  return differs(plan_digits) ? "this partial was made in another time zone; give the same --tz"
                              : nullptr;
}

}  // namespace

class PartialReader::ChunkParser {
 public:
  ChunkParser(const PartialReader& reader, std::span<GroupTable* const> tables,
              const std::function<void()>& on_batch)
      : reader_(reader), tables_(tables), on_batch_(on_batch) {}

  PartialChunk parse_chunk(std::string_view text) && {
    while (!text.empty() && chunk_.error_line == 0) {
      ++chunk_.line_count;
      const std::string_view line = trim(take_line(text).text());
      if (line.empty()) continue;
      if (const std::string error = parse_line(line); !error.empty())
        set_error(chunk_.line_count, error);
    }
    merge_pending_groups();
    return std::move(chunk_);
  }

 private:
  void set_error(std::uint64_t line, const std::string& error) {
    if (chunk_.error_line != 0 && chunk_.error_line <= line) return;
    chunk_.error_line = line;
    chunk_.error = error;
  }

  // Returns the error, or an empty string.
  std::string parse_line(std::string_view line) {
    std::string_view state = line;
    const bool has_valid_checksum = take_checksum(state);
    std::string_view key = take_until(state, '\t');
    const std::string_view name = take_until(key, '|');
    // Consecutive lines nearly always belong to one table.
    const bool has_same_header = !header_.empty() && state.starts_with(header_) && name == name_;
    if (!has_valid_checksum || !has_same_header || name.starts_with('_')) {
      const std::optional<std::uint64_t> version = parse_version(line);
      if (version > partial_version) {
        return fmt::format(
            "this partial has format version {}, from a newer logcrunch; this one reads versions 1 "
            "to {}",
            *version, partial_version);
      }
      if (version.value_or(0) == 0 || !has_valid_checksum)
        return std::string(damaged_line) + ": its checksum does not match";
      merge_pending_groups();
      name_ = name;
      if (const char* error = parse_header(state, *version, name == span_table ? key : name))
        return error;
    }
    state.remove_prefix(header_.size());
    const bool is_valid =
        name.starts_with('_') ? parse_metadata(name, key, state) : parse_group(key, state);
    return is_valid ? "" : damaged_line;
  }

  // Sets header_ to the version and fingerprint that start `text`, and table_ to their table.
  const char* parse_header(std::string_view text, std::uint64_t version,
                           std::string_view table_name) {
    std::string_view rest = text;
    take_until(rest, ' ');
    const std::string_view fingerprint = take_until(rest, ' ');
    header_ = text.substr(0, text.size() - rest.size());
    added_key_count_ = 0;
    version_ = version;
    if (version == 1) {
      const Version1Mapping& mapping = reader_.get_version_1_mapping();
      const auto stored = mapping.tables.find(table_name);
      table_ = stored == mapping.tables.end() ? std::nullopt : find_table(stored->second);
      if (table_) added_key_count_ = mapping.added_key_counts.at(stored->first);
      if (!std::exchange(has_version_1_lines_, true))
        note_missing_tables(mapping.tables | std::views::values);
      if (fingerprint == mapping.zoneless_fingerprint) return nullptr;
      return explain_mismatch(fingerprint, mapping.fingerprint);
    }
    if (fingerprint.size() != plan_digits + table_digits) return damaged_line;
    table_ = find_table(fingerprint.substr(plan_digits));
    // The manifest says this too, but it may have gone to another reducer.
    for (std::size_t table = 0; !table_ && table < tables_.size(); ++table) {
      const Pipeline& pipeline = reader_.plan_.pipelines[table];
      if (!pipeline.optional && pipeline.name == table_name) chunk_.missing_tables.insert(table);
    }
    return explain_mismatch(fingerprint, reader_.plan_fingerprint_);
  }

  [[nodiscard]] std::optional<std::size_t> find_table(std::string_view fingerprint) const {
    const std::vector<TableFingerprint>& known = reader_.table_fingerprints_;
    const auto found = std::ranges::find(known, fingerprint);
    if (found == known.end()) return std::nullopt;
    return static_cast<std::size_t>(found - known.begin());
  }

  void note_missing_tables(const auto& stored_fingerprints) {
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      if (!std::ranges::contains(stored_fingerprints, reader_.table_fingerprints_[table]))
        chunk_.missing_tables.insert(table);
    }
  }

  bool parse_metadata(std::string_view name, std::string_view key, std::string_view state) {
    std::uint64_t count = 0;
    if (name == counts_table) {
      const std::uint64_t previous_count = chunk_.counts.selected;
      for (const auto counter : record_counters) {
        if (!parse_count(take_until(state, '|'), count)) return false;
        chunk_.counts.*counter += count;
      }
      if (version_ > 1 && chunk_.counts.selected != previous_count)
        chunk_.outdated_fields.add_current_partial();
      return true;
    }
    if (name == manifest_table) {
      note_missing_tables(split(state, ','));
      return true;
    }
    if (name == field_table) {
      const std::optional<Cell> field = parse_stored(key, Type::text, arena_);
      if (field && chunk_.outdated_fields.add_field_line(field->text(), version_))
        chunk_.field_names.emplace_back(field->text());
      return field.has_value();
    }
    if (name == span_table) {
      const std::optional<Number> first = parse_number(take_until(state, '|'));
      const std::optional<Number> last = parse_number(state);
      if (!first || !last || !within_calendar(*first) || !within_calendar(*last)) return false;
      const auto [least, greatest] = std::minmax(*first, *last);
      if (table_) chunk_.time_spans.emplace_back(*table_, TimeSpan{least, greatest});
      return true;
    }
    const QueryPlan& plan = reader_.plan_;
    std::uint64_t pattern = 0;
    if (name != pattern_table || !plan.counts_patterns || !parse_count(key, pattern) ||
        pattern >= plan.scan.filter.patterns->patterns.size() || !parse_count(state, count)) {
      return false;
    }
    chunk_.pattern_counts.emplace_back(pattern, count);
    return true;
  }

  bool parse_group(std::string_view key, std::string_view state) {
    if (!table_) return true;  // A table that this plan does not read.
    if (version_ == 1) chunk_.outdated_fields.add_version_1_group(name_, key);
    // States take many times more memory than their text.
    constexpr std::size_t max_pending_size = std::size_t{64} << 10;
    if (rows_.size() == batch_rows || pending_size_ > max_pending_size) merge_pending_groups();
    pending_size_ += state.size();
    const std::vector<Type>& types = tables_[*table_]->get_layout().keys;
    keys_.resize(types.size());
    const std::size_t row = rows_.size();
    for (std::size_t index = 0; index < types.size(); ++index) {
      const std::optional<Cell> cell =
          index < added_key_count_ ? Cell()
                                   : parse_stored(take_until(key, '|'), types[index], arena_);
      if (!cell) return false;
      keys_[index][row] = *cell;
    }
    states_[row] = state;
    line_numbers_[row] = chunk_.line_count;
    rows_.add(row);
    return true;
  }

  void merge_pending_groups() {
    if (rows_.empty()) return;
    GroupTable& table = *tables_[*table_];
    const States& targets = table.locate(addresses(keys_), rows_);
    for (const std::size_t row : rows_) {
      std::string_view state = states_[row];
      std::uint64_t count = 0;
      bool is_valid = parse_count(take_until(state, '|'), count) && count > 0;
      add_records(targets[row], count);
      for (const GroupLayout::Part& part : table.get_layout().parts) {
        const std::string_view slice = take_until(state, '|');
        is_valid = is_valid &&
                   (slice.empty() ||
                    part.function->read_slice(slice, targets[row] + part.offset, table.pool()));
      }
      if (!is_valid) set_error(line_numbers_[row], damaged_line);
    }
    rows_.clear();
    arena_.clear();
    pending_size_ = 0;
    on_batch_();
  }

  const PartialReader& reader_;
  std::span<GroupTable* const> tables_;
  const std::function<void()>& on_batch_;
  PartialChunk chunk_;
  bool has_version_1_lines_ = false;

  // Of the previous line.
  std::string_view name_;
  std::string_view header_;
  std::uint64_t version_ = 0;
  std::optional<std::size_t> table_;
  std::size_t added_key_count_ = 0;  // See Version1Mapping.

  // The groups that are yet to be merged, all of which belong to table_.
  Selection rows_;
  std::size_t pending_size_ = 0;  // Of their states' text.
  std::vector<Column> keys_;
  std::array<std::string_view, batch_rows> states_;
  std::array<std::uint64_t, batch_rows> line_numbers_{};
  Arena arena_;
};

// Several lines are tried, so that a partial with a damaged first line is not read as a log.
bool is_partial(std::string_view sample) {
  for (int count = 0; count < 8 && !sample.empty(); ++count) {
    if (parse_version(take_line(sample).text())) return true;
  }
  return false;
}

PartialReader::PartialReader(const QueryPlan& plan)
    : plan_(plan), plan_fingerprint_(fingerprint_plan(plan)) {
  for (const Pipeline& pipeline : plan.pipelines)
    table_fingerprints_.push_back(fingerprint_table(pipeline, plan.scan));
}

const Version1Mapping& PartialReader::get_version_1_mapping() const {
  std::call_once(version_1_flag_, [&] { version_1_mapping_ = map_version_1_tables(plan_); });
  return version_1_mapping_;
}

PartialChunk PartialReader::read_chunk(std::string_view text, std::span<GroupTable* const> tables,
                                       const std::function<void()>& on_batch) const {
  return ChunkParser(*this, tables, on_batch).parse_chunk(text);
}

}  // namespace logcrunch
