// simdjson finds the tokens of a line. Its own parsers then either convert every number or leave
// skipped values unchecked, so the grammar is checked here, in one loop over the token offsets.
#include "logcrunch/format/json_walk.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <string>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/limits.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/escapes.h"

namespace logcrunch {
namespace {

// The offsets of the punctuation and of each scalar's first byte.
using Tokens = std::span<const std::uint32_t>;

class Tokenizer {
 public:
  // Returns no tokens if a string is not closed.
  Tokens find_tokens(std::string_view line) {
    reserve_capacity(line.size());
    simdjson::error_code error = index_text(line);
    if (error == simdjson::UTF8_ERROR || error == simdjson::UNESCAPED_CHARS) {
      // Servers copy such bytes into strings unchanged. A copy without them has the same offsets.
      masked_line_.assign(line);
      for (char& byte : masked_line_) {
        if (!is_ascii(byte) || byte < ' ') byte = whitespace.contains(byte) ? ' ' : '?';
      }
      error = index_text(masked_line_);
    }
    if (error != simdjson::SUCCESS) return {};
    return {parser_->structural_indexes.get(), parser_->n_structural_indexes};
  }

  static constexpr std::string_view whitespace = " \t\r\n";

 private:
  void reserve_capacity(std::size_t size) {
    if (parser_ && size <= parser_->capacity()) return;
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(
            size + size / 2, 1, parser_) != simdjson::SUCCESS) {
      throw std::bad_alloc();
    }
  }

  simdjson::error_code index_text(std::string_view text) {
    return parser_->stage1(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                           simdjson::stage1_mode::regular);
  }

  std::unique_ptr<simdjson::internal::dom_parser_implementation> parser_;
  std::string masked_line_;
};

// An object or array that is not closed yet.
struct Container {
  const char* begin;
  std::string_view key;   // Within its parent.
  std::size_t path_size;  // Of its members' paths, without their own keys.
  char first_path_byte;
  char closer;
  bool names_members;  // It is an object, and no array encloses it.
};

bool is_opener(char byte) { return (byte | 0x20) == '{'; }
bool is_closer(char byte) { return (byte | 0x20) == '}'; }

// Returns the text from `begin` to the token at `end`, without trailing whitespace.
std::string_view get_token_text(const char* begin, const char* end) {
  while (static_cast<unsigned char>(end[-1]) <= ' ' && Tokenizer::whitespace.contains(end[-1]))
    --end;
  return {begin, end};
}

// Strings and short numbers take the same branch, since their order is often unpredictable.
template <class Simd>
bool is_scalar(std::string_view text) {
  const char* const begin = text.data();
  const bool is_number =
      (Simd::first(~find_number_bytes<Simd>(begin)) == text.size()) & (*begin <= '9');
  if ((is_number | (*begin == '"')) != 0) [[likely]] {
    return true;
  }
  return json_atom_size<Simd>(begin) == text.size();
}

}  // namespace

class JsonWalk::State {
 public:
  bool walk(std::string_view line, const Visitor& visit, const KeyFilter* filter) {
    // `docker compose logs` puts "service  | " before each line.
    if (const std::size_t bar =
            line.starts_with('{') ? std::string_view::npos : line.substr(0, 80).find("| {");
        bar != std::string_view::npos &&
        trim(line.substr(0, bar)).find_first_of(" \"") == std::string_view::npos) {
      line.remove_prefix(bar + 2);
    }
    line = trim(line);
    if (!line.starts_with('{') || !line.ends_with('}')) return false;
    const Tokens tokens = tokenizer_.find_tokens(line);
    if (tokens.empty()) return false;
    visit_ = &visit;
    unescaped_keys_.clear();
    return with_simd([&]<class Simd>(Simd) { return walk_tokens<Simd>(line, tokens, filter); });
  }

