// Text as the library takes it: followed by exactly the padding that core/cell.h promises, so that
// AddressSanitizer sees a scanner that reads further.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "logcrunch/core/cell.h"

namespace logcrunch {

class Padded {
 public:
  // The padding is `filler` over and over. No result may depend on it.
  explicit Padded(std::string_view text, std::string_view filler = "\"\n")
      : bytes_(text.size() + padding) {
    text.copy(bytes_.data(), text.size());
    for (std::size_t at = 0; at < padding; ++at)
      bytes_[text.size() + at] = filler[at % filler.size()];
  }

  [[nodiscard]] std::string_view text() const { return {bytes_.data(), bytes_.size() - padding}; }
  [[nodiscard]] Cell cell() const { return Cell(text()); }

 private:
  std::vector<char> bytes_;
};

}  // namespace logcrunch
