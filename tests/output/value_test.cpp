#include "logcrunch/output/value.h"

#include <string>

#include "testing.h"

using namespace logcrunch;

namespace {

std::string spelled(Form form, Cell cell, Type type) {
  return value_text(form, cell, type, Zone("+02:00"));
}

}  // namespace

TEST_CASE("each form escapes what its reader would act on") {
  const std::string text = "a\tb\nc\\d\"e,<f>|";
  CHECK(escaped(Form::tsv, text) == R"(a\tb\nc\\d"e,<f>|)");
  CHECK(escaped(Form::table, text) == R"(a\tb\nc\d"e,<f>|)");
  CHECK(escaped(Form::json, text) == R"("a\tb\nc\\d\"e,<f>|")");
  CHECK(escaped(Form::csv, text) == "\"a\tb\nc\\d\"\"e,<f>|\"");
  CHECK(escaped(Form::markdown, text) == R"(a\tb\nc\\d"e,&lt;f&gt;\|)");
  CHECK(escaped(Form::html, text) == R"(a\tb\nc\d&quot;e,&lt;f&gt;|)");
}

TEST_CASE("control bytes and invalid UTF-8 are spelled out wherever they fall") {
  for (std::size_t before = 0; before < 20; ++before) {
    const std::string lead(before, 'x');
    const std::string text = lead + "\x1b\xc3(é\xc2\x9b" + lead;
    CHECK(escaped(Form::tsv, text) == lead + R"(\x1B\xC3(é\xC2\x9B)" + lead);
    CHECK(escaped(Form::json, text) == '"' + lead + R"(\\x1B\\xC3(é\\xC2\\x9B)" + lead + '"');
  }
}

TEST_CASE("no CSV text is a formula, and a number is left alone") {
  CHECK(escaped(Form::csv, "=1+1") == "'=1+1");
  CHECK(escaped(Form::csv, " @SUM(A1,B1)") == "\"' @SUM(A1,B1)\"");
  CHECK(escaped(Form::csv, "a;=1") == "\"a;=1\"");
  CHECK(spelled(Form::csv, Cell("-5"), Type::loose) == "-5");
  CHECK(spelled(Form::csv, Cell("-5+1"), Type::loose) == "'-5+1");
  CHECK(spelled(Form::csv, Cell(whole(-5)), Type::number) == "-5");
}

TEST_CASE("loose text is a JSON number only where JSON would spell it so") {
  CHECK(spelled(Form::json, Cell("1.50"), Type::loose) == "1.50");
  CHECK(spelled(Form::json, Cell("007"), Type::loose) == "\"007\"");
  CHECK(spelled(Form::json, Cell("12"), Type::text) == "\"12\"");
}

TEST_CASE("a missing value differs from an empty one") {
  CHECK(spelled(Form::json, Cell(), Type::text) == "null");
  CHECK(spelled(Form::tsv, Cell(), Type::number) == "-");
  CHECK(spelled(Form::csv, Cell(), Type::text).empty());
  CHECK(spelled(Form::csv, Cell(""), Type::text) == "\"\"");
}

TEST_CASE("times are in the output's zone") {
  const Cell time(whole(1'709'593'200));  // date -u -d '2024-03-04 23:00' +%s
  CHECK(spelled(Form::tsv, time, Type::time) == "2024-03-05T01:00:00+02:00");
  CHECK(spelled(Form::json, time, Type::day) == "\"2024-03-05\"");
}
