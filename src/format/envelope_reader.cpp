#include "logcrunch/format/envelope_reader.h"

#include <algorithm>
#include <utility>

#include "logcrunch/format/colour_codes.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/mixed_formats.h"
#include "logcrunch/format/records.h"

namespace logcrunch {

EnvelopeReader::EnvelopeReader(const LayeredFormat& format) : format_(format) {
  batch_.fields.resize(1);
  const Envelope* envelope = format.envelope;
  // JSON escapes the control characters of a payload.
  removes_colour_codes_ = envelope == nullptr
                              ? may_have_colour_codes(*format.layers[detected_layer])
                              : !format.layers[0]->json;
  if (envelope == nullptr) return;
  requested_fields_.emplace_back(envelope->payload_field);
  // A system log's sources matter only where one has a format.
  const bool needs_sources =
      !envelope->is_system_log || !format.sources.empty() || format.is_closed;
  for (std::size_t index = 0; index < source_columns_.size(); ++index) {
    if (!needs_sources || envelope->source_fields[index].empty()) break;
    source_columns_[index] = requested_fields_.size();
    requested_fields_.emplace_back(envelope->source_fields[index]);
  }
  batch_.fields.resize(requested_fields_.size());
  reader_ = format.layers[0]->reader(requested_fields_);
}

void EnvelopeReader::read_lines(const Column& lines, const Selection& rows,
                                std::string_view ahead) {
  batch_.scratch.clear();
  batch_.ahead = ahead;
  if (!removes_colour_codes_ || !remove_colour_codes(lines, rows, batch_.records, batch_.scratch)) {
    for (const std::size_t row : rows) batch_.records[row] = lines[row];
  }
  batch_.rows.select(rows, [&](std::size_t row) { return batch_.records[row].size() > 0; });
  partial_rows_.clear();
  if (!reader_) {
    for (const std::size_t row : batch_.rows) get_payloads()[row] = batch_.records[row];
    return;
  }
  clear_fields(batch_, std::exchange(row_count_, rows.empty() ? 0 : rows[rows.size() - 1] + 1));
  parse_rows();
  if (format_.envelope->decode_payloads != nullptr)
    format_.envelope->decode_payloads(batch_, get_payloads(), partial_rows_);
  if (!format_.joins_pieces) partial_rows_.clear();
}

bool EnvelopeReader::read_line(Cell line) {
  Selection rows;
  rows.add(0);
  batch_.records[0] = line;
  read_lines(batch_.records, rows);
  return !batch_.rows.empty();
}

void EnvelopeReader::parse_rows() {
  reader_->read(batch_);
  if (path_fields_.empty()) return;
  for (std::size_t column = 0; column < requested_fields_.size(); ++column) {
    const auto field = path_fields_.find(requested_fields_[column]);
    if (field == path_fields_.end()) continue;
    for (const std::size_t row : batch_.rows) batch_.fields[column].cells[row] = field->second;
    batch_.fields[column].filled = true;
  }
}

std::vector<std::size_t> EnvelopeReader::request_fields(const std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    columns.push_back(static_cast<std::size_t>(std::ranges::find(requested_fields_, name) -
                                               requested_fields_.begin()));
    if (columns.back() == requested_fields_.size()) requested_fields_.push_back(name);
  }
  if (requested_fields_.size() <= batch_.fields.size()) return columns;
  batch_.fields.resize(requested_fields_.size());
  if (!reader_) return columns;
  reader_ = format_.layers[0]->reader(requested_fields_);
  const Column decoded_payloads = get_payloads();
  parse_rows();
  get_payloads() = decoded_payloads;
  return columns;
}

void EnvelopeReader::set_path(std::string_view path) {
  if (!reader_ || format_.envelope->parse_path == nullptr || path == path_) return;
  path_ = path;
  path_fields_.clear();
  path_text_.clear();
  for (const auto& [name, value] : format_.envelope->parse_path(path))
    path_fields_[name] = path_text_.keep(value);
}

}  // namespace logcrunch
