// The one scanning loop: a serial stage that cuts the inputs into chunks, parallel workers, and a
// serial stage that consumes their results in input order. Queries and grep are ChunkTasks on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "logcrunch/input/source.h"

namespace logcrunch {

// The result of processing one chunk. It may keep a copy of the Chunk, which keeps the text alive.
class ChunkResult {
 public:
  virtual ~ChunkResult() = default;
};

enum class Flow : std::uint8_t { proceed, next_file, stop };

// `file` is an index in the initial list, or a larger number for an input that appears during the
// run, such as a member of an archive. Under --follow the chunks of different files are
// interleaved.
class ChunkTask {
 public:
  virtual ~ChunkTask() = default;

  // Returns a file of the initial list that the task has opened already, as it must to sample a
  // pipe, or null. Called from any thread.
  virtual std::unique_ptr<ChunkSource> take_open_source(std::size_t /*file*/) { return nullptr; }

  // Called once a file is open, from any thread and for several files at once. Null skips the file.
  virtual std::unique_ptr<Framer> begin_file(std::size_t /*file*/, ChunkSource& /*source*/) {
    return std::make_unique<Framer>();
  }

  // Called in parallel. Concurrent calls differ in `worker`, which is below the thread count. After
  // an exception there is no further call with that `worker`.
  virtual std::unique_ptr<ChunkResult> process_chunk(const Chunk& chunk, std::size_t worker) = 0;

  // Called serially, in input order. After Flow::next_file comes end_file(), then the next file.
  virtual Flow consume_result(std::size_t file, ChunkResult& result) = 0;

  // Called in the same order, once for every file that is not an archive. `failure` is "PATH:
  // cause" if the file could not be read to its end, and otherwise empty.
  virtual Flow end_file(std::size_t file, const std::string& failure) = 0;

  // Under --follow: called a few times a second while data arrives, when no worker runs.
  virtual void on_idle() {}
};

struct PipelineOptions {
  std::size_t threads = 1;
  std::size_t memory = 0;  // As in RunOptions.
  ReadOptions read;
  // Results are small, so many may be queued and several files may be decompressed in parallel.
  bool has_small_results = false;
  // Under --follow, ChunkTask::on_idle() is also called twice a second while no data arrives.
  bool refreshes_while_idle = false;
  // Receives the stored bytes read so far and in total (0 if unknown), from the consuming stage.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
};

// An exception from the task ends the run and is rethrown here. Returns the seconds spent in the
// busier of the two serial stages, which bounds the gain from more threads.
double run_pipeline(const std::vector<InputFile>& files, ChunkTask& task,
                    const PipelineOptions& options, Stop& stop);

}  // namespace logcrunch
