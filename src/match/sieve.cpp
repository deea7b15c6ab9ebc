#include "logcrunch/match/sieve.h"

#include <algorithm>
#include <utility>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

constexpr std::size_t prefetch_distance = 2048;
constexpr std::size_t most_places = std::size_t{1} << 16;

// In bytes of text over which the sieve gains as much on Hyperscan.
constexpr std::int64_t cost_of_false_alarm = 200;
constexpr std::int64_t cost_of_verified_byte = 8;
constexpr std::int64_t cost_of_byte_for_pcre2 = 1;  // Hyperscan would spare it few of those lines.
constexpr std::int64_t most_credit = std::int64_t{1} << 20;

// After a failure this far into a run, it pays to work out where the run could next begin.
constexpr std::size_t places_worth_a_leap = 64;

struct Repeated {
  const PatternNode* part;
  Repetition times;
};

// Looks through groups and repeats that hold one thing: "(a{10}){2,3}" is from 20 to 30 of "a".
Repeated innermost(const PatternNode& node) {
  if (node.children.size() != 1) return {&node, {1, 1}};
  const auto product = [](std::uint64_t one, std::uint64_t other) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(one * other, Repetition::unbounded));
  };
  const auto [part, inner] = innermost(node.children.front());
  if (node.kind != PatternNode::Kind::repeat) return {part, inner};
  return {part,
          {product(inner.min_count, node.times.min_count),
           product(inner.max_count, node.times.max_count)}};
}

// Cuts a pattern into runs. A part of varying length ends one run and begins the next: the runs of
// "ab+c.*d" are "ab", "bc" and "d".
class RunFinder {
 public:
  RunFinder(const ParsedPatterns& parsed, const Pattern& pattern) : parsed_(parsed) {
    const std::vector<const PatternNode*> all = flatten(pattern.tree);
    const auto parts = without_optional_ends(all, true, true);
    whole_ = pattern.exact;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      add(*parts[index], index == 0, index + 1 == parts.size());
    }
    std::erase_if(runs_, [](const Sieve::Run& run) { return run.places.empty(); });
    if (runs_.size() == 1) runs_[0].whole = whole_;
  }

  std::vector<Sieve::Run> take() { return std::move(runs_); }

 private:
  void add(const PatternNode& part, bool first, bool last) {
    const auto [leaf, times] = innermost(part);
    if (leaf->kind != PatternNode::Kind::atom || times.min_count == 0) {
      whole_ = false;
      if (part.kind != PatternNode::Kind::assertion) runs_.emplace_back();
      return;
    }
    const Atom& atom = parsed_.alphabet[leaf->atom];
    const bool spelled = atom.reach == Reach::literal && !atom.dialect.ignore_case;
    const bool widened = atom.reach != Reach::none && !spelled;
    const std::uint32_t copies =
        widened ? 1 : std::min<std::uint32_t>(times.min_count, most_places);
    // Neither the bytes within a character nor the margins of a log's line are there to match.
    if (copies < times.min_count || (atom.dialect.utf8 && (atom.bytes >> 0x80).any()) ||
        (parsed_.log_lines && (atom.bytes['\r'] || atom.bytes['\0']))) {
      whole_ = false;
    }
    append(atom, copies, spelled, widened);
    if ((widened || copies < times.max_count) && !first && !last) {
      runs_.emplace_back();
      append(atom, copies, spelled, widened);
    }
  }

  void append(const Atom& atom, std::uint32_t copies, bool spelled, bool widened) {
    Sieve::Run& run = runs_.back();
    run.widened = run.widened || widened;
    for (; copies > 0; --copies) {
      if (!spelled) {
        run.places.push_back(widened ? atom.bytes | bytes_past_ascii() : atom.bytes);
        continue;
      }
      for (const char byte : atom.source) {
        run.places.push_back(ByteSet().set(static_cast<unsigned char>(byte)));
      }
    }
    if (run.places.size() > most_places) runs_.emplace_back();
    whole_ = whole_ && runs_.size() == 1;
  }

  const ParsedPatterns& parsed_;
  std::vector<Sieve::Run> runs_{1};
  bool whole_ = false;
};

}  // namespace

