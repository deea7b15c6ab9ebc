#include "logcrunch/enrich/urls.h"

#include <algorithm>
#include <array>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/address.h"

namespace logcrunch {
namespace {

// Of the first of two bytes in padded text, or its size.
std::size_t find_either(std::string_view text, char one, char other) {
  const char* found = scan_until(text.data(), text.data() + text.size(), [=](const char* bytes) {
    return Baseline::either(bytes, one, other);
  });
  return std::min(static_cast<std::size_t>(found - text.data()), text.size());
}

std::size_t find(std::string_view text, char byte) { return find_either(text, byte, byte); }

constexpr auto engines = std::to_array<SearchEngine>({
    {"Google", "google.", {"q", "query", "as_q"}},
    {"Google", "com.google.android.googlequicksearchbox", {"q"}},
    {"Bing", "bing.com", {"q"}},
    {"DuckDuckGo", "duckduckgo.com", {"q"}},
    {"Yahoo", "yahoo.", {"p", "q"}},
    {"Yandex", "yandex.", {"text"}},
    {"Yandex", "ya.ru", {"text"}},
    {"Baidu", "baidu.com", {"wd", "word"}},
    {"Ecosia", "ecosia.org", {"q"}},
    {"Brave", "search.brave.com", {"q"}},
    {"Startpage", "startpage.com", {"query", "q"}},
    {"Qwant", "qwant.com", {"q"}},
    {"Kagi", "kagi.com", {"q"}},
    {"Naver", "naver.com", {"query"}},
    {"Seznam", "seznam.cz", {"q"}},
    {"Sogou", "sogou.com", {"query", "keyword"}},
    {"Ask", "ask.com", {"q"}},
    {"AOL", "search.aol.com", {"q", "query"}},
    {"Mojeek", "mojeek.com", {"q"}},
});

// Up to an ending such as "com", "de", "co.uk" or "com.br"; empty without one.
std::string_view before_country(std::string_view host) {
  const std::string_view start = host.substr(0, host.rfind('.') + 1);
  if (host.size() - start.size() != 2 && !is_within(host, "com")) return {};
  for (const std::string_view kind : {"co.", "com."}) {
    if (is_within(start, kind)) return start.substr(0, start.size() - kind.size());
  }
  return start;
}

// Mail, maps and news are the same companies' but no searches.
bool is_searching(std::string_view subdomain) {
  constexpr auto names = std::to_array<std::string_view>(
      {"", "www.", "m.", "images.", "encrypted.", "html.", "lite.", "cn.", "www2.", "www4."});
  const std::string name = lower_ascii(subdomain);
  return std::ranges::find(names, name) != names.end() || name.ends_with("search.");
}

constexpr std::size_t npos = std::string_view::npos;

// A message's template has "<n>" for a number.
bool is_port(std::string_view text) {
  constexpr std::size_t max_digit_count = 5;
  return text == "<n>" ||
         (!text.empty() && text.size() <= max_digit_count && std::ranges::all_of(text, is_digit));
}

std::string_view take_authority(std::string_view text) {
  text = cut_url(text, '/');
  return text.substr(text.rfind('@') + 1);
}

}  // namespace

std::string_view cut_url(std::string_view url, char delimiter) {
  // find_first_of() would call memchr() for each byte.
  return {url.begin(), std::ranges::find_if(url, [delimiter](char byte) {
            return byte == '?' || byte == '#' || byte == delimiter;
          })};
}

Authority find_authority(std::string_view text) {
  const std::string_view nominal = take_authority(text);
  const std::string_view user_information(text.data(), nominal.data());
  const std::string_view rest(nominal.end(), text.end());
  const std::size_t colon = nominal.find(':', nominal.starts_with('[') ? nominal.find(']') : 0);
  const bool has_password = user_information.contains(':');
  if ((colon == npos && !has_password) || !rest.contains('@')) return {nominal};
  const std::string_view host = nominal.substr(0, colon);
  const bool is_valid = colon == npos || is_port(nominal.substr(colon + 1));
  const bool is_plausible = is_valid && (host.find_first_of(".[<") != npos || host == "localhost");
  // An '@' is usual in a parameter's value, and at the start of a path segment.
  std::size_t at_sign = rest.rfind('@', rest.find('=', rest.find_first_of("?#")));
  while (is_plausible && at_sign != npos && rest[at_sign - 1] == '/')
    at_sign = rest.rfind('@', at_sign - 1);
  if (at_sign == npos && (is_plausible || (is_valid && colon != npos))) return {nominal};
  if (is_plausible && !has_password) return {nominal, true};
  return {take_authority(rest.substr((at_sign == npos ? rest.find('@') : at_sign) + 1))};
}

std::string_view url_host(std::string_view url) {
  const char* end = url.data() + url.size();
  const auto next = [end](const char* at, bool any_mark) {
    return std::min(end, scan_until(at, end, [any_mark](const char* bytes) {
                      return Baseline::either(bytes, '/', '?') | Baseline::equal(bytes, '#') |
                             (any_mark ? Baseline::either(bytes, ':', '@') : 0);
                    }));
  };
  const char* begin = url.data();
  if (const char* slash = next(begin, false);
      std::string_view(slash, end).starts_with("//") && (slash == begin || slash[-1] == ':')) {
    begin = slash + 2;
  }
  const char* stop = next(begin, true);
  std::string_view host(begin, stop);
  if (stop < end && (*stop == ':' || *stop == '@')) {
    host = without_port(find_authority({begin, end}).host_and_port, false);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  }
  if (host.ends_with('.')) host.remove_suffix(1);
  return host;
}

std::size_t get_origin_length(std::string_view target) {
  const auto scheme_length =
      static_cast<std::size_t>(std::ranges::find_if_not(target, is_letter) - target.begin());
  if (scheme_length == 0 || !target.substr(scheme_length).starts_with("://")) return 0;
  const std::string_view rest = target.substr(scheme_length + 3);
  const std::size_t host_offset =
      find(rest, '@') == rest.size()
          ? scheme_length + 3
          : static_cast<std::size_t>(find_authority(rest).host_and_port.data() - target.data());
  return host_offset + find_either(target.substr(host_offset), '/', '?');
}

bool is_within(std::string_view host, std::string_view domain) {
  if (host.size() < domain.size()) return false;
  const std::size_t at = host.size() - domain.size();
  return (at == 0 || host[at - 1] == '.') && equal_ignoring_case(host.substr(at), domain);
}

Cell percent_decoded(std::string_view text, bool plus_is_space, Arena& arena) {
  if (find_either(text, '%', plus_is_space ? '+' : '%') == text.size()) return Cell(text);
  char* copy = arena.allocate(text.size());
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (const int byte = text[at] == '%' ? hex_byte(text, at + 1) : -1; byte >= 0) {
      copy[size++] = static_cast<char>(byte);
      at += 2;
    } else {
      copy[size++] = plus_is_space && text[at] == '+' ? ' ' : text[at];
    }
  }
  return {copy, size};
}

