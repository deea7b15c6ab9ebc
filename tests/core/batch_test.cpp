#include "logcrunch/core/batch.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "chance.h"
#include "testing.h"

using namespace logcrunch;

TEST_CASE("a selection narrows as copy_if does, in place or from another") {
  Chance chance(1);
  for (int round = 0; round < 500; ++round) {
    CAPTURE(round);
    Selection rows;
    rows.select_first(chance.below(2) == 0 ? batch_rows : chance.below(batch_rows));
    for (int step = 0; step < 3; ++step) {
      const std::size_t percent = chance.one_of(std::array{0U, 5U, 50U, 99U, 100U});
      std::vector<bool> kept(batch_rows);
      std::generate(kept.begin(), kept.end(), [&] { return chance.below(100) < percent; });
      const auto keep = [&](std::size_t row) -> bool { return kept[row]; };
      std::vector<std::uint16_t> expected;
      std::ranges::copy_if(rows, std::back_inserter(expected), keep);

      Selection dropped;
      dropped.select(rows, [&](std::size_t row) { return !keep(row); });
      Selection passed;
      Selection rest;
      passed.select(rows, keep, rest);
      REQUIRE(std::ranges::equal(passed, expected));
      REQUIRE(std::ranges::equal(rest, dropped));
      Selection left = rows;
      left.remove(dropped);
      REQUIRE(rows.includes(dropped));
      REQUIRE(left.includes(dropped) == dropped.empty());
      REQUIRE(left.includes(rows) == dropped.empty());
      rows.select(rows, keep);
      REQUIRE(std::ranges::equal(rows, expected));
      REQUIRE(std::ranges::equal(left, expected));
    }
  }
}
