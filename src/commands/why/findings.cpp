#include "logcrunch/commands/why/findings.h"

#include <algorithm>
#include <cmath>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/commands/patterns/pattern_table.h"

namespace logcrunch {
namespace {

// The chance of any false finding in one field, shared among its values (Bonferroni). It is fixed,
// not divided by the number of fields, so that one field's findings never depend on the others.
constexpr double significance = 0.0002;
// A large log makes any difference significant, so a finding also needs one of these effects.
constexpr double min_share_ratio = 1.5;
constexpr double min_share_difference = 0.04;
constexpr std::size_t max_tested_values = 1'000;  // Of a field; those commonest in the selection.

Term make_sum_term(std::size_t column) {
  return make_term(make_call("sum", {make_column_reference(column)}));
}

FilterStage make_presence_filter(std::size_t column) {
  return {make_internal_call("is_present", {make_column_reference(column)})};
}

// Turns the rows of other pairs into rows of their own field and value.
AggregateStage make_pair_splitting_stage() {
  const Expr field = make_column_reference(0);
  const Expr value = make_column_reference(1);
  const auto choose_part = [&](const char* function, const Expr& column) {
    return make_term(make_call("if", {make_call("=", {field, make_text(other_pairs_field)}),
                                      make_internal_call(function, {value}), column}));
  };
  return {{choose_part("pair_key", field), choose_part("pair_value", value)},
          {make_sum_term(2), make_sum_term(3)}};
}

class FindingCollector {
 public:
  FindingCollector(const QueryResult& result, const Contingency& whole_log)
      : result_(result), whole_log_(whole_log) {}

  FindingList collect_findings(const CandidateFields& fields) && {
    excluded_ = fields.excluded;
    const FilterStage is_unnamed{make_call("=", {make_column_reference(0), make_text("")})};
    const Table stored = result_.read_table(own_fields_table, {is_unnamed});
    for (std::size_t row = 0; row < stored.row_count(); ++row)
      excluded_.emplace(stored.row(row)[1].text());
    list_.id_fields = excluded_;
    for (const std::string& field : fields.standard) {
      list_.id_fields.erase(field);
      const std::string table = get_table_name(field);
      if (excluded_.contains(field) || !result_.is_available(table)) continue;
      if (is_measure_field(field)) {
        test_measure(field, result_.read_table(table, {make_presence_filter(0)}));
      } else if (field == "template") {
        test_messages(result_.read_table(table, {make_presence_filter(0)}));
      } else {
        test_values(table, {}, field);
      }
    }
    test_values(own_fields_table, {make_pair_splitting_stage()}, "");
    std::ranges::stable_sort(list_.findings, {},
                             [](const Finding& finding) { return finding.counts.log_chance(); });
    return std::move(list_);
  }

 private:
  [[nodiscard]] Contingency make_counts(Cell inside, Cell all) const {
    return {count_in(inside), count_in(all), whole_log_.selection, whole_log_.records};
  }

  // Adds one of `test_count` candidates of a field, if it stands out and repeats no finding.
  bool add_if_significant(const Finding& candidate, std::size_t test_count) {
    const Contingency& counts = candidate.counts;
    const bool has_effect = counts.excess() >= min_share_difference ||
                            counts.inside_share() >= min_share_ratio * counts.outside_share();
    if (counts.inside == 0 || !has_effect ||
        counts.log_chance() > std::log(significance / static_cast<double>(test_count)))
      return false;
    const bool repeats = std::ranges::any_of(list_.findings, [&](const Finding& earlier) {
      return earlier.counts.inside == counts.inside && earlier.counts.holders == counts.holders &&
             earlier.field != candidate.field &&
             (are_related_fields(earlier.field, candidate.field) ||
              (earlier.value.missing() && candidate.value.missing()) ||
              (earlier.field == "client" && candidate.field == "host"));
    });
    if (!repeats) list_.findings.push_back(candidate);
    return !repeats;
  }

