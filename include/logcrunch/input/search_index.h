// Records which blocks of a mapped file have no match of a rare pattern, such as a quote. Workers
// search the blocks ahead of the serial stage, whose own search then skips them.
#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>
#include <vector>

namespace logcrunch {

// Thread-safe. Each `text` parameter is a part of the indexed text.
class SearchIndex {
 public:
  // Returns the offset of the first match in `text` from `start` on, or npos. A match is one byte,
  // and may depend on the bytes before it.
  using Finder = std::size_t (*)(std::string_view text, std::size_t start);

  SearchIndex(std::string_view mapped_text, Finder finder, std::size_t threads);

  // Searches as many bytes as the chunk `text` has, beyond the chunks of all the other threads.
  void search_ahead(std::string_view text);
  // Searches `text` in parallel, and releases its pages.
  void search_in_parallel(std::string_view text);

  // Returns what the finder would.
  [[nodiscard]] std::size_t find_first(std::string_view text, std::size_t start) const;
  // Returns `text` without a suffix that is known to have no match.
  [[nodiscard]] std::string_view trim_unmatched_suffix(std::string_view text) const;

 private:
  [[nodiscard]] std::size_t get_offset(std::string_view text) const {
    return static_cast<std::size_t>(text.data() - text_.data());
  }
  // Searches the blocks that start within `size` bytes from `offset`.
  void search_blocks(std::size_t offset, std::size_t size);

  std::string_view text_;
  Finder finder_;
  std::size_t threads_;
  std::vector<std::atomic<bool>> is_unmatched_;  // By block; false until it has been searched.
};

}  // namespace logcrunch
