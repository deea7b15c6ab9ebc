// One fault changes every field that is correlated with it. This keeps the field that accounts for
// it best, and drops the changes that only restate another.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>

#include "logcrunch/commands/compare/changes.h"

namespace logcrunch {
namespace {

using Changes = std::vector<Change>;

constexpr std::size_t max_cause_count = 5;
// Episodes whose starts are this many buckets apart began together.
constexpr std::size_t onset_tolerance = 2;
// Values with more of the traffic than this are the traffic, unless they began at different times.
constexpr double max_cause_fraction = 0.7;

bool is_rate_change(const Change& change) { return change.kind <= ChangeKind::volume; }

bool overlaps(const Change& left, const Change& right) {
  return left.episode.range.begin <= right.episode.range.end + onset_tolerance &&
         right.episode.range.begin <= left.episode.range.end + onset_tolerance;
}

bool begins_together(const Change& left, const Change& right) {
  const auto [earlier, later] = std::minmax(left.episode.range.begin, right.episode.range.begin);
  const std::size_t size = std::min(left.episode.range.size(), right.episode.range.size());
  return later - earlier <= onset_tolerance + size / 10;
}

// A recovery matters less than a fault. Volume by value only explains an overall change, and one
// client's errors alone are that client's affair.
double get_importance(const Change& change) {
  if (!change.is_overall() &&
      (change.kind == ChangeKind::volume || change.segment->field == "client"))
    return 0;
  const bool is_recovery = change.kind < ChangeKind::volume && !change.episode.is_rise;
  return change.episode.score * (is_recovery ? 0.1 : 1);
}

double sum_changes(const Changes& changes, auto projection) {
  return std::ranges::fold_left(changes | std::views::transform(projection), 0.0, std::plus());
}

double sum_deviance(const Changes& changes) {
  return sum_changes(changes, [](const Change& change) { return change.episode.deviance; });
}

// Values account for a change if they have most of its excess in much less of the traffic, or if
// they began at different times. Splitting by an unrelated field leaves the deviance as it was.
bool accounts_for(const Changes& values, const Change& overall) {
  const double explained = std::min(sum_changes(values, &Change::excess) / overall.excess, 1.0);
  if (explained >= 0.5 &&
      sum_changes(values, &Change::record_fraction) <= max_cause_fraction * explained)
    return true;
  const auto [first, last] =
      std::ranges::minmax(values | std::views::transform([](const Change& value) {
                            return value.episode.range.begin;
                          }));
  return last - first > onset_tolerance &&
         sum_deviance(values) >= overall.episode.deviance + 8 * static_cast<double>(values.size());
}

// Returns whether the changes of `files` are those of `values` under another name. A value that
// only one program writes, such as its version, says less than that program's file.
bool is_named_better_by(const Changes& values, const Changes& files) {
  constexpr auto source_fields =
      std::to_array<std::string_view>({"service", "container", "unit", "process", "vhost", "host"});
  if (values.empty() || values.size() != files.size() ||
      std::ranges::contains(source_fields, values.front().segment->field))
    return false;
  const double fraction = sum_changes(values, &Change::record_fraction);
  return std::abs(sum_changes(files, &Change::record_fraction) - fraction) <= 0.02 * fraction &&
         sum_deviance(files) >= 0.8 * sum_deviance(values);
}

// Returns the changes of the field that has the most deviance in the least traffic and the fewest
// values, earliest first.
// `candidates` are grouped by field. `overall` may be null.
Changes choose_field(const Changes& candidates, const Change* overall) {
  Changes best;
  Changes files;
  double best_merit = 0;
  const auto has_same_field = [](const Change& left, const Change& right) {
    return left.segment->field == right.segment->field;
  };
  for (const auto chunk : candidates | std::views::chunk_by(has_same_field)) {
    Changes values(std::from_range, chunk);
    const double fraction = std::clamp(sum_changes(values, &Change::record_fraction), 0.01, 1.0);
    // A file only stands for the services in it.
    const bool is_file = values.front().segment->field == "file";
    if (is_file) files = values;
    const double weight = is_file ? 0.8 : 1;
    const double merit = weight * sum_deviance(values) * std::log(1.5 / fraction) /
                         std::pow(static_cast<double>(values.size()), 0.15);
    // The margin keeps the earlier of two equivalent fields.
    if (merit <= best_merit * 1.02 || (overall != nullptr && !accounts_for(values, *overall)))
      continue;
    best = std::move(values);
    best_merit = merit;
  }
  if (is_named_better_by(best, files)) best = std::move(files);
  std::ranges::stable_sort(best, std::greater(),
                           [](auto& change) { return change.episode.deviance; });
  if (best.size() > max_cause_count) best.resize(max_cause_count);
  std::ranges::stable_sort(best, {}, [](const Change& change) { return change.since.number(); });
  return best;
}

// Returns the overall change of `kind`, if any, and then its causes.
Changes select_rate_changes(const Changes& changes, ChangeKind kind) {
  Changes candidates;
  std::ranges::copy_if(changes, std::back_inserter(candidates),
                       [&](auto& change) { return change.kind == kind; });
  if (candidates.empty()) return {};
  if (!candidates.front().is_overall()) {
    const Change largest = *std::ranges::max_element(candidates, {}, get_importance);
    std::erase_if(candidates, [&](const Change& change) {
      return get_importance(change) == 0 || change.episode.is_rise != largest.episode.is_rise;
    });
    return choose_field(candidates, nullptr);
  }
  Changes rows{candidates.front()};
  std::erase_if(candidates, [&](const Change& change) {
    return change.is_overall() || change.episode.is_rise != rows[0].episode.is_rise ||
           !overlaps(change, rows[0]);
  });
  rows.append_range(choose_field(candidates, rows.data()));
  return rows;
}

// Returns whether the change of share `change` follows from the row `shown`.
bool is_restated_by(const Change& change, const Change& shown) {
  if (!overlaps(change, shown)) return false;
  const Segment& segment = *change.segment;
  const bool has_same_direction = change.episode.is_rise == shown.episode.is_rise;
  if (shown.kind == ChangeKind::errors) {
    // The messages of the errors are news; their status and level, and the lost successes, are not.
    if (segment.is_pattern) return !has_same_direction && change.excess <= 1.5 * shown.excess;
    return &segment != shown.segment && change.excess <= 1.5 * shown.excess &&
           begins_together(change, shown);
  }
  if (shown.kind == ChangeKind::latency || shown.segment->is_pattern) return false;
  if (segment.is_pattern) {
    return change.kind != ChangeKind::added && has_same_direction && !shown.is_overall() &&
           change.excess <= 1.5 * shown.excess;
  }
  return shown.kind == ChangeKind::volume && has_same_direction;
}

// Returns groups of changes of share by value. Those that began together are one group, with the
// values of one field. A value that rose is shown, not the one that it replaced.
std::vector<Changes> select_value_changes(Changes candidates) {
  std::vector<Changes> groups;
  while (!candidates.empty()) {
    const Change largest = *std::ranges::max_element(candidates, {}, get_importance);
    const auto rest = std::ranges::stable_partition(
        candidates, [&](const Change& change) { return !begins_together(change, largest); });
    Changes simultaneous(std::from_range, rest);
    candidates.erase(rest.begin(), rest.end());
    const auto is_rise = [](const Change& change) { return change.episode.is_rise; };
    if (std::ranges::any_of(simultaneous, is_rise))
      std::erase_if(simultaneous, std::not_fn(is_rise));
    groups.push_back(choose_field(simultaneous, nullptr));
  }
  return groups;
}

std::vector<Changes> group_changes(const Changes& changes) {
  std::vector<Changes> groups;
  for (const ChangeKind kind : {ChangeKind::errors, ChangeKind::latency, ChangeKind::volume})
    groups.push_back(select_rate_changes(changes, kind));
  const auto list_unexplained = [&](bool is_pattern) {
    Changes unexplained;
    std::ranges::copy_if(changes, std::back_inserter(unexplained), [&](const Change& change) {
      return !is_rate_change(change) && change.segment->is_pattern == is_pattern &&
             std::ranges::none_of(groups | std::views::join, [&](const Change& shown) {
               return is_restated_by(change, shown);
             });
    });
    return unexplained;
  };
  groups.append_range(select_value_changes(list_unexplained(false)));
  for (const Change& change : list_unexplained(true)) groups.push_back({change});
  std::erase_if(groups, [](const Changes& group) { return group.empty(); });
  return groups;
}

}  // namespace

ChangeReport select_changes(Changes changes, const ComparisonTimeline& timeline) {
  ChangeReport report;
  const auto largest = std::ranges::max_element(changes, {}, get_importance);
  if (largest == changes.end() || get_importance(*largest) == 0) return report;
  if (timeline.get_search_space().target_begin == 0) {
    report.largest_change_time = largest->since;
    std::erase_if(
        changes, [largest = *largest](const Change& change) { return !overlaps(change, largest); });
  }
  std::vector<Changes> groups = group_changes(changes);
  std::ranges::stable_sort(groups, {}, [](const Changes& group) {
    const Change& earliest = *std::ranges::min_element(
        group, {}, [](const Change& change) { return change.episode.range.begin; });
    // The start of a fall is uncertain, since the last record may come long before it.
    const bool is_silence = !is_rate_change(earliest) && !earliest.episode.is_rise;
    return std::tuple(is_silence, earliest.episode.range.begin, earliest.kind,
                      -earliest.episode.score);
  });
  report.changes.assign_range(groups | std::views::join);
  return report;
}

}  // namespace logcrunch
