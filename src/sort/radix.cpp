#include "logcrunch/sort/radix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "logcrunch/core/memory.h"
#include "logcrunch/core/parallel.h"

namespace logcrunch {

// Lowest digit first, passing over the bits that all words share. Each thread counts and then moves
// a part of the rows.
void radix_sort(std::span<Ranked> rows, std::size_t threads) {
  constexpr std::uint64_t digit_mask = 0x7FF;
  std::uint64_t varying = 0;
  for (const Ranked& row : rows) varying |= row.word ^ rows[0].word;
  if (varying == 0) return;

  const Pages spare(rows.size_bytes());
  Ranked* from = rows.data();
  auto* to = reinterpret_cast<Ranked*>(spare.data());
  const auto each_part = [&](auto task) {
    for_each_index(threads, threads, [&](std::size_t part, std::size_t) {
      task(part, std::span(from + rows.size() * part / threads,
                           from + rows.size() * (part + 1) / threads));
    });
  };
  std::vector<std::array<std::size_t, digit_mask + 1>> places(threads);
  for (; varying != 0; std::swap(from, to)) {
    const int shift = std::countr_zero(varying);
    varying &= ~(digit_mask << shift);
    each_part([&, shift](std::size_t part, std::span<const Ranked> own) {
      places[part] = {};
      for (const Ranked& row : own) ++places[part][row.word >> shift & digit_mask];
    });
    for (std::size_t digit = 0, place = 0; digit <= digit_mask; ++digit) {
      for (auto& own : places) place += std::exchange(own[digit], place);
    }
    each_part([&, shift](std::size_t part, std::span<const Ranked> own) {
      for (const Ranked& row : own) to[places[part][row.word >> shift & digit_mask]++] = row;
    });
  }
  if (from == rows.data()) return;
  each_part([&](std::size_t, std::span<const Ranked> own) {
    std::ranges::copy(own, to + (own.data() - from));
  });
}

}  // namespace logcrunch
