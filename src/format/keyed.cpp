#include "logcrunch/format/keyed.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

// A query cannot name a key that starts with a NUL byte.
constexpr std::string_view object_prefix("\0{", 2);
constexpr std::string_view variant_prefix("\0~", 2);

char fold_key_byte(char byte) { return byte == ' ' || byte == '-' ? '_' : to_lower(byte); }

std::size_t hash_folded_key(std::string_view key) {
  std::size_t hash = 0;
  for (const char byte : key) hash = hash * 33 + static_cast<unsigned char>(fold_key_byte(byte));
  return hash;
}

// Returns the entry of `keys`, or null, whose key has `hash` and satisfies `is_match` with `key`.
auto* find_entry(auto& keys, std::size_t hash, std::string_view key, auto is_match) {
  auto [entry, end] = keys.equal_range(hash);
  while (entry != end && !is_match(entry->second.key, key)) ++entry;
  return entry == end ? nullptr : &entry->second;
}

}  // namespace

bool is_similar_key(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, fold_key_byte, fold_key_byte);
}

std::string make_object_request(std::string_view key) {
  return std::string(object_prefix).append(key);
}

std::string make_variant_request(std::string_view key) {
  std::string request(variant_prefix);
  std::ranges::transform(key, std::back_inserter(request), fold_key_byte);
  return request;
}

KeyedValues::KeyedValues(const std::vector<std::string>& requested_fields,
                         const std::vector<std::string>& sampled_keys) {
  for (std::size_t column = 0; column < requested_fields.size(); ++column) {
    std::string key = requested_fields[column];
    if (key == other_pairs_request) other_pairs_column_ = column;
    const bool is_object = key.starts_with(object_prefix);
    const bool is_variant = key.starts_with(variant_prefix);
    if (is_object || is_variant) key.erase(0, object_prefix.size());
    if (key.empty()) continue;
    filter_.add_key(key);
    const std::size_t hash = hash_folded_key(key);
    if (is_variant) {
      if (find_entry(variant_keys_, hash, key, is_similar_key) == nullptr)
        variant_keys_.emplace(hash, KeyColumns{.key = key, .variant = column});
      continue;
    }
    KeyColumns* columns = find_entry(exact_keys_, hash, key, std::equal_to());
    if (columns == nullptr) columns = &exact_keys_.emplace(hash, KeyColumns{key})->second;
    (is_object ? columns->object : columns->value) = column;
  }
  for (auto& [hash, columns] : exact_keys_) {
    if (std::ranges::contains(sampled_keys, columns.key)) continue;
    if (const KeyColumns* similar = find_entry(variant_keys_, hash, columns.key, is_similar_key))
      columns.variant = similar->variant;
  }
}

const KeyedValues::KeyColumns* KeyedValues::search_columns(std::string_view key) const {
  const std::size_t hash = hash_folded_key(key);
  const KeyColumns* const exact = find_entry(exact_keys_, hash, key, std::equal_to());
  return exact != nullptr ? exact : find_entry(variant_keys_, hash, key, is_similar_key);
}

void KeyedValues::add_other_pair(std::string_view key, Cell value) {
  if (value.missing() || key.empty() || key.contains('\0')) return;
  const auto size = static_cast<std::uint32_t>(key.size() + 1 + value.size());
  other_pairs_.append_range(std::bit_cast<std::array<char, sizeof size>>(size));
  other_pairs_.append(key).append(1, '\0').append(value.text());
}

bool KeyedValues::finish_line(bool is_record, RecordBatch& batch, std::size_t row) {
  if (!other_pairs_.empty()) {
    add_cell(other_pairs_column_, batch.scratch.keep(other_pairs_));
    other_pairs_.clear();
  }
  if (is_record) {
    for (const auto& [column, cell] : cells_) {
      batch.fields[column].cells[row] = cell;
      batch.fields[column].filled = true;
    }
  }
  cells_.clear();
  return is_record;
}

void note_field(std::vector<std::string>& names, std::string_view name) {
  constexpr std::size_t most = 500;
  if (!name.empty() && names.size() < most && std::ranges::find(names, name) == names.end()) {
    names.emplace_back(name);
  }
}

}  // namespace logcrunch
