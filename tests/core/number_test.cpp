#include "logcrunch/core/number.h"

#include <string>

#include "chance.h"
#include "testing.h"

using namespace logcrunch;

namespace {

std::string reread(const std::string& text) {
  const std::optional<Number> number = parse_number(text);
  return number ? number_text(*number) : "none";
}

std::string result(Number (*operation)(Number, Number), const char* left, const char* right) {
  return number_text(operation(parse_number(left).value_or(0), parse_number(right).value_or(0)));
}

// Whether `rounded` is the nearest whole number to the fraction, with halves away from zero.
bool is_nearest(Number rounded, Number above, Number below) {
  if (below < 0) return is_nearest(rounded, -above, -below);
  if (above < 0) return is_nearest(-rounded, -above, below);
  const Number excess = 2 * (rounded * below - above);
  return excess > -below && excess <= below;
}

}  // namespace

TEST_CASE("a number of any length prints as it was written") {
  Chance chance(1);
  for (std::size_t digits = 0; digits < 28; ++digits) {
    for (std::size_t decimals = 0; decimals < 9; ++decimals) {
      const std::string integer = chance.text(1, "159") + chance.text(digits, "0000123456789");
      const std::string fraction = chance.text(decimals, "00059") + chance.text(1, "159");
      const std::string text =
          chance.text(chance.below(2), "-").append(integer).append(".").append(fraction);
      CHECK(reread(integer) == integer);
      CHECK(reread(text) == text);
      CHECK(reread(integer + fraction + "e-" + std::to_string(fraction.size())) ==
            text.substr(text[0] == '-' ? 1 : 0));
    }
  }
}

TEST_CASE("a tenth decimal rounds, and a 29th digit is refused") {
  CHECK(reread("0.0000000004999") == "0");
  CHECK(reread("-0.0000000005") == "-0.000000001");
  CHECK(reread("0.9999999995") == "1");
  CHECK(reread("5e-11") == "0");
  CHECK(reread("0e999") == "0");
  CHECK(reread("+007.50") == "7.5");
  CHECK(reread(std::string(28, '9') + ".9999999995") == "none");
  for (const char* text : {"1e28", "", "-", ".", "1e", "1 ", " 1", "0x10", "1,5", "--1", "nan"}) {
    CHECK(reread(text) == "none");
  }
}

TEST_CASE("products and quotients are the nearest billionth") {
  Chance chance(2);
  const auto any = [&] {
    const std::int64_t bound = std::int64_t{1} << chance.below(62);
    return Number{chance.between(-bound, bound)};
  };
  for (int round = 0; round < 5000; ++round) {
    const Number left = any();
    const Number right = any();
    CAPTURE(number_text(left), number_text(right));
    REQUIRE(is_nearest(multiply(left, right), left * right, unit));
    if (right != 0) REQUIRE(is_nearest(divide(left, right), left * unit, right));
  }
}

TEST_CASE("arithmetic is exact up to its limit, and refuses to pass it") {
  CHECK(result(multiply, "99999999999999", "99999999999999") == "9999999999999800000000000001");
  CHECK(result(multiply, "-0.000000001", "0.5") == "-0.000000001");
  CHECK(result(divide, "2e27", "3") == "666666666666666666666666666.666666667");
  CHECK(result(divide, "-1e27", "7e26") == "-1.428571429");
  CHECK_THROWS_WITH(result(multiply, "1e14", "1e14"), ContainsSubstring("overflow"));
  CHECK_THROWS_WITH(result(multiply, "-9e27", "9e27"), ContainsSubstring("overflow"));
  CHECK_THROWS_WITH(result(divide, "1e19", "1e-9"), ContainsSubstring("overflow"));
  CHECK_THROWS_WITH(result(add, "5e27", "5e27"), ContainsSubstring("overflow"));
}

TEST_CASE("durations and sizes take their suffixes") {
  CHECK(number_text(parse_duration("1h2m3.5s").value_or(-1)) == "3723.5");
  CHECK(number_text(parse_duration("250µs").value_or(-1)) == "0.00025");
  CHECK(number_text(parse_size("1.5MB").value_or(-1)) == "1500000");
  CHECK(number_text(parse_size("2GiB").value_or(-1)) == "2147483648");
  for (const char* text : {"", "5", "1M", "1h30", "ms"}) CHECK(!parse_duration(text).has_value());
  for (const char* text : {"", "1MB2", "1ms"}) CHECK(!parse_size(text).has_value());
}
