#include "logcrunch/core/memory.h"

#include <array>
#include <cstring>
#include <string_view>

#include "chance.h"
#include "testing.h"

using namespace logcrunch;

TEST_CASE("pages of any size start as zeros, keep their bytes as they grow, and never overlap") {
  Chance chance(1);
  std::array<Pages, 12> blocks;
  const auto holds = [](const Pages& block, std::size_t from, std::size_t to, char byte) {
    return std::string_view(block.data() + from, to - from).find_first_not_of(byte) ==
           std::string_view::npos;
  };
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const std::size_t index = chance.below(blocks.size());
    const auto mark = static_cast<char>('a' + index);
    Pages& block = blocks.at(index);
    REQUIRE(holds(block, 0, block.size(), mark));
    if (chance.below(3) == 0) block = Pages();
    const std::size_t kept = block.size();
    block.grow(kept + 1 + chance.below(std::size_t{1} << (14 + chance.below(8))));
    REQUIRE(holds(block, 0, kept, mark));
    REQUIRE(holds(block, kept, block.size() + padding, '\0'));
    std::memset(block.data(), mark, block.size());
  }
}
