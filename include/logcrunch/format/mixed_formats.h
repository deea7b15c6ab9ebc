// Files without an envelope in which requests and a program's other records share one stream.
//
// Layer 1 is the detected format. The formats that may accompany it are generic layers, which are
// tried on each line that layer 1 rejects. So the records do not depend on what the sample holds.
#pragma once

#include <memory>
#include <string_view>

#include "logcrunch/format/layer_detection.h"
#include "logcrunch/format/layered_format.h"

namespace logcrunch {

inline constexpr std::size_t detected_layer = 1;

// Returns `detected`, the format of the padded `sample`, with RecordFormat::layered. Returns null
// if no other format may accompany it.
std::shared_ptr<const RecordFormat> attach_companion_formats(
    std::string_view sample, const std::shared_ptr<const RecordFormat>& detected,
    const SampleDetectors& detectors);

// Returns whether the generic layers of `format` are tried on the padded `line`.
bool may_start_companion_record(const LayeredFormat& format, Cell line);

// Returns a scanner with the records of make_layered_scanner(), which reads a batch that has only
// the detected format at the speed of RecordScanner. `format` must outlive it.
std::unique_ptr<ChunkScanner> make_mixed_scanner(const LayeredFormat& format, Grain grain,
                                                 LayerBinder bind_layer);

}  // namespace logcrunch
