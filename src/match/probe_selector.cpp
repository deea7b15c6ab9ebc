#include "logcrunch/match/probe_selector.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "logcrunch/core/simd.h"

namespace logcrunch {
namespace {

constexpr std::size_t max_sample_size = std::size_t{16} << 10;
constexpr std::size_t max_candidate_count = 24;

// The probe's range is the smallest that contains `bytes`.
Probe make_probe(std::size_t offset, const ByteSet& bytes) {
  std::size_t low = 0;
  std::size_t high = bytes.size() - 1;
  while (low < high && !bytes[low]) ++low;
  while (low < high && !bytes[high]) --high;
  return {offset, static_cast<char>(low), static_cast<char>(high)};
}

// 64 offsets of the sample, with a bit for each that all selected probes accept.
struct Block {
  const char* text;
  std::uint64_t accepted_mask;

  template <class Simd>
  [[nodiscard]] std::uint64_t apply_probe(const Probe& probe) const {
    return accepted_mask & between64<Simd>(text + probe.offset, probe.low, probe.high);
  }
};

int count_accepted_offsets(std::span<const Block> blocks, const Probe& probe) {
  return with_simd([&]<class Simd>(Simd) {
    int count = 0;
    for (const Block& block : blocks) count += std::popcount(block.apply_probe<Simd>(probe));
    return count;
  });
}

}  // namespace

ProbeSelector::ProbeSelector(std::string_view sample) : sample_(sample.substr(0, max_sample_size)) {
  const double weight = 1 / static_cast<double>(sample_.size() + byte_frequencies_.size());
  byte_frequencies_.fill(weight);
  for (const char byte : sample_) byte_frequencies_[static_cast<unsigned char>(byte)] += weight;
}

double ProbeSelector::get_frequency(const Probe& probe) const {
  return std::accumulate(byte_frequencies_.begin() + static_cast<unsigned char>(probe.low),
                         byte_frequencies_.begin() + static_cast<unsigned char>(probe.high) + 1,
                         0.0);
}

double ProbeSelector::estimate_frequency(std::span<const ByteSet> run) const {
  double frequency = 1;
  for (const ByteSet& bytes : run) frequency *= get_frequency(make_probe(0, bytes));
  return frequency;
}

Probes ProbeSelector::select_probes(std::span<const ByteSet> run) const {
  struct Candidate {
    Probe probe;
    double frequency;
  };
  std::vector<Candidate> candidates;
  for (const ByteSet& bytes : run) {
    const Probe probe = make_probe(candidates.size(), bytes);
    candidates.push_back({probe, get_frequency(probe)});
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::frequency);
  candidates.resize(std::min(candidates.size(), max_candidate_count));

  std::vector<Block> blocks;
  for (std::size_t offset = 0; offset + run.size() + 64 <= sample_.size(); offset += 64)
    blocks.push_back({sample_.data() + offset, ~std::uint64_t{0}});
  Probes probes{};
  auto best = candidates.begin();
  for (Probe& probe : probes) {
    probe = best->probe;
    if (candidates.size() > 1) candidates.erase(best);
    for (Block& block : blocks) block.accepted_mask = block.apply_probe<Baseline>(probe);
    std::erase_if(blocks, [](const Block& block) { return block.accepted_mask == 0; });
    best = std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
      return count_accepted_offsets(blocks, candidate.probe);
    });
  }
  return probes;
}

}  // namespace logcrunch
