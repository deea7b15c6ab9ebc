#include "logcrunch/sort/ranked.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "chance.h"
#include "padded.h"
#include "testing.h"

using namespace logcrunch;

namespace {

// A cell, with its place in its type's order. Equal values share a place.
struct Value {
  Cell cell;
  std::size_t place;
};

// Each list is written in rising order, so the model compares nothing but places.
class Values {
 public:
  Values() {
    add(Type::text, {{""},
                     {{"\0", 1}},
                     {"10"},
                     {"9"},
                     {"abcdef"},
                     {"abcdefg"},
                     {{"abcdefg\0", 8}},
                     {"abcdefgh"},
                     {"abcdefghijklmn"},
                     {"abcdefghijklmno"},
                     {"abcdefghijklmnp"},
                     {"\xFF"}});
    const std::vector<Equals> numbers{
        {"-1e27"},          {"-2e9"}, {"-1"},   {"0", "-0"}, {"1e-9"},
        {"9", "09", "9.0"}, {"10"},   {"17e9"}, {"18e9"},    {"1e27"}};
    add(Type::number, numbers);
    add(Type::loose, numbers);
    add(Type::loose, {{""}, {"1x"}, {"abcdefgh"}, {"abcdefgi"}});
    add(Type::level,
        {{"debug"}, {"info", "INFO"}, {"warn", "Warning"}, {"error"}, {"audit"}, {"other"}});
  }

  [[nodiscard]] const std::vector<Value>& of(Type type) const { return values_.at(type); }

 private:
  using Equals = std::vector<std::string_view>;

  void add(Type type, const std::vector<Equals>& rising) {
    std::vector<Value>& values = values_[type];
    if (values.empty()) values.push_back({Cell(), 0});
    for (const Equals& equals : rising) {
      const std::size_t place = values.size();
      for (const std::string_view text : equals) {
        values.push_back({holds_text(type) ? texts_.emplace_back(text).cell()
                                           : Cell(parse_number(text).value_or(0)),
                          place});
      }
    }
  }

  std::deque<Padded> texts_;
  std::map<Type, std::vector<Value>> values_;
};

constexpr std::size_t columns = 3;

// The first `varied` values of each type are used.
void check_sort(Chance& chance, std::size_t size, std::size_t limit, std::size_t threads,
                std::size_t varied, bool shuffled = true) {
  static const Values values;
  std::vector<SortKey> keys(1 + chance.below(columns));
  for (std::size_t column = 0; column < keys.size(); ++column) {
    keys[column] = {column,
                    chance.one_of(std::array{Type::text, Type::number, Type::loose, Type::level}),
                    chance.below(2) == 0};
  }
  const Ordering ordering(keys);
  std::vector<std::array<Cell, columns>> cells(size);
  std::vector<std::size_t> weights(size);
  std::vector<Ranked> rows;
  for (std::size_t row = 0; row < size; ++row) {
    for (const SortKey& key : keys) {
      const std::vector<Value>& choices = values.of(key.type);
      const Value value = choices[chance.below(std::min(varied, choices.size()))];
      cells[row][key.column] = value.cell;
      weights[row] = weights[row] * 100 + (key.descending ? 99 - value.place : value.place);
    }
    rows.push_back({ordering.word(cells[row].data()), row, cells[row].data()});
    if (shuffled) std::swap(rows.back(), rows[chance.below(rows.size())]);
  }
  std::vector<std::size_t> expected(size);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](std::size_t row) { return weights[row]; });
  expected.resize(std::min(size, limit));

  const Ranking ranking(ordering, [](const void* row, std::vector<Cell>& /*scratch*/) {
    return static_cast<const Cell*>(row);
  });
  std::vector<std::size_t> found;
  for (const Ranked& row : ranking.sort(rows, limit, threads)) found.push_back(row.arrival);
  REQUIRE(found == expected);
}

}  // namespace

TEST_CASE("a ranking is a stable sort, cut at its limit") {
  Chance chance(1);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const std::size_t size = chance.below(200);
    check_sort(chance, size, chance.below(400), 1, SIZE_MAX);
  }
}

TEST_CASE("threads share a ranking's large ties and small ones") {
  Chance chance(2);
  for (const std::size_t varied : {2U, 2U, 100U}) check_sort(chance, 40'000, SIZE_MAX, 3, varied);
}

TEST_CASE("many rows in their order of arrival keep it where they tie") {
  Chance chance(3);
  for (const std::size_t threads : {1U, 2U, 3U}) {
    for (const std::size_t varied : {2U, 100U})
      check_sort(chance, 40'000, SIZE_MAX, threads, varied, false);
  }
}
