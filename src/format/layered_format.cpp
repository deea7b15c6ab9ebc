#include "logcrunch/format/layered_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/format/envelope_reader.h"

namespace logcrunch {

bool LayeredFormat::has_record_per_line() const {
  return envelope != nullptr && envelope->is_system_log && !is_closed &&
         std::ranges::none_of(sources, &PayloadSource::continued_format);
}

std::string LayeredFormat::make_cache_key() const {
  std::string key = fmt::format("{} {} {} {}\n{}", is_closed, joins_pieces, generic_formats.size(),
                                default_source.layer_mask, fmt::join(banner_lines, "\n"));
  for (const PayloadSource& source : sources)
    key += fmt::format("\n{} {} {}", source.key[0], source.key[1], source.layer_mask);
  for (const auto& layer : layers) key += "\n" + layer->make_cache_key();
  return key;
}

std::size_t LayeredFormat::get_generic_layer(std::size_t index) const {
  for (std::size_t layer = 0; envelope == nullptr && layer < layers.size(); ++layer) {
    if (layers[layer]->name == generic_formats[index]->name &&
        (default_source.layer_mask >> layer & 1) == 0) {
      return layer;
    }
  }
  return layers.size() + index;
}

std::shared_ptr<const RecordFormat> attach_layers(
    const std::shared_ptr<const RecordFormat>& outer_format, LayeredFormat layered) {
  std::shared_ptr<RecordFormat> format = copy_format(outer_format);
  format->layered = std::make_shared<const LayeredFormat>(std::move(layered));
  return format;
}

std::shared_ptr<RecordFormat> make_layer_format(
    const std::shared_ptr<const RecordFormat>& payload,
    const std::shared_ptr<const RecordFormat>& envelope) {
  std::shared_ptr<RecordFormat> format = copy_format(payload);
  format->envelope = envelope;
  if (format->year_start == 0) format->year_start = envelope->year_start;
  return format;
}

bool any_layer(const RecordFormat& format, const std::function<bool(const RecordFormat&)>& test) {
  if (!format.layered) return test(format);
  return std::ranges::any_of(format.layered->get_sampled_layers(),
                             [&](const auto& layer) { return test(*layer); });
}

std::string describe_layers(const RecordFormat& format) {
  if (!format.layered) return format.name;
  std::vector<std::string> names;
  for (const auto& layer : format.layered->get_sampled_layers().subspan(1)) {
    if (!std::ranges::contains(names, layer->name)) names.push_back(layer->name);
  }
  if (names.empty()) return format.name;
  return join(names, " and ") + (format.layered->envelope != nullptr ? " in " + format.name : "");
}

std::string explain_unparsed_line(const RecordFormat& format, std::string_view line) {
  if (!format.layered || format.layered->envelope == nullptr || format.layered->layers.size() < 2)
    return format.reader({})->explain(line);
  const LayeredFormat& layered = *format.layered;
  Arena arena;
  EnvelopeReader reader(layered);
  if (!reader.read_line(arena.keep(line))) return format.reader({})->explain(line);
  return layered.layers[1]->reader({})->explain(reader.get_payloads()[0].text());
}

}  // namespace logcrunch
