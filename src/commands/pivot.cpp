#include "logcrunch/commands/pivot.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "logcrunch/core/cell_order.h"
#include "logcrunch/core/text.h"
#include "logcrunch/core/unique_names.h"
#include "logcrunch/output/value.h"
#include "logcrunch/plan/column_scope.h"
#include "logcrunch/sort/ranked.h"

namespace logcrunch {
namespace {

constexpr std::size_t max_value_count = 10'000;
constexpr std::size_t max_cell_count = 50'000'000;

class Pivot {
 public:
  Pivot(const Table& groups, const AggregateStage& stage, const PivotOptions& options)
      : groups_(groups),
        stage_(stage),
        options_(options),
        key_count_(groups.key_count - 1),
        aggregate_count_(groups.headings.size() - groups.key_count),
        table_{.key_count = key_count_, .owners = groups.owners} {
    sort_groups();
    add_columns();
  }

  Table take_table() {
    std::vector<std::size_t> rows = sort_rows();
    const std::size_t row_count = rows.size();
    if (options_.row_limit != 0) rows.resize(std::min(row_count, options_.row_limit));
    table_.rows_left_out = row_count - rows.size();
    if (rows.size() * table_.headings.size() > max_cell_count) {
      throw Error(
          fmt::format("--pivot would give {} rows of {} columns, more than the limit of {} "
                      "cells; limit the rows with -n",
                      rows.size(), table_.headings.size(), max_cell_count));
    }
    for (const std::size_t row : rows) {
      for (std::size_t column = 0; column < table_.headings.size(); ++column)
        table_.cells.push_back(get_cell(row, column));
    }
    return std::move(table_);
  }

 private:
  using CellReader = std::function<Cell(std::size_t row)>;
  struct SortColumn {
    CellReader read_cell;
    Type type;
    bool descending;
  };

  [[nodiscard]] bool is_same_row(std::size_t left_group, std::size_t right_group) const {
    for (std::size_t column = 0; column < key_count_; ++column) {
      const Cell left = groups_.row(left_group)[column];
      const Cell right = groups_.row(right_group)[column];
      const Type type = holds_text(groups_.headings[column].type) ? Type::text : Type::number;
      if (compare(left, right, type) != 0) return false;
    }
    return true;
  }

  // The order of each key is that of is_less().
  void sort_groups() {
    std::vector<SortKey> keys;
    for (std::size_t column = 0; column < groups_.key_count; ++column) {
      const Type type = get_sort_type(groups_.headings[column].type);
      keys.push_back({column, type});
      if (holds_text(type)) keys.push_back({column, Type::text});
    }
    const Ordering ordering(std::move(keys));
    std::vector<Ranked> entries;
    entries.reserve(groups_.row_count());
    for (std::size_t group = 0; group < groups_.row_count(); ++group) {
      const Cell* const cells = &groups_.row(group)[0];
      entries.push_back({ordering.word(cells), group, cells});
    }
    const Ranking ranking(ordering, [](const void* cells, std::vector<Cell>& /*scratch*/) {
      return static_cast<const Cell*>(cells);
    });
    for (const Ranked& entry : ranking.sort(entries, entries.size(), 1)) {
      if (sorted_groups_.empty() || !is_same_row(sorted_groups_.back(), entry.arrival))
        row_starts_.push_back(sorted_groups_.size());
      sorted_groups_.push_back(entry.arrival);
    }
    row_starts_.push_back(sorted_groups_.size());
  }

  void add_columns() {
    const Heading& key = groups_.headings[key_count_];
    const auto is_before = [type = get_sort_type(key.type)](Cell left, Cell right) {
      return is_less(left, right, type);
    };
    std::map<Cell, std::size_t, decltype(is_before)> indexes(is_before);
    for (std::size_t group = 0; group < groups_.row_count(); ++group) {
      indexes[groups_.row(group)[key_count_]];
      if (indexes.size() <= max_value_count) continue;
      throw Error(
          fmt::format("--pivot {} has more than the limit of {} values; select fewer with -w",
                      printable(key.name), max_value_count));
    }
    UniqueNames names;
    for (const Heading& heading : std::span(groups_.headings).first(key_count_))
      table_.headings.push_back({names.add_name(heading.name), heading.type});
    for (std::size_t value_count = 0; auto& [value, index] : indexes) {
      index = value_count++;
      const std::string name = holds_text(key.type) && !value.missing()
                                   ? std::string(value.text())
                                   : value_text(Form::tsv, value, key.type, options_.zone);
      for (Heading heading : std::span(groups_.headings).subspan(groups_.key_count)) {
        heading.name = names.add_name(aggregate_count_ == 1 ? name : name + "_" + heading.name);
        heading.adds_up = false;
        table_.headings.push_back(std::move(heading));
      }
    }
    for (std::size_t group = 0; group < groups_.row_count(); ++group)
      value_indexes_.push_back(indexes[groups_.row(group)[key_count_]]);
  }

