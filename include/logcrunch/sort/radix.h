#pragma once

#include <cstddef>
#include <span>

#include "logcrunch/sort/ranked.h"

namespace logcrunch {

// A stable sort by word, for many rows. It takes as much memory again.
void radix_sort(std::span<Ranked> rows, std::size_t threads);

}  // namespace logcrunch
