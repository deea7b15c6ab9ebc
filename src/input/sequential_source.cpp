#include "logcrunch/input/sequential_source.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "logcrunch/core/limits.h"
#include "logcrunch/core/simd.h"
#include "logcrunch/input/binary.h"
#include "logcrunch/input/codec.h"
#include "logcrunch/input/json_document.h"
#include "logcrunch/input/line_endings.h"

namespace logcrunch {
namespace {

// How long a live pipe must be idle before its last record counts as complete.
constexpr int idle_timeout_ms = 100;

// LOGCRUNCH_CHUNK_SIZE lets tests put a boundary between any two records.
std::size_t get_forced_chunk_size() {
  static const std::size_t size = [] {
    const char* setting = std::getenv("LOGCRUNCH_CHUNK_SIZE");
    return setting == nullptr ? 0 : std::strtoul(setting, nullptr, 10);
  }();
  return std::min(size, limits::record_bytes);
}

}  // namespace

SequentialChunkSource::SequentialChunkSource(const InputFile& file, std::size_t index,
                                             const ReadOptions& options, const Stop& stop,
                                             Descriptor descriptor)
    : ChunkSource(file.path, index),
      options_(options),
      stop_(&stop),
      descriptor_(std::move(descriptor)),
      is_operand_(file.is_operand) {
  struct stat status{};
  if (fstat(descriptor_.get(), &status) != 0) throw make_system_error(get_name());
  if (!S_ISREG(status.st_mode)) stop_ = &pipe_stop_.emplace(&stop);
  modification_time_ = pipe_stop_ ? std::time(nullptr) : status.st_mtime;
  open_window(status);
  if (!options.verbatim) classify_content();
}

SequentialChunkSource::SequentialChunkSource(const Member& member, std::size_t index,
                                             const ReadOptions& options, const Stop& stop,
                                             std::unique_ptr<Stream> stream)
    : ChunkSource(member.path, member.name, index),
      options_(options),
      stop_(&stop),
      modification_time_(member.modification_time) {
  open_stream_window(std::move(stream), member.size);
  classify_content();
}

void SequentialChunkSource::classify_content() {
  detect_binary_content();
  if (is_archive_type(binary_type_)) archive_.emplace(*this, *window_, options_, *stop_);
  if (!binary_type_.empty()) return;
  const Window* stored_window = window_.get();
  window_ = convert_line_endings(std::move(window_), get_lookahead_timeout());
  if (options_.splits_json_documents && is_json_document(*window_, get_lookahead_timeout())) {
    window_ = split_json_document(std::move(window_), line_numbers_);
    is_decoded_ = true;
  }
  is_mapped_ = is_mapped_ && window_.get() == stored_window;
}

int SequentialChunkSource::get_lookahead_timeout() const {
  return options_.live || options_.follow ? idle_timeout_ms : -1;
}

void SequentialChunkSource::open_window(const struct stat& status) {
  const auto size = pipe_stop_ ? 0 : static_cast<std::uint64_t>(status.st_size);
  const bool is_standard_input = get_path() == "-";
  const std::uint64_t start = is_standard_input && !pipe_stop_ ? get_descriptor_offset() : 0;
  // A small file is faster to read than to map.
  const bool is_large = size > start + (get_forced_chunk_size() > 0 ? 128 : small_file_bytes);
  if (is_large && !has_holes(status, start) && open_dense_file(start, size)) return;
  open_stream_window(
      is_large ? make_file_stream(descriptor_.get(), start, size, holes_)
               : make_descriptor_stream(descriptor_.get(),
                                        pipe_stop_ ? std::nullopt : std::optional(size), *stop_),
      size);
}

void SequentialChunkSource::open_stream_window(std::unique_ptr<Stream> stream, std::uint64_t size,
                                               bool is_decoded) {
  auto window = std::make_unique<StreamWindow>(
      std::move(stream), size <= small_file_bytes && !is_decoded ? size : 0, is_decoded);
  is_decoded_ = window->detect_encoding(options_.verbatim);
  window_ = std::move(window);
}

bool SequentialChunkSource::has_holes(const struct stat& status, std::uint64_t start) const {
  // A compressing file system also allocates few blocks, so SEEK_HOLE decides.
  const off_t unallocated_size = status.st_size - status.st_blocks * S_BLKSIZE;
  return unallocated_size >= static_cast<off_t>(min_skipped_hole_size / 2) &&
         lseek(descriptor_.get(), static_cast<off_t>(start), SEEK_HOLE) < status.st_size;
}

// Maps a plain file, or opens a compressed one for parallel decoding. Returns false for any other.
bool SequentialChunkSource::open_dense_file(std::uint64_t start, std::uint64_t size) {
  std::unique_ptr<Window> mapping = map_file(get_name(), descriptor_.get(), start, size);
  if (!mapping) return false;
  const std::string head(mapping->get_text().substr(0, mark_bytes));
  if (!is_encoded(head, options_.verbatim)) {
    window_ = std::move(mapping);
    is_mapped_ = true;
    // The next reader of standard input finds it consumed, as after any other program.
    if (get_path() == "-") lseek(descriptor_.get(), static_cast<off_t>(size), SEEK_SET);
    return true;
  }
  const Encoding& encoding = *find_encoding(head);
  if (encoding.make_splitter == nullptr) return false;
  const auto open_stream = [=, this](std::uint64_t offset) {
    return make_file_stream(descriptor_.get(), start + offset, size, holes_);
  };
  open_stream_window(make_parallel_decoded_stream(encoding, open_stream, decoding_limits_), size,
                     true);
  return true;
}

std::string_view SequentialChunkSource::get_mapped_text() const {
  return is_mapped_ ? window_->get_text() : std::string_view();
}

void SequentialChunkSource::detect_binary_content() {
  skip_filler();
  // A pipe that starts with a line of text may pause there, so it is not read further.
  const std::string_view available = window_->get_text().substr(0, binary_sample_size);
  if (!available.ends_with('\n')) window_->fill_to(binary_sample_size, idle_timeout_ms);
  binary_type_ = detect_binary_type(window_->get_text().substr(0, binary_sample_size));
}

void SequentialChunkSource::reject_binary_content() {
  finish_reading();  // Damage may be why the content is not text.
  if (is_operand_) {
    throw Error(
        fmt::format("{}: cannot read this {}; expected text, which may be compressed with "
                    "gzip, zstd, xz, bzip2 or lz4",
                    get_name(), binary_type_));
  }
  if (options_.report_loss)
    options_.report_loss(fmt::format("{}: skipped this {}", get_name(), binary_type_));
}

std::uint64_t SequentialChunkSource::get_descriptor_offset() const {
  return static_cast<std::uint64_t>(std::max<off_t>(lseek(descriptor_.get(), 0, SEEK_CUR), 0));
}

std::uint64_t SequentialChunkSource::get_stored_offset() const {
  if (is_decoded_) return get_descriptor_offset();
  return archive_ ? archive_->get_consumed_size() : offset_ + omitted_size_;
}

void SequentialChunkSource::cancel_reading() {
  if (pipe_stop_) pipe_stop_->request();
}

void SequentialChunkSource::verify_unmodified() const {
  if (const std::string_view modification = window_->find_modification(); !modification.empty())
    throw Error(fmt::format("{}: {}", get_name(), modification));
}

std::shared_ptr<const void> SequentialChunkSource::consume_bytes(std::size_t size) {
  offset_ += size;
  return window_->consume_bytes(size);
}

// A NUL run can be as long as the log that was truncated, so it is dropped as it arrives.
void SequentialChunkSource::skip_filler() {
  while (!options_.verbatim && !stop_->requested() &&
         window_->fill_to(1, options_.follow ? 0 : -1) == FillStatus::filled) {
    const std::string_view text = window_->get_text();
    if (text.size() < byte_order_mark.size() && byte_order_mark.starts_with(text) &&
        window_->fill_to(text.size() + 1, -1) == FillStatus::filled) {
      continue;
    }
    const std::size_t size = measure_filler(window_->get_text().substr(0, default_sample_size));
    if (size == 0) return;
    consume_bytes(size);
  }
}

std::string_view SequentialChunkSource::get_sample() {
  if (!binary_type_.empty()) return window_->get_text().substr(0, 0);
  skip_filler();
  for (std::size_t size = default_sample_size;;) {
    const FillStatus status = window_->fill_to(size + 1, get_lookahead_timeout());
    const std::string_view text = window_->get_text().substr(0, size);
    is_sample_complete_ = status == FillStatus::ended;
    if (is_sample_complete_) return trim_incomplete_end(text, status, true);
    const std::string_view lines = text.substr(0, whole_lines(text));
    if (status == FillStatus::filled) {
      // Very long lines need a longer sample.
      if (count_byte(lines, '\n') >= 4 || size >= limits::record_bytes) return lines;
      size *= 4;
    } else if (!lines.empty() || options_.follow || stop_->requested()) {
      return lines;
    } else {
      window_->fill_to(text.size() + 1, -1);
    }
  }
}

std::string_view SequentialChunkSource::peek_lines(std::size_t size) {
  const FillStatus status = window_->fill_to(size + 1, get_lookahead_timeout());
  return trim_incomplete_end(window_->get_text().substr(0, size), status, true);
}

bool SequentialChunkSource::has_text() {
  skip_filler();
  return window_->fill_to(default_sample_size, 0) != FillStatus::timed_out ||
         window_->get_text().contains('\n');
}

// Removes a line that is still being written or that a read error cut short, and the NUL bytes
// that end a preallocated file.
std::string_view SequentialChunkSource::trim_incomplete_end(std::string_view text,
                                                            FillStatus status,
                                                            bool is_settled) const {
  if (!is_settled) return text;
  if (status != FillStatus::ended || !window_->get_read_error().empty())
    return text.substr(0, whole_lines(text));
  return options_.verbatim ? text : text.substr(0, text.find_last_not_of('\0') + 1);
}

std::optional<Chunk> SequentialChunkSource::read_chunk(Framer& framer) {
  if (!binary_type_.empty() && !has_ended_) reject_binary_content();
  std::size_t size =
      get_forced_chunk_size() > 0 ? get_forced_chunk_size() : window_->get_chunk_size();
  int timeout_ms = options_.live || options_.follow ? 0 : -1;
  while (!has_ended_ && (must_flush_ || !stop_->requested())) {
    skip_filler();
    const FillStatus status = window_->fill_to(size + 1, timeout_ms);
    if (stop_->requested() && !must_flush_) break;
    const bool is_idle = status == FillStatus::timed_out && (timeout_ms > 0 || must_flush_);
    const bool is_settled = is_idle || status == FillStatus::ended;
    const std::string_view text =
        trim_incomplete_end(window_->get_text().substr(0, size), status, is_settled);
    Framer::Cut cut = text.empty() ? Framer::Cut{} : framer.cut(text, is_settled);
    lines_skipped_ += count_byte(text.substr(0, cut.skip), '\n');
    take_line_numbers(text.substr(0, cut.skip));
    if (cut.size > 0) return make_chunk(text, std::move(cut));
    if (cut.skip > 0) {
      consume_bytes(cut.skip);
    } else if (status == FillStatus::ended) {
      finish_reading();
    } else if (status == FillStatus::filled) {
      verify_unmodified();
      if (size >= limits::record_bytes) throw make_record_size_error(offset_ + omitted_size_);
      size = std::min(size * 2, limits::record_bytes);
    } else if (options_.follow) {
      break;
    } else if (!is_idle) {
      timeout_ms = idle_timeout_ms;
    } else {
      window_->fill_to(window_->get_text().size() + 1, -1);
      timeout_ms = 0;
    }
  }
  must_flush_ = false;
  return std::nullopt;
}

std::vector<std::uint64_t> SequentialChunkSource::take_line_numbers(std::string_view text) {
  if (line_numbers_.empty()) return {};
  const auto end = line_numbers_.begin() + static_cast<std::ptrdiff_t>(count_byte(text, '\n'));
  std::vector<std::uint64_t> numbers(line_numbers_.begin(), end);
  line_numbers_.erase(line_numbers_.begin(), end);
  return numbers;
}

Chunk SequentialChunkSource::make_chunk(std::string_view text, Framer::Cut cut) {
  const std::uint64_t begin = offset_ + cut.skip;
  Chunk chunk{.text = text.substr(cut.skip, cut.size),
              .file = get_index(),
              .offset = begin + omitted_size_,
              .lines_skipped = std::exchange(lines_skipped_, 0),
              .framing = std::move(cut.framing),
              .witness = window_->get_witness(),
              .owner = consume_bytes(cut.skip + cut.size)};
  chunk.line_numbers = take_line_numbers(chunk.text);
  // Offsets in decoded text are unrelated to the holes of the stored file.
  auto hole = holes_.begin();
  for (; !is_decoded_ && hole != holes_.end() && hole->index <= offset_; ++hole) {
    omitted_size_ += hole->size;
    if (hole->index <= begin) {
      chunk.offset += hole->size;
    } else {
      chunk.holes.push_back({hole->index - begin, hole->size});
    }
  }
  holes_.erase(holes_.begin(), hole);
  return chunk;
}

void SequentialChunkSource::finish_reading() {
  has_ended_ = true;
  verify_unmodified();
  if (!window_->get_read_error().empty())
    throw Error(fmt::format("{}: {}", get_name(), window_->get_read_error()));
}

}  // namespace logcrunch
