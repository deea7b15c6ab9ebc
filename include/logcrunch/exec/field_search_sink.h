// Compiles what another sink would, so that a scan notes which fields the records have, and
// discards the records.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "logcrunch/exec/scan_sink.h"

namespace logcrunch {

class FieldSearchSink final : public ScanSink {
 public:
  explicit FieldSearchSink(ScanSink& sink) : sink_(sink) {}

  [[nodiscard]] Requirements get_requirements() const override { return sink_.get_requirements(); }
  std::unique_ptr<BatchSink::LocalState> create_local_state(ExpressionCompiler& compiler,
                                                            const RecordFormat& format,
                                                            std::size_t worker) override {
    return sink_.create_local_state(compiler, format, worker);
  }
  void consume_batch(BatchSink::LocalState& /*state*/, const Selection& /*rows*/,
                     ScanResult& /*result*/) override {}
  Flow commit_result(ScanResult& /*result*/) override {
    return is_finished() ? Flow::stop : Flow::proceed;
  }
  void admit_partial(const std::string& name) override { sink_.admit_partial(name); }

  std::function<bool()> is_finished;  // Called after each chunk; true ends the scan.

 private:
  ScanSink& sink_;
};

}  // namespace logcrunch
