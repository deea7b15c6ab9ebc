// A chunk's text as batches of records. A file with an envelope, or with several formats, has a
// layer for each format: every layer has a RecordBatch, and they share one range of row numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/format/record_format.h"
#include "logcrunch/match/line_matcher.h"

namespace logcrunch {

enum class Grain : std::uint8_t {
  lines,    // Every line, as awk reads them. Nothing is parsed.
  records,  // What the record format parses. Other lines are unparsed.
  blocks,   // Records with their continuation lines, and every other line by itself.
};

// Called once for a layer, before its first batch. Returns the fields to parse.
using LayerBinder = std::function<std::vector<std::string>(
    std::size_t layer, const std::shared_ptr<const RecordFormat>& format)>;

// One for each worker and record format.
class ChunkScanner {
 public:
  virtual ~ChunkScanner() = default;

  // With `matches`, only the records that hold one of those lines, or if `invert` none of them.
  void start(std::string_view text, const std::vector<LineSpan>* matches = nullptr,
             bool invert = false);
  // Starts at the position of `other`, with its text and matches.
  void resume_from(const ChunkScanner& other);
  // Sets the path of the file, from which an envelope may take fields.
  virtual void set_path(std::string_view /*path*/) {}

  // Fills the batches of get_active_layers(), perhaps with no rows. False at the end of the text.
  virtual bool next() = 0;
  [[nodiscard]] virtual std::span<const std::size_t> get_active_layers() const = 0;
  virtual RecordBatch& get_batch(std::size_t layer) = 0;

  // Where a row of this batch starts in the text.
  [[nodiscard]] virtual const char* origin(std::size_t row) const = 0;

  // Since start().
  [[nodiscard]] const std::vector<std::string_view>& unparsed() const { return unparsed_; }
  [[nodiscard]] std::uint64_t line_count() const { return line_count_; }
  [[nodiscard]] std::uint64_t ignored_count() const { return ignored_count_; }
  [[nodiscard]] std::string_view get_remaining_text() const { return rest_; }

 protected:
  // Advances past what `other` has read since it resumed from this scanner, and adds its counts.
  void append_progress(const ChunkScanner& other);
  // Returns the first of `matches_` that ends at or after `position`.
  [[nodiscard]] std::vector<LineSpan>::const_iterator find_match(const char* position) const;

  std::string_view text_;
  std::string_view rest_;  // The part of `text_` after the current batch.
  const std::vector<LineSpan>* matches_ = nullptr;
  bool invert_ = false;
  std::vector<std::string_view> unparsed_;
  std::uint64_t line_count_ = 0;
  std::uint64_t ignored_count_ = 0;
};

std::unique_ptr<ChunkScanner> make_chunk_scanner(const std::shared_ptr<const RecordFormat>& format,
                                                 Grain grain, LayerBinder bind_layer);

}  // namespace logcrunch
