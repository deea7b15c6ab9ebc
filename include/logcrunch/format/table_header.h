// Finding a table in a sample: its separator, and the header between any title and any units.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/format/framers.h"

namespace logcrunch {

struct FoundTable {
  FileFormat format;
  std::size_t rows = 0;  // Of the sample that fit it, the header too.
};

// Tries each of `separators` on a padded sample. A header must look like one, unless the user has
// said that the file is a table (`certain`).
std::optional<FoundTable> find_table(std::string_view sample, std::string_view separators,
                                     bool certain);

// A table whose columns the user has named. A first row of the same names is its header.
FileFormat named_table(std::string_view sample, std::string_view separators,
                       const std::vector<std::string>& columns);

}  // namespace logcrunch
