// Options that select records.
#pragma once

#include <array>

#include "logcrunch/cli/option_spec.h"
#include "logcrunch/expr/expr_builder.h"

namespace logcrunch {

inline constexpr auto selection_options = std::to_array<OptionSpec>({
    {'w', "where", "CONDITION", "Keep records that meet it; if repeated, all must hold",
     [](Arguments& arguments, OptionValue value) {
       arguments.request.scan.filter.conditions.push_back(parse_condition(value));
     },
     trait::selects, Completion::fields},
    {'e', "regexp", "PATTERN", "Keep records whose text matches any pattern (PCRE)",
     [](Arguments& arguments, OptionValue value) { arguments.patterns.push_back({value}); },
     trait::selects},
    {'f', "file", "FILE", "Take patterns from FILE, one a line",
     [](Arguments& arguments, OptionValue value) { arguments.patterns.push_back({value, true}); },
     trait::selects, Completion::files},
    {'i', "ignore-case", "", "Patterns match in either case",
     [](Arguments& arguments, OptionValue) { arguments.ignore_case = true; }, trait::selects},
    {'v', "invert-match", "", "Keep records that match no pattern",
     [](Arguments& arguments, OptionValue) { arguments.request.scan.filter.invert = true; },
     trait::selects},
    {0, "fixed-strings", "", "Patterns are literal text",
     [](Arguments& arguments, OptionValue) { arguments.fixed_strings = true; }, trait::selects},
    {0, "since", "TIME",
     "Keep records from TIME on: a month, a date, a time, 'yesterday 14:00', 'last month', or an "
     "age such as 90m or '1 hour ago'",
     [](Arguments& arguments, OptionValue value) { arguments.since = value; }, trait::selects,
     Completion::times},
    {0, "until", "TIME", "Keep records before TIME",
     [](Arguments& arguments, OptionValue value) { arguments.until = value; }, trait::selects,
     Completion::times},
    {0, "sorted", "",
     "Times are in order to within 5 minutes, in each file and across its rotations, so --since "
     "and --until may skip the rest; disorder that is seen is an error",
     [](Arguments& arguments, OptionValue) { arguments.request.scan.input.is_sorted = true; },
     trait::selects},
    {0, "no-bots", "", "Leave out crawlers and tools",
     [](Arguments& arguments, OptionValue) {
       arguments.request.scan.filter.conditions.push_back(make_call("not", {make_field("bot")}));
     },
     trait::selects},
    {0, "site", "DOMAIN", "Leave out referrers from DOMAIN and its subdomains; may be repeated",
     [](Arguments& arguments, OptionValue value) { arguments.request.sites.push_back(value); },
     trait::refers},
});

}  // namespace logcrunch
