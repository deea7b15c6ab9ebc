// Decides what each line of a layered file is: the start of a record, or part of an earlier one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/format/payload_parser.h"

namespace logcrunch {

enum class LineRole : std::uint8_t {
  record,
  piece,         // Its payload has been appended to that of an earlier line of its stream.
  continuation,  // It joins the previous line's record, if that accepts it.
  blank,         // The same, but only if a continuation line follows.
  ignored,
  unparsed,
};

// Returns whether the meaning of a line with this `role` depends on the line before it.
constexpr bool is_dependent(LineRole role) {
  return role == LineRole::continuation || role == LineRole::blank;
}

// A piece continues in the next line of its stream, if at most this many lines lie between them.
inline constexpr std::size_t max_piece_distance = 64;

// For stdout and stderr, the end of the last piece that has been joined.
using PieceEnds = std::array<const char*, 2>;

// What the lines after a record need to know about it.
struct OpenRecord {
  std::array<std::string, 2> source_key;
  bool accepts_payloads = false;         // Otherwise only lines without the envelope continue it.
  const RecordFormat* format = nullptr;  // Set in a file without an envelope.
};

class LineClassifier {
 public:
  // A line whose payload has been appended to that of `row`.
  struct Piece {
    std::size_t row;
    Cell line;
  };

  LineClassifier(const LayeredFormat& format, LayerBinder bind_layer);

  // Classifies the first `line_count` of `lines`, which precede `rest` in one text. Lines before
  // `piece_ends`, which it advances, are pieces.
  void classify_lines(const Column& lines, std::size_t line_count, std::string_view rest,
                      std::string_view ahead, PieceEnds& piece_ends);
  // The same for one padded line, as row 0.
  LineRole classify_line(Cell line, std::string_view rest, PieceEnds& piece_ends);

  // Whether every line is a record without pieces.
  [[nodiscard]] bool has_only_records() const { return has_only_records_; }
  [[nodiscard]] LineRole get_role(std::size_t row) const { return roles_[row]; }
  [[nodiscard]] const std::vector<Piece>& get_pieces() const { return pieces_; }
  // The rows that have the envelope, but no payload format.
  [[nodiscard]] const Selection& get_unmatched_rows() const { return unmatched_rows_; }

  // Returns nothing if no line can continue the record that starts at `row`.
  [[nodiscard]] std::optional<OpenRecord> open_record(std::size_t row) const;
  // Returns whether `row`, a continuation or blank line, may join `record`.
  [[nodiscard]] bool continues_record(const OpenRecord& record, std::size_t row);
  // Returns the role of such a `row` that joins no record.
  [[nodiscard]] LineRole get_orphan_role(std::size_t row);
  // Returns the payload of `row`, or its line if it has no envelope.
  [[nodiscard]] Cell get_text(std::size_t row);

  EnvelopeReader envelopes;
  PayloadParser payloads;

 private:
  void join_pieces(const Column& lines, std::string_view rest, PieceEnds& piece_ends,
                   Selection& rows);
  const char* append_pieces(std::size_t row, std::string_view rest);
  [[nodiscard]] LineRole classify_bare_line(Cell line) const;
  [[nodiscard]] LineRole classify_unmatched_payload(std::size_t row);
  [[nodiscard]] bool is_system_log() const {
    return format_.envelope != nullptr && format_.envelope->is_system_log;
  }

  const LayeredFormat& format_;
  std::optional<EnvelopeReader> piece_reader_;
  std::array<LineRole, batch_rows> roles_{};
  std::array<bool, batch_rows> is_bare_{};  // The line has no envelope.
  bool has_only_records_ = true;
  Selection unmatched_rows_;
  std::vector<Piece> pieces_;
  std::string joined_payload_;
  Column single_line_;
};

// Returns 1 for the key of stderr, and 0 for any other.
inline std::size_t get_stream_index(const EnvelopeReader::SourceKey& key) {
  return key[0] == "stderr" ? 1 : 0;
}

}  // namespace logcrunch
