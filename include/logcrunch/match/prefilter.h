// Trees as expressions that Hyperscan can run over a whole chunk. None matches a newline, so the
// place where a match ends names its line. A matching line is never missed; how far a match can be
// trusted is said for each expression.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "logcrunch/match/hyperscan.h"
#include "logcrunch/match/lines.h"
#include "logcrunch/match/parser.h"

namespace logcrunch {

struct Prefilter {
  struct Cost {
    std::chrono::nanoseconds to_compile{};
    std::chrono::nanoseconds per_byte{};  // 0 where it is far below the automaton's.
  };

  static Cost estimate(const ParsedPatterns& parsed);

  // Nothing if Hyperscan takes not even a simplified form of the patterns.
  static std::optional<Prefilter> compile(const ParsedPatterns& parsed);

  // Expression i is pattern i. Those that follow find the few characters outside ASCII that are
  // other cases of ASCII letters: any pattern may match a line that has one.
  HyperscanDatabase database;
  std::vector<Trust> trust;
};

}  // namespace logcrunch
