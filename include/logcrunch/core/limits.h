// The stated limits. Input past one is refused at once; docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace logcrunch::limits {

inline constexpr std::size_t record_bytes = std::size_t{256} << 20;
inline constexpr std::size_t nesting = 200;  // Of a query, a format string or a JSON record.
inline constexpr std::size_t patterns = 1'000'000;
inline constexpr std::size_t timeline_buckets = 1'000'000;
inline constexpr std::size_t threads = 1024;

}  // namespace logcrunch::limits