std::optional<Sieve> Sieve::make(const ParsedPatterns& parsed, std::string_view sample) {
  if (parsed.patterns.size() != 1) return std::nullopt;
  const ProbeSelector selector(sample);
  const Pattern& pattern = parsed.patterns[0];
  const bool for_pcre2 = !pattern.exact && pattern.dialect.grammar == Grammar::perl;
  std::optional<Sieve> best;
  double best_frequency = 0;
  for (Run& run : RunFinder(parsed, pattern).take()) {
    const double frequency = selector.estimate_frequency(run.places);
    if (best && frequency >= best_frequency) continue;
    const Probes probes = selector.select_probes(run.places);
    best =
        Sieve(std::move(run), probes, for_pcre2 ? cost_of_byte_for_pcre2 : cost_of_verified_byte);
    best_frequency = frequency;
  }
  return best;
}

Sieve::Sieve(Run run, const Probes& probes, std::int64_t cost_of_doubt)
    : run_(std::move(run)), probes_(probes), cost_of_doubt_(cost_of_doubt), credit_(most_credit) {}

std::size_t Sieve::places_held(const char* text) const {
  std::size_t held = 0;
  while (held < run_.places.size() && run_.places[held][static_cast<unsigned char>(text[held])]) {
    ++held;
  }
  return held;
}

std::size_t Sieve::leap(const char* text, std::size_t failed) const {
  const auto byte = static_cast<unsigned char>(text[failed]);
  std::size_t shift = 1;
  while (shift <= failed && !run_.places[failed - shift][byte]) ++shift;
  return shift;
}

bool Sieve::is_proof(const char* text) const {
  return run_.whole &&
         (!run_.widened || (is_ascii(text[0]) && is_ascii(text[run_.places.size() - 1])));
}

std::size_t Sieve::find_candidates(std::string_view text, std::size_t start,
                                   std::vector<Candidate>& candidates) {
  if (text.size() < run_.places.size()) return text.size();
  return with_simd([&]<class Simd>(Simd) {
    const Probes probes = probes_;
    const char* const bytes = text.data();
    const std::size_t end = text.size() - run_.places.size() + 1;  // Of where the run can begin.
    std::size_t frontier = start;  // The start of the line after the last one found.
    std::int64_t credit = credit_ - static_cast<std::int64_t>(start);  // Until `at` is added.
    for (std::size_t at = start; at < end;) {
      __builtin_prefetch(bytes + at + prefetch_distance);
      const auto test = [&](const Probe& probe) {
        return between64<Simd>(bytes + at + probe.offset, probe.low, probe.high);
      };
      std::uint64_t hits = test(probes[0]) & test(probes[1]) & test(probes[2]);
      if (hits == 0) [[likely]] {
        at += 64;
        continue;
      }
      if (credit + static_cast<std::int64_t>(at) < 0) {
        credit_ = -1;
        return start_of_line(text, frontier, at);
      }
      std::size_t next = at + 64;
      for (hits &= low_bits(end - at); hits != 0; hits &= hits - 1) {
        const std::size_t begin = at + first_bit(hits);
        const std::size_t held = places_held(bytes + begin);
        if (held == run_.places.size()) break;
        credit -= cost_of_false_alarm;
        if (held < places_worth_a_leap) continue;
        next = begin + leap(bytes + begin, held);
        credit -= static_cast<std::int64_t>(begin + held + 1 - next);  // These will be read again.
        hits = 0;
      }
      if (hits == 0) {
        at = next;
        continue;
      }
      const std::size_t hit = at + first_bit(hits);
      const char* newline = find_byte<Simd, 64>(bytes + hit, bytes + text.size(), '\n');
      const LineSpan line =
          line_span(start_of_line(text, frontier, hit), static_cast<std::size_t>(newline - bytes));
      const bool proved = is_proof(bytes + hit);
      if (!proved) credit -= cost_of_doubt_ * (line.end - line.begin);
      candidates.push_back({line, proved ? Trust::always : Trust::never});
      __builtin_prefetch(bytes + at + prefetch_distance + 64);
      __builtin_prefetch(bytes + at + prefetch_distance + 128);
      at = frontier = line.end + std::size_t{1};
    }
    credit_ = std::min(credit + static_cast<std::int64_t>(text.size()), most_credit);
    return text.size();
  });
}

}  // namespace logcrunch
