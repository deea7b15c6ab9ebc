#include <algorithm>
#include <array>

#include "logcrunch/core/simd.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/address.h"
#include "logcrunch/enrich/bot.h"
#include "logcrunch/enrich/masks.h"
#include "logcrunch/enrich/urls.h"
#include "logcrunch/expr/functions.h"

namespace logcrunch {
namespace {

struct Request {
  Cell method;
  Cell url;
  Cell protocol;
};

// "RTSP/1.0", "HTTP/2"
bool is_protocol(std::string_view word) {
  const std::size_t slash = word.find('/');
  return slash >= 3 && slash < word.size() - 1 && !word.empty() &&
         std::ranges::all_of(word.substr(0, slash), is_upper) &&
         word.find_first_not_of("0123456789.", slash + 1) == std::string_view::npos;
}

// A request need not be three words: its target may hold spaces, and it may be junk.
template <class Simd>
Request split_request(Cell line) {
  const char* text = line.data();
  const std::size_t method =
      Simd::first(~(Simd::between(text, 'A', 'Z') | Simd::between(text, 'a', 'z') |
                    Simd::equal(text, '-') | Simd::equal(text, '_')));
  if (method == 0 || method + 1 >= line.size() || text[method] != ' ') return {};
  const std::string_view rest(text + method + 1, line.end());
  constexpr std::size_t usual = std::string_view(" HTTP/1.1").size();
  std::size_t space = rest.size() - usual;
  if (rest.size() <= usual || std::memcmp(rest.data() + space, " HTTP/", 6) != 0) [[unlikely]] {
    space = rest.rfind(' ');
    if (space == std::string_view::npos || !is_protocol(rest.substr(space + 1))) {
      return rest.starts_with('/') ? Request{{text, method}, Cell(rest), {}} : Request{};
    }
  }
  return {{text, method},
          Cell(text + method + 1, space),
          {rest.data() + space + 1, rest.size() - space - 1}};
}

template <Cell Request::* Part>
Node& request_part(const Call& call) {
  return scanned(call, []<class Simd>(Simd, Cell line) { return split_request<Simd>(line).*Part; });
}

Node& url_path(const Call& call) {
  return scanned(call, []<class Simd>(Simd, Cell url) {
    const char* begin = url.data();
    if (*begin != '/') [[unlikely]] {
      if (url.missing()) return url;
      begin += get_origin_length(url.text());
      // An absolute target without a path asks for "/".
      if (begin != url.data() && (begin == url.end() || *begin != '/'))
        return Cell(url.text().substr(url.text().find('/'), 1));
    }
    return Cell(std::string_view(begin, find_byte<Simd, 64>(begin, url.end(), '?')));
  });
}

Node& url_query(const Call& call) {
  return scanned(call, []<class Simd>(Simd, Cell url) {
    const char* mark = find_byte<Simd, 64>(url.data(), url.end(), '?');
    return mark == url.end() ? Cell() : Cell(std::string_view(mark + 1, url.end()));
  });
}

Node& with_query(const Call& call) {
  ExpressionCompiler& compiler = call.compiler;
  return compiler.make_computed(
      Type::text,
      [&compiler, &path = call.text(0), &query = call.text(1)](const Selection& rows, Column& out) {
        const Column& paths = path.evaluate(rows);
        const Column& queries = query.evaluate(rows);
        for (const std::size_t row : rows) {
          out[row] = is_unset(paths[row]) ? Cell() : paths[row];
          if (queries[row].size() == 0 || out[row].missing() || out[row].text().contains('?'))
            continue;
          out[row] = joined(paths[row], '?', queries[row], compiler.get_scratch());
        }
      });
}

// Appends `url` without its user information, query and fragment.
void append_redacted_url(std::string& out, std::string_view url) {
  constexpr auto npos = std::string_view::npos;
  const std::size_t scheme_end = cut_url(url, ';').find("//");
  const std::size_t authority_start = scheme_end == npos ? 0 : scheme_end + 2;
  out += url.substr(0, authority_start);
  url.remove_prefix(authority_start);
  const auto [host_and_port, is_ambiguous] = find_authority(url);
  url = is_ambiguous ? host_and_port.substr(0, host_and_port.rfind(':'))
                     : std::string_view(host_and_port.begin(), url.end());
  out += cut_url(url, ';');
}

// Redacts each URL within `text`.
void append_redacted_text(std::string& out, std::string_view text) {
  std::size_t scanned_size = 0;  // Keeps the search for user information linear.
  for (std::size_t start = 0; (start = text.find("://")) != std::string_view::npos;) {
    // An apostrophe ends a URL, except in its user information.
    const auto find_end = [&](std::size_t offset) {
      return std::min(text.find_first_of(" \t\n\"'", offset), text.size());
    };
    std::size_t end = find_end(start);
    if (text.substr(end).starts_with('\'') && end >= scanned_size) {
      scanned_size = std::min(text.find_first_of(" \t\n\"", end), text.size());
      const std::size_t host_start = start + 3;
      const Authority authority =
          find_authority(text.substr(host_start, scanned_size - host_start));
      end = find_end(static_cast<std::size_t>(authority.host_and_port.data() - text.data()));
    }
    scanned_size -= std::min(scanned_size, end);
    out += text.substr(0, start);
    append_redacted_url(out, text.substr(start, end - start));
    text.remove_prefix(end);
  }
  out += text;
}

template <void (*AppendRedacted)(std::string&, std::string_view)>
Node& redact_value(const Call& call) {
  return call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler, redacted = std::string()](Cell cell) mutable {
        redacted.clear();
        AppendRedacted(redacted, cell.text());
        return redacted.size() == cell.size() ? cell : compiler.get_scratch().keep(redacted);
      },
      call.text(0));
}

