// Reads a file or pipe from start to end. A large plain file is mapped; anything else is read, and
// decompressed or converted on the way.
#pragma once

#include <sys/stat.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "logcrunch/input/archive.h"
#include "logcrunch/input/parallel_decoder.h"
#include "logcrunch/input/source.h"
#include "logcrunch/input/window.h"

namespace logcrunch {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

class SequentialChunkSource final : public ChunkSource {
 public:
  struct Member {
    std::string path;
    std::string name;
    std::uint64_t size = 0;  // 0 if unknown.
    std::int64_t modification_time = 0;
  };

  // Waits for the first bytes of a pipe.
  SequentialChunkSource(const InputFile& file, std::size_t index, const ReadOptions& options,
                        const Stop& stop, Descriptor descriptor);
  // Reads a member of an archive from `stream`.
  SequentialChunkSource(const Member& member, std::size_t index, const ReadOptions& options,
                        const Stop& stop, std::unique_ptr<Stream> stream);

  [[nodiscard]] std::int64_t get_modification_time() const override { return modification_time_; }
  [[nodiscard]] bool compressed() const override { return is_decoded_; }
  [[nodiscard]] std::uint64_t get_stored_offset() const override;
  std::string_view get_sample() override;
  std::string_view peek_lines(std::size_t size) override;
  [[nodiscard]] bool is_sample_complete() const override { return is_sample_complete_; }
  ArchiveReader* get_archive() override { return archive_ ? &*archive_ : nullptr; }
  std::optional<Chunk> read_chunk(Framer& framer) override;
  [[nodiscard]] bool has_ended() const override { return has_ended_; }
  void cancel_reading() override;
  void verify_unmodified() const override;
  bool has_text() override;
  void flush_last_record() override { must_flush_ = pipe_stop_.has_value(); }
  [[nodiscard]] int get_poll_descriptor() const override { return descriptor_.get(); }
  void set_decoding_limits(std::size_t thread_count, std::size_t memory) override {
    decoding_limits_ = {thread_count, memory};
  }
  [[nodiscard]] std::string_view get_mapped_text() const override;
  void end_after_current_chunk() override { has_ended_ = true; }

 private:
  void open_window(const struct stat& status);
  [[nodiscard]] bool has_holes(const struct stat& status, std::uint64_t start) const;
  bool open_dense_file(std::uint64_t start, std::uint64_t size);
  void open_stream_window(std::unique_ptr<Stream> stream, std::uint64_t size,
                          bool is_decoded = false);
  void classify_content();
  void detect_binary_content();
  void reject_binary_content();
  [[nodiscard]] int get_lookahead_timeout() const;
  void skip_filler();
  [[nodiscard]] std::string_view trim_incomplete_end(std::string_view text, FillStatus status,
                                                     bool is_settled) const;
  std::vector<std::uint64_t> take_line_numbers(std::string_view text);
  Chunk make_chunk(std::string_view text, Framer::Cut cut);
  void finish_reading();
  std::shared_ptr<const void> consume_bytes(std::size_t size);
  [[nodiscard]] std::uint64_t get_descriptor_offset() const;

  const ReadOptions& options_;
  const Stop* stop_;
  std::optional<Stop> pipe_stop_;  // Lets a pipe be cancelled without stopping the run.
  Descriptor descriptor_;
  bool is_operand_ = false;
  std::int64_t modification_time_ = 0;
  std::vector<Hole> holes_;         // After the last chunk; indices count as `offset_` does.
  std::uint64_t omitted_size_ = 0;  // Of the earlier holes.
  std::deque<std::uint64_t> line_numbers_;  // Of the unread elements of a JSON document.
  DecodingLimits decoding_limits_;
  std::unique_ptr<Window> window_;
  std::optional<ArchiveReader> archive_;
  std::uint64_t offset_ = 0;         // Bytes consumed from the window.
  std::uint64_t lines_skipped_ = 0;  // Since the last chunk.
  std::string_view binary_type_;
  bool is_decoded_ = false;
  bool is_mapped_ = false;  // The text is that of the mapping, unconverted.
  bool is_sample_complete_ = false;
  bool must_flush_ = false;
  bool has_ended_ = false;
};

}  // namespace logcrunch
