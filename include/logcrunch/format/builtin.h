// The registry of built-in formats. To add a format, write a factory and a BuiltinFormat entry in
// the *_formats.cpp file of its kind; detection, --format and the help all read the registry.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/format/dialects.h"
#include "logcrunch/format/record_format.h"

namespace logcrunch {

struct BuiltinFormat {
  std::string_view name;
  std::string_view summary;
  // Null for tables and text, which FormatDetector handles itself.
  std::shared_ptr<RecordFormat> (*make_format)(const Sample& sample) = nullptr;
  // In detection, only records with this field score for the format; all do if it is empty.
  std::string_view required_field;
  // The score of each such record, so that a format wins over the general one that it refines.
  // With 0, the format is a fallback for files that match no other.
  std::size_t weight = 1;
  // If set and false for a sample, detection skips the format.
  bool (*is_candidate)(const Sample& sample) = nullptr;
};

class FormatRegistry {
 public:
  // `groups` are in detection order: a format precedes any that it refines, and wins ties.
  explicit FormatRegistry(std::initializer_list<std::span<const BuiltinFormat>> groups);

  // Returns null if no format has this `name`.
  [[nodiscard]] const BuiltinFormat* find_format(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> get_names() const;

  [[nodiscard]] auto begin() const { return formats_.begin(); }
  [[nodiscard]] auto end() const { return formats_.end(); }

 private:
  std::vector<BuiltinFormat> formats_;
};

const FormatRegistry& builtin_formats();

// Returns whether `format` is one of those with weight 0, which accept every line that is not
// blank.
inline bool is_fallback_format(const RecordFormat& format) {
  return format.name == "timed" || format.name == "leveled";
}

}  // namespace logcrunch
