// Hyperscan in block mode, on bytes, with "^" and "$" at every line.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct hs_database;
struct hs_scratch;

namespace logcrunch {

struct HyperscanExpression {
  std::string text;
  bool ignore_case = false;
};

// Copies share the compiled code, and any thread may use it.
class HyperscanDatabase {
 public:
  // Nothing if Hyperscan rejects an expression, or cannot run on this processor.
  static std::optional<HyperscanDatabase> compile(std::span<const HyperscanExpression> expressions);

  // Bytes for any processor of this kind. Only the same version of the library can load them.
  static std::string precompile(std::span<const HyperscanExpression> expressions);
  static std::optional<HyperscanDatabase> load(std::string_view bytes);

 private:
  friend class HyperscanScanner;
  explicit HyperscanDatabase(hs_database* database);

  std::shared_ptr<hs_database> database_;
};

// Serves one thread.
class HyperscanScanner {
 public:
  explicit HyperscanScanner(HyperscanDatabase database);

  // Calls `on_match(expression, end)` for each place where a match ends, not always in order, until
  // it returns false. It must not throw. Returns whether the scan reached the end.
  template <class OnMatch>
  bool scan(std::string_view text, OnMatch on_match) {
    const Callback callback = [](unsigned expression, Offset, Offset end, unsigned,
                                 void* context) noexcept {
      return (*static_cast<OnMatch*>(context))(expression, static_cast<std::size_t>(end)) ? 0 : 1;
    };
    return scan(text, callback, &on_match);
  }

 private:
  using Offset = unsigned long long;
  using Callback = int (*)(unsigned, Offset, Offset, unsigned, void*);

  bool scan(std::string_view text, Callback callback, void* context);

  HyperscanDatabase database_;
  std::unique_ptr<hs_scratch, int (*)(hs_scratch*)> scratch_;
};

}  // namespace logcrunch
