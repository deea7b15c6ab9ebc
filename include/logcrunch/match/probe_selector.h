// Selects the bytes of a run that the sieve tests, from a sample of the input.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "logcrunch/match/atom.h"

namespace logcrunch {

// Tests whether the byte at `offset` from the start of a run is from `low` to `high`.
struct Probe {
  std::size_t offset;
  char low;
  char high;
};
using Probes = std::array<Probe, 3>;

// A run is the set of bytes allowed at each offset, and is not empty.
class ProbeSelector {
 public:
  // `sample` is padded, and must outlive the selector.
  explicit ProbeSelector(std::string_view sample);

  // Returns the share of offsets at which `run` would start if its bytes were independent.
  [[nodiscard]] double estimate_frequency(std::span<const ByteSet> run) const;

  // The rare bytes of a log are correlated, as in "HTTP". Each probe is therefore the one that
  // rejects the most sampled offsets that the earlier probes accept.
  [[nodiscard]] Probes select_probes(std::span<const ByteSet> run) const;

 private:
  [[nodiscard]] double get_frequency(const Probe& probe) const;

  std::string_view sample_;
  std::array<double, 256> byte_frequencies_{};
};

}  // namespace logcrunch
