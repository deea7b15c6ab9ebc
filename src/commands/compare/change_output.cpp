#include "logcrunch/commands/compare/change_output.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "logcrunch/commands/aggregation.h"
#include "logcrunch/core/quoting.h"
#include "logcrunch/core/text.h"
#include "logcrunch/enrich/pattern_miner.h"
#include "logcrunch/output/aligned_table.h"
#include "logcrunch/output/page.h"
#include "logcrunch/output/row_writer.h"
#include "logcrunch/output/terminal_chart.h"

namespace logcrunch {
namespace {

constexpr std::size_t default_row_limit = 20;
constexpr std::size_t max_terminal_charts = 3;
constexpr std::size_t max_page_charts = 6;

Number round_to_number(double value, int decimal_count = 6) {
  const double scale = std::pow(10, decimal_count);
  return static_cast<Number>(std::round(value * scale)) * (unit / std::llround(scale));
}

std::string_view get_kind_name(const Change& change) {
  return change_kind_names[std::to_underlying(change.kind)];
}

Cell make_ratio_cell(const Change& change) {
  return change.before > 0 ? Cell(round_to_number(change.after / change.before, 3)) : Cell();
}

std::string format_measure(ChangeKind kind, double value) {
  switch (kind) {
    case ChangeKind::errors:
    case ChangeKind::share: return percent_text(value);
    case ChangeKind::latency: return quantity_text(round_to_number(value), Unit::seconds);
    case ChangeKind::volume:
      return quantity_text(round_to_number(value, value < 10 ? 2 : 0)) + "/s";
    default: return quantity_text(round_to_number(value));
  }
}

// "route=/checkout", a pattern, or "all records".
std::string describe_segment(const Segment& segment) {
  if (segment.field.empty()) return "all records";
  return segment.is_pattern ? segment.value : segment.field + '=' + segment.value;
}

std::string format_percentile(const Change& change) { return fmt::format("p{}", change.percent); }

// The segment, and for latency the percentile.
std::string describe_subject(const Change& change) {
  const std::string segment = describe_segment(*change.segment);
  return change.kind == ChangeKind::latency ? segment + ' ' + format_percentile(change) : segment;
}

class ChangeWriter {
 public:
  ChangeWriter(const ChangeReport& report, const ComparisonTimeline& timeline,
               const std::string& error_condition, const Request& request, const Output& output)
      : report_(report),
        changes_(report.changes),
        timeline_(timeline),
        error_condition_(error_condition),
        request_(request),
        output_(output) {
    const std::size_t limit = request.limit.value_or(default_row_limit);
    if (limit != all_rows && changes_.size() > limit) changes_ = changes_.first(limit);
  }

  [[nodiscard]] std::string format_headline() const {
    if (changes_.empty()) return "no significant change";
    if (!report_.largest_change_time.missing())
      return "largest change at " + format_time(report_.largest_change_time.number());
    return counted(report_.changes.size(), "change");
  }

  void write_rows() const {
    Table table{.headings = {{"change"},
                             {"field"},
                             {"value", Type::loose},
                             {"before", Type::number},
                             {"after", Type::number},
                             {"ratio", Type::number},
                             {"since", Type::time},
                             {"percentile", Type::number}}};
    for (const Change& change : changes_) {
      const Segment& segment = *change.segment;
      table.cells.insert(
          table.cells.end(),
          {Cell(get_kind_name(change)), Cell(segment.field).unless(change.is_overall()),
           Cell(segment.value).unless(change.is_overall()), Cell(round_to_number(change.before)),
           Cell(round_to_number(change.after)), make_ratio_cell(change), change.since,
           Cell(round_to_number(change.percent)).unless(change.kind != ChangeKind::latency)});
    }
    write_table(table, output_);
  }

  void write_terminal() const {
    const Screen& screen = output_.screen;
    output_.write(screen.paint(Ink::bold, format_headline()) + '\n' +
                  screen.paint(Ink::dim, wrap(format_ranges(), screen.drawing_width())));
    if (changes_.empty()) return;
    output_.write("\n");
    draw_table(make_summary_table(), {}, output_);
    for (const Change* change : list_detailed_changes(max_terminal_charts)) {
      const Chart chart = make_chart(*change);
      // The command is not wrapped, so that it can be copied.
      output_.write('\n' +
                    terminal_chart(chart, 3 + 4 * chart.series.size(), screen, output_.zone) +
                    screen.paint(Ink::cyan, format_command(*change)) + '\n');
    }
  }