  [[nodiscard]] std::span<const std::size_t> get_groups(std::size_t row) const {
    return std::span(sorted_groups_).first(row_starts_[row + 1]).subspan(row_starts_[row]);
  }

  [[nodiscard]] Cell get_cell(std::size_t row, std::size_t column) const {
    if (column < key_count_) return groups_.row(get_groups(row).front())[column];
    const std::size_t value_index = (column - key_count_) / aggregate_count_;
    const std::size_t aggregate = (column - key_count_) % aggregate_count_;
    const std::span<const std::size_t> groups = get_groups(row);
    const auto found = std::ranges::lower_bound(
        groups, value_index, {}, [this](std::size_t group) { return value_indexes_[group]; });
    if (found != groups.end() && value_indexes_[*found] == value_index)
      return groups_.row(*found)[groups_.key_count + aggregate];
    const Expr& call = stage_.outputs[aggregate].expr;
    const bool is_count = groups_.headings[groups_.key_count + aggregate].adds_up ||
                          call.is_call("distinct") || call.is_call("sessions") ||
                          call.is_call("peak");
    return is_count ? count_cell(0) : Cell();
  }

  [[nodiscard]] Cell summarize_row(std::size_t row, std::size_t group_column) const {
    const Heading& heading = groups_.headings[group_column];
    Cell summary;
    for (const std::size_t group : get_groups(row)) {
      const Cell cell = groups_.row(group)[group_column];
      if (heading.adds_up && !summary.missing() && !cell.missing()) {
        summary = Cell(add(summary.number(), cell.number()));
      } else if (is_less(summary, cell, heading.type)) {
        summary = cell;
      }
    }
    return summary;
  }

  SortColumn make_summary_column(std::size_t group_column, std::optional<bool> descending) {
    return {[this, group_column](std::size_t row) { return summarize_row(row, group_column); },
            groups_.headings[group_column].type, descending.value_or(group_column > key_count_)};
  }

  // Returns nothing for a value that did not occur, by which all rows are equal.
  std::optional<SortColumn> resolve_sort_term(const SortTerm& term) {
    const Expr& expr = term.expr;
    std::vector<Term> terms = stage_.keys;
    terms.append_range(stage_.outputs);
    for (std::size_t column = 0; column < terms.size() && !expr.is_literal(); ++column) {
      const bool has_heading = expr.form != Expr::Form::call && terms[column].heading == expr.name;
      if (column != key_count_ && (has_heading || terms[column].expr.spelling() == expr.spelling()))
        return make_summary_column(column, term.descending);
    }
    const std::vector<Heading>& headings = table_.headings;
    auto column = static_cast<std::size_t>(std::ranges::find(headings, expr.name, &Heading::name) -
                                           headings.begin());
    if (column == headings.size() && expr.form == Expr::Form::number && expr.number >= unit)
      column = static_cast<std::size_t>(std::min<Number>(expr.number / unit - 1, column));
    if (column < headings.size()) {
      return SortColumn{[this, column](std::size_t row) { return get_cell(row, column); },
                        headings[column].type, term.descending.value_or(column >= key_count_)};
    }
    if (expr.is_literal() || expr.form == Expr::Form::own_field) return std::nullopt;
    throw expr.make_syntax_error(
        "with --pivot, --sort takes a key, an aggregate, or a value of the pivot key in quotes");
  }

  // Ties keep the order of the keys.
  std::vector<std::size_t> sort_rows() {
    std::vector<std::size_t> rows(std::from_range, std::views::iota(0UZ, row_starts_.size() - 1));
    std::vector<SortColumn> columns;
    for (const SortTerm& term : options_.sort_terms) {
      if (std::optional<SortColumn> column = resolve_sort_term(term))
        columns.push_back(std::move(*column));
    }
    if (options_.sort_terms.empty() && !options_.is_ordered_by_key)
      columns.push_back(make_summary_column(groups_.key_count, true));
    std::vector<Cell> cells(rows.size());
    for (const SortColumn& column : columns | std::views::reverse) {
      for (const std::size_t row : rows) cells[row] = column.read_cell(row);
      std::ranges::stable_sort(rows, [&](std::size_t left, std::size_t right) {
        const auto order = compare(cells[left], cells[right], get_sort_type(column.type));
        return column.descending ? order > 0 : order < 0;
      });
    }
    return rows;
  }

  const Table& groups_;
  const AggregateStage& stage_;
  const PivotOptions& options_;
  std::size_t key_count_;  // Without the pivot key.
  std::size_t aggregate_count_;
  Table table_;
  std::vector<std::size_t> row_starts_;     // Indexes in sorted_groups_, and then its size.
  std::vector<std::size_t> value_indexes_;  // By group: the rank of its pivot key.
  std::vector<std::size_t> sorted_groups_;  // In the order of their keys.
};

}  // namespace

Table pivot_table(const Table& groups, const AggregateStage& stage, const PivotOptions& options) {
  return Pivot(groups, stage, options).take_table();
}

}  // namespace logcrunch
