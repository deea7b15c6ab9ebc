#include "logcrunch/format/payload_parser.h"

#include <algorithm>
#include <bit>

#include "logcrunch/core/simd.h"
#include "logcrunch/format/colour_codes.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/mixed_formats.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {
namespace {

bool accepts_shape(const BuiltinFormat& builtin, PayloadShape shape) {
  if (builtin.name == "json") return shape == PayloadShape::json;
  if (builtin.name == "logfmt") return shape == PayloadShape::pairs;
  return shape == PayloadShape::timed || (shape == PayloadShape::pairs && builtin.is_candidate);
}

}  // namespace

PayloadParser::PayloadParser(const LayeredFormat& format, EnvelopeReader& envelopes,
                             LayerBinder bind_layer)
    : format_(format),
      envelopes_(envelopes),
      bind_layer_(std::move(bind_layer)),
      layers_(format.layers.size() + format.generic_formats.size()) {}

void PayloadParser::parse_payloads(Selection& rows) {
  active_layers_.clear();
  const std::uint64_t layer_mask = find_sources(rows);
  // A fallback format accepts every line, so it comes after the generic layers.
  std::uint64_t fallback_mask = 0;
  for (std::size_t index = 1; index < format_.layers.size(); ++index)
    fallback_mask |= std::uint64_t{is_fallback_format(*format_.layers[index])} << index;
  read_sampled_layers(rows, layer_mask & ~fallback_mask);
  if (!format_.generic_formats.empty() && !rows.empty()) read_generic_layers(rows);
  read_sampled_layers(rows, layer_mask & fallback_mask);
}

// Returns the union of the sources' layer masks.
std::uint64_t PayloadParser::find_sources(const Selection& rows) {
  if (format_.sources.empty()) return format_.default_source.layer_mask;
  std::uint64_t layer_mask = 0;
  with_simd([&]<class Simd>(Simd) {
    const auto is_same = [](std::string_view left, std::string_view right) {
      return left.size() == right.size() &&
             (left.empty() || same_bytes<Simd>(left.data(), right.data(), left.size()));
    };
    EnvelopeReader::SourceKey previous_key;
    const PayloadSource* source = nullptr;
    for (const std::size_t row : rows) {
      const EnvelopeReader::SourceKey key = envelopes_.get_source_key(row);
      if (source == nullptr || !is_same(key[0], previous_key[0]) ||
          !is_same(key[1], previous_key[1])) {
        const auto found = std::ranges::find_if(format_.sources, [&](const PayloadSource& each) {
          return each.key[0] == key[0] && each.key[1] == key[1];
        });
        source = found == format_.sources.end() ? &format_.default_source : &*found;
        layer_mask |= source->layer_mask;
        previous_key = key;
      }
      row_sources_[row] = source;
    }
  });
  return layer_mask;
}

void PayloadParser::read_sampled_layers(Selection& rows, std::uint64_t layer_mask) {
  for (; layer_mask != 0 && !rows.empty(); layer_mask &= layer_mask - 1) {
    const Column& payloads = envelopes_.get_payloads();  // read_layer() may move the column.
    const auto index = static_cast<std::size_t>(std::countr_zero(layer_mask));
    Selection candidates;
    candidates.select(rows, [&](std::size_t row) {
      return (get_source(row).layer_mask >> index & 1) != 0 && payloads[row].size() > 0;
    });
    if (candidates.empty()) continue;
    const Selection& accepted = read_layer(index, candidates);
    if (accepted.size() == rows.size()) return rows.clear();
    rows.remove(accepted);
  }
}

Selection PayloadParser::select_generic_rows(const Selection& rows,
                                             std::array<PayloadShape, batch_rows>& shapes) {
  Column& payloads = envelopes_.get_payloads();
  Selection selected;
  if (format_.envelope == nullptr) {
    selected.select(rows, [&](std::size_t row) {
      payloads[row] = remove_colour_codes(payloads[row], envelopes_.get_batch().scratch);
      if (!may_start_companion_record(format_, payloads[row])) return false;
      shapes[row] = *payloads[row].data() == '{' ? PayloadShape::json : PayloadShape::timed;
      return true;
    });
    return selected;
  }
  selected.select(select_structured_payloads(payloads, rows), [&](std::size_t row) {
    shapes[row] = get_payload_shape(payloads[row]);
    // A message of several lines may quote JSON or pairs.
    const RecordFormat* continued = get_source(row).continued_format;
    return continued != nullptr && !format_.envelope->is_system_log
               ? shapes[row] == PayloadShape::timed
               : shapes[row] != PayloadShape::prose;
  });
  return selected;
}

