// An xz stream is a header, blocks, an index of their sizes and a footer. `xz -T` also stores the
// sizes in each block's header, so the blocks can be delimited in one forward pass.
#include <lzma.h>

#include <array>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "logcrunch/input/segment_splitter.h"

namespace logcrunch {
namespace {

struct BlockSizes {
  lzma_vli unpadded_size;
  lzma_vli decoded_size;
  lzma_vli stored_size;
};

const std::uint8_t* get_unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// Returns the index and the footer of a stream of `blocks`. The format allows only one encoding.
std::string encode_trailer(std::span<const BlockSizes> blocks, lzma_stream_flags flags) {
  const auto free_index = [](lzma_index* index) { lzma_index_end(index, nullptr); };
  const std::unique_ptr<lzma_index, decltype(free_index)> index(lzma_index_init(nullptr));
  bool is_encoded = index != nullptr;
  for (const BlockSizes& block : blocks) {
    is_encoded = is_encoded && lzma_index_append(index.get(), nullptr, block.unpadded_size,
                                                 block.decoded_size) == LZMA_OK;
  }
  if (!is_encoded) throw std::bad_alloc();
  flags.backward_size = lzma_index_size(index.get());
  std::string trailer(flags.backward_size + LZMA_STREAM_HEADER_SIZE, '\0');
  auto* output = reinterpret_cast<std::uint8_t*>(trailer.data());
  std::size_t index_size = 0;
  if (lzma_index_buffer_encode(index.get(), output, &index_size, trailer.size()) != LZMA_OK ||
      lzma_stream_footer_encode(&flags, output + index_size) != LZMA_OK) {
    throw std::bad_alloc();
  }
  return trailer;
}

class XzSplitter final : public SegmentSplitter {
 public:
  using SegmentSplitter::SegmentSplitter;

  std::optional<Segment> read_segment(std::size_t max_size) override {
    if (!is_within_member_ && !read_stream_header()) return std::nullopt;
    const std::optional<BlockSizes> block = peek_block_sizes();
    if (!block || block->decoded_size > max_size || block->stored_size > max_size)
      return std::nullopt;
    // The byte after a block is zero if the index follows.
    const std::string_view bytes = peek_bytes(block->stored_size + 1);
    if (bytes.size() <= block->stored_size) return std::nullopt;
    const bool is_last_block = bytes.back() == '\0';
    Segment segment{stream_header_, block->decoded_size};
    segment.bytes += bytes.substr(0, block->stored_size);
    segment.bytes += encode_trailer({&*block, 1}, flags_);
    consume_bytes(block->stored_size);
    blocks_.push_back(*block);
    if (is_last_block && !read_trailer()) return std::nullopt;
    return segment;
  }

 private:
  bool read_stream_header() {
    stream_header_ = peek_bytes(LZMA_STREAM_HEADER_SIZE);
    if (stream_header_.size() < LZMA_STREAM_HEADER_SIZE ||
        lzma_stream_header_decode(&flags_, get_unsigned_data(stream_header_)) != LZMA_OK) {
      return false;
    }
    consume_bytes(stream_header_.size());
    blocks_.clear();
    is_within_member_ = true;
    return true;
  }

  std::optional<BlockSizes> peek_block_sizes() {
    const std::string_view header = peek_bytes(LZMA_BLOCK_HEADER_SIZE_MAX);
    if (header.empty() || header[0] == '\0') return std::nullopt;
    std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters{};
    lzma_block block{.header_size = (get_unsigned_data(header)[0] + 1U) * 4,
                     .check = flags_.check,
                     .filters = filters.data()};
    if (header.size() < block.header_size ||
        lzma_block_header_decode(&block, nullptr, get_unsigned_data(header)) != LZMA_OK) {
      return std::nullopt;
    }
    lzma_filters_free(filters.data(), nullptr);
    // An absent size is LZMA_VLI_UNKNOWN, which exceeds any limit.
    return BlockSizes{lzma_block_unpadded_size(&block), block.uncompressed_size,
                      lzma_block_total_size(&block)};
  }

  bool read_trailer() {
    const std::string expected_trailer = encode_trailer(blocks_, flags_);
    if (peek_bytes(expected_trailer.size()) != expected_trailer) return false;
    consume_bytes(expected_trailer.size());
    is_within_member_ = false;
    return true;
  }

  std::string stream_header_;
  lzma_stream_flags flags_{};
  std::vector<BlockSizes> blocks_;  // Of the current stream.
};

}  // namespace

std::unique_ptr<SegmentSplitter> make_xz_splitter(std::unique_ptr<Stream> stream) {
  return std::make_unique<XzSplitter>(std::move(stream));
}

}  // namespace logcrunch
