// Any bytes are an archive, a compressed file or a JSON document.
#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "command.h"
#include "logcrunch/input/codec.h"
#include "logcrunch/input/json_document.h"
#include "logcrunch/input/segment_splitter.h"
#include "target.h"

namespace logcrunch {
namespace {

class PieceStream final : public Stream {
 public:
  PieceStream(std::string_view text, std::size_t piece_size)
      : text_(text), piece_size_(piece_size) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t size = text_.copy(into.data(), std::min(into.size(), piece_size_));
    text_.remove_prefix(size);
    return size;
  }
  bool wait_until_readable(int /*timeout_ms*/) override { return true; }

 private:
  std::string_view text_;
  std::size_t piece_size_;
};

// Returns the detection result, the complete lines, their numbers and the error.
auto split_in_pieces(std::string_view input, std::size_t piece_size) {
  auto bytes = std::make_unique<StreamWindow>(std::make_unique<PieceStream>(input, piece_size), 0);
  const bool is_document = is_json_document(*bytes, -1);
  std::deque<std::uint64_t> line_numbers;
  const std::unique_ptr<Window> lines = split_json_document(std::move(bytes), line_numbers);
  lines->fill_to(2 * input.size() + 1, -1);
  const std::string text(lines->get_text().substr(0, whole_lines(lines->get_text())));
  require(std::ranges::count(text, '\n') <= std::ssize(line_numbers), "each line has a number");
  return std::tuple(is_document, text, line_numbers, std::string(lines->get_read_error()));
}

// The segments that decode without an error must give the start of the serial decoder's text.
void check_segments(std::string_view input) {
  constexpr std::size_t max_size = std::size_t{1} << 20;
  const Encoding* encoding = find_encoding(input);
  if (encoding == nullptr || encoding->make_splitter == nullptr) return;
  const auto splitter = encoding->make_splitter(std::make_unique<PieceStream>(input, input.size()));
  StreamWindow serial(make_member_decoder(*encoding, input), 0);
  while (const std::optional<Segment> segment = splitter->read_segment(max_size)) {
    StreamWindow decoded(make_member_decoder(*encoding, segment->bytes), 0);
    if (decoded.fill_to(max_size, -1) == FillStatus::filled || !decoded.get_read_error().empty())
      return;
    serial.fill_to(decoded.get_text().size(), -1);
    require(serial.get_text().starts_with(decoded.get_text()), "segments give the serial text");
    serial.consume_bytes(decoded.get_text().size());
  }
}

}  // namespace

void fuzz(std::string_view input) {
  check_segments(input);
  require(split_in_pieces(input, 1) == split_in_pieces(input, input.size()),
          "a JSON document is split the same way however its bytes arrive");
  output_of(run_filter, {}, input);
}

}  // namespace logcrunch
