// Formats that name their own fields, but are neither JSON lines nor plain logfmt.
#include <algorithm>
#include <array>

#include "logcrunch/core/level.h"
#include "logcrunch/format/builtin_layouts.h"
#include "logcrunch/format/keyed.h"
#include "logcrunch/format/pair_syntaxes.h"
#include "logcrunch/format/prefixed.h"
#include "logcrunch/format/stamp.h"

namespace logcrunch {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// Returns true for a time, a level and a further column, separated by tabs.
bool is_zap_line(std::string_view line) {
  constexpr std::size_t max_time_size = 40;
  const std::size_t tab = is_digit(line[0]) ? line.substr(0, max_time_size).find('\t') : npos;
  if (tab == npos) return false;
  const std::size_t next_tab = line.find('\t', tab + 1);
  return next_tab != npos && is_level_name(line.substr(tab + 1, next_tab - tab - 1));
}

// A table with these columns has a header, which zap's console format has not.
bool may_be_zap(const Sample& lines) {
  const auto first = std::ranges::find_if(get_first_lines(lines), is_zap_line);
  if (first == get_first_lines(lines).end()) return false;
  return is_zap_line(lines[0]) ||
         std::ranges::count(lines[0], '\t') != std::ranges::count(*first, '\t');
}

bool may_be_caddy(const Sample& lines) {
  return any_has_shape(get_first_lines(lines), "0000/00/00 00:00:00.000\t") && may_be_zap(lines);
}

// After the level come an optional logger, an optional caller, the message and optional JSON.
std::shared_ptr<RecordFormat> make_console_format(const char* name, const Sample& sample) {
  const std::string with_json = "{message:text}\t{payload:peek}\\{";
  const std::string after_logger =
      with_json + "|{caller:peek:\t}{:word:\t}:{:integer}\t(" + with_json + "|{message:text})";
  std::shared_ptr<RecordFormat> format = make_prefixed_format(
      name,
      "({time:time}\t|{time:peek:\t}{:number}(e{:number}|)\t){level:level}\t(" + after_logger +
          "|{logger}\t(" + after_logger + "|{message:text})|{message:text})",
      make_json_format, sample);
  format->continuation = Continuation::any;
  return format;
}

std::shared_ptr<RecordFormat> make_zap_format(const Sample& sample) {
  return make_console_format("zap", sample);
}

// Caddy writes UTC unless it is configured with time_local.
std::shared_ptr<RecordFormat> make_caddy_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_console_format("caddy", sample);
  format->utc = true;
  return format;
}

// Returns true if `text` starts with a key and then `separator`.
bool starts_with_key(std::string_view text, char separator) {
  const auto* end = std::ranges::find_if_not(
      text, [](char byte) { return is_word_byte(byte) || byte == '.' || byte == '-'; });
  return end != text.begin() && end != text.end() && !is_digit(text[0]) && *end == separator;
}

bool may_be_ltsv(const Sample& lines) {
  return std::ranges::any_of(get_first_lines(lines), [](std::string_view line) {
    return starts_with_key(line, ':') && line.contains('\t') &&
           starts_with_key(line.substr(line.find('\t') + 1), ':');
  });
}

// The labels that ltsv.org recommends for web servers, where the common aliases lack them.
std::shared_ptr<RecordFormat> make_ltsv_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_ltsv_pairs(sample);
  const auto has_label = [&](std::string_view label) {
    return std::ranges::contains(format->fields, label);
  };
  for (const Alias& alias : std::to_array<Alias>({
           {"request", "req", "given(_)"},
           {"forwarded_for", "forwardedfor", "given(_)"},
           {"duration", "reqtime_microsec", "seconds(_, 1000000)"},
           {"duration", "reqtime", "seconds(_)"},
       })) {
    if (has_label(alias.names)) format->aliases.push_back(alias);
  }
  if (has_label("host") && (has_label("req") || has_label("uri")))
    format->aliases.push_back({"client", "client remote_addr host"});
  return format;
}

// Returns true if most of the first lines have a time, an optional tag in brackets, and a pair.
bool may_be_timed_logfmt(const Sample& lines) {
  const auto has_pair_after_time = [](std::string_view line) {
    const std::optional<Stamp> stamp = leading_stamp(line);
    if (!stamp) return false;
    line = trim(line.substr(std::min(stamp->length + (line[0] == '[' ? 2 : 0), line.size())));
    if (line.starts_with('[')) line = trim(line.substr(line.find(']') + 1));
    return starts_with_key(line, '=');
  };
  const auto first_lines = get_first_lines(lines);
  return std::ranges::count_if(first_lines, has_pair_after_time) * 2 > std::ssize(first_lines);
}

// As in `timed`, every line is a record.
std::shared_ptr<RecordFormat> make_timed_logfmt_format(const Sample& sample) {
  std::shared_ptr<RecordFormat> format = make_prefixed_format(
      "timed-logfmt",
      "(({time:time}{:gap}|[{time:time}]{:blanks}){after_time:peek}([{tag:text}]{:blanks}|){"
      "payload:peek}|"
      "{after_time:peek}{:blanks}([{tag:text}]{:blanks}{payload:peek}|{payload:peek}{}))",
      make_logfmt_format, sample);
  format->aliases = {{"message", "message msg after_time"}};
  format->prefers_year_first = true;
  return format;
}

constexpr auto console_formats = std::to_array<BuiltinFormat>({
    {"caddy", "Caddy's console format", make_caddy_format, "", 2, may_be_caddy},
    {"zap", "zap's console format", make_zap_format, "", 2, may_be_zap},
    {"ltsv", "labeled tab-separated values", make_ltsv_format, "", 1, may_be_ltsv},
});

constexpr auto pair_formats = std::to_array<BuiltinFormat>({
    {"timed-logfmt", "a time and then key=value pairs", make_timed_logfmt_format, "time", 1,
     may_be_timed_logfmt},
});

}  // namespace

std::span<const BuiltinFormat> get_console_formats() { return console_formats; }
std::span<const BuiltinFormat> get_pair_formats() { return pair_formats; }

}  // namespace logcrunch
