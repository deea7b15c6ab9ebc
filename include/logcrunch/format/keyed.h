// Formats whose records name their own fields: JSON lines and logfmt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "logcrunch/format/key_filter.h"
#include "logcrunch/format/record_format.h"

namespace logcrunch {

// `sample` is the first lines of the file, which are padded.
std::shared_ptr<RecordFormat> make_json_format(const std::vector<std::string_view>& sample);
std::shared_ptr<RecordFormat> make_logfmt_format(const std::vector<std::string_view>& sample);

// Calls `visit` for each pair of the padded logfmt `line`. Unescaped values are kept in `arena`.
void visit_logfmt_pairs(std::string_view line, Arena& arena,
                        const std::function<void(std::string_view key, Cell value)>& visit);

// Returns whether the keys differ at most in letter case and word separators, as "User Agent" and
// "user_agent" do.
bool is_similar_key(std::string_view left, std::string_view right);

// Requesting a key yields its scalars and arrays. These functions return the names of two further
// fields that can be requested: the objects of `key`, and the scalars and arrays of the keys that
// are similar to `key` and absent from the sample.
std::string make_object_request(std::string_view key);
std::string make_variant_request(std::string_view key);

// The name of a field that has all the scalars of a record whose keys were not requested. Each is
// a 32-bit size, then that many bytes: the key, a NUL and the value.
inline constexpr std::string_view other_pairs_request("\0*", 2);

// Returns whether the record of `cell` has the key, even if its value is null.
inline bool has_key(Cell cell) { return cell.data() != no_text.data(); }

// Buffers the requested values of one line until the line has been validated.
class KeyedValues {
 public:
  static constexpr std::size_t no_column = SIZE_MAX;

  // The columns of a RecordBatch that receive the values of one key.
  struct KeyColumns {
    std::string key;
    std::size_t value = no_column;
    std::size_t object = no_column;
    std::size_t variant = no_column;
  };

  KeyedValues(const std::vector<std::string>& requested_fields,
              const std::vector<std::string>& sampled_keys);

  // Returns null if `key`, which is not empty, was not requested.
  [[nodiscard]] const KeyColumns* find_columns(std::string_view key) const {
    return filter_.may_contain(key.front(), key.back(), key.size()) ? search_columns(key) : nullptr;
  }
  // Returns null if every key is needed.
  [[nodiscard]] const KeyFilter* get_filter() const {
    return has_other_pairs() ? nullptr : &filter_;
  }

  void add_value(const KeyColumns& columns, Cell value) {
    add_cell(columns.value, value);
    add_cell(columns.variant, value);
  }
  void add_object(const KeyColumns& columns, Cell text) { add_cell(columns.object, text); }

  [[nodiscard]] bool has_other_pairs() const { return other_pairs_column_ != no_column; }
  // Adds a pair whose key was not requested. Requires has_other_pairs().
  void add_other_pair(std::string_view key, Cell value);

  // Stores the buffered values in `row` if `is_record`, and returns `is_record`.
  bool finish_line(bool is_record, RecordBatch& batch, std::size_t row);

 private:
  [[nodiscard]] const KeyColumns* search_columns(std::string_view key) const;
  void add_cell(std::size_t column, Cell cell) {
    if (column != no_column) cells_.emplace_back(column, cell);
  }

  // By the hash of the key, which similar keys share.
  std::unordered_multimap<std::size_t, KeyColumns> exact_keys_;
  std::unordered_multimap<std::size_t, KeyColumns> variant_keys_;
  KeyFilter filter_;
  std::vector<std::pair<std::size_t, Cell>> cells_;
  std::size_t other_pairs_column_ = no_column;
  std::string other_pairs_;
};

// Adds `name` to a sample's list, unless it is there or the list has grown past any use.
void note_field(std::vector<std::string>& names, std::string_view name);

}  // namespace logcrunch
