#include "logcrunch/format/escapes.h"

#include <array>

#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

// The code unit of the \uHHHH at `at`, or -1.
int code_unit(std::string_view text, std::size_t at) {
  const int high = hex_byte(text, at + 2);
  const int low = hex_byte(text, at + 4);
  return high < 0 || low < 0 || text.substr(at, 2) != "\\u" ? -1 : high << 8 | low;
}

// The byte that a backslash and one letter stand for, indexed by the letter; 0 if there is none.
constexpr auto escaped_bytes = [] {
  constexpr std::string_view letters = "\"\\bfnrtv/";
  constexpr std::string_view bytes = "\"\\\b\f\n\r\t\v/";
  std::array<char, 256> table{};
  for (std::size_t index = 0; index < letters.size(); ++index)
    table[static_cast<unsigned char>(letters[index])] = bytes[index];
  return table;
}();

constexpr std::size_t block_size = 64;

// If the text is in the same arena as the output, its padding may overlap the output.
void copy_block(char* target, const char* source) {
  const auto bytes = load<std::array<char, block_size>>(source);
  std::memcpy(target, bytes.data(), block_size);
}

// Moves the padded `text` to `out` up to its first escape other than \", which is frequent where
// one log quotes another. Returns the end of the output, after which it may overwrite padding.
char* copy_until_rare_escape(std::string_view& text, char* out) {
  return with_simd([&text, start = out]<class Simd>(Simd) {
    char* next = start;
    std::string_view rest = text;
    for (std::size_t size = block_size; size == block_size && !rest.empty();
         rest.remove_prefix(size)) {
      const char* const block = rest.data();
      const std::uint64_t backslashes = equal64<Simd>(block, '\\');
      const std::uint64_t before_quotes = equal64<Simd>(block + 1, '"') & low_bits(rest.size() - 1);
      size = std::min(Simd::first(backslashes & ~before_quotes), rest.size());
      copy_block(next, block);
      std::size_t removed_count = 0;
      // Each backslash is overwritten with the bytes after it.
      for (std::uint64_t mask = backslashes & low_bits(size); mask != 0; mask &= mask - 1) {
        const std::size_t index = Simd::first(mask);
        copy_block(next + (index - removed_count++), block + index + 1);
      }
      next += size - removed_count;
    }
    text = rest;
    return next;
  });
}

}  // namespace

Cell unescape(std::string_view text, Escapes escapes, Arena& arena) {
  char* const begin = arena.allocate(text.size());
  char* out = begin;
  while (!text.empty()) {
    out = copy_until_rare_escape(text, out);
    if (text.empty()) break;
    const char letter = text.size() > 1 ? text[1] : '\0';
    const char escaped_byte = escaped_bytes[static_cast<unsigned char>(letter)];
    std::size_t length = 2;
    if (escaped_byte != 0 && (letter != '/' || escapes == Escapes::json)) {
      *out++ = escaped_byte;
    } else if (const int byte = hex_byte(text, 2); letter == 'x' && byte >= 0) {
      *out++ = static_cast<char>(byte);
      length = 4;
    } else if (int code = code_unit(text, 0); code >= 0 && escapes == Escapes::json) {
      length = 6;
      if (const int low = code_unit(text, 6); code >> 10 == 0x36 && low >> 10 == 0x37) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        length = 12;
      }
      out = write_utf8(out, code);
    } else {
      *out++ = '\\';
      length = 1;
    }
    text.remove_prefix(length);
  }
  return {begin, static_cast<std::size_t>(out - begin)};
}

}  // namespace logcrunch