void PayloadParser::read_generic_layers(Selection& rows) {
  std::array<PayloadShape, batch_rows> shapes;
  Selection structured = select_generic_rows(rows, shapes);
  for (std::size_t position = 0; position < format_.generic_formats.size() && !structured.empty();
       ++position) {
    const BuiltinFormat& builtin = *format_.generic_formats[position];
    const std::size_t index = format_.get_generic_layer(position);
    // For a few rows, the test is cheaper than compiling a reader. run_reader() repeats it.
    const bool tests_first = !layers_[index] && structured.size() < batch_rows / 16;
    Selection candidates;
    candidates.select(structured, [&](std::size_t row) {
      return accepts_shape(builtin, shapes[row]) && (!tests_first || is_candidate(builtin, row));
    });
    if (candidates.empty()) continue;
    open_layer(index, &builtin);
    const Selection& accepted = read_layer(index, candidates);
    if (accepted.empty()) continue;
    structured.remove(accepted);
    rows.remove(accepted);
  }
}

bool PayloadParser::is_candidate(const BuiltinFormat& builtin, std::size_t row) {
  single_line_[0] = envelopes_.get_payloads()[row].text();
  return builtin.is_candidate == nullptr || builtin.is_candidate(single_line_);
}

PayloadParser::Layer& PayloadParser::open_layer(std::size_t index, const BuiltinFormat* builtin) {
  if (layers_[index]) return *layers_[index];
  Layer& layer = *(layers_[index] = std::make_unique<Layer>());
  layer.builtin = builtin;
  if (index < format_.layers.size()) {
    layer.format = format_.layers[index];
  } else {
    layer.format = builtin->make_format({});
    if (format_.envelope != nullptr)
      layer.format = make_layer_format(layer.format, format_.layers[0]);
  }
  if (builtin == nullptr) return layer;
  std::vector<std::string> fields;
  if (!layer.builtin->required_field.empty()) fields.emplace_back(layer.builtin->required_field);
  layer.reader = layer.format->reader(fields);
  layer.batch.fields.resize(fields.size());
  return layer;
}

void PayloadParser::bind_layer(std::size_t index) {
  Layer& layer = *layers_[index];
  layer.is_bound = true;
  std::vector<std::string> fields;
  if (bind_layer_) fields = bind_layer_(index, layer.format);
  std::vector<std::string> envelope_fields;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    const std::optional<std::string_view> name =
        index == 0 ? std::optional<std::string_view>(fields[column])
                   : parse_envelope_request(fields[column]);
    if (name) {
      envelope_fields.emplace_back(*name);
      layer.envelope_columns.emplace_back(column, 0);
    }
    if (name ? format_.envelope != nullptr && *name == format_.envelope->payload_field
             : fields[column] == "message") {
      layer.message_columns.push_back(column);
    }
  }
  const std::vector<std::size_t> columns = envelopes_.request_fields(envelope_fields);
  for (std::size_t position = 0; position < columns.size(); ++position)
    layer.envelope_columns[position].second = columns[position];
  if (layer.builtin != nullptr && !layer.builtin->required_field.empty()) {
    layer.required_column = static_cast<std::size_t>(
        std::ranges::find(fields, layer.builtin->required_field) - fields.begin());
    if (layer.required_column == fields.size()) fields.emplace_back(layer.builtin->required_field);
  }
  layer.batch.fields.assign(fields.size(), {});
  if (index > 0) layer.reader = layer.format->reader(fields);
}

const Selection& PayloadParser::read_layer(std::size_t index, const Selection& rows) {
  Layer& layer = open_layer(index);
  // Most generic layers never accept a line, so one is bound only once it has.
  if (!layer.is_bound && layer.builtin != nullptr) {
    run_reader(layer, rows);
    if (layer.batch.rows.empty()) return layer.batch.rows;
  }
  if (!layer.is_bound) bind_layer(index);
  run_reader(layer, rows);
  if (!layer.batch.rows.empty()) active_layers_.push_back(index);
  return layer.batch.rows;
}

void PayloadParser::run_reader(Layer& layer, const Selection& rows) {
  RecordBatch& batch = layer.batch;
  const Column& payloads = envelopes_.get_payloads();
  batch.scratch.clear();
  clear_fields(batch);
  for (const std::size_t row : rows) batch.records[row] = payloads[row];
  batch.rows = rows;
  batch.ahead = envelopes_.get_batch().ahead;
  layer.reader->read(batch);
  envelopes_.get_batch().ahead = batch.ahead;
  if (layer.builtin == nullptr) return;
  const bool has_required_field = !layer.builtin->required_field.empty();
  batch.rows.select(batch.rows, [&](std::size_t row) {
    return !(has_required_field && batch.fields[layer.required_column].cells[row].missing()) &&
           is_candidate(*layer.builtin, row);
  });
}

void PayloadParser::set_plain_rows(const Selection& rows) {
  if (rows.empty()) return;
  Layer& layer = open_layer(0);
  if (!layer.is_bound) bind_layer(0);
  layer.batch.scratch.clear();
  clear_fields(layer.batch);
  layer.batch.rows = rows;
  active_layers_.push_back(0);
}

const RecordFormat* PayloadParser::find_format(std::size_t row) const {
  for (const std::size_t index : active_layers_) {
    if (std::ranges::contains(layers_[index]->batch.rows, row)) return layers_[index]->format.get();
  }
  return nullptr;
}

}  // namespace logcrunch
