// A bzip2 stream is a byte-aligned header followed by a sequence of bits:
//
//   "BZh9" | block magic, block CRC, data | block magic, ... | end magic, combined CRC | padding
//
// No size is stored, so a block ends at the next 48-bit magic number. The same bits may occur in a
// block's data by chance. That block's segment is then truncated, and fails to decode.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "logcrunch/input/segment_splitter.h"

namespace logcrunch {
namespace {

constexpr std::uint64_t block_magic = 0x3141'5926'5359;
constexpr std::uint64_t end_magic = 0x1772'4538'5090;
constexpr std::size_t magic_bits = 48;
constexpr std::size_t crc_bits = 32;
constexpr std::size_t header_size = 4;

// Returns `bit_count` bits, from 1 to 56, at `bit_offset`. Bits beyond `bytes` are zero.
std::uint64_t read_bits(std::string_view bytes, std::size_t bit_offset, std::size_t bit_count) {
  std::uint64_t word = 0;
  const std::string_view source = bytes.substr(std::min(bit_offset / 8, bytes.size()), sizeof word);
  std::memcpy(&word, source.data(), source.size());
  return std::byteswap(word) << bit_offset % 8 >> (64 - bit_count);
}

// Sets `bit_count` bits of `bytes` at `bit_offset` to `value`, and clears the rest of the last
// byte.
void append_bits(std::string& bytes, std::size_t bit_offset, std::uint64_t value,
                 std::size_t bit_count) {
  const std::size_t kept_bits = bit_offset % 8;
  if (kept_bits > 0) value |= read_bits(bytes, bit_offset - kept_bits, kept_bits) << bit_count;
  const std::size_t total_bits = kept_bits + bit_count;
  const auto word = std::bit_cast<std::array<char, 8>>(std::byteswap(value << (64 - total_bits)));
  bytes.resize(bit_offset / 8);
  bytes.append(word.data(), (total_bits + 7) / 8);
}

// Element B has bit S set if a magic number that starts at bit S of a byte has the value B in the
// byte `distance` after that one.
constexpr std::array<std::uint8_t, 256> make_shift_masks(std::size_t distance) {
  std::array<std::uint8_t, 256> masks{};
  for (const std::uint64_t magic : {block_magic, end_magic}) {
    for (std::size_t shift = 0; shift < 8; ++shift)
      masks[magic >> (40 - 8 * distance + shift) & 0xFF] |= static_cast<std::uint8_t>(1 << shift);
  }
  return masks;
}

// Returns the bit offset of the first magic number that starts in the byte `start` or later.
std::optional<std::size_t> find_magic(std::string_view bytes, std::size_t start) {
  static constexpr auto second_masks = make_shift_masks(1);
  static constexpr auto third_masks = make_shift_masks(2);
  for (std::size_t index = start; index + magic_bits / 8 < bytes.size(); ++index) {
    unsigned shifts = second_masks[static_cast<unsigned char>(bytes[index + 1])] &
                      third_masks[static_cast<unsigned char>(bytes[index + 2])];
    for (; shifts != 0; shifts &= shifts - 1) {
      const std::size_t bit_offset = index * 8 + static_cast<std::size_t>(std::countr_zero(shifts));
      const std::uint64_t bits = read_bits(bytes, bit_offset, magic_bits);
      if (bits == block_magic || bits == end_magic) return bit_offset;
    }
  }
  return std::nullopt;
}

class Bzip2Splitter final : public SegmentSplitter {
 public:
  using SegmentSplitter::SegmentSplitter;

  std::optional<Segment> read_segment(std::size_t max_size) override {
    if (!is_within_member_ && !read_stream_header()) return std::nullopt;
    const std::optional<std::size_t> end_bit = find_block_end();
    if (!end_bit) return std::nullopt;
    const std::size_t trailer_end = (*end_bit + magic_bits + crc_bits + 7) / 8;
    const std::string_view bytes = peek_bytes(trailer_end);
    if (bytes.size() < trailer_end || read_bits(bytes, start_bit_, magic_bits) != block_magic)
      return std::nullopt;
    const auto crc =
        static_cast<std::uint32_t>(read_bits(bytes, start_bit_ + magic_bits, crc_bits));
    combined_crc_ = std::rotl(combined_crc_, 1) ^ crc;
    Segment segment{make_single_block_stream(bytes, *end_bit, crc)};
    segment.max_decoded_size = std::min(segment.max_decoded_size, max_size);
    is_within_member_ = read_bits(bytes, *end_bit, magic_bits) == block_magic;
    if (!is_within_member_ && read_bits(bytes, *end_bit + magic_bits, crc_bits) != combined_crc_)
      return std::nullopt;
    consume_bytes(is_within_member_ ? *end_bit / 8 : trailer_end);
    start_bit_ = is_within_member_ ? *end_bit % 8 : 0;
    return segment;
  }

 private:
  bool read_stream_header() {
    stream_header_ = peek_bytes(header_size);
    if (stream_header_.size() < header_size || !stream_header_.starts_with("BZh")) return false;
    consume_bytes(header_size);
    combined_crc_ = 0;
    is_within_member_ = true;
    return true;
  }

  std::optional<std::size_t> find_block_end() {
    // A block has at most 900,000 symbols, which take about a byte each if incompressible.
    constexpr std::size_t max_block_size = std::size_t{2} << 20;
    std::size_t start = (magic_bits + crc_bits) / 8;
    for (std::size_t size = std::size_t{128} << 10; size <= max_block_size; size *= 2) {
      if (const std::optional<std::size_t> end_bit = find_magic(peek_bytes(size), start))
        return end_bit;
      start = size - magic_bits / 8;
    }
    return std::nullopt;
  }

  // The combined CRC of a stream of one block is the `crc` of that block.
  [[nodiscard]] std::string make_single_block_stream(std::string_view bytes, std::size_t end_bit,
                                                     std::uint32_t crc) const {
    const std::size_t bit_count = header_size * 8 + end_bit - start_bit_;
    std::string stream = stream_header_;
    stream.resize((bit_count + 7) / 8);
    const auto* source = reinterpret_cast<const unsigned char*>(bytes.data());
    const std::size_t shift = 8 - start_bit_;
    for (char& byte : std::span(stream).subspan(header_size)) {
      byte = static_cast<char>((source[0] << 8 | source[1]) >> shift);
      ++source;
    }
    append_bits(stream, bit_count, end_magic, magic_bits);
    append_bits(stream, bit_count + magic_bits, crc, crc_bits);
    return stream;
  }

  std::string stream_header_;
  std::size_t start_bit_ = 0;  // Of the next block, within the first unconsumed byte.
  std::uint32_t combined_crc_ = 0;
};

}  // namespace

std::unique_ptr<SegmentSplitter> make_bzip2_splitter(std::unique_ptr<Stream> stream) {
  return std::make_unique<Bzip2Splitter>(std::move(stream));
}

}  // namespace logcrunch
