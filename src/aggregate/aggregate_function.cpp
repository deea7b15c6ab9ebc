#include "logcrunch/aggregate/aggregate_function.h"

#include <type_traits>

#include "logcrunch/aggregate/arg_extreme.h"
#include "logcrunch/aggregate/binary_codec.h"
#include "logcrunch/aggregate/bucket_counts.h"
#include "logcrunch/aggregate/states.h"
#include "logcrunch/aggregate/value_state.h"
#include "logcrunch/aggregate/visitor_activity.h"
#include "logcrunch/core/calendar.h"
#include "logcrunch/core/columns.h"

namespace logcrunch {
namespace {

using namespace states;

// For a state of one argument that refers to no other memory.
template <class State>
class FixedSizeFunction : public AggregateFunction {
 public:
  [[nodiscard]] std::size_t get_state_size() const override { return sizeof(State); }
  void update_states(const States& states, std::size_t offset, Columns arguments,
                     const Selection& rows, ValuePool& /*pool*/) const override {
    const Column& values = *arguments[0];
    for (const std::size_t row : select_contributing_rows(values, rows))
      as<State>(states[row] + offset).merge(State::of(values[row]));
  }
  bool fold_rows(char* state, Columns arguments, const Selection& rows) const override {
    // In registers, no row waits for the store of the one before.
    as<State>(state) =
        fold_cells(*arguments[0], rows, as<State>(state), [](State& total, const Cell& value) {
          if (std::is_same_v<State, Trues> || !value.missing()) total.merge(State::of(value));
        });
    return true;
  }
  void merge_states(char* target, char* source, ValuePool& /*pool*/) const override {
    as<State>(target).merge(as<State>(source));
  }
  SliceWriter write_slice(const char* state, std::string& out) const override {
    out += as<State>(state).write();
    return {};
  }
  bool read_slice(std::string_view slice, char* state, ValuePool& /*pool*/) const override {
    State stored{};
    if (!stored.read(slice)) return false;
    as<State>(state).merge(stored);
    return true;
  }
  void spill_state(const char* state, std::string& out, SpillFile& /*file*/) const override {
    append_binary(out, as<State>(state));
  }
  void load_state(const char*& input, char* state, ValuePool& /*pool*/) const override {
    as<State>(state).merge(read_binary<State>(input));
  }

 private:
  static Selection select_contributing_rows(const Column& values, const Selection& rows) {
    if constexpr (!std::is_same_v<State, Trues>) return select_present_rows(values, rows);
    Selection true_rows = rows;
    sift(values, true_rows, [](const Cell& value) { return value.is_true(); });
    return true_rows;
  }
};

class SumFunction : public FixedSizeFunction<Sum> {
 public:
  // Nearly all values fit one word, and its halves can be added up apart, with no carry.
  bool fold_rows(char* state, Columns arguments, const Selection& rows) const override {
    const Column& values = *arguments[0];
    struct Halves {
      std::uint64_t lower = 0;
      std::uint64_t upper = 0;
      std::uint64_t beyond = 0;
      std::uint64_t count = 0;
    };
    const Halves sums = fold_cells(values, rows, Halves{}, [](Halves& total, const Cell& value) {
      const std::uint64_t kept = value.missing() ? 0 : ~std::uint64_t{0};
      total.lower += value.low() & kept & UINT32_MAX;
      total.upper += (value.low() & kept) >> 32;
      total.beyond |= value.high() & kept;
      total.count -= kept;
    });
    if (sums.beyond != 0) return FixedSizeFunction::fold_rows(state, arguments, rows);
    as<Sum>(state).merge({{(Number{sums.upper} << 32) + sums.lower, sums.count}});
    return true;
  }
};

// The least or greatest of values that may be times.
template <bool Greatest>
class ExtremeFunction : public FixedSizeFunction<Extreme<Greatest>> {
 public:
  explicit ExtremeFunction(Type type) : type_(type) {}

  bool fold_rows(char* state, Columns arguments, const Selection& rows) const override {
    const Column& values = *arguments[0];
    const auto [least, greatest] = extremes(values, rows);
    if (Cell(least).missing())
      return FixedSizeFunction<Extreme<Greatest>>::fold_rows(state, arguments, rows);
    as<Extreme<Greatest>>(state).merge({{Greatest ? greatest : least, rows.size()}});
    return true;
  }

  bool read_slice(std::string_view slice, char* state, ValuePool& pool) const override {
    return FixedSizeFunction<Extreme<Greatest>>::read_slice(slice, state, pool) &&
           (!holds_time(type_) || within_calendar(as<Tallied>(state).number));
  }

 private:
  Type type_;
};

}  // namespace

std::unique_ptr<AggregateFunction> make_aggregate_function(StateKind kind,
                                                           std::span<const Type> argument_types) {
  const Type type = argument_types[0];
  switch (kind) {
    case StateKind::trues: return std::make_unique<FixedSizeFunction<Trues>>();
    case StateKind::sum: return std::make_unique<SumFunction>();
    case StateKind::moments: return std::make_unique<FixedSizeFunction<Moments>>();
    case StateKind::least: return std::make_unique<ExtremeFunction<false>>(type);
    case StateKind::greatest: return std::make_unique<ExtremeFunction<true>>(type);
    case StateKind::values: return make_value_count_function(argument_types);
    case StateKind::quantiles: return make_quantile_function(type);
    case StateKind::visitor_activity: return make_visitor_activity_function();
    case StateKind::bucket_counts: return make_bucket_counts_function();
    case StateKind::argmin:
    case StateKind::argmax: break;
  }
  return make_arg_extreme_function(type, kind == StateKind::argmax);
}

}  // namespace logcrunch
