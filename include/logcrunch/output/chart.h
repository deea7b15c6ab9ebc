// Values over time: the one model behind the terminal's charts and the page's.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/zone.h"
#include "logcrunch/output/quantity.h"
#include "logcrunch/output/screen.h"

namespace logcrunch {

struct Chart {
  struct Series {
    std::string name;  // Printable. Empty when the title says it all.
    Ink ink = Ink::blue;
    std::vector<Cell> values;  // One for each time.

    [[nodiscard]] Number total() const;
  };

  std::string title;  // Printable.
  Unit measured_in = Unit::none;
  bool adds_up = false;       // Series may be stacked, and neighbouring buckets summed.
  Number width = 0;           // Of a bucket, in seconds.
  bool peaks = false;         // Each bucket shows the highest of several narrower ones.
  std::vector<Number> times;  // Every bucket's start, with no gaps.
  std::vector<Series> series;

  // "per 2 hours"
  [[nodiscard]] std::string resolution() const;
  // Empty for a fraction, where every value is whole.
  [[nodiscard]] std::string axis_label(double value) const;
};

// The colour of the series at `index`, where nothing else suggests one.
Ink series_ink(std::size_t index);

// In at most `most` buckets, wider ones if need be: sums where values add up, otherwise peaks.
Chart condensed(const Chart& chart, std::size_t most, const Zone& zone);

// The range of a value axis. It includes zero and ends on round numbers.
struct Axis {
  double low = 0;
  double high = 0;

  void include(double value);
  void round_outwards();
  // From 0 at `low` to 1 at `high`.
  [[nodiscard]] double position(double value) const { return (value - low) / (high - low); }
};

struct Tick {
  std::size_t bucket = 0;
  std::string label;
};

// Labels for a time axis, on round times and at least `spacing` buckets apart.
std::vector<Tick> time_ticks(const Chart& chart, std::size_t spacing, const Zone& zone);

// A bucket's start, as precisely as buckets of `width` need: "2026-05-28 10:00".
std::string bucket_label(Number time, Number width, const Zone& zone);

}  // namespace logcrunch