Cell url_parameter(std::string_view url, std::string_view name, Arena& arena) {
  url = url.substr(0, find(url, '#'));
  if (const std::size_t mark = find(url, '?'); mark < url.size()) url.remove_prefix(mark + 1);
  for (;;) {
    const std::string_view pair = url.substr(0, find(url, '&'));
    const std::string_view key = pair.substr(0, find(pair, '='));
    if (percent_decoded(key, true, arena).text() == name) {
      return percent_decoded(pair.substr(std::min(key.size() + 1, pair.size())), true, arena);
    }
    if (pair.size() == url.size()) return {};
    url.remove_prefix(pair.size() + 1);
  }
}

const SearchEngine* find_search_engine(std::string_view url) {
  const std::string_view host = url_host(url);
  const std::string_view anywhere = before_country(host);
  for (const SearchEngine& engine : engines) {
    const std::string_view name = engine.site.ends_with('.') ? anywhere : host;
    if (is_within(name, engine.site) &&
        is_searching(name.substr(0, name.size() - engine.site.size())))
      return &engine;
  }
  return nullptr;
}

Cell search_term(std::string_view url, Arena& arena) {
  const SearchEngine* engine = find_search_engine(url);
  if (engine == nullptr) return {};
  for (const std::string_view name : engine->parameters) {
    if (name.empty()) break;
    const std::string_view term = trim(url_parameter(url, name, arena).text());
    // A redirect's q is where it leads, not what was typed.
    if (!term.empty() && !term.starts_with("http://") && !term.starts_with("https://"))
      return Cell(term);
  }
  return {};
}

}  // namespace logcrunch
