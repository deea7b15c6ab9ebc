#include "traffic.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "vocabulary.h"

namespace generator {
namespace {

constexpr std::uint64_t first_second = 1'779'926'400;
constexpr std::uint64_t seconds_per_day = 86'400;

int random_status(Random& random) {
  constexpr std::array<std::pair<int, std::uint64_t>, 11> per_thousand = {{{304, 60},
                                                                           {404, 35},
                                                                           {301, 20},
                                                                           {302, 15},
                                                                           {206, 8},
                                                                           {403, 7},
                                                                           {500, 6},
                                                                           {502, 4},
                                                                           {401, 3},
                                                                           {503, 2},
                                                                           {400, 2}}};
  std::uint64_t draw = random.below(1000);
  for (const auto& [status, share] : per_thousand) {
    if (draw < share) return status;
    draw -= share;
  }
  return 200;
}

const char* random_method(Random& random) {
  constexpr std::array others = {"POST", "HEAD", "PUT", "OPTIONS", "DELETE"};
  return random.percent(86) ? "GET" : random.skewed(others);
}

std::size_t random_severity(Random& random) {
  if (random.percent(75)) return 0;
  return 1 + random.zipf(3);
}

}  // namespace

Traffic::Pool::Pool(Maker maker, std::uint64_t size) : make(maker) {
  values.reserve(size);
  for (std::uint64_t rank = 0; rank < size; ++rank) values.push_back(make(rank));
}

Traffic::Traffic(std::uint64_t seed, Setting setting, std::uint64_t day)
    : random_(seed),
      setting_(setting),
      clock_((first_second + day * seconds_per_day) * 1000),
      clients_(client_of_rank, 200'000),
      urls_(url_of_rank, 100'000),
      referrers_(referrer_of_rank, 50'000),
      browsers_(browser_of_rank, 5'000),
      domains_(domain_of_rank, 100'000) {}

Moment Traffic::tick(std::uint64_t milliseconds_ago) {
  ++records_;
  clock_ += random_.below(39);
  const std::uint64_t then = clock_ - milliseconds_ago;
  const auto second = static_cast<std::time_t>(then / 1000);
  Moment moment{.millisecond = then % 1000};
  gmtime_r(&second, &moment.calendar);
  return moment;
}

void Traffic::draw(const Pool& pool, std::string& value) {
  const bool new_url = setting_ == Setting::distinct_urls && &pool == &urls_ && records_ % 9 != 0;
  if (setting_ == Setting::one_key) {
    value = pool.values[1];
  } else if (setting_ == Setting::all_distinct || new_url) {
    value = pool.make(pool.values.size() + records_);
  } else {
    value = random_.skewed(pool.values);
  }
}

// Applies the settings that change how free text looks.
void Traffic::restyle(std::string& value, std::size_t short_size) {
  constexpr std::array foreign = {"/größe", "/日本語のページ", "/привет", "/café-🙂", "/مرحبا"};
  constexpr std::array escaped = {R"("quoted")", R"(\dir\file)", "\t\"", R"(\"\\)"};
  if (setting_ == Setting::short_lines && value.size() > short_size) {
    value.resize(short_size);
  } else if (setting_ == Setting::long_lines) {
    // The same value grows the same tail, so there are no more keys than otherwise.
    const std::string part = "/" + value;
    while (value.size() < 1500) value += part;
  } else if (setting_ == Setting::non_ascii) {
    value += foreign[value.size() % foreign.size()];
  } else if (setting_ == Setting::escapes) {
    for (int count = 0; count < 3; ++count) value += escaped[value.size() % escaped.size()];
  }
}

const Request& Traffic::next_request() {
  Request& request = request_;
  request.milliseconds = random_.around(random_.percent(2) ? 900 : 45);
  request.start = tick(request.milliseconds);
  draw(clients_, request.client);
  request.method = random_method(random_);
  draw(urls_, request.url);
  request.protocol = random_.percent(60) ? "HTTP/1.1" : "HTTP/2.0";
  request.status = random_status(random_);
  request.bytes = request.status == 304 ? 0 : random_.around(request.status < 300 ? 9000 : 400);
  request.upstream = fmt::format("10.0.3.{}:8080", random_.between(1, 8));

  request.referrer = "-";
  if (setting_ != Setting::short_lines && random_.percent(72)) {
    draw(referrers_, request.referrer);
    restyle(request.referrer, 0);
  }
  if (random_.percent(2)) {
    request.agent = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";
  } else if (random_.percent(3)) {
    request.agent = random_robot(random_);
  } else {
    draw(browsers_, request.agent);
  }
  restyle(request.url, 6);
  restyle(request.agent, 4);
  return request;
}

const Event& Traffic::next_event() {
  constexpr std::array processes = {"systemd", "sshd",    "postfix/smtpd", "CRON",     "dockerd",
                                    "nginx",   "kubelet", "dhclient",      "postgres", "sudo",
                                    "named",   "chronyd", "containerd",    "dovecot",  "haveged"};
  Event& event = event_;
  event.time = tick(0);
  draw(clients_, event.client);
  draw(domains_, event.domain);
  const bool alike = setting_ == Setting::one_key;
  const std::uint64_t host = alike ? 0 : random_.zipf(40);
  const std::uint64_t process = alike ? 0 : random_.zipf(processes.size());
  event.host = fmt::format("web{:02}", host + 1);
  event.process = processes[process];
  // A daemon keeps its pid; a program that is started for each job does not.
  const bool forks = process % 4 == 1 || process == 3;
  event.pid = forks ? random_.between(1000, 32767) : 1 + process * (host + 211);
  event.severity = alike ? 0 : random_severity(random_);
  event.message = alike ? "Heartbeat sent" : random_message(random_);
  if (setting_ == Setting::all_distinct) {
    event.host = fmt::format("web{}", records_);
    event.process += fmt::format("-{}", records_);
  }
  restyle(event.message, 6);
  return event;
}

}  // namespace generator
