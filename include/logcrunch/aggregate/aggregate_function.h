// The states that aggregates keep for each group. A state starts as zeros, and none depends on the
// order of its values, so workers, spilled tables and partials can be merged in any order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/aggregate/key_table.h"
#include "logcrunch/aggregate/value_counts.h"

namespace logcrunch {

class SpillFile;
class Zone;

using Columns = std::span<const Column* const>;

// Aggregates with the same state and arguments share one, as p50(x) and p99(x) do.
enum class StateKind : std::uint8_t {
  trues,
  sum,
  moments,
  least,
  greatest,
  values,
  quantiles,
  argmin,
  argmax,
  visitor_activity,
  bucket_counts,
};

class AggregateFunction {
 public:
  // Appends the next slice of a state to its argument. Returns whether another slice follows.
  using SliceWriter = std::move_only_function<bool(std::string&)>;

  virtual ~AggregateFunction() = default;

  // Returns a multiple of eight.
  [[nodiscard]] virtual std::size_t get_state_size() const = 0;

  // The state of a row is at states[row] + offset. `arguments` may have missing values.
  virtual void update_states(const States& states, std::size_t offset, Columns arguments,
                             const Selection& rows, ValuePool& pool) const = 0;
  // Adds all of `rows` to one state. Returns false if update_states() must do it.
  virtual bool fold_rows(char* /*state*/, Columns /*arguments*/, const Selection& /*rows*/) const {
    return false;
  }
  // The caller then zeroes `source`.
  virtual void merge_states(char* target, char* source, ValuePool& pool) const = 0;

  // The text form, for partials. A large state has several slices, each of which can be read alone.
  // Appends the first to `out`, and returns a writer if there are more.
  virtual SliceWriter write_slice(const char* state, std::string& out) const = 0;
  // Merges `slice` into `state`. Returns false if it is invalid.
  virtual bool read_slice(std::string_view slice, char* state, ValuePool& pool) const = 0;

  // The binary form, valid within this process. Bulk data goes to `file`, and `out` refers to it.
  virtual void spill_state(const char* state, std::string& out, SpillFile& file) const = 0;
  // Merges the padded binary form at `input` into `state`, and advances `input` past it.
  virtual void load_state(const char*& input, char* state, ValuePool& pool) const = 0;
};

std::unique_ptr<AggregateFunction> make_aggregate_function(StateKind kind,
                                                           std::span<const Type> argument_types);

// What turns a state into a result, besides the state.
struct FinishContext {
  Number parameter;  // The percentage, duration or limit of the call; 0 without one.
  Type value_type;   // Of the first argument.
  const Zone& zone;
  Arena& scratch;              // For the text of the result.
  bool encodes_lists = false;  // A list is returned in the encoding of core/list.h.
};

struct Aggregate {
  enum class Signature : std::uint8_t {
    condition,
    number,           // Or a time.
    value,            // Of any type.
    values,           // One or more.
    value_at_time,    // The second argument is the field `time`, and is implicit.
    value_at_number,  // The second argument is a number or a time.
    duration,         // A constant. The state's argument is the field `time`.
    value_and_limit,  // The limit is an optional constant.
  };
  enum class Result : std::uint8_t { number, number_or_time, value, list };

  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  Signature signature;
  StateKind state;
  Result result;
  Cell (*finish)(const char* state, const FinishContext& context);
};

std::span<const Aggregate> aggregates();

struct NamedAggregate {
  const Aggregate* aggregate;
  Number parameter;  // The percentage of "p99.9" and "median"; otherwise 0.
};
std::optional<NamedAggregate> find_aggregate(std::string_view name);

// Returns the rows for which `values` is not missing.
inline Selection select_present_rows(const Column& values, const Selection& rows) {
  Selection present;
  present.select(rows, [&](std::size_t row) { return !values[row].missing(); });
  return present;
}

}  // namespace logcrunch
