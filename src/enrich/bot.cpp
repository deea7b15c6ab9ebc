// An agent is a bot's if it has a robot's word or an address in it, or if it does not have the
// shape of a browser's: "Mozilla/5.0 (platform) engine...". The name is the product nearest that
// evidence.
#include "logcrunch/enrich/bot.h"

#include <algorithm>

#include <string>
#include <vector>

#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"
#include "logcrunch/match/hyperscan.h"

#include "logcrunch/enrich/bot_rules.h"
#include "logcrunch/enrich/user_agent.h"

namespace logcrunch {
namespace {

constexpr std::string_view nameless = "unknown";

struct Rules {
  std::vector<AgentWord> words;
  HyperscanDatabase database;
};

Rules load_rules() {
  // The library may have been upgraded since the build.
  auto database = HyperscanDatabase::load(precompiled_agent_expressions());
  if (!database) database = HyperscanDatabase::compile(agent_expressions());
  if (!database) throw Error("'bot' needs Hyperscan, which cannot run on this processor");
  return {agent_words(), std::move(*database)};
}

const Rules& rules() {
  static const Rules loaded = load_rules();
  return loaded;
}

struct Finding {
  AgentClue clue;
  std::size_t begin;
  std::size_t end;
};

bool is_name_byte(char byte) { return is_word_byte(byte) || byte == '-' || byte == '.'; }

// The run of name bytes around [begin, end).
std::string_view name_around(std::string_view agent, std::size_t begin, std::size_t end) {
  while (begin > 0 && is_name_byte(agent[begin - 1])) --begin;
  while (end < agent.size() && is_name_byte(agent[end])) ++end;
  while (begin < end && !is_word_byte(agent[end - 1])) --end;
  return agent.substr(begin, end - begin);
}

// The first name from `at` on.
std::string_view name_from(std::string_view agent, std::size_t at) {
  while (at < agent.size() && !is_word_byte(agent[at])) ++at;
  return name_around(agent.substr(at), 0, 0);
}

// Between two words, also in "camelCase".
bool is_word_edge(std::string_view text, std::size_t at) {
  if (at == 0 || at == text.size() || !is_letter(text[at - 1]) || !is_letter(text[at])) return true;
  return is_upper(text[at]) && !is_upper(text[at - 1]);
}

// "Mozilla/4.7" is Netscape's day, before browsers named an engine.
bool is_early_mozilla(std::string_view agent) {
  constexpr std::string_view prefix = "Mozilla/";
  return agent.starts_with(prefix) && agent.substr(prefix.size(), 2) < "5." &&
         agent.contains('(') && !agent.contains("compatible");
}

}  // namespace

class BotDetector::State {
 public:
  std::optional<std::string_view> name(std::string_view agent) {
    agent_ = agent = restore_agent_spaces(agent, spaced_);
    find_clues();
    const std::string_view first = name_from(agent, 0);
    const bool mozilla = equal_ignoring_case(first, "Mozilla");
    const Finding* contact = first_finding(AgentClue::contact);

    if (const std::string_view robot = robot_name(); !robot.empty()) return robot;
    const std::string_view product = inserted_product();
    if (!product.empty() && !is_personal(product)) return product;
    if (contact != nullptr) return mozilla ? name_in_address(*contact) : first;
    if (has(AgentClue::browser) || has(AgentClue::device) || has(AgentClue::app) ||
        is_early_mozilla(agent)) {
      return std::nullopt;
    }
    // What does not even begin with a product is junk, of which nothing can be said.
    const std::string_view rest(first.data() + first.size(), agent.data() + agent.size());
    if (first.empty() || rest.starts_with('"') || rest.starts_with('\'')) return std::nullopt;
    return mozilla ? nameless : first;
  }

 private:
  void find_clues() {
    findings_.clear();
    findings_.reserve(most_findings);
    scanner_.scan(agent_, [&](unsigned index, std::size_t end) {
      const AgentWord& word = words_[index];
      const Finding finding{word.clue, end - word.text.size(), end};
      if (word.clue != AgentClue::contact || is_address(finding)) findings_.push_back(finding);
      return findings_.size() < most_findings;
    });
    std::ranges::sort(findings_, {},
                      [](const Finding& each) { return std::pair(each.begin, each.end); });
  }

