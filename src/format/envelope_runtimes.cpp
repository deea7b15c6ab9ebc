// The envelopes that container runtimes and system loggers write.
#include <algorithm>
#include <array>
#include <filesystem>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/format/colour_codes.h"
#include "logcrunch/format/envelope.h"
#include "logcrunch/format/json_values.h"

namespace logcrunch {
namespace {

// A CRI line is "TIME STREAM TAG PAYLOAD". The tag is P for a partial line and F for its last
// piece.
constexpr std::size_t cri_stream_size = 6;
constexpr std::size_t cri_tag_offset = cri_stream_size + 2;  // From the end of the time.

// Returns the size of the time of the padded CRI `line`, or 0 for any other line.
template <class Simd>
std::size_t measure_cri_time(Cell line) {
  const std::size_t size = Simd::first(equal64<Simd>(line.data(), ' '));
  const auto stream = load<std::uint64_t>(line.data() + size);
  const char* tag = line.data() + size + cri_tag_offset;
  const bool has_stream =
      stream == load<std::uint64_t>(" stdout ") || stream == load<std::uint64_t>(" stderr ");
  return has_stream && is_digit(*line.data()) && tag < line.end() && (*tag == 'F' || *tag == 'P') &&
                 (tag[1] == ' ' || tag + 1 == line.end())
             ? size
             : 0;
}

// A layout would take four passes over the batch, and could not check the stream and the tag.
class CriReader final : public Reader {
 public:
  explicit CriReader(const std::vector<std::string>& requested_fields) {
    std::ranges::transform(
        std::array{"time", "stream", "message"}, columns_.begin(), [&](const char* name) {
          return static_cast<std::size_t>(std::ranges::find(requested_fields, name) -
                                          requested_fields.begin());
        });
  }

  void read(RecordBatch& batch) override {
    const auto get_cells = [&](std::size_t column) {
      return column < batch.fields.size() ? batch.fields[column].cells.data() : unused_.data();
    };
    with_simd([&, times = get_cells(columns_[0]), streams = get_cells(columns_[1]),
               payloads = get_cells(columns_[2])]<class Simd>(Simd) {
      batch.rows.select(batch.rows, [&](std::size_t row) {
        const Cell line = batch.records[row];
        const std::size_t time_size = measure_cri_time<Simd>(line);
        if (time_size == 0) return false;
        const char* payload = std::min(line.data() + time_size + cri_tag_offset + 2, line.end());
        times[row] = {line.data(), time_size};
        streams[row] = {line.data() + time_size + 1, cri_stream_size};
        payloads[row] = Cell(std::string_view(payload, line.end()));
        return true;
      });
    });
    for (const std::size_t column : columns_) {
      if (column < batch.fields.size()) batch.fields[column].filled = !batch.rows.empty();
    }
  }

  std::string explain(std::string_view /*line*/) override {
    return "expected a time, stdout or stderr, and F or P";
  }

