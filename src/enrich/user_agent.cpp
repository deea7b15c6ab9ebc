#include "logcrunch/enrich/user_agent.h"

#include <algorithm>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/uap_rules.h"

namespace logcrunch {
namespace {

struct CompiledRules {
  UapRuleSet set;
  HyperscanDatabase literals;
};

CompiledRules load_rules() {
  UapRuleSet set = parse_uap_rules();
  // A shared Hyperscan library may have been upgraded since the build.
  auto literals = HyperscanDatabase::load(get_precompiled_uap_literals());
  if (!literals) literals = HyperscanDatabase::compile(set.make_expressions());
  if (!literals)
    throw Error("'browser' and 'os' need Hyperscan, which cannot run on this processor");
  return {std::move(set), std::move(*literals)};
}

const CompiledRules& get_rules() {
  static const CompiledRules rules = load_rules();
  return rules;
}

// Returns `replacement` with $1 to $9 expanded, or the group `default_group` if it is empty.
std::string expand_replacement(std::string_view replacement, const Regex& regex,
                               std::size_t default_group) {
  if (replacement.empty()) return std::string(regex.group(default_group).value_or(""));
  std::string text;
  for (std::size_t offset = 0; offset < replacement.size(); ++offset) {
    if (replacement[offset] == '$' && offset + 1 < replacement.size() &&
        is_digit(replacement[offset + 1])) {
      text += regex.group(static_cast<std::size_t>(replacement[++offset] - '0')).value_or("");
    } else {
      text += replacement[offset];
    }
  }
  return std::string(trim(text));
}

}  // namespace

UserAgentParser::UserAgentParser()
    : scanner_(get_rules().literals), regexes_(get_rules().set.rules.size()) {
  for (const UapRule& rule : get_rules().set.rules)
    clause_masks_ += static_cast<char>(rule.clause_mask);
}

void UserAgentParser::set_agent(std::string_view agent) {
  const UapRuleSet& set = get_rules().set;
  // Without a comment, as in "My%20App/1.0", the escapes are the product's own.
  agent_ = agent.contains('(') ? restore_agent_spaces(agent, buffer_) : agent;
  unsatisfied_masks_ = clause_masks_;
  scanner_.scan(
      agent_, [&, masks = unsatisfied_masks_.data()](unsigned literal_index, std::size_t /*end*/) {
        for (const auto [rule_index, clause_bit] : set.satisfied_clauses[literal_index])
          masks[rule_index] &= static_cast<char>(~clause_bit);
        return true;
      });
}

std::string UserAgentParser::parse_attribute(AgentAttribute attribute) {
  const UapRuleSet& set = get_rules().set;
  const bool is_os = attribute == AgentAttribute::os;
  const std::size_t end_index = is_os ? set.rules.size() : set.browser_rule_count;
  for (std::size_t index = is_os ? set.browser_rule_count : 0;
       (index = unsatisfied_masks_.find('\0', index)) < end_index; ++index) {
    const UapRule& rule = set.rules[index];
    std::unique_ptr<Regex>& regex = regexes_[index];
    if (!regex) regex = std::make_unique<Regex>(rule.pattern, RegexOptions{rule.ignores_case});
    if (!regex->search(agent_)) continue;
    if (attribute == AgentAttribute::browser_version)
      return expand_replacement(rule.version_replacement, *regex, 2);
    const std::string family = expand_replacement(rule.family_replacement, *regex, 1);
    return family == "Other" ? "" : family;
  }
  return {};
}

std::string_view restore_agent_spaces(std::string_view agent, std::string& buffer) {
  if (agent.contains(' ')) return agent;
  const std::string_view space = agent.contains("%20") ? "%20" : "+";
  buffer.clear();
  for (std::size_t offset = 0; (offset = agent.find(space)) != std::string_view::npos;) {
    buffer.append(agent.substr(0, offset)) += ' ';
    agent.remove_prefix(offset + space.size());
  }
  return buffer.empty() ? agent : buffer.append(agent);
}

}  // namespace logcrunch
