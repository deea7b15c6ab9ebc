// The internal functions that `patterns`, `compare` and `why` use.
#include "logcrunch/expr/analysis_functions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <initializer_list>
#include <ranges>
#include <vector>

#include "logcrunch/aggregate/time_span.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/format/keyed.h"

namespace logcrunch {
namespace {

Node& build_optional_field(const Call& call) {
  std::vector<FieldUse>& uses = call.compiler.requirements.uses;
  const std::size_t use_count = uses.size();
  Node& node = call.compiler.compile_value(make_field(call.literal_text(0)));
  uses.resize(use_count);
  return node;
}

// Divides each power of ten into bands that start at `mantissas`, in hundredths. Each is at least
// 17/16 of the previous one.
class BandScale {
 public:
  explicit BandScale(std::initializer_list<int> mantissas) {
    for (Number scale = 1; scale < whole(INT64_MAX); scale *= 10)
      starts_.append_range(mantissas |
                           std::views::transform([&](int each) { return each * scale; }));
    for (std::size_t key = 0; key < candidates_.size(); ++key) {
      const std::size_t shift = std::max(key / 16, 1UZ) - 1;
      const std::size_t band = find_band(Number{key - 16 * shift} << shift);
      const std::size_t next_band = starts_[band + 1] <= UINT64_MAX ? band + 1 : band;
      candidates_[key] = {static_cast<std::uint64_t>(starts_[band]),
                          static_cast<std::uint64_t>(starts_[next_band])};
    }
  }

  // A value below zero, as a missing one is, gives a missing one.
  [[nodiscard]] Cell round_down(Cell value) const {
    if (value.high() != 0) [[unlikely]] {
      return value.number() < 0 ? Cell() : Cell(starts_[find_band(value.number())]);
    }
    const std::uint64_t low = value.low();
    const auto shift = static_cast<std::size_t>(std::bit_width(low | 16) - 5);
    const Candidates& candidates = candidates_[16 * shift + (low >> shift)];
    return Cell(Number{candidates[static_cast<std::size_t>(low >= candidates[1])]});
  }

 private:
  [[nodiscard]] std::size_t find_band(Number value) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, value) - starts_.begin() - 1);
  }

  std::vector<Number> starts_{0, 1, 2, 5, 10, 20, 50};  // In billionths.
  // By the bit width and the five leading bits of a 64-bit number, the starts of the two bands that
  // it may be in.
  using Candidates = std::array<std::uint64_t, 2>;
  std::array<Candidates, 16UZ * 61> candidates_{};
};

const BandScale& get_coarse_scale() {
  static const BandScale scale{100, 200, 500};
  return scale;
}

const BandScale& get_fine_scale() {
  static const BandScale scale{100, 112, 125, 140, 160, 180, 200, 224, 250, 280,
                               315, 355, 400, 450, 500, 560, 630, 710, 800, 900};
  return scale;
}

template <const BandScale& (*GetScale)()>
Node& build_band(const Call& call) {
  Node& input = call.number(0);
  Node& node = call.compiler.make_computed(
      Type::number, [&scale = GetScale(), &input](const Selection& rows, Column& out) {
        const Column& cells = input.evaluate(rows);
        for (const std::size_t row : rows) out[row] = scale.round_down(cells[row]);
      });
  node.source_column = input.source_column;
  return node;
}

Node& build_automatic_bucket(const Call& call) {
  const Zone& zone = call.compiler.evaluation.zone;
  const auto get_start = [&zone, span = TimeSpan{.is_fine = true},
                          buckets = Buckets(zone, unit)](Cell cell) mutable {
    const Number time = cell.number();
    if (!span.first || time < *span.first || time > span.last) {
      span.add_span({time, time});
      if (const Number width = span.get_bucket_width(); width != buckets.width())
        buckets = Buckets(zone, width);
    }
    return Cell(buckets.start(time));
  };
  return call.compiler.make_map(Type::number, get_start, call.number(0));
}

Node& build_error_test(const Call& call) {
  return call.compiler.compile_condition(
      make_call("or", {make_call("=", {make_field("status"), make_bare_word("5xx")}),
                       make_call(">=", {make_field("level"), make_bare_word("error")})}));
}

void expand_pairs(Cell pairs, std::vector<Cell>& cells) {
  for (const char* position = pairs.data(); position < pairs.end(); position = cells.back().end()) {
    std::uint32_t size = 0;
    std::memcpy(&size, position, sizeof size);
    cells.emplace_back(position + sizeof size, size);
  }
}

// Compiling the arguments has requested their keys, which excludes them from the pairs.
Node& build_other_pairs(const Call& call) {
  Node& pairs =
      call.compiler.compile_value({Expr::Form::own_field, std::string(other_pairs_request)});
  call.compiler.requirements.uses.pop_back();
  Node& node = call.compiler.make_borrowed(
      Type::text,
      [&pairs](const Selection& rows) -> const Column& { return pairs.evaluate(rows); });
  node.expand = expand_pairs;
  return node;
}

Node& build_pair_key(const Call& call) {
  const auto get_key = [&compiler = call.compiler](Cell pair) {
    return compiler.get_scratch().keep(
        quoted_name(std::string(pair.text().substr(0, pair.text().find('\0')))));
  };
  return call.compiler.make_map(Type::text, get_key, call.text(0));
}

Node& build_pair_value(const Call& call) {
  const auto get_value = [](Cell pair) {
    return Cell(pair.text().substr(pair.text().find('\0') + 1));
  };
  return call.compiler.make_map(Type::text, get_value, call.text(0));
}

constexpr auto table = std::to_array<Function>({
    {"optional_field", 1, 1, build_optional_field},
    {"band", 1, 1, build_band<get_coarse_scale>},
    {"fine_band", 1, 1, build_band<get_fine_scale>},
    {"automatic_bucket", 1, 1, build_automatic_bucket},
    {"is_error", 0, 0, build_error_test},
    {"other_pairs", 0, SIZE_MAX, build_other_pairs},
    {"pair_key", 1, 1, build_pair_key},
    {"pair_value", 1, 1, build_pair_value},
});

}  // namespace

Number round_down_to_band(Number value) {
  return get_coarse_scale().round_down(Cell(value)).number();
}

std::span<const Function> analysis_functions() { return table; }

}  // namespace logcrunch
