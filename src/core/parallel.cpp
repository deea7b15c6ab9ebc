#include "logcrunch/core/parallel.h"

#include <sched.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

namespace logcrunch {
namespace {

// A virtual machine's kernel often queues a new thread behind its parent, where it waits some
// milliseconds for the next tick while other cores idle. So the parent lets it run, and it moves.
void part_from_first_worker(tbb::task_arena& arena) {
  arena.enqueue([taken = sched_getcpu()] {
    cpu_set_t allowed;
    if (taken != sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(static_cast<std::size_t>(taken), &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
      sched_setaffinity(0, sizeof allowed, &allowed);
  });
  sched_yield();
}

}  // namespace

void with_threads(std::size_t threads, const std::function<void()>& task) {
  struct Team {
    explicit Team(std::size_t size)
        : limit(tbb::global_control::max_allowed_parallelism, size),
          arena(static_cast<int>(size)) {}
    tbb::global_control limit;
    tbb::task_arena arena;
  };
  // Workers are slow to join a new arena, and a run has many short steps.
  static std::unique_ptr<Team> team;
  if (!team || static_cast<std::size_t>(team->arena.max_concurrency()) != threads) {
    team = std::make_unique<Team>(threads);
    if (threads > 1) part_from_first_worker(team->arena);
  }
  team->arena.execute([&] { tbb::this_task_arena::isolate(task); });
}

void for_each_index(std::size_t threads, std::size_t count,
                    const std::function<void(std::size_t, std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t worker) {
    for (std::size_t index = next++; index < count; index = next++) task(index, worker);
  };
  const std::size_t workers = std::min(threads, count);
  if (workers <= 1) return work(0);
  with_threads(threads, [&] { tbb::parallel_for(std::size_t{0}, workers, work); });
}

void write_in_order(std::size_t threads, std::size_t size, std::size_t step,
                    const std::function<void(std::size_t, std::size_t, std::string&)>& make,
                    const ByteSink& sink) {
  const std::size_t count = (size + step - 1) / step;
  std::vector<std::string> texts(2 * threads);
  const auto fill = [&](std::size_t index) {
    std::string& text = texts[index % texts.size()];
    text.clear();
    make(index * step, std::min(size, (index + 1) * step), text);
    return &text;
  };
  std::size_t next = 0;
  if (threads == 1 || count <= texts.size()) {
    while (next < count) sink(*fill(next++));
    return;
  }
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  const auto write = [&](const std::string* text) { sink(*text); };
  with_threads(threads, [&] {
    using tbb::filter_mode;
    tbb::parallel_pipeline(
        texts.size(),
        tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, number) &
            tbb::make_filter<std::size_t, std::string*>(filter_mode::parallel, fill) &
            tbb::make_filter<std::string*, void>(filter_mode::serial_in_order, write));
  });
}

}  // namespace logcrunch