  // "example.com" and "me@example.net" are, but not "app.company" or "scale@2x".
  [[nodiscard]] bool is_address(const Finding& finding) const {
    const std::string_view after = agent_.substr(finding.end);
    if (agent_[finding.begin] == '@') {
      return !after.empty() && is_letter(after[0]) && name_from(after, 0).contains('.');
    }
    return !is_letter(agent_[finding.end - 1]) || after.empty() || !is_name_byte(after[0]);
  }

  [[nodiscard]] const Finding* first_finding(AgentClue clue) const {
    const auto found = std::ranges::find(findings_, clue, &Finding::clue);
    return found == findings_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool has(AgentClue clue) const { return first_finding(clue) != nullptr; }

  [[nodiscard]] std::string_view inserted_product() const {
    const auto last =
        std::find_if(findings_.rbegin(), findings_.rend(),
                     [](const Finding& finding) { return finding.clue == AgentClue::insertion; });
    return last == findings_.rend() ? "" : name_from(agent_, last->end);
  }

  // Browsers of old were "compatible" too, and "U" stood for their encryption.
  [[nodiscard]] bool is_personal(std::string_view product) const {
    const auto begin = static_cast<std::size_t>(product.data() - agent_.data());
    return product == "U" || std::ranges::any_of(findings_, [&](const Finding& finding) {
             return (finding.clue == AgentClue::browser || finding.clue == AgentClue::device) &&
                    finding.begin >= begin && finding.end <= begin + product.size();
           });
  }

  // A short word turns up by chance inside others, as in "turbotab".
  [[nodiscard]] bool is_accident(const Finding& robot) const {
    constexpr std::size_t short_word = 4;
    if (robot.end - robot.begin <= short_word && !is_word_edge(agent_, robot.begin) &&
        !is_word_edge(agent_, robot.end))
      return true;
    return std::ranges::any_of(findings_, [&](const Finding& other) {
      return other.clue == AgentClue::lookalike && other.begin <= robot.begin &&
             other.end >= robot.end;
    });
  }

  // In "+http://example.com/bot.html" the word is part of the address and not a name.
  [[nodiscard]] bool is_within_address(const Finding& robot) const {
    const std::size_t begin = agent_.find_last_of(" (;,", robot.begin) + 1;
    const std::size_t end = agent_.find_first_of(" );,", robot.begin);
    return std::ranges::any_of(findings_, [&](const Finding& other) {
      return other.clue == AgentClue::contact && other.begin >= begin && other.begin < end &&
             (other.begin < robot.begin || agent_[other.begin] == '@');
    });
  }

  [[nodiscard]] std::string_view robot_name() const {
    for (const Finding& finding : findings_) {
      const bool telling = finding.clue == AgentClue::robot ||
                           (finding.clue == AgentClue::errand && !has(AgentClue::app));
      if (!telling || is_accident(finding) || is_within_address(finding)) continue;
      const std::size_t end = finding.end - (agent_[finding.end - 1] == '/' ? 1 : 0);
      const std::string_view name = name_around(agent_, finding.begin, end);
      // A bare "Spider" or "crawler" names nobody; the word before it does.
      const auto at = static_cast<std::size_t>(name.data() - agent_.data());
      const bool bare = at == finding.begin && at >= 2 && agent_[at - 1] == ' ';
      const std::string_view before = bare ? name_around(agent_, at - 1, at - 1) : "";
      if (before.empty() || !std::ranges::all_of(before, is_letter) || !is_letter(agent_[at - 2])) {
        return name;
      }
      return {std::to_address(before.begin()), std::to_address(name.end())};
    }
    return {};
  }

  [[nodiscard]] std::string_view name_in_address(const Finding& contact) const {
    const std::string_view host = agent_[contact.begin] == '.'
                                      ? name_around(agent_, contact.begin, contact.begin + 1)
                                      : name_from(agent_, contact.end);
    if (host.starts_with("www.")) return host.substr(4);
    return host.empty() ? nameless : host;
  }

  // An agent is the client's own text, and may be made of nothing but clues.
  static constexpr std::size_t most_findings = 64;

  const std::vector<AgentWord>& words_ = rules().words;
  HyperscanScanner scanner_{rules().database};
  std::string_view agent_;
  std::string spaced_;
  std::vector<Finding> findings_;
};

BotDetector::BotDetector() = default;

BotDetector::~BotDetector() = default;

std::optional<std::string_view> BotDetector::name(std::string_view agent) {
  if (!state_) state_ = std::make_unique<State>();
  return state_->name(agent);
}

}  // namespace logcrunch
