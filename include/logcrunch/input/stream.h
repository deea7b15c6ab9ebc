// Bytes in order: from a descriptor, or decoded from another stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/input/chunk.h"
#include "logcrunch/input/descriptor.h"

namespace logcrunch {

struct Encoding;

inline constexpr std::string_view truncation_message =
    "the file was truncated while it was being read";

class Stream {
 public:
  virtual ~Stream() = default;

  // Waits for some bytes and returns their count, or 0 at the end. An Error gives the cause but not
  // the file, and is thrown only after every byte that could be recovered.
  virtual std::size_t read(std::span<char> into) = 0;

  // Returns true once read() would not block, or false after `timeout_ms`.
  virtual bool wait_until_readable(int timeout_ms) = 0;
};

// Reads `descriptor`, which the caller owns, until it reports its end or `stop` is requested. Only
// a regular file has a `size`.
std::unique_ptr<Stream> make_descriptor_stream(int descriptor, std::optional<std::uint64_t> size,
                                               const Stop& stop);

// Reads a regular file from `start` to `size`, and fails if it is truncated or rewritten meanwhile.
// Large holes are not read but appended to `holes`, with indices that count the stream's bytes.
std::unique_ptr<Stream> make_file_stream(int descriptor, std::uint64_t start, std::uint64_t size,
                                         std::vector<Hole>& holes);

// A shorter hole is read as NUL bytes.
inline constexpr std::uint64_t min_skipped_hole_size = (std::uint64_t{1} << 20) + 1;

// Returns the offset of the first byte from `offset` on that is not in a hole, or `size`.
std::uint64_t find_next_data(int descriptor, std::uint64_t offset, std::uint64_t size);

// Returns up to `size` bytes at `offset`. An Error gives the cause but not the file.
std::string read_bytes_at(int descriptor, std::uint64_t offset, std::size_t size);

// Whether `head`, the first bytes of a file, needs decoding before it is text: gzip, zstd, xz,
// bzip2, lz4 or, unless `verbatim`, UTF-16.
bool is_encoded(std::string_view head, bool verbatim);

// Whether more bytes could yet make `head` the start of an encoded file.
bool may_be_encoded(std::string_view head);

// Decodes `head` and the `rest` that follows it. Members may be concatenated.
std::unique_ptr<Stream> make_decoded_stream(std::string_view head, std::unique_ptr<Stream> rest);

// Decodes the compressed members in `head` and in `rest`, which may be null. They start at `offset`
// of a file, and any earlier member has the `encoding`.
std::unique_ptr<Stream> make_member_decoder(const Encoding& encoding, std::string_view head,
                                            std::unique_ptr<Stream> rest = nullptr,
                                            std::uint64_t offset = 0);

}  // namespace logcrunch
