// JSON lines whose shape varies from record to record.
#include <utility>
#include <vector>

#include "formats.h"

namespace generator {
namespace {

// Three levels of objects. Optional members and arrays of varying length give hundreds of shapes.
void write_nested_json(Traffic& traffic, std::string& out) {
  constexpr std::array tags = {"web", "edge", "canary", "eu-west", "beta"};
  const Request& request = traffic.next_request();
  Random& random = traffic.random();
  put(out, R"({{"@timestamp":"{}","client":{{"ip":"{}")", iso_time(request.start), request.client);
  if (random.percent(60)) {
    const std::uint64_t latitude = random.below(90);
    put(out, R"(,"geo":{{"lat":{}.5,"lon":{}.25}})", latitude, random.below(180));
  }
  put(out, R"(}},"http":{{"request":{{"method":"{}","url":"{}")", request.method,
      backslashed(request.url));
  if (request.referrer != "-") put(out, R"(,"referrer":"{}")", backslashed(request.referrer));
  put(out, R"(}},"response":{{"status":{},"bytes":{})", request.status, request.bytes);
  if (random.percent(30)) out += R"(,"cached":true)";
  out += R"(}},"tags":[)";
  for (std::uint64_t index = 0, count = random.below(5); index < count; ++index)
    put(out, R"({}"{}")", index == 0 ? "" : ",", random.any(tags));
  out += R"(],"spans":[)";
  for (std::uint64_t index = 0, count = random.below(4); index < count; ++index)
    put(out, R"({}{{"name":"db","ms":{}}})", index == 0 ? "" : ",", random.around(20));
  put(out, R"(],"user_agent":{{"original":"{}"}}}})", backslashed(request.agent));
  out += '\n';
}

// 100 members in random order, as a logger that iterates over a hash table writes them.
void write_wide_json(Traffic& traffic, std::string& out) {
  constexpr std::size_t member_count = 100;
  const Request& request = traffic.next_request();
  Random& random = traffic.random();
  std::vector<std::string> members = {fmt::format(R"("time":"{}")", iso_time(request.start)),
                                      fmt::format(R"("uri":"{}")", backslashed(request.url)),
                                      fmt::format(R"("bytes":{})", request.bytes)};
  for (std::size_t index = members.size(); index < member_count; ++index) {
    const char* quote = index % 2 == 0 ? "" : "\"";
    members.push_back(
        fmt::format(FMT_COMPILE(R"("field_{}":{}{}{})"), index, quote, random.around(500), quote));
  }
  for (std::size_t index = 0; index < member_count; ++index) {
    std::swap(members[index], members[random.between(index, member_count - 1)]);
    out.append(index == 0 ? "{" : ",").append(members[index]);
  }
  out += "}\n";
}

// A message that holds another JSON object, a Windows path and \u escapes.
void write_escaped_json(Traffic& traffic, std::string& out) {
  const Request& request = traffic.next_request();
  const std::string body = fmt::format(
      R"({{"client":"{}","agent":"{}","path":"C:\\inetpub\\logs\\{}","headers":["a","b","c"]}})",
      request.client, backslashed(request.agent), request.status);
  put(out, R"({{"time":"{}","message":"caf\u00e9 \u003c{}\u003e\n\t{}","uri":")",
      iso_time(request.start), request.method, backslashed(body));
  for (const char byte : backslashed(request.url)) out.append(byte == '/' ? "\\" : "") += byte;
  put(out, "\",\"bytes\":{}}}\n", request.bytes);
}

}  // namespace

std::span<const Format> get_json_formats() {
  static constexpr std::array formats = {Format{"json-nested", write_nested_json},
                                         Format{"json-wide", write_wide_json},
                                         Format{"json-escaped", write_escaped_json}};
  return formats;
}

}  // namespace generator
