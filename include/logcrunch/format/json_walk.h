// Visits the values of one JSON line. All of the line is validated, so whether it is a record does
// not depend on the requested keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "logcrunch/core/simd.h"
#include "logcrunch/format/key_filter.h"

namespace logcrunch {

// Returns the mask of those of 32 `bytes` that can occur in a number.
template <class Simd>
std::uint32_t find_number_bytes(const char* bytes) {
  return Simd::between(bytes, '0', '9') | Simd::between(bytes, '-', '.') | Simd::equal(bytes, '+') |
         Simd::either(bytes, 'e', 'E');
}

// The length of the number, true, false or null at `at`, which is padded; or 0. A number is checked
// only when it is used as one. NaN and Infinity, which Python and Jackson write, are accepted.
template <class Simd>
std::size_t json_atom_size(const char* at) {
  if (*at > '9') {
    const std::string_view word(at, 5);
    if (word == "false") return 5;
    if (word.starts_with("true") || word.starts_with("null")) return 4;
    if (word.starts_with("NaN")) return 3;
    return std::string_view(at, 8) == "Infinity" ? 8 : 0;
  }
  std::size_t size = 0;
  for (std::size_t run = 32; run == 32 && size < 128; size += run)
    run = first_bit(~find_number_bytes<Simd>(at + size));
  if (at[1] == 'I') [[unlikely]] {
    return std::string_view(at, 9) == "-Infinity" ? 9 : size;
  }
  return size;
}

struct JsonValue {
  enum class Form : std::uint8_t { scalar, object, array };
  Form form;
  // "request.headers.Host". An array of one scalar stands for that scalar. Empty for what is
  // inside any other array.
  std::string_view path;
  std::string_view text;  // As written in the line, with its quotes or brackets.
};

class JsonWalk {
 public:
  JsonWalk();
  ~JsonWalk();

  using Visitor = std::function<void(const JsonValue&)>;

  // False if `line`, which is padded, is not one object; some values may have been visited by then.
  // Scalars are visited in the order of the line, and a container after its contents. With a
  // `filter`, most values whose paths it lacks are skipped.
  bool walk(std::string_view line, const Visitor& visit, const KeyFilter* filter = nullptr);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace logcrunch