Node& decode(const Call& call) {
  return call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler](Cell cell) {
        return percent_decoded(cell.text(), false, compiler.get_scratch());
      },
      call.text(0));
}

Node& parameter(const Call& call) {
  return call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler](Cell url, Cell name) {
        return url_parameter(url.text(), name.text(), compiler.get_scratch());
      },
      call.text(0), call.text(1));
}

Node& domain(const Call& call) {
  Node& node = call.compiler.make_map(
      Type::text,
      [&compiler = call.compiler](Cell url) {
        const std::string_view host = url_host(url.text());
        return is_unset(Cell(host)) ? Cell() : lowered(host, compiler.get_scratch());
      },
      call.text(0));
  node.decided_by = &call.text(0);
  return node;
}

Node& in_domain(const Call& call) {
  std::string site = lower_ascii(url_host(Arena().keep(call.literal_text(1)).text()));
  site.erase(0, site.find_first_not_of("*."));
  if (site.empty())
    throw call.expr.arguments[1].make_syntax_error("expected a domain, such as example.com");
  return call.compiler.make_test(
      call.text(0), [site](Cell url) { return is_within(url_host(url.text()), site); });
}

Node& subnet(const Call& call) {
  const Number bits = call.literal_number(1);
  if (bits < 0 || bits > whole(128) || bits % unit != 0)
    throw call.expr.arguments[1].make_syntax_error("expected 0 to 128 bits");
  return call.compiler.make_memoized(
      call.text(0), [count = static_cast<int>(whole_part(bits))](Cell cell, Arena& arena) {
        const std::optional<Unsigned128> address = parse_address(cell.text());
        return address ? arena.keep(subnet_text(*address, count)) : Cell();
      });
}

Node& route(const Call& call) {
  Node& node = call.compiler.make_computed(
      Type::text,
      [&compiler = call.compiler, &path = call.text(0)](const Selection& rows, Column& out) {
        route_of(path.evaluate(rows), rows, out, compiler.get_scratch());
      });
  node.decided_by = &call.text(0);
  return node;
}

Node& bot_name(const Call& call) {
  return call.compiler.make_memoized(
      call.text(0), [detector = std::shared_ptr<BotDetector>()](Cell agent, Arena& arena) mutable {
        if (!detector) detector = std::make_shared<BotDetector>();
        const std::optional<std::string_view> name = detector->name(agent.text());
        return name ? arena.keep(*name) : Cell();
      });
}

Node& engine_name(const Call& call) {
  return call.compiler.make_memoized(call.text(0), [](Cell url, Arena&) {
    const SearchEngine* engine = find_search_engine(url.text());
    return engine == nullptr ? Cell() : Cell(engine->name);
  });
}

Node& engine_term(const Call& call) {
  Node& node = scanned(call, [&compiler = call.compiler]<class Simd>(Simd, Cell url) {
    // Most referrers have no parameter.
    if (find_byte<Simd, 64>(url.data(), url.end(), '=') == url.end()) return Cell();
    return search_term(url.text(), compiler.get_scratch());
  });
  node.decided_by = &call.text(0);
  return node;
}

constexpr auto table = std::to_array<Function>({
    {"decode", 1, 1, decode, "decode(x)", "with percent escapes undone"},
    {"param", 2, 2, parameter, "param(url, name)", "the decoded value of a query parameter"},
    {"domain", 1, 1, domain, "domain(url)", "the host, in lower case"},
    {"in_domain", 2, 2, in_domain, "in_domain(url, domain)",
     "whether the host is that domain or under it"},
    {"subnet", 2, 2, subnet, "subnet(ip, bits)", "the address's network, as 192.0.2.0/24"},
    {"request_method", 1, 1, request_part<&Request::method>},
    {"request_url", 1, 1, request_part<&Request::url>},
    {"request_protocol", 1, 1, request_part<&Request::protocol>},
    {"url_path", 1, 1, url_path},
    {"url_query", 1, 1, url_query},
    {"with_query", 2, 2, with_query},
    {"redact_url", 1, 1, redact_value<append_redacted_url>, "redact_url(url)",
     "without credentials, query and fragment"},
    {"redact_urls", 1, 1, redact_value<append_redacted_text>, "redact_urls(x)",
     "with redact_url applied to each URL in the text"},
    {"route_of", 1, 1, route},
    {"bot_name", 1, 1, bot_name},
    {"engine_name", 1, 1, engine_name},
    {"engine_term", 1, 1, engine_term},
});

}  // namespace

std::span<const Function> web_functions() { return table; }

}  // namespace logcrunch
