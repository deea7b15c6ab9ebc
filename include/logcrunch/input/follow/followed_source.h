// The chunks of a followed file. It holds only the text that has arrived and is not yet in a chunk,
// so an idle file costs no buffer.
#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <string>

#include "logcrunch/input/codec.h"
#include "logcrunch/input/line_endings.h"
#include "logcrunch/input/source.h"

namespace logcrunch {

class FollowedChunkSource final : public ChunkSource {
 public:
  FollowedChunkSource(const std::string& path, std::size_t index, const ReadOptions& options)
      : ChunkSource(path, index), rejects_json_documents_(options.splits_json_documents) {}

  void append_bytes(std::string_view bytes);
  // Treats an unterminated last line as complete, and flushes its record.
  void terminate_last_line();
  // No more bytes will be appended.
  void mark_end();

  [[nodiscard]] std::int64_t get_modification_time() const override { return std::time(nullptr); }
  [[nodiscard]] std::uint64_t get_stored_offset() const override { return offset_; }
  std::string_view get_sample() override;
  std::optional<Chunk> read_chunk(Framer& framer) override;
  [[nodiscard]] bool has_ended() const override { return is_at_end_ && !must_flush_; }
  bool has_text() override;
  void flush_last_record() override { must_flush_ = true; }

 private:
  void append_text(std::string_view text);
  void classify_content();
  void decode_bytes(std::string_view bytes);
  std::shared_ptr<std::string> extract_text(std::size_t size);

  std::string text_;               // Its capacity includes the padding.
  std::size_t complete_size_ = 0;  // Of the whole lines in `text_`.
  std::uint64_t offset_ = 0;       // Of `text_` in the input.
  std::uint64_t lines_skipped_ = 0;
  std::unique_ptr<Codec> codec_;  // For UTF-16.
  std::string undecoded_bytes_;
  std::optional<LineEndingConverter> converter_;  // Set if the lines end in CR.
  bool rejects_json_documents_;
  bool is_json_document_ = false;
  bool has_started_ = false;
  bool has_decoding_error_ = false;
  bool must_flush_ = false;
  bool is_at_end_ = false;
};

}  // namespace logcrunch
