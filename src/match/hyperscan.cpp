#include "logcrunch/match/hyperscan.h"

#include <hs.h>

#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include "logcrunch/core/error.h"

namespace logcrunch {

namespace {

// For this processor, or else for `platform`. Null if an expression is rejected.
hs_database* compiled(std::span<const HyperscanExpression> expressions,
                      const hs_platform_info* platform) {
  if (hs_valid_platform() != HS_SUCCESS) return nullptr;
  std::vector<const char*> texts;
  std::vector<unsigned> flags;
  std::vector<unsigned> ids;  // Distinct: with a shared one, 20,000 literals take minutes.
  for (const HyperscanExpression& expression : expressions) {
    ids.push_back(static_cast<unsigned>(texts.size()));
    texts.push_back(expression.text.c_str());
    flags.push_back(HS_FLAG_MULTILINE | HS_FLAG_ALLOWEMPTY |
                    (expression.ignore_case ? HS_FLAG_CASELESS : 0));
  }
  hs_database* database = nullptr;
  hs_compile_error* error = nullptr;
  if (hs_compile_multi(texts.data(), flags.data(), ids.data(), static_cast<unsigned>(texts.size()),
                       HS_MODE_BLOCK, platform, &database, &error) != HS_SUCCESS) {
    hs_free_compile_error(error);
  }
  return database;
}

}  // namespace

HyperscanDatabase::HyperscanDatabase(hs_database* database)
    : database_(database, hs_free_database) {}

std::optional<HyperscanDatabase> HyperscanDatabase::compile(
    std::span<const HyperscanExpression> expressions) {
  hs_database* database = compiled(expressions, nullptr);
  return database == nullptr ? std::nullopt : std::optional(HyperscanDatabase(database));
}

std::string HyperscanDatabase::precompile(std::span<const HyperscanExpression> expressions) {
  const hs_platform_info plainest{};
  const HyperscanDatabase made(compiled(expressions, &plainest));
  char* bytes = nullptr;
  std::size_t size = 0;
  if (hs_serialize_database(made.database_.get(), &bytes, &size) != HS_SUCCESS) return {};
  const std::unique_ptr<char, void (*)(void*)> owner(bytes, std::free);
  return {bytes, size};
}

std::optional<HyperscanDatabase> HyperscanDatabase::load(std::string_view bytes) {
  hs_database* database = nullptr;
  if (hs_valid_platform() != HS_SUCCESS ||
      hs_deserialize_database(bytes.data(), bytes.size(), &database) != HS_SUCCESS)
    return std::nullopt;
  return HyperscanDatabase(database);
}

HyperscanScanner::HyperscanScanner(HyperscanDatabase database)
    : database_(std::move(database)), scratch_(nullptr, hs_free_scratch) {
  hs_scratch* scratch = nullptr;
  if (hs_alloc_scratch(database_.database_.get(), &scratch) != HS_SUCCESS) throw std::bad_alloc();
  scratch_.reset(scratch);
}

bool HyperscanScanner::scan(std::string_view text, Callback callback, void* context) {
  const hs_error_t result =
      hs_scan(database_.database_.get(), text.empty() ? "" : text.data(),
              static_cast<unsigned>(text.size()), 0, scratch_.get(), callback, context);
  if (result != HS_SUCCESS && result != HS_SCAN_TERMINATED) {
    throw Error("Hyperscan failed with error " + std::to_string(result));
  }
  return result == HS_SUCCESS;
}

}  // namespace logcrunch
