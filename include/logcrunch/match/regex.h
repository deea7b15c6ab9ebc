// One pattern in PCRE2's syntax, with captures, on bytes. PCRE2 searches short texts within a small
// backtracking budget. If the pattern is regular, a DFA decides the rest in linear time.
// Copies share the compiled code; each worker needs its own copy.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace logcrunch {

struct RegexOptions {
  bool ignore_case = false;
  bool utf8 = false;  // Characters instead of bytes. Nothing then matches an invalid byte.
  bool whole_text = false;
};

class Regex {
 public:
  // Throws an Error with a caret.
  explicit Regex(std::string_view pattern, const RegexOptions& options = {});
  Regex(const Regex& other);
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  // The names of groups 1, 2 and so on; empty for a group without one.
  [[nodiscard]] std::vector<std::string> group_names() const;
  // Whether a match can begin only at the start of the text.
  [[nodiscard]] bool is_anchored() const;

  // Searches from byte `start`. Throws Error if the pattern is not regular and exhausts a limit of
  // PCRE2.
  bool search(std::string_view text, std::size_t start = 0);

  // Of the last search, which must have succeeded. Group 0 is the match; nothing for a group that
  // is unset. After a search by the DFA, the first call computes the captures.
  [[nodiscard]] std::optional<std::string_view> group(std::size_t number) const {
    if (offsets_.empty()) [[unlikely]] {
      compute_captures();
    }
    if (2 * number >= offsets_.size() || offsets_[2 * number] == unset) return std::nullopt;
    return std::string_view(text_ + offsets_[2 * number], text_ + offsets_[2 * number + 1]);
  }

 private:
  class State;
  static constexpr std::size_t unset = ~std::size_t{0};

  void compute_captures() const;

  std::unique_ptr<State> state_;
  const char* text_ = nullptr;
  mutable std::span<const std::size_t> offsets_;  // Begin and end of each group, once computed.
};

}  // namespace logcrunch
