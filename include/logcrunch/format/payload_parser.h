// Assigns each payload of a batch to the first layer that parses it.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "logcrunch/format/envelope_reader.h"
#include "logcrunch/format/payload_shape.h"

namespace logcrunch {

class PayloadParser {
 public:
  struct Layer {
    std::shared_ptr<const RecordFormat> format;
    const BuiltinFormat* builtin = nullptr;  // Only of a generic layer.
    std::unique_ptr<Reader> reader;
    bool is_bound = false;
    std::size_t required_column = 0;  // Of BuiltinFormat::required_field.
    // The columns of `batch` that are copies, each with its column in the envelope's batch.
    std::vector<std::pair<std::size_t, std::size_t>> envelope_columns;
    std::vector<std::size_t> message_columns;  // Those that continuation lines extend.
    RecordBatch batch;
  };

  // Without `bind_layer`, no fields are parsed.
  PayloadParser(const LayeredFormat& format, EnvelopeReader& envelopes, LayerBinder bind_layer);

  // Parses the payloads of `rows`, and removes from `rows` those that a layer has accepted.
  void parse_payloads(Selection& rows);
  // Makes `rows` the records of layer 0.
  void set_plain_rows(const Selection& rows);

  [[nodiscard]] std::span<const std::size_t> get_active_layers() const { return active_layers_; }
  Layer& get_layer(std::size_t index) { return *layers_[index]; }
  [[nodiscard]] const PayloadSource& get_source(std::size_t row) const {
    return format_.sources.empty() ? format_.default_source : *row_sources_[row];
  }
  // Returns null if `row` is of no layer yet.
  [[nodiscard]] const RecordFormat* find_format(std::size_t row) const;

 private:
  std::uint64_t find_sources(const Selection& rows);
  void read_sampled_layers(Selection& rows, std::uint64_t layer_mask);
  void read_generic_layers(Selection& rows);
  // Returns the `rows` on which the generic layers are tried, and sets their `shapes`.
  Selection select_generic_rows(const Selection& rows,
                                std::array<PayloadShape, batch_rows>& shapes);
  // Returns the rows that the layer accepts.
  const Selection& read_layer(std::size_t index, const Selection& rows);
  void run_reader(Layer& layer, const Selection& rows);
  // `builtin` is the format of a generic layer.
  Layer& open_layer(std::size_t index, const BuiltinFormat* builtin = nullptr);
  void bind_layer(std::size_t index);
  bool is_candidate(const BuiltinFormat& builtin, std::size_t row);

  const LayeredFormat& format_;
  EnvelopeReader& envelopes_;
  LayerBinder bind_layer_;
  std::vector<std::unique_ptr<Layer>> layers_;  // Null until first needed.
  std::vector<std::size_t> active_layers_;
  std::array<const PayloadSource*, batch_rows> row_sources_{};
  Sample single_line_ = Sample(1);
};

}  // namespace logcrunch
