#include "vocabulary.h"

#include <fmt/format.h>

#include <array>

// Random values are drawn into variables first: the order in which a call's arguments are
// evaluated differs between compilers, and a seed must give one log everywhere.
namespace generator {
namespace {

constexpr std::array words = {"cache",  "garden", "linux", "travel", "camera", "coffee", "winter",
                              "review", "guide",  "music", "python", "bread",  "market", "river",
                              "studio", "paper",  "solar", "chess",  "notes",  "design"};
constexpr std::array suffixes = {"com", "org", "net", "io", "de", "co.uk"};

}  // namespace

std::string client_of_rank(std::uint64_t rank) {
  // An odd factor permutes the 32-bit numbers.
  const auto bits = static_cast<std::uint32_t>((rank + 1) * 2654435761U);
  Random random(rank);
  if (random.percent(7)) {
    const std::uint64_t network = random.next();
    return fmt::format("2001:db8:{:x}:{:x}::{:x}:{:x}", network >> 48, network & 0xffff, bits >> 16,
                       bits & 0xffff);
  }
  return fmt::format("{}.{}.{}.{}", bits >> 24, bits >> 16 & 255, bits >> 8 & 255, bits & 255);
}

std::string url_of_rank(std::uint64_t rank) {
  if (rank == 0) return "/";
  Random random(rank);
  const char* first = random.any(words);
  const char* second = random.any(words);
  switch (random.below(12)) {
    case 0:
    case 1: return fmt::format("/blog/{}/{}-{}-{}.html", 2015 + rank % 12, first, second, rank);
    case 2: return fmt::format("/images/{}/{}_{}.png", first, second, rank);
    case 3: return fmt::format("/media/{}/photo-{}.jpg", first, rank);
    case 4: return fmt::format("/static/js/{}.{:08x}.js", first, rank);
    case 5: return fmt::format("/static/css/{}.css?v={}", first, rank);
    case 6: return fmt::format("/api/v2/users/{}/orders/{:010x}", rank, random.next() >> 24);
    case 7: return fmt::format("/api/v2/{}/{}", first, rank);
    case 8: return fmt::format("/search?q={}+{}&page={}", first, second, rank);
    case 9: return fmt::format("/admin/{}/edit?id={}", first, rank);
    default: return fmt::format("/products/{}/{}-{}", first, second, rank);
  }
}

std::string domain_of_rank(std::uint64_t rank) {
  Random random(rank);
  const char* name = random.any(words);
  return fmt::format("www.{}{}.{}", name, rank, random.skewed(suffixes));
}

std::string referrer_of_rank(std::uint64_t rank) {
  constexpr std::array engines = {"https://www.google.com/search?q=",
                                  "https://www.bing.com/search?q=", "https://duckduckgo.com/?q="};
  Random random(~rank);
  const std::uint64_t kind = random.below(10);
  const char* word = random.any(words);
  if (kind < 5) return "https://www.example.com" + url_of_rank(rank);
  if (kind < 7) return fmt::format("{}{}+{}", random.skewed(engines), word, rank);
  return fmt::format("https://{}/{}/{}", domain_of_rank(random.zipf(2000)), word, rank);
}

std::string browser_of_rank(std::uint64_t rank) {
  constexpr std::array desktops = {"Windows NT 10.0; Win64; x64",
                                   "Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64"};
  constexpr std::array phones = {"K", "SM-S918B", "Pixel 8", "moto g54", "CPH2451"};
  Random random(rank);
  const std::uint64_t major = random.between(96, 139);
  const std::uint64_t build = random.between(4600, 7200);
  const std::uint64_t patch = random.below(200);
  const std::string chrome =
      fmt::format("AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.{}.{}", major, build, patch);
  switch (random.below(10)) {
    case 0:
      return fmt::format("Mozilla/5.0 ({0}; rv:{1}.{2}) Gecko/20100101 Firefox/{1}.{2}",
                         random.skewed(desktops), major, patch % 10);
    case 1:
      return fmt::format(
          "Mozilla/5.0 (iPhone; CPU iPhone OS {0}_{1}_{2} like Mac OS X) AppleWebKit/605.1.15 "
          "(KHTML, like Gecko) Version/{0}.{1} Mobile/15E148 Safari/604.1",
          major / 7, patch % 8, build % 10);
    case 2:
    case 3:
      return fmt::format("Mozilla/5.0 (Linux; Android {}; {}) {} Mobile Safari/537.36", major / 9,
                         random.skewed(phones), chrome);
    default:
      return fmt::format("Mozilla/5.0 ({}) {} Safari/537.36", random.skewed(desktops), chrome);
  }
}

std::string random_robot(Random& random) {
  constexpr std::array robots = {
      "curl/8.5.0",
      "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
      "python-requests/2.31.0",
      "Go-http-client/1.1",
      "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)",
      "Wget/1.21.3"};
  return random.skewed(robots);
}

std::string random_message(Random& random) {
  const std::uint64_t id = random.next() >> 32;
  const std::uint64_t amount = random.around(400);
  const std::string peer = fmt::format("10.0.{}.{}", id % 8, id % 200);
  const char* word = random.skewed(words);
  switch (random.zipf(10)) {
    case 0: return fmt::format("Served block blk_{} of size {} to /{}", id, amount, peer);
    case 1: return fmt::format("Finished task {} in stage {} in {} ms", id % 900, id % 70, amount);
    case 2: return fmt::format("Accepted connection from {} port {}", peer, 1024 + id % 60000);
    case 3: return fmt::format("Session {:08x} closed for user {}", id, word);
    case 4: return "Heartbeat sent";
    case 5: return fmt::format("Rolled segment /data/{}/{:012}.log in {} ms", word, id, amount);
    case 6: return fmt::format("Cache miss for key {}:{}", word, id);
    case 7: return fmt::format("Connection to {}:8020 timed out after {} ms", peer, amount);
    case 8: return fmt::format("Queue {} is {}% full", word, id % 100);
    default: return fmt::format("Failed password for {} from {}", word, peer);
  }
}

}  // namespace generator
