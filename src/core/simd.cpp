#include "logcrunch/core/simd.h"

#include <cstdlib>

namespace logcrunch {
namespace {

bool choose_avx2() noexcept {
#if defined(__x86_64__)
  const char* forced = std::getenv("LOGCRUNCH_SIMD");
  if (forced != nullptr && std::string_view(forced) == "baseline") return false;
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("pclmul");
#else
  return false;
#endif
}

}  // namespace

const bool use_avx2 = choose_avx2();

std::size_t count_byte(std::string_view text, char byte) {
  return with_simd([&]<class Simd>(Simd) {
    std::size_t count = 0;
    std::size_t at = 0;
    for (; at + 64 <= text.size(); at += 64) {
      count += static_cast<std::size_t>(std::popcount(equal64<Simd>(text.data() + at, byte)));
    }
    return count + static_cast<std::size_t>(std::ranges::count(text.substr(at), byte));
  });
}

}  // namespace logcrunch
