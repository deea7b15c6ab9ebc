#include "logcrunch/format/line_classifier.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/format/colour_codes.h"
#include "logcrunch/format/hazards.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {
namespace {

// Returns whether `payload` may be a line of a Python traceback other than a stack frame: source
// code, the exception, or the text between chained exceptions.
bool may_be_traceback_line(std::string_view payload) {
  if (payload.starts_with("    ") ||
      payload.starts_with("During handling of the above exception") ||
      payload.starts_with("The above exception was the direct cause")) {
    return true;
  }
  const std::string_view type = payload.substr(0, payload.find(": "));
  const auto has_suffix = [&](std::string_view suffix) { return type.ends_with(suffix); };
  return type != "Error" && !type.contains(' ') &&
         std::ranges::any_of(std::array{"Error", "Exception", "Interrupt", "Exit"}, has_suffix);
}

}  // namespace

LineClassifier::LineClassifier(const LayeredFormat& format, LayerBinder bind_layer)
    : envelopes(format), payloads(format, envelopes, std::move(bind_layer)), format_(format) {}

void LineClassifier::classify_lines(const Column& lines, std::size_t line_count,
                                    std::string_view rest, std::string_view ahead,
                                    PieceEnds& piece_ends) {
  Selection all_rows;
  all_rows.select_first(line_count);
  envelopes.read_lines(lines, all_rows, ahead);
  std::fill_n(roles_.begin(), line_count, LineRole::record);
  std::fill_n(is_bare_.begin(), line_count, false);
  pieces_.clear();
  unmatched_rows_ = envelopes.get_batch().rows;
  has_only_records_ = unmatched_rows_.size() == line_count;
  if (!has_only_records_) {
    all_rows.remove(unmatched_rows_);
    for (const std::size_t row : all_rows) {
      is_bare_[row] = true;
      roles_[row] = classify_bare_line(envelopes.get_batch().records[row]);
    }
  }
  const auto is_pending = [&](const char* end) { return std::greater()(end, lines[0].data()); };
  if (!envelopes.get_partial_rows().empty() || std::ranges::any_of(piece_ends, is_pending))
    join_pieces(lines, rest, piece_ends, unmatched_rows_);
  payloads.parse_payloads(unmatched_rows_);
  if (format_.has_record_per_line()) return;
  for (const std::size_t row : unmatched_rows_) {
    roles_[row] = classify_unmatched_payload(row);
    has_only_records_ = has_only_records_ && roles_[row] == LineRole::record;
  }
}

LineRole LineClassifier::classify_line(Cell line, std::string_view rest, PieceEnds& piece_ends) {
  single_line_[0] = line;
  classify_lines(single_line_, 1, rest, {}, piece_ends);
  return roles_[0];
}

// Removes from `rows` the pieces that follow another.
void LineClassifier::join_pieces(const Column& lines, std::string_view rest, PieceEnds& piece_ends,
                                 Selection& rows) {
  has_only_records_ = false;
  const Selection& partial_rows = envelopes.get_partial_rows();
  rows.select(rows, [&](std::size_t row) {
    const char*& piece_end = piece_ends[get_stream_index(envelopes.get_source_key(row))];
    if (std::greater()(piece_end, lines[row].data())) {
      roles_[row] = LineRole::piece;
      return false;
    }
    if (std::ranges::contains(partial_rows, row)) {
      std::string_view following(lines[row].end(), rest.data() + rest.size());
      take_line(following);
      piece_end = append_pieces(row, following);
    }
    return true;
  });
}

// Appends to the payload of `row` those of its pieces in `rest`. Returns the end of the last.
const char* LineClassifier::append_pieces(std::size_t row, std::string_view rest) {
  if (!piece_reader_) piece_reader_.emplace(format_);
  const std::size_t stream = get_stream_index(envelopes.get_source_key(row));
  Cell& payload = envelopes.get_payloads()[row];
  joined_payload_ = payload.text();
  const char* end = nullptr;
  for (std::size_t distance = 0; !rest.empty() && distance++ <= max_piece_distance;) {
    const Cell line = take_line(rest);
    if (!piece_reader_->read_line(line) ||
        get_stream_index(piece_reader_->get_source_key(0)) != stream) {
      continue;
    }
    joined_payload_ += piece_reader_->get_payloads()[0].text();
    pieces_.push_back({row, line});
    end = line.end();
    if (piece_reader_->get_partial_rows().empty()) break;
    distance = 0;
  }
  Arena& scratch = envelopes.get_batch().scratch;
  payload = remove_colour_codes(scratch.keep(joined_payload_), scratch);
  return end;
}

