// Checks the statement of --sorted: no record is more than five minutes older than an earlier
// record of its file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "logcrunch/core/number.h"
#include "logcrunch/core/zone.h"

namespace logcrunch {

struct RecordTime {
  Number time = 0;
  std::uint64_t position = 0;  // Of the record: a byte offset or a line number.
};

inline constexpr Number disorder_tolerance = whole(5 * 60);

// Returns `disorder_tolerance`, plus the shift of a clock change near `time` that repeats
// wall-clock times in `zone`. The times of both passes are read as those of the first.
Number get_disorder_tolerance(const Zone& zone, Number time);

class TimeOrderChecker {
 public:
  explicit TimeOrderChecker(Zone input_zone) : input_zone_(std::move(input_zone)) {}

  // Records are added in file order.
  void add_record(RecordTime record) {
    if (!minima_.empty() && record.time >= latest_.time - disorder_tolerance &&
        record.time >= minima_.back().time) [[likely]] {
      if (record.time > latest_.time && !violation_) latest_ = record;
      return;
    }
    add_early_record(record);
  }

  // Returns a few of the records in order. If the records of one chunk follow others in a second
  // checker, adding only these gives the same first violation.
  [[nodiscard]] std::vector<RecordTime> get_summary() const;

  // Throws an Error for the first violation. `position_unit` is "byte" or "line".
  void verify_order(std::string_view file_name, std::string_view position_unit,
                    const Zone& output_zone) const;

 private:
  void add_early_record(RecordTime record);

  Zone input_zone_;
  // These two cover the records before `violation_`.
  std::vector<RecordTime> minima_;  // Each record that is older than all before it.
  RecordTime latest_;
  std::optional<RecordTime> violation_;
};

}  // namespace logcrunch
