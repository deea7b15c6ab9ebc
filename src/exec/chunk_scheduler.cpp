#include "logcrunch/exec/chunk_scheduler.h"

#include <utility>

#include "logcrunch/input/archive.h"

namespace logcrunch {
namespace {

template <class Operation>
void catch_read_error(InputState& input, Operation operation) {
  try {
    operation();
  } catch (const Error& error) {
    input.read_error = error.what();
    input.is_exhausted = true;
  }
}

// Returns null after the last member. One that cannot be opened has only its `read_error`.
std::shared_ptr<InputState> open_next_member(InputState& archive) {
  // The indices of an archive's members ascend, and exceed that of any other input.
  constexpr int member_number_bits = 32;
  auto member = std::make_shared<InputState>(((archive.index + 1) << member_number_bits) +
                                             archive.member_count++);
  catch_read_error(*member, [&] {
    member->source = archive.source->get_archive()->open_next_member(member->index);
  });
  return member->source || member->is_exhausted ? member : nullptr;
}

// Workers open and read small files themselves. Where results are small they do so for compressed
// files too, which is how several are decompressed in parallel.
class ListScheduler final : public ChunkScheduler {
 public:
  ListScheduler(const std::vector<InputFile>& files, const InputReader& reader)
      : files_(files), reader_(reader) {
    for (const InputFile& file : files) remaining_size_ += file.size;
  }

  std::optional<PipelineToken> make_next_token() override {
    if (reader_.stop.requested()) return std::nullopt;
    if (!current_) {
      if (next_index_ == files_.size()) return std::nullopt;
      const InputFile& file = files_[next_index_];
      current_ = std::make_shared<InputState>(next_index_++, &file);
      remaining_size_ -= file.size;
      if (is_read_by_worker(*current_))
        return PipelineToken{.input = std::exchange(current_, nullptr), .is_whole_input = true};
    }
    PipelineToken token = reader_.read_token(current_);
    if (token.ends_scheduled_input()) current_.reset();
    return token;
  }

 private:
  bool is_read_by_worker(InputState& input) const {
    const InputFile& file = *input.file;
    if (!file.regular) return false;
    if (file.size <= small_file_bytes && files_.size() > 1) return true;
    // A file larger than all that follow is better decompressed here while the workers parse it.
    if (!reader_.options.has_small_results || file.size > 2 * remaining_size_) return false;
    reader_.open_source(input);
    return input.source && input.source->compressed() && !input.is_archive();
  }

  const std::vector<InputFile>& files_;
  const InputReader& reader_;
  std::size_t next_index_ = 0;
  std::shared_ptr<InputState> current_;
  std::uint64_t remaining_size_ = 0;
};

}  // namespace

void InputReader::open_source(InputState& input) const {
  if (input.source || input.is_exhausted) return;
  catch_read_error(input, [&] {
    input.source = task.take_open_source(input.index);
    if (!input.source)
      input.source = open_chunk_source(*input.file, input.index, options.read, stop);
    input.source->set_decoding_limits(options.threads, options.memory);
  });
}

std::optional<Chunk> InputReader::read_chunk(InputState& input) const {
  open_source(input);
  if (input.is_cancelled) input.is_exhausted = true;
  if (!input.framer && !input.is_exhausted) {
    if (options.read.follow && !input.source->has_text()) return std::nullopt;
    input.framer = task.begin_file(input.index, *input.source);
    input.is_exhausted = !input.framer;
  }
  std::optional<Chunk> chunk;
  if (input.is_exhausted) return chunk;
  catch_read_error(input, [&] {
    chunk = input.source->read_chunk(*input.framer);
    input.is_exhausted = !chunk && (input.source->has_ended() || !options.read.follow);
  });
  return chunk;
}

PipelineToken InputReader::read_token(const std::shared_ptr<InputState>& input) const {
  open_source(*input);
  if (input->is_archive() && !input->member) input->member = open_next_member(*input);
  PipelineToken token{.input = input};
  if (!input->is_archive()) {
    token.chunk = read_chunk(*input);
    token.ends_input = input->is_exhausted;
  } else if (input->member) {
    token = {.input = input->member, .archive = input, .chunk = read_chunk(*input->member)};
    token.ends_input = !token.chunk;
    if (token.ends_input) input->member.reset();
  } else {
    token.ends_input = input->is_exhausted = true;
  }
  if (token.chunk) token.stored_offset = input->source->get_stored_offset();
  return token;
}

std::unique_ptr<ChunkScheduler> make_list_scheduler(const std::vector<InputFile>& files,
                                                    const InputReader& reader) {
  return std::make_unique<ListScheduler>(files, reader);
}

}  // namespace logcrunch
