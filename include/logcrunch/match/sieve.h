// Most single patterns hold a run of bytes that every match must have, such as " 40[34] ". The
// sieve tests three of the run's bytes with SIMD, as fast as memory delivers the text. It
// needs no compiling and, unlike Hyperscan, can skip the rest of a line. It serves one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "logcrunch/match/lines.h"
#include "logcrunch/match/parser.h"
#include "logcrunch/match/probe_selector.h"

namespace logcrunch {

class Sieve {
 public:
  // `sample` tells which bytes are rare. Nothing if there are several patterns, or no run.
  static std::optional<Sieve> make(const ParsedPatterns& parsed, std::string_view sample);

  // Appends the lines of `text`, which is padded, that have the run, from the one at `start` on.
  // Returns where it stopped, which is short of the end only when it is exhausted.
  std::size_t find_candidates(std::string_view text, std::size_t start,
                              std::vector<Candidate>& candidates);

  // The run has proved so common that Hyperscan would be faster.
  [[nodiscard]] bool exhausted() const { return credit_ < 0; }

  struct Run {
    std::vector<ByteSet> places;
    bool whole = false;    // It is all that the pattern asks for,
    bool widened = false;  // unless a byte at either end is not ASCII.
  };

 private:
  Sieve(Run run, const Probes& probes, std::int64_t cost_of_doubt);

  // How many places of the run `text` has, before the first that it lacks.
  [[nodiscard]] std::size_t places_held(const char* text) const;
  // How far on the run could next begin, given the place at which it failed.
  [[nodiscard]] std::size_t leap(const char* text, std::size_t failed) const;
  [[nodiscard]] bool is_proof(const char* text) const;

  Run run_;
  Probes probes_;
  std::int64_t cost_of_doubt_;  // For each byte of a line that must still be verified.
  std::int64_t credit_;         // Earned by bytes passed, and spent on false alarms.
};

}  // namespace logcrunch
