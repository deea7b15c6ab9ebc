#include "logcrunch/enrich/pattern_miner.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "logcrunch/core/hash.h"
#include "logcrunch/core/parallel.h"
#include "logcrunch/core/quoting.h"
#include "logcrunch/enrich/pattern_tokens.h"

namespace logcrunch {
namespace {

using enum TokenKind;

constexpr std::string_view wildcard = "<*>";
constexpr std::size_t max_round_count = 8;
// Distinct values that show a position to be an argument, where no value is a name or variable.
constexpr std::size_t min_identifier_count = 3;
constexpr std::size_t min_word_count = 4;
constexpr std::size_t min_leading_word_count = 6;
// Among this many values, a few participles or keywords are arguments too, as the user names
// "billing" and "login" are.
constexpr std::size_t min_count_for_participles = 4;
constexpr std::size_t min_count_for_keywords = 10;

struct Cluster {
  std::vector<PatternToken> tokens;
  std::vector<std::size_t> template_indices;  // Empty once merged into another cluster.
};

using Group = std::vector<Cluster*>;

// All variables hash alike. The hash of a token sequence is the sum over its positions.
std::uint64_t hash_token(const PatternToken& token, std::size_t position) {
  const std::uint64_t hash =
      (token.kind == variable ? 0 : checksum(token.text)) + (position + 1) * 0x9e3779b97f4a7c15U;
  return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

// Hashes the tokens, taking those that `is_masked` selects for variables.
std::uint64_t hash_tokens(std::span<const PatternToken> tokens, const auto& is_masked) {
  std::uint64_t hash = 0;
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const PatternToken& token = tokens[position];
    hash += hash_token(is_masked(token) ? PatternToken{.kind = variable} : token, position);
  }
  return hash;
}

std::uint64_t hash_tokens(std::span<const PatternToken> tokens) {
  return hash_tokens(tokens, [](const PatternToken&) { return false; });
}

void generalize_tokens(std::span<PatternToken> tokens, std::span<const PatternToken> others) {
  for (auto [token, other] : std::views::zip(tokens, others)) {
    const bool follows_space = token.follows_space || other.follows_space;
    const bool is_equal = token.text == other.text;
    token = {is_equal ? token.text : wildcard,
             is_equal ? std::max(token.kind, other.kind) : variable, follows_space,
             std::max(token.value_count, other.value_count)};
  }
}

std::size_t count_constant_words(const Cluster& cluster) {
  return static_cast<std::size_t>(std::ranges::count_if(cluster.tokens, [](const auto& token) {
    return token.kind < name && (token.kind != punctuation || token.text.size() > 1);
  }));
}

// Returns a cluster for the templates with equal tokens apart from their variables. They are in the
// order of their hashes, since that of the templates must not affect the result.
std::vector<Cluster> make_initial_clusters(std::span<const std::string_view> templates,
                                           std::size_t thread_count) {
  constexpr std::size_t block_size = 2'048;
  const std::size_t block_count = (templates.size() + block_size - 1) / block_size;
  std::vector<std::unordered_map<std::uint64_t, Cluster>> clusters_by_worker(
      block_count > 1 ? thread_count : 1);
  const auto add_templates = [](Cluster& cluster, std::span<const PatternToken> tokens,
                                std::span<const std::size_t> indices) {
    if (cluster.template_indices.empty()) cluster.tokens.assign_range(tokens);
    generalize_tokens(cluster.tokens, tokens);
    cluster.template_indices.append_range(indices);
  };
  for_each_index(
      clusters_by_worker.size(), block_count, [&](std::size_t block, std::size_t worker) {
        std::vector<PatternToken> tokens;
        const std::size_t end = std::min((block + 1) * block_size, templates.size());
        for (std::size_t index = block * block_size; index < end; ++index) {
          tokenize_template(templates[index], tokens);
          add_templates(clusters_by_worker[worker][hash_tokens(tokens)], tokens, {&index, 1});
        }
      });
  std::map<std::uint64_t, Cluster> clusters;
  for (auto& [hash, cluster] : clusters_by_worker | std::views::join) {
    if (const auto [entry, is_new] = clusters.try_emplace(hash); is_new) {
      entry->second = std::move(cluster);
    } else {
      add_templates(entry->second, cluster.tokens, cluster.template_indices);
    }
  }
  return {std::from_range, clusters | std::views::values | std::views::as_rvalue};
}

class PatternMiner {
 public:
  explicit PatternMiner(std::vector<Cluster> clusters) : clusters_(std::move(clusters)) {}

