#include "logcrunch/input/follow/followed_source.h"

#include <utility>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/limits.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/input/json_document.h"

namespace logcrunch {
namespace {

// The text that has arrived so far.
class TextWindow final : public Window {
 public:
  explicit TextWindow(std::string_view text) : text_(text) {}

  FillStatus fill_to(std::size_t size, int /*timeout_ms*/) override {
    return text_.size() >= size ? FillStatus::filled : FillStatus::timed_out;
  }
  [[nodiscard]] std::string_view get_text() const override { return text_; }
  std::shared_ptr<const void> consume_bytes(std::size_t size) override {
    text_.remove_prefix(size);
    return nullptr;
  }
  [[nodiscard]] std::size_t get_chunk_size() const override { return text_.size(); }

 private:
  std::string_view text_;
};

}  // namespace

void FollowedChunkSource::append_bytes(std::string_view bytes) {
  if (!std::exchange(has_started_, true)) {
    if (const Encoding* encoding = find_encoding(bytes)) codec_ = encoding->open();
  }
  if (codec_) {
    decode_bytes(bytes);
  } else {
    append_text(bytes);
  }
}

void FollowedChunkSource::decode_bytes(std::string_view bytes) {
  undecoded_bytes_ += bytes;
  std::string_view input = undecoded_bytes_;
  std::string text(2 * input.size(), '\0');  // A code unit of two bytes becomes at most three.
  std::span<char> output = text;
  has_decoding_error_ = codec_->step(input, output) == Codec::Step::damaged;
  undecoded_bytes_.erase(0, undecoded_bytes_.size() - input.size());
  append_text({text.data(), output.data()});
}

void FollowedChunkSource::append_text(std::string_view text) {
  while (text_.size() == complete_size_ && measure_filler(text) > 0)
    text.remove_prefix(measure_filler(text));
  const std::size_t start = text_.size();
  text_.reserve(start + text.size() + padding);
  text_ += text;
  if (converter_) text_.resize(start + converter_->convert_text(text, text_.data() + start));
  if (const std::size_t size = whole_lines(std::string_view(text_).substr(start)); size > 0)
    complete_size_ = start + size;
  if (offset_ == 0 && start < default_sample_size) classify_content();
}

void FollowedChunkSource::classify_content() {
  if (TextWindow window(text_); !converter_ && has_only_cr_endings(window, 0)) {
    text_.resize(converter_.emplace().convert_text(text_, text_.data()));
    complete_size_ = whole_lines(text_);
  }
  TextWindow window(text_);
  is_json_document_ = rejects_json_documents_ && is_json_document(window, 0);
}

void FollowedChunkSource::terminate_last_line() {
  if (text_.size() > complete_size_) append_text("\n");
  flush_last_record();
}

void FollowedChunkSource::mark_end() {
  terminate_last_line();
  is_at_end_ = true;
}

bool FollowedChunkSource::has_text() {
  return complete_size_ > 0 || is_at_end_ || has_decoding_error_ || is_json_document_ ||
         text_.size() > limits::record_bytes;
}

std::string_view FollowedChunkSource::get_sample() {
  if (complete_size_ == 0) return {no_text.data(), 0};
  const std::string_view lines(text_.data(), complete_size_);
  const std::string_view sample =
      lines.substr(0, whole_lines(lines.substr(0, default_sample_size)));
  return count_byte(sample, '\n') >= 4 ? sample : lines;
}

// Returns a buffer that starts with the first `size` bytes of `text_`, and removes them from it.
std::shared_ptr<std::string> FollowedChunkSource::extract_text(std::size_t size) {
  auto buffer = std::make_shared<std::string>(std::exchange(text_, {}));
  text_.reserve(buffer->size() - size + padding);
  text_.append(*buffer, size);
  complete_size_ -= size;
  offset_ += size;
  return buffer;
}

std::optional<Chunk> FollowedChunkSource::read_chunk(Framer& framer) {
  if (is_json_document_) {
    throw Error(get_name() +
                ": --follow cannot read a JSON array or indented JSON from a file; pipe it from "
                "`tail -c +1 -F`, or use --format text");
  }
  while (complete_size_ > 0) {
    Framer::Cut cut = framer.cut({text_.data(), complete_size_}, must_flush_);
    if (cut.skip + cut.size == 0) break;
    const std::uint64_t offset = offset_ + cut.skip;
    const std::shared_ptr<std::string> buffer = extract_text(cut.skip + cut.size);
    lines_skipped_ += count_byte({buffer->data(), cut.skip}, '\n');
    if (cut.size == 0) continue;
    return Chunk{.text = std::string_view(*buffer).substr(cut.skip, cut.size),
                 .file = get_index(),
                 .offset = offset,
                 .lines_skipped = std::exchange(lines_skipped_, 0),
                 .framing = std::move(cut.framing),
                 .owner = buffer};
  }
  must_flush_ = false;
  if (has_decoding_error_) throw Error(get_name() + ": damaged UTF-16 data");
  if (text_.size() > limits::record_bytes) throw make_record_size_error(offset_);
  return std::nullopt;
}

}  // namespace logcrunch
