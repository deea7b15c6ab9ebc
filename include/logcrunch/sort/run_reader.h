// A window on one sorted run of a sort that has outgrown memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "logcrunch/sort/ranked.h"

namespace logcrunch {

class RunReader {
 public:
  virtual ~RunReader() = default;

  [[nodiscard]] std::span<const Ranked> records() const { return window_.subspan(taken_); }
  // They stay where they are until the next refill.
  void take(std::size_t count) { taken_ += count; }

  [[nodiscard]] virtual bool has_more() const = 0;
  [[nodiscard]] bool is_low() const { return 2 * taken_ >= window_.size() && has_more(); }
  // To about `size` bytes, and by at least one record.
  void refill(std::size_t size) {
    window_ = next_window(size);
    taken_ = 0;
  }

 private:
  // It starts with records().
  virtual std::span<const Ranked> next_window(std::size_t size) = 0;

  std::span<const Ranked> window_;
  std::size_t taken_ = 0;
};

// A run's place in the temporary file.
struct SpilledRun {
  std::uint64_t begin;
  std::uint64_t end;
};

// `arrival` is that of all its records.
std::unique_ptr<RunReader> read_spilled_run(int descriptor, SpilledRun run, std::uint64_t arrival,
                                            const Ordering& ordering);

// The records have been sorted, and take `bytes` in all. Their arrival becomes 0.
std::unique_ptr<RunReader> read_resident_run(std::span<Ranked> records, std::size_t bytes,
                                             const Ranking& ranking);

}  // namespace logcrunch
