#include "logcrunch/match/pattern_reader.h"

#include <algorithm>

#include "logcrunch/core/text.h"
#include "logcrunch/match/characters.h"

namespace logcrunch {

bool PatternReader::accept(std::string_view text) {
  if (!sees(text)) return false;
  rest_.remove_prefix(text.size());
  return true;
}

std::string_view PatternReader::take(std::size_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  return taken;
}

std::string_view PatternReader::take_character() {
  return take(first_character(rest_, utf8_).size());
}

std::optional<Repetition> PatternReader::take_interval(std::string_view opener,
                                                       std::string_view closer) {
  PatternReader ahead = *this;
  if (!ahead.accept(opener)) return std::nullopt;
  const auto least = ahead.take_count();
  const auto most = ahead.accept(",") ? ahead.take_count().value_or(Repetition::unbounded) : least;
  if (!most || *most < least.value_or(0) || !ahead.accept(closer)) return std::nullopt;
  *this = ahead;
  return Repetition{least.value_or(0), *most};
}

std::optional<std::uint32_t> PatternReader::take_count() {
  constexpr std::uint32_t past_any_engine = 100'000;
  std::optional<std::uint32_t> count;
  while (!done() && is_digit(rest_.front())) {
    const auto digit = static_cast<std::uint32_t>(take(1).front() - '0');
    count = std::min(count.value_or(0) * 10 + digit, past_any_engine);
  }
  return count;
}

}  // namespace logcrunch
