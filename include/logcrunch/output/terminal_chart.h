// A chart in block characters. Each series has a strip and a scale of its own, so that a few errors
// show beside much traffic, with or without colour.
#pragma once

#include <cstddef>
#include <string>

#include "logcrunch/output/chart.h"

namespace logcrunch {

// Whole lines: about `rows` of them where the series allow it, and none wider than the screen.
std::string terminal_chart(const Chart& chart, std::size_t rows, const Screen& screen,
                           const Zone& zone);

}  // namespace logcrunch
