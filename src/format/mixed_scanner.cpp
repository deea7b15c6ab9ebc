// Reads each batch with a RecordScanner for the detected format, and again with the layered scanner
// if it may have a line of another format. Both end a batch only between records.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "logcrunch/format/lines.h"
#include "logcrunch/format/mixed_formats.h"
#include "logcrunch/format/records.h"

namespace logcrunch {
namespace {

class MixedScanner final : public ChunkScanner {
 public:
  MixedScanner(const LayeredFormat& format, Grain grain, LayerBinder bind_layer)
      : format_(format),
        detected_format_(*format.layers[detected_layer]),
        grain_(grain),
        bind_layer_(std::move(bind_layer)),
        requested_fields_(bind_layer_(detected_layer, format.layers[detected_layer])),
        record_scanner_(detected_format_, requested_fields_, grain) {
    if (detected_format_.continuation == Continuation::none) return;
    record_scanner_.visit_continuation = [this](Cell line) {
      const auto& ignores = format_.layers[0]->ignores;
      has_companion_line_ = has_companion_line_ || may_start_companion_record(format_, line) ||
                            (ignores && ignores(line.text()));
    };
  }

  bool next() override {
    if (rest_.empty()) return false;
    if (rest_.data() == text_.data()) expects_companions_ = false;
    if (expects_companions_ || !try_detected_format()) read_all_formats();
    append_progress(*active_scanner_);
    return true;
  }

  [[nodiscard]] std::span<const std::size_t> get_active_layers() const override {
    static constexpr std::array layers{detected_layer};
    return active_scanner_ == &record_scanner_ ? layers : active_scanner_->get_active_layers();
  }
  RecordBatch& get_batch(std::size_t layer) override { return active_scanner_->get_batch(layer); }
  [[nodiscard]] const char* origin(std::size_t row) const override {
    return active_scanner_->origin(row);
  }

 private:
  void read_batch(ChunkScanner& scanner) {
    active_scanner_ = &scanner;
    scanner.resume_from(*this);
    scanner.next();
  }

  // Returns false if the layered scanner may give another result for the batch.
  bool try_detected_format() {
    has_companion_line_ = false;
    read_batch(record_scanner_);
    if (has_companion_line_ || record_scanner_.has_uncleaned_lines() ||
        !record_scanner_.unparsed().empty())
      return false;
    // The lines that the patterns reject were not parsed, and the next line may continue one.
    std::string_view rest = record_scanner_.get_remaining_text();
    if (matches_ == nullptr || rest.empty() || grain_ != Grain::records ||
        detected_format_.continuation != Continuation::none) {
      return true;
    }
    if (!probe_) probe_.emplace(detected_format_);
    return probe_->starts_record(take_line(rest));
  }

  void read_all_formats() {
    if (!layered_scanner_) {
      layered_scanner_ =
          make_layered_scanner(format_, grain_, [this](std::size_t layer, const auto& format) {
            return layer == detected_layer ? requested_fields_ : bind_layer_(layer, format);
          });
    }
    read_batch(*layered_scanner_);
    expects_companions_ = !layered_scanner_->unparsed().empty() ||
                          !std::ranges::equal(get_active_layers(), std::array{detected_layer});
  }

  const LayeredFormat& format_;
  const RecordFormat& detected_format_;
  Grain grain_;
  LayerBinder bind_layer_;
  std::vector<std::string> requested_fields_;  // Of the detected format.
  RecordScanner record_scanner_;
  std::unique_ptr<ChunkScanner> layered_scanner_;
  ChunkScanner* active_scanner_ = &record_scanner_;
  std::optional<LineProbe> probe_;
  bool has_companion_line_ = false;
  bool expects_companions_ = false;  // The previous batch had other lines.
};

}  // namespace

std::unique_ptr<ChunkScanner> make_mixed_scanner(const LayeredFormat& format, Grain grain,
                                                 LayerBinder bind_layer) {
  // For blocks, RecordScanner does not parse a format without continuation lines.
  const bool misses_companions =
      grain == Grain::blocks && format.layers[detected_layer]->continuation == Continuation::none &&
      format.layers.size() > detected_layer + 1;
  if (misses_companions || !std::has_single_bit(format.default_source.layer_mask))
    return make_layered_scanner(format, grain, std::move(bind_layer));
  return std::make_unique<MixedScanner>(format, grain, std::move(bind_layer));
}

}  // namespace logcrunch