  void write_html() const {
    Page page{format_headline(), format_ranges()};
    if (is_letter(page.title.front())) page.title.front() -= 'a' - 'A';
    if (!changes_.empty()) page.panels.push_back({"changes", "Changes", make_summary_table()});
    for (const Change* change : list_detailed_changes(max_page_charts)) {
      Panel panel{fmt::format("change_{}", change - changes_.data() + 1),
                  "",
                  {.headings = {{"command"}}, .key_count = 1}};
      panel.table.cells.push_back(store_text(panel.table, format_command(*change)));
      Chart chart = make_chart(*change);
      if (!chart.times.empty())
        page.panels.push_back(
            {panel.name + "_chart", chart.title, make_chart_table(chart), {}, {chart}});
      panel.title = "Records of " + chart.title;
      page.panels.push_back(std::move(panel));
    }
    write_page(page, output_);
  }

 private:
  [[nodiscard]] std::string format_time(Number time, bool has_date = true) const {
    return output_.zone.format(time, has_date ? "%Y-%m-%d %H:%M:%S" : "%H:%M:%S");
  }

  [[nodiscard]] std::string format_ranges() const {
    if (!timeline_.has_times()) return {};
    const auto format_range = [&](BucketRange buckets) {
      const TimeRange range = timeline_.get_time_range(buckets);
      return format_time(range.begin) + " to " + format_time(range.end, !is_within_day(range));
    };
    const std::size_t split = timeline_.get_search_space().target_begin;
    const std::string target = format_range({split, timeline_.size()});
    return fmt::format("{}, per {}",
                       split == 0 ? target : target + " against " + format_range({0, split}),
                       span_text(timeline_.get_bucket_width()));
  }

  [[nodiscard]] bool is_within_day(TimeRange range) const {
    return output_.zone.bucket(range.begin, whole(seconds_per_day)).end >= range.end;
  }

  // Has the measures as text, since each row has its own unit.
  [[nodiscard]] Table make_summary_table() const {
    Table table{.headings = {{"change"}, {"in"}, {"before"}, {"after"}, {"ratio"}, {"since"}},
                .key_count = 6,
                .rows_left_out = report_.changes.size() - changes_.size()};
    const BucketRange target{timeline_.get_search_space().target_begin, timeline_.size()};
    for (const Change& change : changes_) {
      const double ratio = change.after / change.before;
      const bool has_ratio = change.before > 0 && change.after > 0;
      for (std::string text :
           {std::string(get_kind_name(change)), describe_subject(change),
            format_measure(change.kind, change.before), format_measure(change.kind, change.after),
            has_ratio ? fmt::format("{:.{}f}x", ratio,
                                    ratio < 1    ? 2
                                    : ratio < 10 ? 1
                                                 : 0)
                      : "",
            change.since.missing()
                ? ""
                : format_time(change.since.number(),
                              !is_within_day(timeline_.get_time_range(target)))}) {
        table.cells.push_back(store_text(table, std::move(text)));
      }
    }
    return table;
  }

  // Leaves out an overall change that its cause follows.
  [[nodiscard]] std::vector<const Change*> list_detailed_changes(std::size_t max_count) const {
    std::vector<const Change*> detailed;
    for (const Change& change : changes_) {
      if (!detailed.empty() && detailed.back()->is_overall() &&
          detailed.back()->kind == change.kind)
        detailed.pop_back();
      detailed.push_back(&change);
    }
    detailed.resize(std::min(detailed.size(), max_count));
    return detailed;
  }

