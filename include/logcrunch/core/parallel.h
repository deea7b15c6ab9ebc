// The oneTBB vocabulary outside the pipeline. With one thread nothing of oneTBB is started, which
// is most of the time of a small run.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "logcrunch/core/sink.h"

namespace logcrunch {

// Runs `task` where oneTBB has exactly `threads` threads, even more than there are cores. Only
// a task may call it again meanwhile, and with the same number.
void with_threads(std::size_t threads, const std::function<void()>& task);

// Calls task(index, worker) for each index below `count`. No two calls at once have the same
// `worker`, which is below `threads`.
void for_each_index(std::size_t threads, std::size_t count,
                    const std::function<void(std::size_t index, std::size_t worker)>& task);

// Cuts the indices below `size` into pieces of `step`. Calls make(first, last, text) in parallel to
// fill an empty text for each piece, and gives the texts to `sink` in order.
void write_in_order(
    std::size_t threads, std::size_t size, std::size_t step,
    const std::function<void(std::size_t first, std::size_t last, std::string& text)>& make,
    const ByteSink& sink);

}  // namespace logcrunch
