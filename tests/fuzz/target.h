// The entry point of a libFuzzer target, which defines fuzz().
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "logcrunch/core/error.h"

namespace logcrunch {

// It may throw an Error, since a refusal is an answer.
void fuzz(std::string_view input);

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "it is not so that %s\n", claim);
  std::abort();
}

}  // namespace logcrunch

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one source.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    logcrunch::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const logcrunch::Error&) {
    return 0;
  }
  return 0;
}