  // A baseline that does not adjoin the target is drawn above it, on the target's axis.
  [[nodiscard]] Chart make_chart(const Change& change) const {
    const bool is_latency = change.kind == ChangeKind::latency;
    const std::string measure = is_latency ? format_percentile(change) + " duration"
                                : change.kind == ChangeKind::errors ? "errors"
                                                                    : "records";
    Chart chart{
        .title = printable(fmt::format("{}: {}", measure, describe_segment(*change.segment))),
        .measured_in = is_latency ? Unit::seconds : Unit::none,
        .adds_up = !is_latency,
        .width = timeline_.get_bucket_width()};
    if (!timeline_.has_times()) return chart;
    const SearchSpace& space = timeline_.get_search_space();
    const std::size_t first = space.is_contiguous ? 0 : space.target_begin;
    for (std::size_t bucket = first; bucket < timeline_.size(); ++bucket)
      chart.times.push_back(timeline_.get_bucket_start(bucket));
    const std::vector<double> values = list_chart_values(change, timeline_.size());
    const auto add_series = [&](const char* name, Ink ink, BucketRange range) {
      Chart::Series& series = chart.series.emplace_back(name, ink);
      for (const double value : std::span(values).subspan(range.begin, range.size()))
        series.values.push_back(std::isnan(value) ? Cell() : Cell(round_to_number(value)));
      series.values.resize(chart.times.size(), is_latency ? Cell() : Cell(Number{0}));
    };
    const Ink ink = change.kind == ChangeKind::errors ? Ink::red : Ink::blue;
    if (first > 0) add_series("baseline", Ink::dim, {0, first});
    add_series(first > 0 ? "target" : "", ink, {first, timeline_.size()});
    // A page stacks series that add up.
    if (first > 0 && output_.form == Form::html) chart.adds_up = false;
    return chart;
  }

  static Table make_chart_table(const Chart& chart) {
    Table table{.headings = {{"time", Type::time}}, .key_count = 1};
    for (const Chart::Series& series : chart.series)
      table.headings.push_back({series.name.empty() ? "value" : series.name, Type::number});
    for (std::size_t bucket = 0; bucket < chart.times.size(); ++bucket) {
      table.cells.emplace_back(chart.times[bucket]);
      for (const Chart::Series& series : chart.series) table.cells.push_back(series.values[bucket]);
    }
    return table;
  }

  // Returns the command that prints the records of `change`, or those that are gone.
  [[nodiscard]] std::string format_command(const Change& change) const {
    const Segment& segment = *change.segment;
    std::vector<std::string> words{"logcrunch", "filter"};
    words.append_range(request_.scan_arguments);
    const auto add_option = [&](const char* name, std::string value) {
      words.append_range(std::array<std::string, 2>{name, std::move(value)});
    };
    if (segment.is_pattern) {
      add_option("-w", fmt::format("template~\"{}\"", make_pattern_regex(segment.value)));
    } else if (!change.is_overall()) {
      add_option("-w", format_equality_condition(segment.field, segment.value));
    }
    if (change.kind == ChangeKind::errors) add_option("-w", error_condition_);
    if (change.kind == ChangeKind::latency)
      add_option("-w", "duration>=" + number_text(round_to_number(change.min_class, 9)));
    const bool shows_reference = change.kind == ChangeKind::gone ||
                                 (change.kind < ChangeKind::volume && !change.episode.is_rise);
    if (timeline_.has_times()) {
      BucketRange buckets = shows_reference ? change.episode.reference : change.episode.range;
      if (change.kind == ChangeKind::added) buckets.end = timeline_.size();
      const TimeRange range = timeline_.get_time_range(buckets);
      for (const auto& [name, time] : {std::pair{"--since", range.begin}, {"--until", range.end}}) {
        std::string text;
        output_.zone.append_time(text, time);
        add_option(name, text);
      }
    }
    const std::vector<std::string>& baseline = request_.comparison.baseline_operands;
    for (const std::string& path :
         shows_reference && !baseline.empty() ? baseline : request_.operands)
      words.push_back(path.size() > 1 && path.starts_with('-') ? "./" + path : path);
    for (std::string& word : words) word = quote_shell_word(word);
    return join(words, " ");
  }

  const ChangeReport& report_;
  std::span<const Change> changes_;  // Those within -n.
  const ComparisonTimeline& timeline_;
  const std::string& error_condition_;
  const Request& request_;
  const Output& output_;
};

}  // namespace

void write_changes(const ChangeReport& report, const ComparisonTimeline& timeline,
                   const std::string& error_condition, const Request& request,
                   const Context& context) {
  const ChangeWriter writer(report, timeline, error_condition, request, context.output);
  if (context.output.form == Form::table) return writer.write_terminal();
  if (context.output.form == Form::html) return writer.write_html();
  writer.write_rows();
  if (report.changes.empty() || !report.largest_change_time.missing())
    context.notice(writer.format_headline());
}

}  // namespace logcrunch
