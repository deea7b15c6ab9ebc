// The parts of a URL, whose text is padded.
#pragma once

#include <array>
#include <string_view>

#include "logcrunch/core/memory.h"

namespace logcrunch {

struct Authority {
  std::string_view host_and_port;  // What precedes it is user information.
  // The port and what follows may be a password instead, as in `a.b:12/cd@example.com`.
  bool is_ambiguous = false;
};

// `text` is a URL from after its "//", and needs no padding. A password may contain unescaped
// delimiters, so the result may follow a '/', '?' or '#'.
Authority find_authority(std::string_view text);

// As written, without user and port. Empty for a URL that is only a path.
std::string_view url_host(std::string_view url);

// Returns the length of the "https://example.com:443" that starts an absolute request target, or 0.
std::size_t get_origin_length(std::string_view target);

// Whether `host` is `domain`, which is in lower case, or lies under it.
bool is_within(std::string_view host, std::string_view domain);

Cell percent_decoded(std::string_view text, bool plus_is_space, Arena& arena);

// The decoded value of the first parameter `name` of a URL or of a query alone; or missing.
Cell url_parameter(std::string_view url, std::string_view name, Arena& arena);

struct SearchEngine {
  std::string_view name;
  std::string_view site;  // A domain, or with a final dot a name under any country's.
  std::array<std::string_view, 3> parameters;  // That may hold the term.
};
const SearchEngine* find_search_engine(std::string_view url);

// What was typed into a search engine, if `url` is a page of its results; or missing.
Cell search_term(std::string_view url, Arena& arena);

// Returns `url` up to its first '?', '#' or `delimiter`.
std::string_view cut_url(std::string_view url, char delimiter);

}  // namespace logcrunch
