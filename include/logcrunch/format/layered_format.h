// The formats of a file that has an envelope, or whose lines have several formats.
//
// The format of a line depends only on that line and on the file's sample, so that no result
// depends on chunks or threads. A line is tried against the sampled layers, the formats that its
// source has in the sample, and then against the generic layers: every built-in format as it is
// without a sample. Those read a source that first appears late. What remains is a continuation
// line, or a record of layer 0, whose `message` is the payload.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "logcrunch/format/builtin.h"
#include "logcrunch/format/chunk_scanner.h"
#include "logcrunch/format/envelope.h"

namespace logcrunch {

struct PayloadSource {
  std::array<std::string, 2> key;  // The values of Envelope::source_fields.
  std::uint64_t layer_mask = 0;    // Bit N is set if it has the sampled layer N.
  // One of its formats that has continuation lines, or null.
  const RecordFormat* continued_format = nullptr;
};

struct LayeredFormat {
  static constexpr std::size_t max_sampled_layer_count = 64;

  const Envelope* envelope = nullptr;  // Null if the lines are not wrapped.
  // Layer 0 is the envelope's own format, or else text. The others are in detection order.
  std::vector<std::shared_ptr<const RecordFormat>> layers;
  // Element N is the format of the generic layer `layers.size() + N`; but see get_generic_layer().
  std::vector<const BuiltinFormat*> generic_formats;
  std::vector<PayloadSource> sources;
  PayloadSource default_source;  // For the lines of any other source.
  bool is_closed = false;        // A payload that matches no layer is unparsed.
  bool joins_pieces = false;
  // The payloads that precede their source's first record in the sample, so continue none.
  std::set<std::string, std::less<>> banner_lines;

  [[nodiscard]] std::span<const std::shared_ptr<const RecordFormat>> get_sampled_layers() const {
    return layers;
  }
  // Returns the layer of `generic_formats[index]`. Without an envelope, a generic format that has a
  // record in the sample is also among `layers`, outside the mask of the source.
  [[nodiscard]] std::size_t get_generic_layer(std::size_t index) const;
  // Returns whether there is no envelope, and the sample has only one format.
  [[nodiscard]] bool is_uniform() const { return envelope == nullptr && layers.size() == 2; }
  // Whether every line of the envelope is a record, so its own fields need no payload parsing.
  [[nodiscard]] bool has_record_per_line() const;
  [[nodiscard]] std::string make_cache_key() const;
};

// Returns a copy of `outer_format` that has `layered`.
std::shared_ptr<const RecordFormat> attach_layers(
    const std::shared_ptr<const RecordFormat>& outer_format, LayeredFormat layered);

// Returns a copy of `payload` whose schema also has the fields of `envelope`.
std::shared_ptr<RecordFormat> make_layer_format(
    const std::shared_ptr<const RecordFormat>& payload,
    const std::shared_ptr<const RecordFormat>& envelope);

// Returns whether a sampled layer of `format`, or `format` itself if it has none, passes `test`.
bool any_layer(const RecordFormat& format, const std::function<bool(const RecordFormat&)>& test);

// Returns whether records after the sample may have any format.
inline bool has_generic_layers(const RecordFormat& format) {
  return format.layered && !format.layered->is_closed;
}

// Returns a name such as "access and nginx-error in compose".
std::string describe_layers(const RecordFormat& format);

// Returns why `line` is not a record of `format`, as Reader::explain() does.
std::string explain_unparsed_line(const RecordFormat& format, std::string_view line);

// `format` must outlive the scanner.
std::unique_ptr<ChunkScanner> make_layered_scanner(const LayeredFormat& format, Grain grain,
                                                   LayerBinder bind_layer);
// Cuts only where no record continues. `format` has layers.
std::unique_ptr<Framer> make_layered_framer(std::shared_ptr<const RecordFormat> format);

}  // namespace logcrunch
