#include "logcrunch/input/search_index.h"

#include <algorithm>

#include "logcrunch/core/parallel.h"
#include "logcrunch/input/window.h"

namespace logcrunch {
namespace {

constexpr std::size_t block_size = std::size_t{32} << 10;

}  // namespace

SearchIndex::SearchIndex(std::string_view mapped_text, Finder finder, std::size_t threads)
    : text_(mapped_text),
      finder_(finder),
      threads_(threads),
      is_unmatched_(mapped_text.size() / block_size + 1) {}

void SearchIndex::search_blocks(std::size_t offset, std::size_t size) {
  const std::size_t end = std::min(offset + size, text_.size());
  for (std::size_t block = (offset + block_size - 1) / block_size; block * block_size < end;
       ++block) {
    const std::size_t start = block * block_size;
    if (!is_unmatched_[block] &&
        finder_(text_.substr(0, start + block_size), start) == std::string_view::npos) {
      is_unmatched_[block].store(true, std::memory_order_relaxed);
    }
  }
}

void SearchIndex::search_ahead(std::string_view text) {
  const std::size_t offset = get_offset(text) + (threads_ + 1) * max_mapped_chunk_size;
  if (threads_ == 1 || offset >= text_.size()) return;
  prefault_huge_pages(text_.substr(offset, text.size()));
  search_blocks(offset, text.size());
}

void SearchIndex::search_in_parallel(std::string_view text) {
  constexpr std::size_t step = 4 * max_mapped_chunk_size;
  for_each_index(threads_, (text.size() + step - 1) / step, [&](std::size_t index, std::size_t) {
    const std::string_view part = text.substr(index * step, step);
    search_blocks(get_offset(part), part.size());
    release_mapped_pages(part);
  });
}

std::size_t SearchIndex::find_first(std::string_view text, std::size_t start) const {
  const std::size_t offset = get_offset(text);
  while (start < text.size()) {
    const std::size_t block = (offset + start) / block_size;
    const std::size_t end = (block + 1) * block_size - offset;
    if (!is_unmatched_[block]) {
      const std::size_t match = finder_(text.substr(0, end), start);
      if (match != std::string_view::npos) return match;
    }
    start = end;
  }
  return std::string_view::npos;
}

std::string_view SearchIndex::trim_unmatched_suffix(std::string_view text) const {
  const std::size_t offset = get_offset(text);
  std::size_t end = offset + text.size();
  while (end > offset && is_unmatched_[(end - 1) / block_size])
    end = (end - 1) / block_size * block_size;
  return text.substr(0, std::max(end, offset) - offset);
}

}  // namespace logcrunch
