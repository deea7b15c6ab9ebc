// generate-log writes a made-up log to standard output. The same arguments give the same bytes.
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <limits>
#include <stdexcept>
#include <vector>

#include "formats.h"

namespace generator {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

// In the order of Setting.
constexpr std::array<std::string_view, 8> setting_names = {
    "ordinary",  "distinct-urls", "short-lines", "long-lines",
    "non-ascii", "escapes",       "one-key",     "all-distinct"};

struct Arguments {
  Format format;
  std::uint64_t records = unlimited;
  std::uint64_t bytes = unlimited;
  std::uint64_t seed = 1;
  std::uint64_t day = 0;
  Setting setting = Setting::ordinary;
};

std::vector<Format> all_formats() {
  std::vector<Format> formats;
  for (const auto group : {request_formats(), event_formats(), get_proxy_formats(),
                           get_program_formats(), get_json_formats()})
    formats.append_range(group);
  return formats;
}

std::invalid_argument usage() {
  std::string names;
  for (const Format& format : all_formats()) put(names, " {}", format.name);
  return std::invalid_argument(
      fmt::format("usage: generate-log FORMAT (--records N | --bytes N) [--seed N] [--day N] "
                  "[--setting S]\nformats:{}\nsettings: {}",
                  names, fmt::join(setting_names, " ")));
}

Setting parse_setting(std::string_view name) {
  const auto* found = std::find(setting_names.begin(), setting_names.end(), name);
  if (found == setting_names.end()) throw usage();
  return static_cast<Setting>(found - setting_names.begin());
}

std::uint64_t parse_count(const std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) throw usage();
  return std::stoull(text);
}

Arguments parse_arguments(const std::vector<std::string>& words) {
  if (words.size() % 2 == 0) throw usage();
  Arguments arguments;
  for (const Format& format : all_formats()) {
    if (format.name == words[0]) arguments.format = format;
  }
  for (std::size_t at = 1; at < words.size(); at += 2) {
    const std::string& option = words[at];
    const std::string& value = words[at + 1];
    if (option == "--records") {
      arguments.records = parse_count(value);
    } else if (option == "--bytes") {
      arguments.bytes = parse_count(value);
    } else if (option == "--seed") {
      arguments.seed = parse_count(value);
    } else if (option == "--day") {
      arguments.day = parse_count(value);
    } else if (option == "--setting") {
      arguments.setting = parse_setting(value);
    } else {
      throw usage();
    }
  }
  const bool endless = arguments.records == unlimited && arguments.bytes == unlimited;
  if (arguments.format.name.empty() || endless) throw usage();
  return arguments;
}

void generate(const Arguments& arguments) {
  // Large writes let the page cache hold the file in large folios, as it does after a copy.
  constexpr std::size_t block = std::size_t{8} << 20;
  Traffic traffic(arguments.seed, arguments.setting, arguments.day);
  std::string out(arguments.format.header);
  std::uint64_t written = 0;
  const auto flush = [&](std::size_t size) {
    if (std::fwrite(out.data(), 1, size, stdout) != size || std::fflush(stdout) != 0) {
      throw std::runtime_error("cannot write the log");
    }
    written += size;
    out.erase(0, size);
  };
  for (std::uint64_t record = 0;
       record < arguments.records && written + out.size() < arguments.bytes; ++record) {
    arguments.format.write_record(traffic, out);
    if (out.size() >= block) flush(block);
  }
  flush(out.size());
}

}  // namespace
}  // namespace generator

int main(int count, char** words) {
  try {
    generator::generate(generator::parse_arguments({words + 1, words + count}));
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "generate-log: %s\n", failure.what());
    return 2;
  }
}
