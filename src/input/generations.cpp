#include "logcrunch/input/generations.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

constexpr std::int64_t current_rank = std::numeric_limits<std::int64_t>::max();

struct Generation {
  std::string log_path;
  // Ascends from old to new: a negated number, the digits of a date, or `current_rank`.
  std::int64_t rank = current_rank;
};

// Returns whether `text` matches `pattern`, in which 9 is any digit and _ is any separator.
bool matches_digit_pattern(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](char byte, char expected) {
    if (expected == '_') return std::string_view("-._").contains(byte);
    return expected == '9' ? is_digit(byte) : byte == expected;
  });
}

// Returns the generation of a `path` whose first `end` bytes end with one of `patterns`.
std::optional<Generation> match_suffix(std::string_view path, std::size_t end,
                                       std::string_view patterns, std::int64_t sign) {
  for (const std::string_view pattern : split(patterns, ' ')) {
    if (end <= pattern.size()) continue;
    const std::size_t start = end - pattern.size();
    const std::string_view suffix = path.substr(start, pattern.size());
    if (!matches_digit_pattern(suffix, pattern)) continue;
    std::int64_t number = 0;
    for (const char byte : suffix) number = is_digit(byte) ? number * 10 + (byte - '0') : number;
    return Generation{std::string(path.substr(0, start)).append(path.substr(end)), sign * number};
  }
  return std::nullopt;
}

Generation parse_generation(std::string_view path) {
  for (const std::string_view extension : split(".gz .zst .xz .bz2 .lz4", ' ')) {
    if (path.ends_with(extension)) path.remove_suffix(extension.size());
  }
  constexpr std::string_view dates = "_20999999 _2099-99-99 _2099999999 _2099-99-99_99";
  const std::size_t extension_start = std::min(path.rfind('.'), path.size());
  return match_suffix(path, path.size(), dates, 1)
      .or_else([&] { return match_suffix(path, path.size(), ".9 .99 .999", -1); })
      .or_else([&] { return match_suffix(path, extension_start, dates, 1); })
      .value_or(Generation{std::string(path)});
}

}  // namespace

std::map<std::size_t, std::size_t> find_next_generations(std::span<const InputFile> files) {
  std::map<std::pair<std::string, std::int64_t>, std::size_t> ordered_files;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (!files[index].regular) continue;
    Generation generation = parse_generation(files[index].path);
    ordered_files.try_emplace({std::move(generation.log_path), generation.rank}, index);
  }
  std::map<std::size_t, std::size_t> next_generations;
  for (const auto& [older, newer] : std::views::pairwise(ordered_files)) {
    const auto& [log_path, rank] = older.first;
    const bool is_numbered = rank <= 0;
    const bool mixes_schemes =
        is_numbered && newer.first.second > 0 && newer.first.second < current_rank;
    const bool may_be_shard = is_numbered && !log_path.ends_with("log") &&
                              !ordered_files.contains({log_path, current_rank});
    if (log_path == newer.first.first && !mixes_schemes && !may_be_shard)
      next_generations.emplace(older.second, newer.second);
  }
  return next_generations;
}

}  // namespace logcrunch
