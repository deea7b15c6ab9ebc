// Framers for a mapped file, whose whole text can be searched and cut out of order.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "logcrunch/format/framers.h"
#include "logcrunch/input/search_index.h"

namespace logcrunch {

// Returns an empty index of `mapped_text` if a framer of `format` would search all of it for a rare
// pattern: a W3C directive, or a quote in a table that starts with few. Otherwise returns null.
std::shared_ptr<SearchIndex> make_framing_index(const RecordFormat& format,
                                                std::string_view mapped_text, std::size_t threads);

// Like make_framer(). If `index` is not null, the framer may only be given parts of its text.
std::unique_ptr<Framer> make_indexed_framer(const FileFormat& format, bool whole_records,
                                            std::shared_ptr<const SearchIndex> index);

// Returns a framer in the state of `framer`, whose cuts do not affect that one. `framer` was made
// without a preamble or a totals row detector.
std::shared_ptr<Framer> fork_framer(const std::shared_ptr<Framer>& framer);

}  // namespace logcrunch
