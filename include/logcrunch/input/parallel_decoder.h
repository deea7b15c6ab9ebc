// Decodes the independent segments of a compressed regular file in parallel, and delivers them in
// order. If a segment cannot be delimited or decoded, the serial decoder restarts at the last
// member boundary and discards what has been delivered, so the text and the errors are always its
// own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "logcrunch/input/codec.h"
#include "logcrunch/input/stream.h"

namespace logcrunch {

struct DecodingLimits {
  std::size_t threads = 1;  // Shared by all the files of the process.
  std::size_t memory = 0;   // --memory in bytes, or 0 for the default. Segments take a part of it.
};

// Returns the stored bytes from `offset` on.
using StreamOpener = std::function<std::unique_ptr<Stream>(std::uint64_t offset)>;

// `encoding` is that of the first member, and has a splitter. `limits` must outlive the stream, and
// may be raised between reads.
std::unique_ptr<Stream> make_parallel_decoded_stream(const Encoding& encoding,
                                                     StreamOpener open_stream,
                                                     const DecodingLimits& limits);

}  // namespace logcrunch
