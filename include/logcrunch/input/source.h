// One input as a sequence of chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/error.h"
#include "logcrunch/input/chunk.h"
#include "logcrunch/input/descriptor.h"
#include "logcrunch/input/paths.h"

namespace logcrunch {

class ArchiveReader;

// What --follow watches for files that appear during the run.
struct FollowOptions {
  std::vector<std::string> operands;
  std::vector<FileIdentity> excluded_files;  // As in WalkOptions.
  bool has_live_display = false;             // The result is redrawn as records arrive.
};

struct ReadOptions {
  // The bytes as they are, as grep sees them. Otherwise a byte-order mark and runs of NULs between
  // lines are dropped, UTF-16 becomes UTF-8, and binary files are not read.
  bool verbatim = false;
  // Rewrites JSON arrays and indented JSON to one element per line; see json_document.h.
  bool splits_json_documents = false;
  // Returns the available records when a pipe pauses, rather than waiting for a full chunk.
  bool live = false;
  // Reads files as they grow, rotate and appear. Sources then never wait for more data.
  bool follow = false;
  // Reports an event that loses no data. Any thread may call it.
  std::function<void(const std::string&)> notify;
  // Reports data that is or may be missing from the result, such as a skipped file, but that is an
  // error only under --strict. Any thread may call it.
  std::function<void(const std::string&)> report_loss;
  FollowOptions follow_options;
};

// A file up to this size is read whole rather than mapped.
inline constexpr std::uint64_t small_file_bytes = std::uint64_t{256} << 10;

// The size of get_sample(), unless the lines are very long.
inline constexpr std::size_t default_sample_size = std::size_t{64} << 10;

class ChunkSource {
 public:
  // `index` becomes Chunk::file.
  ChunkSource(const std::string& path, std::size_t index);
  ChunkSource(std::string path, std::string name, std::size_t index);
  ChunkSource(const ChunkSource&) = delete;
  ChunkSource& operator=(const ChunkSource&) = delete;
  virtual ~ChunkSource() = default;

  // The path, or "(standard input)".
  [[nodiscard]] const std::string& get_name() const { return name_; }
  // The value of the field `file`: the path, or "-".
  [[nodiscard]] const std::string& get_path() const { return path_; }
  // Seconds since 1970; the current time for a pipe or a followed file.
  [[nodiscard]] virtual std::int64_t get_modification_time() const = 0;
  // Whether the text is decoded from the stored bytes.
  [[nodiscard]] virtual bool compressed() const { return false; }
  // The number of stored bytes that have been consumed.
  [[nodiscard]] virtual std::uint64_t get_stored_offset() const = 0;

  // The first lines, padded, for detecting the format. The same however the bytes arrive, unless
  // the source is live or followed. Valid until the next call of a non-const member.
  virtual std::string_view get_sample() = 0;

  // Returns the whole lines among the first `size` unread bytes, which a live input may limit to
  // those that have arrived. Invalidates the result of get_sample().
  virtual std::string_view peek_lines(std::size_t /*size*/) { return get_sample(); }

  // Returns whether the last result of get_sample() is all the text of the input.
  [[nodiscard]] virtual bool is_sample_complete() const { return false; }

  // Returns null unless the input is a zip or tar archive. An archive has no text of its own.
  virtual ArchiveReader* get_archive() { return nullptr; }

  // Returns nothing at the end, after a stop, or when a followed input has no complete record.
  // Throws an Error that names the input if it cannot be read.
  virtual std::optional<Chunk> read_chunk(Framer& framer) = 0;
  [[nodiscard]] virtual bool has_ended() const = 0;

  // Lets the rest of a large compressed file be decoded in parallel. `memory` is --memory, or 0.
  virtual void set_decoding_limits(std::size_t /*thread_count*/, std::size_t /*memory*/) {}
  // Returns all the unread bytes if the file is mapped, and otherwise none. A framer may skip any
  // number of them, also beyond the text that it is given. Such lines are not counted.
  [[nodiscard]] virtual std::string_view get_mapped_text() const { return {}; }
  // A framer may call it to make the chunk that it is cutting the last. A followed input continues.
  virtual void end_after_current_chunk() {}

  // Wakes read_chunk() if it is waiting on a pipe, and ends it. Thread-safe.
  virtual void cancel_reading() {}

  // Throws if a mapped file has been truncated or rewritten. Call it after using a chunk's bytes
  // and before using the result. Thread-safe.
  virtual void verify_unmodified() const {}

  // The remaining members apply under --follow.

  // Whether there is a line for get_sample(), or the input has ended.
  virtual bool has_text() = 0;
  // Makes read_chunk() return the last record too, instead of waiting for its continuation lines.
  virtual void flush_last_record() = 0;
  // A descriptor that becomes readable when more data arrives, or -1.
  [[nodiscard]] virtual int get_poll_descriptor() const { return -1; }

 protected:
  [[nodiscard]] std::size_t get_index() const { return index_; }
  [[nodiscard]] Error make_record_size_error(std::uint64_t offset) const;

 private:
  std::string path_;
  std::string name_;
  std::size_t index_;
};

// Throws an Error that names the file if it cannot be opened. `options` and `stop` must outlive the
// source. If `descriptor` is valid, the file is read from it instead of being opened by its path.
std::unique_ptr<ChunkSource> open_chunk_source(const InputFile& file, std::size_t index,
                                               const ReadOptions& options, const Stop& stop,
                                               Descriptor descriptor = {});

// Returns the size of the NUL run or UTF-8 byte-order mark that starts `text`, or 0.
std::size_t measure_filler(std::string_view text);

// A small file's lines, such as patterns or a list of values. Blank lines are kept; line ends are
// not, and unless `verbatim` neither are CRs or a byte-order mark.
std::vector<std::string> read_lines(const std::string& path, bool verbatim = false);

}  // namespace logcrunch
