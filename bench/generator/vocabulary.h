// The values that generated logs are made of. Each is a function of its rank alone, so logs from
// different seeds share their clients and pages, as the days of one site do.
#pragma once

#include <cstdint>
#include <string>

#include "random.h"

namespace generator {

// Different ranks give different values.
std::string client_of_rank(std::uint64_t rank);
std::string url_of_rank(std::uint64_t rank);
std::string referrer_of_rank(std::uint64_t rank);
std::string domain_of_rank(std::uint64_t rank);

// Two browsers may be alike, as they are in life.
std::string browser_of_rank(std::uint64_t rank);

// A crawler other than Googlebot, or a tool.
std::string random_robot(Random& random);

// One of a few sentences, with fresh numbers in it.
std::string random_message(Random& random);

}  // namespace generator