  std::vector<MinedPattern> mine_patterns() {
    for (std::size_t round = 0; round < max_round_count; ++round) {
      const std::size_t cluster_count = clusters_.size();
      merge_by_names();
      merge_by_position();
      merge_by_rare_words();
      if (clusters_.size() == cluster_count) break;
    }
    std::map<std::string, std::vector<std::size_t>> indices_by_text;
    for (const Cluster& cluster : clusters_) {
      std::string text;
      for (const PatternToken& token : cluster.tokens)
        text.append(token.follows_space && !text.empty() ? " " : "").append(token.text);
      indices_by_text[std::move(text)].append_range(cluster.template_indices);
    }
    std::vector<MinedPattern> patterns;
    for (auto& [text, indices] : indices_by_text) {
      std::ranges::sort(indices);
      patterns.push_back({text, std::move(indices)});
    }
    return patterns;
  }

 private:
  struct Candidate {
    std::uint64_t key;
    Cluster* cluster;
    std::size_t position = 0;
  };

  // Calls `select` on each group of candidates with one key, largest first, and merges the clusters
  // that it leaves in the group. No cluster is merged twice in one call.
  void merge_candidates(std::vector<Candidate> candidates,
                        const std::function<void(Group&, std::size_t position)>& select) {
    std::ranges::stable_sort(candidates, {}, &Candidate::key);
    std::vector<std::span<const Candidate>> buckets;
    const auto has_same_key = [](auto& left, auto& right) { return left.key == right.key; };
    for (const auto bucket : candidates | std::views::chunk_by(has_same_key)) {
      if (bucket.size() > 1) buckets.emplace_back(bucket);
    }
    std::ranges::stable_sort(buckets, std::greater(), &std::span<const Candidate>::size);
    std::vector<bool> is_merged(clusters_.size());
    const auto get_index = [&](const Cluster* cluster) {
      return static_cast<std::size_t>(cluster - clusters_.data());
    };
    for (const std::span<const Candidate> bucket : buckets) {
      Group group;
      for (const Candidate& candidate : bucket) {
        if (!is_merged[get_index(candidate.cluster)]) group.push_back(candidate.cluster);
      }
      if (group.size() > 1) select(group, bucket.front().position);
      if (group.size() < 2) continue;
      record_values(group);
      for (const Cluster* cluster : group) is_merged[get_index(cluster)] = true;
      for (Cluster* cluster : group | std::views::drop(1)) {
        generalize_tokens(group.front()->tokens, cluster->tokens);
        group.front()->template_indices.append_range(std::exchange(cluster->template_indices, {}));
      }
    }
    std::erase_if(clusters_,
                  [](const Cluster& cluster) { return cluster.template_indices.empty(); });
  }

  // Counts the values at each position of `group`, and remembers the words of those with many.
  void record_values(const Group& group) {
    for (std::size_t position = 0; position < group.front()->tokens.size(); ++position) {
      std::unordered_set<std::string_view> values;
      for (const Cluster* cluster : group) values.insert(cluster->tokens[position].text);
      std::uint32_t& value_count = group.front()->tokens[position].value_count;
      value_count = std::max(value_count, static_cast<std::uint32_t>(values.size()));
      if (values.size() >= min_word_count) argument_words_.insert_range(values);
    }
  }

  // Merges the clusters that differ only in names, or in words seen as arguments elsewhere.
  void merge_by_names() {
    const auto is_name = [&](const PatternToken& token) {
      return token.kind >= name ||
             (token.kind >= participle && argument_words_.contains(token.text));
    };
    std::vector<Candidate> candidates;
    for (Cluster& cluster : clusters_) {
      const bool has_context = std::ranges::any_of(cluster.tokens, [&](const PatternToken& token) {
        return !is_name(token) && token.text.size() > 1;
      });
      candidates.push_back(
          {has_context ? hash_tokens(cluster.tokens, is_name) : hash_tokens(cluster.tokens),
           &cluster});
    }
    merge_candidates(std::move(candidates), [](Group&, std::size_t) {});
  }