 private:
  // The last token is a '}', which only closing a container consumes. No other step can therefore
  // pass the end of `tokens`.
  template <class Simd>
  bool walk_tokens(std::string_view line, Tokens tokens, const KeyFilter* filter) {
    const char* const text = line.data();
    const std::uint32_t* token = tokens.data() + 1;
    Container* parent = containers_.data();
    *parent = {.begin = text, .closer = '}', .names_members = true};
    last_in_path_ = parent;
    const auto is_requested = [&](std::string_view key) {
      if (filter == nullptr) return true;
      if (!parent->names_members) return false;
      return key.empty() ||
             filter->may_contain(parent->path_size == 0 ? key.front() : parent->first_path_byte,
                                 key.back(), parent->path_size + key.size());
    };
    if (text[*token] == '}') return tokens.size() == 2;
    for (;;) {
      std::string_view key;
      if (parent->closer == '}') {
        if (text[token[0]] != '"' || text[token[1]] != ':') return false;
        key = decode_key<Simd>(get_token_text(text + token[0], text + token[1]));
        token += 2;
      }

      const char first_byte = text[*token];
      const std::size_t bracket_count =
          first_byte == '[' ? count_brackets_around_scalar(text, token, parent) : 0;
      if (is_opener(first_byte) && bracket_count == 0) {
        if (parent == &containers_.back()) return false;
        const char first_key_byte = key.empty() ? '.' : key.front();
        parent[1] = {text + *token++,
                     key,
                     parent->path_size + key.size() + 1,
                     parent->path_size == 0 ? first_key_byte : parent->first_path_byte,
                     first_byte == '{' ? '}' : ']',
                     parent->names_members && first_byte == '{'};
        ++parent;
        if (text[*token] != parent->closer) continue;
      } else {
        token += bracket_count;
        // simdjson ends the tokens with the size of the line.
        const std::string_view scalar = get_token_text(text + token[0], text + token[1]);
        if (!is_scalar<Simd>(scalar)) return false;
        if (is_requested(key)) visit_value(parent, key, JsonValue::Form::scalar, scalar);
        token += bracket_count + 1;
      }

      for (; text[*token] != ','; ++token) {
        if (text[*token] != parent->closer) return false;
        const bool is_last_token = token == &tokens.back();
        if (is_last_token || parent == containers_.data())
          return is_last_token && parent == containers_.data();
        const Container& closed = *parent--;
        last_in_path_ = std::min<const Container*>(last_in_path_, parent);
        if (!is_requested(closed.key)) continue;
        visit_value(parent, closed.key,
                    closed.closer == '}' ? JsonValue::Form::object : JsonValue::Form::array,
                    {closed.begin, text + *token + 1});
      }
      ++token;
    }
  }

  template <class Simd>
  std::string_view decode_key(std::string_view quoted_key) {
    const std::string_view key(quoted_key.data() + 1, quoted_key.size() - 2);
    const char* const end = key.data() + key.size();
    if (find_byte<Simd>(key.data(), end, '\\') == end) [[likely]] {
      return key;
    }
    return unescape(key, Escapes::json, unescaped_keys_).text();
  }

  // Returns 2 for [[1]] at `token`, and 0 for an array that is not one scalar in brackets.
  std::size_t count_brackets_around_scalar(const char* text, const std::uint32_t* token,
                                           const Container* parent) const {
    const auto max_count = static_cast<std::size_t>(&containers_.back() - parent);
    std::size_t count = 0;
    while (count < max_count && text[token[count]] == '[') ++count;
    if (is_opener(text[token[count]]) || is_closer(text[token[count]])) return 0;
    for (std::size_t index = 1; index <= count; ++index) {
      if (text[token[count + index]] != ']') return 0;
    }
    return count;
  }

  [[gnu::noinline]] void visit_value(const Container* parent, std::string_view key,
                                     JsonValue::Form form, std::string_view text) {
    (*visit_)({form, parent->names_members ? build_path(parent, key) : std::string_view(), text});
  }

  std::string_view build_path(const Container* parent, std::string_view key) {
    if (parent == containers_.data()) return key;
    path_.resize(last_in_path_->path_size);
    while (last_in_path_ < parent) path_.append((++last_in_path_)->key) += '.';
    return path_.append(key);
  }

  Tokenizer tokenizer_;
  std::array<Container, limits::nesting> containers_;
  std::string path_;
  const Container* last_in_path_ = nullptr;  // `path_` starts with the keys up to this one's.
  Arena unescaped_keys_;
  const Visitor* visit_ = nullptr;
};

JsonWalk::JsonWalk() : state_(std::make_unique_for_overwrite<State>()) {}
JsonWalk::~JsonWalk() = default;

bool JsonWalk::walk(std::string_view line, const Visitor& visit, const KeyFilter* filter) {
  return state_->walk(line, visit, filter);
}

}  // namespace logcrunch
