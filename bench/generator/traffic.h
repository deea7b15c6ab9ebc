// What happens on an imagined site, before any server writes it down.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "random.h"

namespace generator {

enum class Setting : std::uint8_t {
  ordinary,
  distinct_urls,  // Eight URLs in nine are new.
  short_lines,
  long_lines,
  non_ascii,
  escapes,  // Quotes, backslashes and tabs in the values.
  one_key,
  all_distinct,
};

struct Moment {
  std::tm calendar{};  // UTC.
  std::uint64_t millisecond = 0;
};

struct Request {
  Moment start;  // A request is logged when it ends, so these are a little out of order.
  std::string client;
  const char* method = "";
  std::string url;
  const char* protocol = "";
  int status = 0;
  std::uint64_t bytes = 0;
  std::string referrer;  // "-" when there is none.
  std::string agent;
  std::uint64_t milliseconds = 0;
  std::string upstream;
};

// A daemon's remark, or a name that it was asked to look up.
struct Event {
  Moment time;
  std::string client;
  std::string host;
  std::string process;
  std::uint64_t pid = 0;
  std::size_t severity = 0;  // 0 to 3: info, debug, warning, error.
  std::string message;
  std::string domain;
};

class Traffic {
 public:
  // It starts `day` days after 2026-05-28, at a pace of 4.5 million records a day.
  Traffic(std::uint64_t seed, Setting setting, std::uint64_t day);

  // Each result lasts until the next call.
  const Request& next_request();
  const Event& next_event();

  // For the details that only one format has.
  Random& random() { return random_; }

 private:
  using Maker = std::string (*)(std::uint64_t);

  struct Pool {
    Pool(Maker maker, std::uint64_t size);
    Maker make;
    std::vector<std::string> values;
  };

  Moment tick(std::uint64_t milliseconds_ago);
  void draw(const Pool& pool, std::string& value);
  void restyle(std::string& value, std::size_t short_size);

  Random random_;
  Setting setting_;
  std::uint64_t clock_;  // Milliseconds since 1970.
  std::uint64_t records_ = 0;
  Pool clients_;
  Pool urls_;
  Pool referrers_;
  Pool browsers_;
  Pool domains_;
  Request request_;
  Event event_;
};

}  // namespace generator
