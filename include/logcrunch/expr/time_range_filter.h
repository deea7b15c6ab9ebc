// The condition of --since and --until. Until a record meets it, it tracks the span of the rejected
// times, so that a run that selects nothing can report what the log covers.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "logcrunch/expr/compiler.h"

namespace logcrunch {

// Thread-safe.
class RejectedTimeSpan {
 public:
  void add_times(const Column& times, const Selection& rows);
  void mark_selected() { has_selected_record_.store(true, std::memory_order_relaxed); }
  [[nodiscard]] bool has_selected_record() const { return has_selected_record_; }

  // Returns the first and last time, if there were records with times and none was selected.
  [[nodiscard]] std::optional<std::pair<Number, Number>> get_span() const;

 private:
  std::atomic<bool> has_selected_record_ = false;
  mutable std::mutex mutex_;
  std::optional<std::pair<Number, Number>> span_;
};

RejectedTimeSpan& get_rejected_time_span(ResourceCache& resources);

// Keeps the rows with `since` <= `time` < `until`.
Node& make_time_range_filter(ExpressionCompiler& compiler, Node& time, std::optional<Number> since,
                             std::optional<Number> until);

}  // namespace logcrunch