  // Tests the rows of `table_name` after `stages`: a value, its selected records and all its
  // records. If `table_field` is empty, a column with the field's name comes first.
  void test_values(const std::string& table_name, std::vector<Stage> stages,
                   const std::string& table_field) {
    const bool has_names = table_field.empty();
    const std::size_t first = has_names ? 1 : 0;
    stages.emplace_back(make_presence_filter(first));
    AggregateStage by_field{
        {}, {make_count_term(), make_sum_term(first + 1), make_sum_term(first + 2)}};
    if (has_names) by_field.keys.push_back(make_term(make_column_reference(0)));
    const SortStage sort{.prefers_time_order = false, .per_first_key = has_names};
    const auto read_rows = [&](std::vector<Stage> last_stages) {
      last_stages.insert_range(last_stages.begin(), stages);
      return result_.read_table(table_name, std::move(last_stages));
    };
    const Table totals = read_rows({by_field, sort});
    const auto scale = [](std::size_t column, std::uint64_t factor) {
      return make_call("*",
                       {make_column_reference(column), make_number(count_cell(factor).number())});
    };
    const FilterStage is_enriched{make_call(
        ">", {scale(first + 1, whole_log_.records), scale(first + 2, whole_log_.selection)})};
    // This cheaper test rejects most values.
    const FilterStage is_selected{
        make_call(">", {make_column_reference(first + 1), make_number(0)})};
    const Table values =
        read_rows({is_selected, is_enriched, sort, LimitStage{max_tested_values, has_names}});
    for (std::size_t field_row = 0, value_row = 0; field_row < totals.row_count(); ++field_row) {
      const std::span<const Cell> total = totals.row(field_row).subspan(first);
      if (total[1].missing()) continue;
      const std::string field =
          has_names ? std::string(totals.row(field_row)[0].text()) : table_field;
      const std::size_t value_count = count_in(total[0]);
      const bool is_id =
          has_names && !field.empty() && is_nearly_unique(count_in(total[2]), value_count);
      if (is_id) list_.id_fields.insert(field);
      const bool is_candidate = !field.empty() && !is_id && !excluded_.contains(field);
      // A record without the field may add no row, so the missing value has what the others leave.
      Contingency missing = whole_log_;
      missing.inside = whole_log_.selection - std::min(count_in(total[1]), whole_log_.selection);
      missing.holders = whole_log_.records - std::min(count_in(total[2]), whole_log_.records);
      if (is_candidate && missing.holders >= missing.inside)
        add_if_significant({field, Cell(), Type::loose, missing}, value_count + 1);
      const Type type = has_names ? Type::loose : values.headings[0].type;
      for (; value_row < values.row_count() &&
             (!has_names || values.row(value_row)[0].text() == field);
           ++value_row) {
        const std::span<const Cell> row = values.row(value_row).subspan(first);
        if (is_candidate)
          add_if_significant({field, row[0], type, make_counts(row[1], row[2]), values.owners},
                             value_count + 1);
      }
    }
  }

  // Tests the bound between bands, upper or lower, that separates the selection best.
  void test_measure(const std::string& field, const Table& bands) {
    Finding best{field, Cell(), Type::text, whole_log_};
    std::string best_text;
    for (std::size_t bound_row = 0; bound_row < bands.row_count(); ++bound_row) {
      const Cell bound = bands.row(bound_row)[0];
      for (const bool is_lower_bound : {true, false}) {
        Contingency counts = whole_log_;
        for (std::size_t index = 0; index < bands.row_count(); ++index) {
          const std::span<const Cell> row = bands.row(index);
          if ((row[0].number() >= bound.number()) != is_lower_bound) continue;
          counts.inside += count_in(row[1]);
          counts.holders += count_in(row[2]);
        }
        if (counts.inside == 0 ||
            (!best_text.empty() && counts.log_chance() >= best.counts.log_chance()))
          continue;
        best.counts = counts;
        best_text = (is_lower_bound ? ">=" : "<") + number_text(bound.number());
      }
    }
    Table storage;
    best.value = store_text(storage, std::move(best_text));
    best.owners = storage.owners;
    add_if_significant(best, 2 * bands.row_count());
  }

  // Tests each pattern, or its templates if one of them stands out more than the pattern does.
  void test_messages(const Table& templates) {
    const auto make_template_finding = [&](std::size_t index) {
      const std::span<const Cell> row = templates.row(index);
      return Finding{"template", row[0], Type::text, make_counts(row[1], row[2])};
    };
    for (MinedPattern& pattern : cluster_templates(templates, result_.get_thread_count())) {
      const Contingency counts = make_counts(Cell(sum_pattern_column(templates, pattern, 1)),
                                             Cell(sum_pattern_column(templates, pattern, 2)));
      const bool is_best = std::ranges::all_of(pattern.template_indices, [&](std::size_t index) {
        return counts.log_chance() < make_template_finding(index).counts.log_chance();
      });
      Table storage;
      const Cell text = store_text(storage, std::move(pattern.text));
      if (is_best && add_if_significant({"pattern", text, Type::text, counts, storage.owners},
                                        templates.row_count()))
        continue;
      for (const std::size_t index : pattern.template_indices) {
        if (add_if_significant(make_template_finding(index), templates.row_count()))
          list_.findings.back().owners = templates.owners;
      }
    }
  }

  const QueryResult& result_;
  const Contingency& whole_log_;
  std::set<std::string> excluded_;
  FindingList list_;
};

}  // namespace

FindingList list_findings(const QueryResult& result, const CandidateFields& fields,
                          const Contingency& whole_log) {
  return FindingCollector(result, whole_log).collect_findings(fields);
}

}  // namespace logcrunch