 private:
  std::array<std::size_t, 3> columns_{};
  Column unused_;
};

EnvelopeMatch match_cri_line(std::string_view line) {
  return measure_cri_time<Baseline>(Cell(line)) > 0 && measure_rfc3339_time(line) > 0
             ? EnvelopeMatch::certain
             : EnvelopeMatch::none;
}

std::shared_ptr<RecordFormat> make_cri_format(const Sample& /*sample*/) {
  auto format = std::make_shared<RecordFormat>();
  format->name = "cri";
  format->standard = true;
  format->fields = {"time", "stream", "message"};
  format->reader = [](const std::vector<std::string>& requested_fields) {
    return std::make_unique<CriReader>(requested_fields);
  };
  return format;
}

void decode_cri_payloads(RecordBatch& batch, Column& payloads, Selection& partial_rows) {
  partial_rows.select(batch.rows, [&](std::size_t row) {
    const char* payload = payloads[row].data();
    return payload[payload[-1] == ' ' ? -2 : -1] == 'P';
  });
}

void decode_docker_payloads(RecordBatch& batch, Column& payloads, Selection& partial_rows) {
  for (const std::size_t row : batch.rows) {
    if (payloads[row].missing()) continue;
    std::string_view text = payloads[row].text();
    if (text.ends_with('\n')) {
      text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
    } else {
      partial_rows.add(row);
    }
    payloads[row] = remove_colour_codes(Cell(text), batch.scratch);
  }
}

// Log shippers write the same keys, but drop the newlines or merge the lines of many containers.
bool has_docker_pieces(const Sample& sample, const Schema& schema) {
  constexpr std::size_t piece_size = 16 << 10;
  const auto is_docker_key = [](const std::string& key) {
    return key == "log" || key == "stream" || key == "time" || key.starts_with("attrs.");
  };
  return std::ranges::all_of(schema.fields, is_docker_key) &&
         std::ranges::any_of(sample, [](std::string_view line) {
           return line.contains(R"(\n")") || line.size() > piece_size;
         });
}

void decode_journal_payloads(RecordBatch& batch, Column& payloads, Selection& /*partial_rows*/) {
  for (const std::size_t row : batch.rows) {
    Cell& payload = payloads[row];
    if (is_json_array(payload, batch.records[row]))
      payload = decode_byte_array(payload, batch.scratch);
    payload = remove_colour_codes(payload, batch.scratch);
  }
}

// The kubelet writes /var/log/pods/NAMESPACE_POD_UID/CONTAINER/RESTART_COUNT.log, and links
// /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log to it. No name may contain an underscore.
std::map<std::string, std::string> parse_kubernetes_path(std::string_view path) {
  std::error_code error;
  const std::string absolute = std::filesystem::absolute(path, error).lexically_normal().string();
  const std::vector<std::string_view> components = split(absolute, '/');
  const auto make_fields = [](std::string_view name_space, std::string_view pod,
                              std::string_view container) {
    return std::map<std::string, std::string>{{"namespace", std::string(name_space)},
                                              {"pod", std::string(pod)},
                                              {"container", std::string(container)}};
  };
  if (components.empty() || !components.back().contains(".log")) return {};
  const std::string_view stem = components.back().substr(0, components.back().rfind(".log"));
  if (components.size() >= 3 && std::ranges::all_of(stem, is_digit)) {
    const std::vector<std::string_view> names = split(components.end()[-3], '_');
    if (names.size() == 3) return make_fields(names[0], names[1], components.end()[-2]);
  }
  const std::vector<std::string_view> names = split(stem, '_');
  if (names.size() != 3 || !names[2].contains('-')) return {};
  const std::size_t dash = names[2].rfind('-');
  if (!std::ranges::all_of(names[2].substr(dash + 1),
                           [](char byte) { return hex_value(byte) >= 0; }))
    return {};
  return make_fields(names[1], names[0], names[2].substr(0, dash));
}

// Docker writes containers/ID/ID-json.log, and `docker ps` shows the first 12 digits of ID.
std::map<std::string, std::string> parse_docker_path(std::string_view path) {
  constexpr std::size_t id_size = 64;
  constexpr std::size_t short_id_size = 12;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.find("-json.log") != id_size) return parse_kubernetes_path(path);
  return {{"container", std::string(name.substr(0, short_id_size))}};
}

constexpr auto envelopes = std::to_array<Envelope>({
    {.name = "cri",
     .match_line = match_cri_line,
     .make_format = make_cri_format,
     .source_fields = {"stream"},
     .decode_payloads = decode_cri_payloads,
     .has_pieces = [](const Sample&, const Schema&) { return true; },
     .parse_path = parse_kubernetes_path},
    {.name = "docker",
     .base_format = "json",
     .signature = {"stream"},
     .payload_field = "log",
     .source_fields = {"stream"},
     .decode_payloads = decode_docker_payloads,
     .has_pieces = has_docker_pieces,
     .parse_path = parse_docker_path},
    {.name = "journal",
     .base_format = "json",
     .signature = {"__REALTIME_TIMESTAMP", "__CURSOR"},
     .payload_field = "MESSAGE",
     .source_fields = {"SYSLOG_IDENTIFIER", "_COMM"},
     .is_system_log = true,
     .decode_payloads = decode_journal_payloads},
});

constexpr auto syslog_envelopes = std::to_array<Envelope>({
    {.name = "syslog",
     .base_format = "syslog",
     .signature = {"process"},
     .source_fields = {"process"},
     .is_system_log = true},
});

}  // namespace

std::span<const Envelope> get_runtime_envelopes() { return envelopes; }
std::span<const Envelope> get_syslog_envelopes() { return syslog_envelopes; }

}  // namespace logcrunch