  // Merges the clusters that differ in one position, given enough values there. Names are masked.
  void merge_by_position() {
    const auto is_name = [](const PatternToken& token) { return token.kind >= name; };
    std::vector<Candidate> candidates;
    for (Cluster& cluster : clusters_) {
      const std::uint64_t hash = hash_tokens(cluster.tokens, is_name);
      for (std::size_t position = 0; position < cluster.tokens.size(); ++position) {
        const PatternToken& token = cluster.tokens[position];
        if (token.kind == punctuation) continue;
        const PatternToken masked = is_name(token) ? PatternToken{.kind = variable} : token;
        candidates.push_back({hash - hash_token(masked, position), &cluster, position});
      }
    }
    merge_candidates(std::move(candidates), std::bind_front(&PatternMiner::select_arguments, this));
  }

  // Leaves in `group` the clusters whose token at `position` is probably an argument.
  void select_arguments(Group& group, std::size_t position) {
    const auto count_kind = [&](TokenKind kind) {
      return static_cast<std::size_t>(std::ranges::count(
          group, kind, [&](const Cluster* cluster) { return cluster->tokens[position].kind; }));
    };
    const std::size_t state_count = count_kind(keyword) + count_kind(participle);
    std::size_t value_count = 0;
    for (const Cluster* cluster : group) value_count += cluster->tokens[position].value_count;
    value_count -= state_count;
    const bool has_few_states = state_count * 4 <= value_count;
    // Among many states, the other words are probably states that the vocabulary lacks.
    TokenKind min_kind = state_count * 2 >= value_count ? identifier : word;
    if (has_few_states && value_count >= min_count_for_participles) min_kind = participle;
    if (has_few_states && value_count >= min_count_for_keywords) min_kind = keyword;
    std::erase_if(group,
                  [&](Cluster* cluster) { return cluster->tokens[position].kind < min_kind; });
    if (group.size() < 2) return;
    const std::size_t context_size = count_constant_words(*group.front()) -
                                     (group.front()->tokens[position].kind < name ? 1 : 0);
    const bool has_name = count_kind(name) + count_kind(variable) > 0;
    std::size_t min_count = count_kind(word) == 0 ? min_identifier_count : min_word_count;
    if (position == 0 || context_size < 2) min_count = min_leading_word_count;
    if (has_name && context_size >= 2) min_count = 2;
    if (context_size == 0 || group.size() < min_count) group.clear();
  }

  // Merges the clusters that differ in a few words which occur in hardly any other cluster. This
  // finds arguments that vary together, so that no two templates differ in just one position.
  void merge_by_rare_words() {
    std::unordered_map<std::string_view, std::size_t> frequencies;
    for (const Cluster& cluster : clusters_) {
      for (const PatternToken& token : cluster.tokens) ++frequencies[token.text];
    }
    const std::size_t max_frequency = 4 + clusters_.size() / 100;
    const auto is_rare = [&](const PatternToken& token) {
      return token.kind >= word && token.kind < name && frequencies[token.text] <= max_frequency;
    };
    std::vector<Candidate> candidates;
    for (Cluster& cluster : clusters_) {
      const auto rare_count =
          static_cast<std::size_t>(std::ranges::count_if(cluster.tokens, is_rare));
      if (count_constant_words(cluster) < rare_count + std::max<std::size_t>(rare_count, 2))
        continue;
      const auto is_masked = [&](auto& token) { return token.kind >= name || is_rare(token); };
      candidates.push_back({hash_tokens(cluster.tokens, is_masked), &cluster});
    }
    merge_candidates(std::move(candidates), [](Group& group, std::size_t) {
      if (group.size() < min_leading_word_count) group.clear();
    });
  }

  std::vector<Cluster> clusters_;
  std::unordered_set<std::string_view> argument_words_;
};

}  // namespace

std::vector<MinedPattern> mine_patterns(std::span<const std::string_view> templates,
                                        std::size_t thread_count) {
  return PatternMiner(make_initial_clusters(templates, thread_count)).mine_patterns();
}

std::string make_pattern_regex(std::string_view text) {
  std::string regex = "^ *";
  for (; !text.empty(); text.remove_prefix(text.starts_with(wildcard) ? wildcard.size() : 1)) {
    if (text.starts_with(wildcard)) {
      regex += ".*";
    } else {
      regex += text.front() == ' ' ? "\\s*" : quote_regex(text.substr(0, 1));
    }
  }
  return regex + "\\s*$";
}

}  // namespace logcrunch
