#include "logcrunch/enrich/anonymize.h"

#include <algorithm>
#include <array>
#include <optional>

#include "logcrunch/core/text.h"
#include "logcrunch/enrich/address.h"

namespace logcrunch {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t max_address_size = 45;

std::string format_network(Unsigned128 address) {
  return subnet_text(address, address >> 32 == 0xFFFF ? 24 : 48);
}

// Returns the number of bytes that an IPv4 address with `separator` between its octets takes at the
// start of `text`, or 0.
std::size_t match_octets(std::string_view text, char separator) {
  std::size_t size = 0;
  for (int octet = 0; octet < 4; ++octet) {
    if (octet > 0) {
      if (size == text.size() || text[size] != separator) return 0;
      ++size;
    }
    const std::size_t start = size;
    int value = 0;
    while (size < text.size() && is_digit(text[size]) && size - start < 4)
      value = value * 10 + (text[size++] - '0');
    if (size == start || size - start > 3 || value > 255) return 0;
  }
  return size;
}

// Each of these functions appends the masked form of an address that starts `text`, and returns
// the number of bytes that it replaces, or 0.

// Host names spell an address with dashes, as in "ip-192-0-2-7".
std::size_t mask_version_4(std::string_view text, bool allows_dashes, std::string& out) {
  std::size_t size = match_octets(text, '.');
  if (size == 0 && allows_dashes) size = match_octets(text, '-');
  if (size == 0) return 0;
  const std::string_view address = text.substr(0, size);
  if (equal_ignoring_case(text.substr(size, 13), ".in-addr.arpa")) {
    (out += '0') += address.substr(address.find('.'));
  } else {
    (out += address.substr(0, address.find_last_of(".-") + 1)) += '0';
  }
  return size;
}

std::size_t mask_reverse_version_6(std::string_view text, std::string& out) {
  constexpr std::size_t nibbles_size = 63;
  constexpr std::size_t host_nibble_count = 20;
  if (text.size() < nibbles_size || text[1] != '.' ||
      !equal_ignoring_case(text.substr(nibbles_size, 9), ".ip6.arpa")) {
    return 0;
  }
  for (std::size_t index = 0; index < host_nibble_count; ++index) out += "0.";
  return 2 * host_nibble_count;
}

std::size_t mask_version_6(std::string_view text, std::string& out) {
  // The first group has at most four digits.
  const std::string_view head = text.substr(0, 5);
  if (std::ranges::none_of(head, [](char byte) { return byte == ':' || byte == '%'; })) return 0;
  std::string decoded;
  std::array<std::size_t, max_address_size + 1> sizes{};  // Of the text of each `decoded` prefix.
  for (std::size_t size = 0; size < text.size() && decoded.size() < max_address_size;) {
    const char byte = text[size];
    const bool is_escaped_colon = byte == '%' && hex_byte(text, size + 1) == ':';
    if (!is_escaped_colon && hex_value(byte) < 0 && byte != ':' && byte != '.') break;
    decoded += is_escaped_colon ? ':' : byte;
    size += is_escaped_colon ? 3 : 1;
    sizes[decoded.size()] = size;
  }
  // The longest prefix that is an address leaves out a port or punctuation after it.
  for (; std::ranges::count(decoded, ':') >= 2; decoded.pop_back()) {
    const std::size_t size = sizes[decoded.size()];
    // As in "a::before".
    if (size < text.size() && is_word_byte(text[size])) continue;
    const std::optional<Unsigned128> address = parse_address(decoded);
    if (!address) continue;
    const std::string network = format_network(*address);
    out += std::string_view(network).substr(0, network.find('/'));
    return size;
  }
  return 0;
}

// Returns how many bytes of `text` precede the next offset at which an address or a percent escape
// may start. Every address has a separator within its first five bytes.
std::size_t count_skippable_bytes(std::string_view text) {
  const auto is_separator = [](char byte) {
    return (byte == '.') | (byte == '-') | (byte == ':') | (byte == '%');
  };
  const std::string_view rest = text.substr(1);
  auto size = static_cast<std::size_t>(std::ranges::find_if(rest, is_separator) - rest.begin());
  for (int digit_count = 0; digit_count < 4 && size > 0 && hex_value(rest[size - 1]) >= 0;
       ++digit_count) {
    --size;
  }
  return size + 1;
}

}  // namespace

std::string anonymize_text(std::string_view text) {
  if (const std::optional<Unsigned128> address = parse_address(text))
    return format_network(*address);
  std::string masked;
  masked.reserve(text.size());
  char previous = ' ';
  while (!text.empty()) {
    std::size_t size = 0;
    if (!is_word_byte(previous) || previous == '_') {
      size = mask_reverse_version_6(text, masked);
      if (size == 0) size = mask_version_6(text, masked);
    }
    if (size == 0 && !is_digit(previous) && is_digit(text[0])) {
      // Dashed groups after "2026-" are part of a date, but the 2 of "ec2-" is part of a word.
      const std::size_t word_end = masked.find_last_not_of("0123456789", masked.size() - 2);
      const bool follows_number = previous == '-' && masked.size() >= 2 &&
                                  is_digit(masked[masked.size() - 2]) &&
                                  (word_end == npos || !is_letter(masked[word_end]));
      const bool ends_word = is_letter(previous) && text.substr(1).starts_with('-') &&
                             match_octets(text.substr(2), '-') != 0;
      size = mask_version_4(text, !follows_number && !ends_word, masked);
    }
    const bool is_escape = size == 0 && text[0] == '%' && hex_byte(text, 1) >= 0;
    if (size == 0) {
      size = is_escape ? 3 : count_skippable_bytes(text);
      masked += text.substr(0, size);
    }
    previous = is_escape ? ' ' : text[size - 1];
    text.remove_prefix(size);
  }
  return masked;
}

std::string anonymize_host(std::string_view host) {
  const std::size_t last_dot = host.rfind('.');
  if (last_dot == npos || last_dot == 0 || host.contains(':') ||
      std::ranges::none_of(host.substr(last_dot), is_letter)) {
    return anonymize_text(host);
  }
  const std::size_t domain_dot = host.rfind('.', last_dot - 1);
  return domain_dot == npos ? anonymize_text(host) : "*" + anonymize_text(host.substr(domain_dot));
}

}  // namespace logcrunch