LineRole LineClassifier::classify_bare_line(Cell line) const {
  const RecordFormat& envelope_format = *format_.layers[0];
  if (trim(line.text()).empty()) return LineRole::blank;
  if (envelope_format.ignores && envelope_format.ignores(line.text())) return LineRole::ignored;
  return may_continue(envelope_format, line) ? LineRole::continuation : LineRole::unparsed;
}

LineRole LineClassifier::classify_unmatched_payload(std::size_t row) {
  const Cell payload = envelopes.get_payloads()[row];
  const PayloadSource& source = payloads.get_source(row);
  const RecordFormat* continued_format = source.continued_format;
  if (is_system_log() && !format_.is_closed) {
    return continued_format != nullptr &&
                   (is_stack_frame(payload.text()) || may_be_traceback_line(payload.text()))
               ? LineRole::continuation
               : LineRole::record;
  }
  if (payload.missing() && !format_.is_closed) return LineRole::record;
  if (trim(payload.text()).empty())
    return source.layer_mask == 0 ? LineRole::record : LineRole::blank;
  if (source.layer_mask == 0) {
    return is_blank(*payload.data()) || is_stack_frame(payload.text()) ? LineRole::continuation
                                                                       : LineRole::record;
  }
  // Without an envelope, layer 0 is the file itself.
  for (std::uint64_t mask = source.layer_mask | (format_.envelope == nullptr ? 1 : 0); mask != 0;
       mask &= mask - 1) {
    const RecordFormat& layer = *format_.layers[static_cast<std::size_t>(std::countr_zero(mask))];
    if (layer.ignores && layer.ignores(payload.text())) return LineRole::ignored;
  }
  // Without an envelope, continues_record() applies the rule of the preceding record's format.
  if (format_.envelope == nullptr
          ? is_blank(*payload.data()) || !starts_like_record(payload.text())
          : continued_format != nullptr && may_continue(*continued_format, payload))
    return LineRole::continuation;
  return format_.is_closed ? LineRole::unparsed : LineRole::record;
}

std::optional<OpenRecord> LineClassifier::open_record(std::size_t row) const {
  if (format_.envelope == nullptr) {
    const RecordFormat* format = payloads.find_format(row);
    if (format == nullptr || format->continuation == Continuation::none) return std::nullopt;
    return OpenRecord{.format = format};
  }
  const PayloadSource& source = payloads.get_source(row);
  bool accepts_payloads = source.layer_mask == 0 && !is_system_log();
  if (source.continued_format != nullptr) {
    const RecordFormat* format = payloads.find_format(row);
    accepts_payloads = format == nullptr || format->continuation != Continuation::none;
  }
  if (!accepts_payloads && format_.layers[0]->continuation == Continuation::none)
    return std::nullopt;
  const EnvelopeReader::SourceKey key = envelopes.get_source_key(row);
  return OpenRecord{{std::string(key[0]), std::string(key[1])}, accepts_payloads};
}

bool LineClassifier::continues_record(const OpenRecord& record, std::size_t row) {
  if (record.format != nullptr) return may_continue(*record.format, get_text(row));
  return is_bare_[row] || (record.accepts_payloads &&
                           std::ranges::equal(record.source_key, envelopes.get_source_key(row)));
}

// Its record may precede a line of another source, or the start of a rotated file.
LineRole LineClassifier::get_orphan_role(std::size_t row) {
  if (roles_[row] == LineRole::blank) return LineRole::ignored;
  if (is_bare_[row] || format_.envelope == nullptr) return LineRole::unparsed;
  const std::string_view payload = get_text(row).text();
  const bool has_one_format = std::has_single_bit(payloads.get_source(row).layer_mask);
  return is_stack_frame(payload) || format_.is_closed ||
                 (has_one_format && !is_system_log() && !format_.banner_lines.contains(payload))
             ? LineRole::ignored
             : LineRole::record;
}

Cell LineClassifier::get_text(std::size_t row) {
  return is_bare_[row] ? envelopes.get_batch().records[row] : envelopes.get_payloads()[row];
}

}  // namespace logcrunch
