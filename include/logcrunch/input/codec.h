// The decompression libraries and iconv, behind one step function.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace logcrunch {

class SegmentSplitter;
class Stream;

class Codec {
 public:
  enum class Step : unsigned char { more, member_ended, damaged };

  virtual ~Codec() = default;

  // Takes from the front of `in` and fills from the front of `out`, shortening both.
  virtual Step step(std::string_view& in, std::span<char>& out) = 0;
};

struct Encoding {
  std::string_view name;
  bool compressed;
  std::unique_ptr<Codec> (*open)();  // For one member.
  // Null if the encoding has no independent segments.
  std::unique_ptr<SegmentSplitter> (*make_splitter)(std::unique_ptr<Stream> stream) = nullptr;
  // If not null, decodes complete members faster than a Codec. Returns the decoded size, or nothing
  // if they are invalid or `output` is too small.
  std::optional<std::size_t> (*decode_members)(std::string_view input,
                                               std::span<char> output) = nullptr;
};

// The longest mark that identifies an encoding.
inline constexpr std::size_t mark_bytes = 10;

// What `head` starts with, or null. With `partial`, also a mark that `head` is too short to hold.
const Encoding* find_encoding(std::string_view head, bool partial = false);

}  // namespace logcrunch
