#include "logcrunch/cli/arguments.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "logcrunch/cli/option_scanner.h"
#include "logcrunch/cli/option_table.h"
#include "logcrunch/cli/options/input_options.h"
#include "logcrunch/cli/options/selection_options.h"
#include "logcrunch/core/error.h"
#include "logcrunch/core/text.h"

namespace logcrunch {
namespace {

void check_option_applies(const CommandLineToken& token, const Command& command) {
  if (command.has(token.option->required_traits)) return;
  throw Error(fmt::format("{} has no effect on {}; it goes with {}", token.spelling, command.name,
                          join_command_names(token.option->required_traits)));
}

void record_scan_argument(const CommandLineToken& token, Request& request) {
  const OptionSpec& spec = *token.option;
  constexpr auto excluded_names = std::to_array<std::string_view>(
      {"since", "until", "sorted", "site", "strict", "unparsed", "follow"});
  const auto is_spec = [&](const OptionSpec& other) { return &other == &spec; };
  const bool affects_scan = std::ranges::any_of(selection_options, is_spec) ||
                            std::ranges::any_of(input_options, is_spec);
  if (!affects_scan || std::ranges::contains(excluded_names, spec.name)) return;
  request.scan_arguments.push_back(token.spelling);
  if (spec.requires_value()) request.scan_arguments.push_back(token.value);
}

void check_pattern_switches(const Arguments& arguments) {
  if (!arguments.patterns.empty()) return;
  const auto refuse = [](std::string_view name) {
    throw Error(fmt::format("{} has no effect without a pattern: add -e PATTERN or -f FILE", name));
  };
  if (arguments.ignore_case) refuse("-i");
  if (arguments.request.scan.filter.invert) refuse("-v");
  if (arguments.fixed_strings) refuse("--fixed-strings");
}

void check_sorted_switch(const Arguments& arguments) {
  const Request& request = arguments.request;
  if (!request.scan.input.is_sorted) return;
  if (request.follow) throw Error("--sorted has no effect with --follow");
  if (!arguments.since && !arguments.until && !request.comparison.at)
    throw Error("--sorted has no effect without a time range: add --since TIME or --until TIME");
}

// A form that the terminal or a pipe chooses is not settled here, so a command line that works in
// one works in the other.
void settle_form(Arguments& arguments) {
  const Command& command = *arguments.command;
  if (command.has(trait::lists) && arguments.request.select.empty() &&
      arguments.form != Form::jsonl) {
    if (!arguments.form && !arguments.header) return;
    throw Error(
        fmt::format("{} has no effect on records as written: choose columns with --select, or "
                    "write every field with --as jsonl",
                    arguments.form ? "--as" : "--header"));
  }
  if (!arguments.form) arguments.form = form_of_extension(arguments.output);
  if (!arguments.form) return;
  const std::string_view name = form_names[static_cast<std::size_t>(*arguments.form)];
  if (*arguments.form == Form::prometheus && !command.writes(Form::prometheus)) {
    throw Error(fmt::format("{} cannot write {}; these can: {}", command.name, name,
                            join_command_names(trait::measures)));
  }
  if (*arguments.form == Form::prometheus && arguments.request.pivot)
    throw Error(
        "--pivot cannot go with prometheus, where every key is a label; add the key to 'by'");
  if (!command.writes(*arguments.form)) {
    throw Error(fmt::format("{} cannot write {}; {}", command.name, name,
                            *arguments.form == Form::html ? "report, timeline and compare can"
                                                          : "only a command that aggregates can"));
  }
  if (arguments.header && *arguments.form != Form::tsv && *arguments.form != Form::copy) {
    throw Error(fmt::format("--header has no effect on {}: it adds names to tsv", name));
  }
  if (arguments.colour == Colour::always && *arguments.form != Form::table) {
    throw Error(fmt::format("--color has no effect on {}: only a table is coloured", name));
  }
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool looks_like_a_path(std::string_view word) {
  return word.find_first_of("./") != std::string_view::npos &&
         word.find_first_of(" (=<>~") == std::string_view::npos;
}

// Moves the command's argument, if it has one, from the front of the operands.
void take_argument(const Command& command, Request& request) {
  std::vector<std::string>& operands = request.operands;
  if (command.argument.starts_with('[')) {
    if (operands.empty()) return;
    const std::string& first = operands.front();
    if (command.has(trait::reads) && (first == "-" || exists(first) || looks_like_a_path(first))) {
      return;
    }
  } else if (command.argument.empty()) {
    return;
  } else if (operands.empty() || trim(operands.front()).empty() ||
             (looks_like_a_path(operands.front()) && exists(operands.front()))) {
    const std::string_view example = command.examples.substr(0, command.examples.find('\n'));
    throw Error(
        fmt::format("{} needs {}, as in: logcrunch {}", command.name, command.argument, example));
  }
  request.argument = operands.front();
  operands.erase(operands.begin());
}

// `words[0]` is "grep".
Arguments parse_grep_arguments(const Command& command, std::span<char*> words) try {
  Arguments arguments{.command = &command};
  OptionScanner scanner(
      words, get_grep_options(),
      {.command_name = command.name, .permutes_operands = true, .number_option = 'C'});
  while (auto token = scanner.read_token()) {
    if (token->option == nullptr) {
      arguments.grep.request.operands.push_back(std::move(token->value));
    } else {
      token->option->apply(arguments, token->value);
    }
  }
  return arguments;
} catch (const Error& error) {
  throw Error(std::string("grep: ") + error.what());
}

}  // namespace

Arguments parse_arguments(std::span<char*> words) {
  Arguments arguments;
  std::vector<CommandLineToken> option_tokens;
  OptionScanner scanner(words, get_common_options(), {});
  while (auto token = scanner.read_token()) {
    if (const OptionSpec* spec = token->option) {
      // An empty value is valid only as a pattern.
      if (token->value.empty() && spec->requires_value() && spec->letter != 'e') {
        throw make_missing_value_error(*token);
      }
      spec->apply(arguments, token->value);
      record_scan_argument(*token, arguments.request);
      option_tokens.push_back(std::move(*token));
    } else if (arguments.command != nullptr) {
      arguments.request.operands.push_back(std::move(token->value));
    } else {
      arguments.command = &command_named(token->value);
      if (arguments.command->name != "grep") continue;
      // The options before the command name are parsed again, as grep's.
      const auto name = words.subspan(scanner.get_operand_index()).begin();
      std::rotate(words.begin() + 1, name, name + 1);
      return parse_grep_arguments(*arguments.command, words.subspan(1));
    }
  }
  if (arguments.help || arguments.version || arguments.command == nullptr) return arguments;

  const Command& command = *arguments.command;
  for (const CommandLineToken& token : option_tokens) check_option_applies(token, command);
  check_pattern_switches(arguments);
  check_sorted_switch(arguments);
  settle_form(arguments);
  take_argument(command, arguments.request);
  if (!command.has(trait::reads) && !arguments.request.operands.empty()) {
    throw Error(fmt::format("{} takes only {}", command.name, command.argument));
  }
  return arguments;
}

}  // namespace logcrunch
