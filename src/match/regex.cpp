// PCRE2 is the fastest engine for typical values, but can take quadratic or exponential time. So it
// gets a small step limit, and a long text only if it would try few start offsets or steps on it.
// Otherwise the DFA decides whether there is a match, and the captures are computed on demand.
#include "logcrunch/match/regex.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "logcrunch/match/lazy_dfa.h"
#include "logcrunch/match/parser.h"
#include "logcrunch/match/pcre2_matcher.h"
#include "logcrunch/match/pike_vm.h"

namespace logcrunch {
namespace {

using Result = Pcre2Matcher::Result;

constexpr std::size_t short_text_bytes = 2048;
// Of a pattern without an unbounded repeat: how many steps one start offset may cost.
constexpr std::uint32_t max_bounded_weight = 256;

// Returns about four steps per byte. It is constant for short texts, because changing it is a call.
std::uint32_t get_step_limit(std::size_t text_size) {
  return static_cast<std::uint32_t>(4 * short_text_bytes * (text_size / short_text_bytes + 1));
}

bool has_unbounded_repeat(const PatternNode& node) {
  return (node.kind == PatternNode::Kind::repeat &&
          node.times.max_count == Repetition::unbounded) ||
         std::ranges::any_of(node.children, has_unbounded_repeat);
}

// The tree of a pattern, and the engines that are built from it on first use.
struct Analysis {
  Analysis(const Pcre2Matcher& matcher, const RegexOptions& options)
      : pattern(parse_perl(matcher.get_pattern(),
                           {Grammar::perl, options.ignore_case, options.utf8}, alphabet)),
        prefers_pcre2(
            !pattern.exact || matcher.is_anchored() ||
            (pattern.tree.weight <= max_bounded_weight && !has_unbounded_repeat(pattern.tree))) {
    if (options.whole_text) pattern.apply_extent(Extent::line);
  }

  Alphabet alphabet{Alphabet::Newlines::included};
  Pattern pattern;
  bool prefers_pcre2;  // PCRE2 is tried first on long texts too.
  std::optional<LazyDfa> dfa;
  std::optional<Pcre2Matcher> anchored_matcher;
  std::optional<PikeVm> pike_vm;
};

}  // namespace

class Regex::State {
 public:
  State(std::string_view pattern, const RegexOptions& options)
      : options_(options),
        matcher_(pattern, {options.ignore_case, options.utf8, options.whole_text}) {}
  State(const State& other) : options_(other.options_), matcher_(other.matcher_) {}

  [[nodiscard]] const Pcre2Matcher& get_matcher() const { return matcher_; }

  // After a match, `offsets` holds the captures, or is empty if they are not yet computed.
  bool search_text(std::string_view text, std::size_t start,
                   std::span<const std::size_t>& offsets) {
    const std::size_t size = text.size() - start;
    if (size <= short_text_bytes || get_analysis().prefers_pcre2) [[likely]] {
      const Result result = matcher_.search_text(text, start, get_step_limit(size));
      offsets = matcher_.get_offsets();
      if (result != Result::limit_exceeded) return result == Result::match;
    }
    return search_with_dfa(text, start, offsets);
  }

  // For the last match that the DFA found, which usually begins exactly at `match_lower_bound_`.
  std::span<const std::size_t> compute_captures() {
    Analysis& analysis = *analysis_;
    if (!analysis.anchored_matcher) {
      analysis.anchored_matcher.emplace(
          matcher_.get_pattern(),
          Pcre2Options{options_.ignore_case, options_.utf8, options_.whole_text, true});
    }
    const std::uint32_t step_limit = get_step_limit(text_.size() - match_lower_bound_);
    if (analysis.anchored_matcher->search_text(text_, match_lower_bound_, step_limit) ==
        Result::match) {
      return analysis.anchored_matcher->get_offsets();
    }
    if (!analysis.pattern.has_exact_captures) {
      return search_with_default_limit(text_, match_lower_bound_) ? matcher_.get_offsets()
                                                                  : std::span(no_captures);
    }
    if (!analysis.pike_vm) {
      analysis.pike_vm.emplace(analysis.pattern, analysis.alphabet,
                               matcher_.get_group_names().size());
    }
    return analysis.pike_vm->find_captures(text_, match_lower_bound_);
  }

 private:
  // The result if a mapped text changes between two passes.
  static constexpr std::array no_captures{unset, unset};

  Analysis& get_analysis() {
    if (!analysis_) analysis_ = std::make_unique<Analysis>(matcher_, options_);
    return *analysis_;
  }

  [[gnu::noinline]] bool search_with_dfa(std::string_view text, std::size_t start,
                                         std::span<const std::size_t>& offsets) {
    Analysis& analysis = get_analysis();
    if (!analysis.dfa) {
      const std::array<const PatternNode*, 1> trees{&analysis.pattern.tree};
      analysis.dfa.emplace(trees, analysis.alphabet, analysis.pattern.dialect);
    }
    const auto lower_bound = analysis.dfa->locate_match(text, start);
    if (!lower_bound) return false;
    if (!analysis.pattern.exact) {
      const bool found = search_with_default_limit(text, start);
      offsets = matcher_.get_offsets();
      return found;
    }
    text_ = text;
    match_lower_bound_ = *lower_bound;
    offsets = {};
    return true;
  }

  bool search_with_default_limit(std::string_view text, std::size_t start) {
    const Result result = matcher_.search_text(text, start);
    if (result == Result::limit_exceeded) throw matcher_.make_limit_error(matcher_.get_pattern());
    return result == Result::match;
  }

  RegexOptions options_;
  Pcre2Matcher matcher_;
  std::unique_ptr<Analysis> analysis_;
  std::string_view text_;
  std::size_t match_lower_bound_ = 0;
};

Regex::Regex(std::string_view pattern, const RegexOptions& options)
    : state_(std::make_unique<State>(pattern, options)) {}

Regex::Regex(const Regex& other) : state_(std::make_unique<State>(*other.state_)) {}

Regex::~Regex() = default;

std::vector<std::string> Regex::group_names() const {
  return state_->get_matcher().get_group_names();
}

bool Regex::is_anchored() const { return state_->get_matcher().is_anchored(); }

bool Regex::search(std::string_view text, std::size_t start) {
  text_ = text.data();
  return start <= text.size() && state_->search_text(text, start, offsets_);
}

void Regex::compute_captures() const { offsets_ = state_->compute_captures(); }

}  // namespace logcrunch
