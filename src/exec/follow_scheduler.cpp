// A round takes what has arrived: the events of the followed files, then the data of pipes, then
// the last records whose continuation lines are overdue. Between rounds it sleeps in poll().
#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <ranges>
#include <utility>

#include "logcrunch/exec/chunk_scheduler.h"
#include "logcrunch/input/follow/file_follower.h"
#include "logcrunch/input/follow/followed_source.h"

namespace logcrunch {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long a record that may have continuation lines is withheld from a live output. Other outputs
// wait for the next record or the end of the run.
constexpr auto continuation_timeout = 2s;
constexpr auto max_round_duration = 250ms;
constexpr auto min_idle_call_interval = 100ms;
constexpr auto refresh_interval = 400ms;  // After min_idle_call_interval.

class FollowScheduler final : public ChunkScheduler {
 public:
  FollowScheduler(const std::vector<InputFile>& files, const InputReader& reader)
      : reader_(reader), options_(reader.options.read), follower_(files, options_.follow_options) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      if (files[index].regular) continue;
      inputs_[index].state = std::make_shared<InputState>(index, &files[index]);
      pipes_.push_back(index);
    }
    ready_pipes_.assign_range(pipes_);
  }

  std::optional<PipelineToken> make_next_token() override {
    while (is_stopping_ || (!reader_.stop.requested() && Clock::now() < round_end_time_)) {
      if (!current_ && !select_input()) {
        is_drained_ = true;
        break;
      }
      if (!current_) continue;
      PipelineToken token = reader_.read_token(current_);
      if (!token.chunk && is_ending_inputs_) token.ends_input = true;
      if (token.ends_scheduled_input()) {
        inputs_.erase(current_->index);
        std::erase(pipes_, current_->index);
      }
      if (!token.chunk && !token.archive) current_.reset();
      if (!token.chunk && !token.ends_input) continue;
      needs_idle_call_ = true;
      return token;
    }
    return std::nullopt;
  }

  bool wait_for_next_round() override {
    if (is_stopping_ || (is_drained_ && !follower_.is_following() && pipes_.empty())) return false;
    if (Clock::now() >= get_idle_call_time()) {
      reader_.task.on_idle();
      needs_idle_call_ = false;
      next_idle_call_time_ = Clock::now() + min_idle_call_interval;
    }
    if (std::exchange(is_drained_, false)) wait_for_data();
    // A pipe that never pauses must not delay the other inputs.
    if (current_ && std::ranges::contains(pipes_, current_->index)) {
      ready_pipes_.push_back(current_->index);
      current_.reset();
    }
    find_ready_pipes();
    is_stopping_ = reader_.stop.requested();
    if (is_stopping_) follower_.stop_following();
    round_end_time_ = Clock::now() + max_round_duration;
    return true;
  }

 private:
  struct Input {
    std::shared_ptr<InputState> state;
    FollowedChunkSource* followed_source = nullptr;  // `state->source`, for a followed file.
    Clock::time_point flush_time;
  };
  struct Timer {
    Clock::time_point time;
    std::size_t index = 0;
  };

  [[nodiscard]] Clock::time_point get_idle_call_time() const {
    if (needs_idle_call_) return next_idle_call_time_;
    return reader_.options.refreshes_while_idle ? next_idle_call_time_ + refresh_interval
                                                : Clock::time_point::max();
  }

  // Sets `current_` to an input that may have chunks, or handles an event that concerns none.
  // Returns false if nothing is pending.
  bool select_input() {
    if (std::optional<FollowEvent> event = follower_.pop_event()) {
      handle_event(std::move(*event));
    } else if (is_stopping_) {
      if (inputs_.empty()) return false;
      select_for_flush(inputs_.begin()->second);
      is_ending_inputs_ = true;
      if (!current_->source) current_->is_exhausted = true;
    } else if (!ready_pipes_.empty()) {
      if (const auto found = inputs_.find(ready_pipes_.front()); found != inputs_.end())
        select_with_new_data(found->second);
      ready_pipes_.pop_front();
    } else if (const Timer* timer = find_next_timer(); timer && timer->time <= Clock::now()) {
      select_for_flush(inputs_.at(timer->index));
      timers_.pop_front();
    } else {
      return false;
    }
    return true;
  }

  void select_with_new_data(Input& input) {
    current_ = input.state;
    if (!options_.live && !options_.follow_options.has_live_display) return;
    input.flush_time = Clock::now() + continuation_timeout;
    timers_.push_back({input.flush_time, current_->index});
  }

  void select_for_flush(const Input& input) {
    current_ = input.state;
    if (current_->source) current_->source->flush_last_record();
  }

  void handle_event(FollowEvent event) {
    using enum FollowEvent::Type;
    if (event.type == loss) {
      if (options_.report_loss) options_.report_loss(event.text);
    } else if (event.type == open) {
      auto source = std::make_unique<FollowedChunkSource>(event.file.path, event.index, options_);
      Input& input =
          inputs_[event.index] = {std::make_shared<InputState>(event.index), source.get()};
      input.state->source = std::move(source);
    } else if (event.type == read_once) {
      open_sequential_input(event);
    } else if (const auto found = inputs_.find(event.index); found != inputs_.end()) {
      FollowedChunkSource& source = *found->second.followed_source;
      if (event.type == text) source.append_bytes(event.text);
      if (event.type == flush) source.terminate_last_line();
      if (event.type == close) source.mark_end();
      select_with_new_data(found->second);
    }
  }

  void open_sequential_input(FollowEvent& event) {
    current_ = inputs_[event.index].state = std::make_shared<InputState>(event.index);
    try {
      current_->source = open_chunk_source(event.file, event.index, options_, reader_.stop,
                                           std::move(event.descriptor));
    } catch (const Error& error) {
      current_->read_error = error.what();
      current_->is_exhausted = true;
    }
  }

  // Discards the timers that later data has superseded.
  const Timer* find_next_timer() {
    for (; !timers_.empty(); timers_.pop_front()) {
      const auto found = inputs_.find(timers_.front().index);
      if (found != inputs_.end() && found->second.flush_time == timers_.front().time)
        return &timers_.front();
    }
    return nullptr;
  }

  [[nodiscard]] int get_pipe_descriptor(std::size_t index) const {
    const InputState& state = *inputs_.at(index).state;
    return state.source ? state.source->get_poll_descriptor() : -1;
  }

  void find_ready_pipes() {
    for (const std::size_t index : pipes_) {
      const int descriptor = get_pipe_descriptor(index);
      if (reader_.stop.wait_until_readable({&descriptor, 1}, 0)) ready_pipes_.push_back(index);
    }
  }

  void wait_for_data() {
    std::vector descriptors{follower_.get_descriptor()};
    for (const std::size_t index : pipes_) descriptors.push_back(get_pipe_descriptor(index));
    Clock::time_point deadline = get_idle_call_time();
    if (const Timer* timer = find_next_timer()) deadline = std::min(deadline, timer->time);
    int timeout_ms = -1;
    if (deadline != Clock::time_point::max()) {
      const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      timeout_ms = static_cast<int>(std::max(remaining, 0ms).count());
    }
    std::ignore = reader_.stop.wait_until_readable(descriptors, timeout_ms);
  }

  const InputReader& reader_;
  const ReadOptions& options_;
  FileFollower follower_;
  std::map<std::size_t, Input> inputs_;  // Those that have not ended.
  std::vector<std::size_t> pipes_;       // The inputs that are not regular files.
  std::deque<std::size_t> ready_pipes_;
  std::deque<Timer> timers_;  // In order of time.
  std::shared_ptr<InputState> current_;
  Clock::time_point round_end_time_ = Clock::now() + max_round_duration;
  Clock::time_point next_idle_call_time_;
  bool needs_idle_call_ = true;
  bool is_drained_ = false;   // The round ended because nothing was pending.
  bool is_stopping_ = false;  // The last round, which flushes and ends every input.
  bool is_ending_inputs_ = false;
};

}  // namespace

std::unique_ptr<ChunkScheduler> make_follow_scheduler(const std::vector<InputFile>& files,
                                                      const InputReader& reader) {
  return std::make_unique<FollowScheduler>(files, reader);
}

}  // namespace logcrunch
