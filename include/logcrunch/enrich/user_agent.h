// Names the browser and the operating system in a user agent, by uap-core's rules.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/match/hyperscan.h"
#include "logcrunch/match/regex.h"

namespace logcrunch {

enum class AgentAttribute : std::uint8_t { browser, browser_version, os };

// Serves one thread. Callers cache its results, so it sees each agent about once.
class UserAgentParser {
 public:
  // Throws Error if Hyperscan cannot run on this processor.
  UserAgentParser();

  // Selects the rules that may match `agent`, which must outlive the calls of parse_attribute().
  void set_agent(std::string_view agent);
  // Returns an empty string where uap-core gives "Other" or no version.
  std::string parse_attribute(AgentAttribute attribute);

 private:
  HyperscanScanner scanner_;
  std::vector<std::unique_ptr<Regex>> regexes_;  // By rule; compiled on first use.
  std::string clause_masks_;                     // By rule: a bit for each of its clauses.
  std::string unsatisfied_masks_;  // The same, without the clauses that `agent_` satisfies.
  std::string_view agent_;
  std::string buffer_;
};

// In W3C logs a field has no spaces: CloudFront writes them as "%20", and IIS as '+'. Returns
// `agent`, or `buffer` with the spaces restored.
std::string_view restore_agent_spaces(std::string_view agent, std::string& buffer);

}  // namespace logcrunch
