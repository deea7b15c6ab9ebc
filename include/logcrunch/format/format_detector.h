// Which format a file has: the one that was asked for, or the one that fits most of a sample.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/format/date_inference.h"
#include "logcrunch/format/declared_formats.h"
#include "logcrunch/format/framers.h"

namespace logcrunch {

class FormatDetector {
 public:
  // From --format, --columns and -F; throws Error if they are invalid. `has_year` may be false if
  // --year is not given, which saves a pass over each sample.
  FormatDetector(std::string format, std::vector<std::string> columns,
                 const std::optional<std::string>& separator, bool has_year = true);

  // `sample` is padded. `read_prefix` is called only if its dates are ambiguous. Thread-safe.
  [[nodiscard]] FileFormat choose(std::string_view sample,
                                  const PrefixReader& read_prefix = {}) const;

  bool unwraps_envelopes = true;
  // Whether to look past the sample for requests, if it has none and its format allows them.
  bool seeks_requests = false;

  // Whether the user has said what the format is.
  [[nodiscard]] bool given() const { return !format_.empty() || !columns_.empty(); }

 private:
  [[nodiscard]] FileFormat choose_layers(std::string_view sample,
                                         const FileFormat& unwrapped) const;
  // Adds what the records of `sample` show about their times and totals.
  [[nodiscard]] FileFormat refine_format(FileFormat format, std::string_view sample,
                                         const PrefixReader& read_prefix = {}) const;
  [[nodiscard]] FileFormat select_format(std::string_view sample) const;
  [[nodiscard]] FileFormat detect_format(std::string_view sample) const;

  std::string format_;
  std::vector<std::string> columns_;
  bool has_year_;
  std::string separators_;                        // That a table may have.
  std::vector<DeclaredFormat> declared_formats_;  // Of a format string or configuration file.
};

}  // namespace logcrunch
