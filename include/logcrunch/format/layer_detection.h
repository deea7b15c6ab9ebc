// Detects a file's envelope and the formats of its payloads.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "logcrunch/format/date_inference.h"
#include "logcrunch/format/framers.h"

namespace logcrunch {

// Both take a padded sample, and ignore envelopes.
struct SampleDetectors {
  std::function<FileFormat(std::string_view)> select_format;  // Honours --format.
  std::function<FileFormat(std::string_view)> detect_format;  // Set only with --format.
};

// Returns a format that has RecordFormat::layered, or null. `unwrapped` is the format of the whole
// lines of the padded `sample`, which has no colour codes.
std::shared_ptr<const RecordFormat> detect_envelope(
    std::string_view sample, const std::shared_ptr<const RecordFormat>& unwrapped,
    const SampleDetectors& detectors);

// Returns whether `format`, or one of its sampled layers, is a web log.
bool has_web_layer(const RecordFormat& format);

// Returns whether `format` has generic layers, and no sampled one for requests.
bool may_have_later_requests(const RecordFormat& format);

// Returns the first few lines that hold a request, among the first 16 MiB.
std::string find_request_lines(const PrefixReader& read_prefix);

// Returns whether `format` is a web server's error log, which repeats requests of its access log.
bool is_server_error_log(const RecordFormat& format);

}  // namespace logcrunch
