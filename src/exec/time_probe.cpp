#include "logcrunch/exec/time_probe.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "logcrunch/exec/layer_compiler.h"
#include "logcrunch/expr/expr_builder.h"
#include "logcrunch/expr/file_context.h"
#include "logcrunch/format/mapped_framing.h"

namespace logcrunch {

struct TimeProbe::Binding : LayerCompiler {
  using LayerCompiler::LayerCompiler;

  Node* time = nullptr;
};

TimeProbe::TimeProbe(const ScanSpec& scan, ChunkSource& source, const FileFormat& format)
    : scan_(scan),
      padded_path_(source.get_path() + std::string(padding, '\0')),
      modification_time_(source.get_modification_time()),
      contexts_(make_layer_contexts(format, source.get_sample(),
                                    collect_requirements(scan.context, make_field("time")),
                                    scan.context)) {
  for (FileContext& context : contexts_)
    context.path = {padded_path_.data(), source.get_path().size()};
}

TimeProbe::~TimeProbe() = default;

std::vector<RecordTime> TimeProbe::read_first_times(std::string_view text,
                                                    const std::shared_ptr<Framer>& framer) {
  constexpr std::size_t min_size = std::size_t{4} << 10;
  constexpr std::size_t max_size = std::size_t{1} << 20;
  const std::shared_ptr<Framer> forked_framer = fork_framer(framer);
  std::vector<RecordTime> times;
  std::size_t offset = 0;
  for (std::size_t end = min_size; times.empty();) {
    // The text is never settled, since its last line may be incomplete.
    const Framer::Cut cut = forked_framer->cut(text.substr(offset, end - offset), false);
    if (cut.size > 0) {
      select_format(cut.framing);
      append_times(text.substr(offset, cut.size), text.data(), times);
      offset += cut.size;
    } else if (end < std::min(text.size(), max_size)) {
      end *= 4;
    } else {
      break;
    }
  }
  return times;
}

void TimeProbe::select_format(const std::shared_ptr<const Framing>& framing) {
  if (framing == format_) return;
  scanner_.reset();
  bindings_.clear();
  format_ = std::static_pointer_cast<const RecordFormat>(framing);
  scanner_ =
      make_chunk_scanner(format_, Grain::records, std::bind_front(&TimeProbe::bind_layer, this));
  scanner_->set_path(contexts_[0].path.text());
}

std::vector<std::string> TimeProbe::bind_layer(std::size_t layer,
                                               const std::shared_ptr<const RecordFormat>& format) {
  bindings_.resize(std::max(bindings_.size(), layer + 1));
  Binding& binding = *(bindings_[layer] = std::make_unique<Binding>(scan_, format));
  binding.time = &binding.compile_time();
  binding.set_file(contexts_[std::min(layer, contexts_.size() - 1)], scan_.input,
                   modification_time_);
  return binding.resolver.get_requested_fields();
}

void TimeProbe::append_times(std::string_view records, const char* text_start,
                             std::vector<RecordTime>& times) {
  scanner_->start(records);
  while (scanner_->next()) {
    for (const std::size_t layer : scanner_->get_active_layers()) {
      Evaluation& evaluation = bindings_[layer]->compiler.evaluation;
      evaluation.batch = &scanner_->get_batch(layer);
      ++evaluation.batch_number;
      const Selection& rows = evaluation.batch->rows;
      append_record_times(bindings_[layer]->time->evaluate(rows), rows, *scanner_, text_start,
                          times);
    }
  }
  std::ranges::sort(times, {}, &RecordTime::position);
}

void append_record_times(const Column& cells, const Selection& rows, const ChunkScanner& scanner,
                         const char* text_start, std::vector<RecordTime>& times) {
  for (const std::size_t row : rows) {
    if (cells[row].missing()) continue;
    times.push_back(
        {cells[row].number(), static_cast<std::uint64_t>(scanner.origin(row) - text_start)});
  }
}

}  // namespace logcrunch
