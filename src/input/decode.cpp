#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "logcrunch/core/error.h"
#include "logcrunch/input/codec.h"
#include "logcrunch/input/stream.h"

namespace logcrunch {
namespace {

class DecodedStream : public Stream {
 public:
  DecodedStream(const Encoding& encoding, std::string_view head, std::unique_ptr<Stream> rest,
                std::uint64_t offset, std::unique_ptr<Codec> codec)
      : rest_(std::move(rest)),
        buffer_(std::max(head.size(), std::size_t{128} << 10)),
        pending_(buffer_.data(), head.copy(buffer_.data(), head.size())),
        input_size_(offset + head.size()),
        encoding_(&encoding),
        codec_(std::move(codec)) {}

  std::size_t read(std::span<char> into) override {
    std::span<char> out = into;
    while (out.size() == into.size() && error_.empty() && (codec_ || open_next_member())) {
      const std::size_t input_before = pending_.size();
      const Codec::Step step = codec_->step(pending_, out);
      if (step == Codec::Step::damaged) {
        set_error("damaged");
      } else if (step == Codec::Step::member_ended) {
        codec_.reset();
      } else if (out.size() == into.size() && pending_.size() == input_before && !refill_buffer()) {
        if (!encoding_->compressed && pending_.empty()) return 0;
        set_error("truncated");
      }
    }
    if (out.size() == into.size() && !error_.empty()) throw Error(error_);
    has_buffered_output_ = out.empty();
    return into.size() - out.size();
  }

  bool wait_until_readable(int timeout_ms) override {
    return has_buffered_output_ || !pending_.empty() || !rest_ ||
           rest_->wait_until_readable(timeout_ms);
  }

 private:
  [[nodiscard]] std::uint64_t get_input_offset() const { return input_size_ - pending_.size(); }

  void set_error(std::string_view cause) {
    error_ = fmt::format("{} {} data near byte {}", cause, encoding_->name, get_input_offset());
  }

  bool refill_buffer() {
    if (!rest_) return false;
    const std::size_t kept = pending_.size();
    std::memmove(buffer_.data(), pending_.data(), kept);
    const std::size_t added = rest_->read(std::span(buffer_).subspan(kept));
    pending_ = {buffer_.data(), kept + added};
    input_size_ += added;
    return added > 0;
  }

  // Returns false at the end of the input. Only zero padding, as tapes and xz write it, may follow
  // a member: any other byte could be a member with a damaged header.
  bool open_next_member() {
    do {
      pending_.remove_prefix(std::min(pending_.find_first_not_of('\0'), pending_.size()));
    } while (pending_.size() < mark_bytes && refill_buffer());
    if (pending_.empty()) return false;
    const Encoding* next = find_encoding(pending_);
    if (next == nullptr || !next->compressed) {
      error_ = fmt::format("unexpected data at byte {}, after the end of a {} member",
                           get_input_offset(), encoding_->name);
      return false;
    }
    encoding_ = next;
    codec_ = next->open();
    return true;
  }

  std::unique_ptr<Stream> rest_;
  std::vector<char> buffer_;
  std::string_view pending_;
  std::uint64_t input_size_;
  const Encoding* encoding_;
  std::unique_ptr<Codec> codec_;  // Null between members.
  std::string error_;
  bool has_buffered_output_ = false;
};

}  // namespace

bool is_encoded(std::string_view head, bool verbatim) {
  const Encoding* encoding = find_encoding(head);
  return encoding != nullptr && (encoding->compressed || !verbatim);
}

bool may_be_encoded(std::string_view head) {
  return find_encoding(head) == nullptr && find_encoding(head, true) != nullptr &&
         !head.ends_with('\n');
}

std::unique_ptr<Stream> make_decoded_stream(std::string_view head, std::unique_ptr<Stream> rest) {
  const Encoding& encoding = *find_encoding(head);
  return std::make_unique<DecodedStream>(encoding, head, std::move(rest), 0, encoding.open());
}

std::unique_ptr<Stream> make_member_decoder(const Encoding& encoding, std::string_view head,
                                            std::unique_ptr<Stream> rest, std::uint64_t offset) {
  return std::make_unique<DecodedStream>(encoding, head, std::move(rest), offset, nullptr);
}

}  // namespace logcrunch
