// A chart for the page. The marks are SVG that stretches to any width; the labels are HTML beside
// it, so they keep their size on a phone.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "logcrunch/output/chart.h"

namespace logcrunch {

inline constexpr std::size_t max_tick_count = 10;
inline constexpr std::size_t max_phone_tick_count = 4;

// Returns the width of the plot in buckets, which has a minimum so that one bar does not fill it.
std::size_t get_slot_count(const Chart& chart);
// Returns an axis for the values of `chart`, or for their stacks if they add up.
Axis make_value_axis(const Chart& chart);
// Returns about `max_count` ticks at most, without one whose label would overflow the plot.
std::vector<Tick> compute_time_ticks(const Chart& chart, std::size_t max_count, const Zone& zone);

// A <figure>: stacked bars where values add up, otherwise lines.
std::string svg_chart(const Chart& chart, const Zone& zone);

}  // namespace logcrunch
