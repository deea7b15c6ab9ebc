// A layout runs a step at a time over the whole batch rather than a line at a time. Each step is
// then one tight loop whose lines do not wait on each other, and interpreting costs nothing per
// line. Lines that fail an alternative go back to where it began and try the next.
#include <algorithm>
#include <array>
#include <climits>
#include <ranges>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/format/indented_lines.h"
#include "logcrunch/format/layout.h"
#include "logcrunch/format/layout_scan.h"
#include "logcrunch/format/nested_fields.h"

namespace logcrunch {
namespace {

constexpr std::size_t unwanted = SIZE_MAX;

using Cursors = std::array<const char*, batch_rows>;

struct Lines {
  Cursors cursors;
  Cursors ends;
};

struct Instruction;

struct Sequence {
  std::vector<Instruction> instructions;
  std::vector<std::size_t> columns;  // That it may write.
  std::vector<std::size_t> spoiled;  // That it may have written for a line that then fails.
  bool rewinds = false;              // A line may fail after its cursor has moved.
};

struct Instruction {
  const Step* step;
  Terminator after;
  std::size_t column;
  StepMemory* memory = nullptr;        // Made when first needed, since most steps never run.
  bool is_last = false;                // No step follows it.
  std::vector<Sequence> alternatives;  // Those that have been tried; most never are.
};

std::string describe(const Step& step) {
  std::string what = step.name;
  if (step.kind == Kind::integer || step.kind == Kind::number) what += " (a number)";
  if (step.kind == Kind::level || step.kind == Kind::time) what = "a " + what;
  if (step.kind == Kind::end) what = "the end of the line";
  if (step.kind == Kind::gap) what = "a space";
  if (step.after.empty()) return what.empty() ? "a field" : what;
  return (what.empty() ? "'" : what + " followed by '") + printable(step.after) + "'";
}

Terminator terminator(const Step& step, std::string_view text) {
  const auto stop = [](std::string_view bytes, std::size_t at) {
    return at < bytes.size() ? bytes[at] : ' ';
  };
  Terminator after{.mask = static_cast<std::uint32_t>(low_bits(text.size())),
                   .size = text.size(),
                   .stops = {stop(text, 0), stop(step.stops, 0), stop(step.stops, 1)},
                   .or_end = step.or_end,
                   .allows_empty = step.allows_empty,
                   .ends_stamp = text.starts_with(']') || text.starts_with('"') ||
                                 (!text.empty() && !step.time_pattern.empty())};
  after.only_spaces = after.stops[0] == ' ' && after.stops[1] == ' ';
  text.copy(after.text.data(), after.text.size());
  return after;
}

bool cannot_fail(const Step& step) {
  if (step.kind == Kind::choice) {
    return std::ranges::any_of(step.alternatives, [](const Layout& layout) {
      return std::ranges::all_of(layout, cannot_fail);
    });
  }
  return step.after.empty() && step.stops.empty() &&
         (step.kind == Kind::text || step.kind == Kind::peek || step.kind == Kind::blanks);
}

// Skips leading blanks and the quotes around a whole access line, which are told from those around
// its first field by the time that they enclose.
[[gnu::noinline]] void trim_line(const char*& begin, const char*& end) {
  begin = skip_blanks(begin, end);
  const std::string_view line = trim({begin, end});
  if (line.size() < 2 || line.front() != '"' || line.back() != '"' ||
      line.find(" [") >= line.find('"', 1)) {
    return;
  }
  begin = line.data() + 1;
  end = line.data() + line.size() - 1;
}

class LayoutReader : public Reader {
 public:
  LayoutReader(const Layout& layout, LayoutStyle style, const std::vector<std::string>& wanted)
      : style_(style),
        rejects_indented_lines_(!style.trims_line && !may_match_indented_line(layout)),
        wanted_(wanted),
        trailing_column_(column_of({.name = std::string(trailing_text_request)})),
        whole_(compile(layout, trailing_column_ == unwanted)) {}

  void read(RecordBatch& batch) override {
    batch_ = &batch;
    // The steps share the fetching evenly, going by how many the batch before took.
    stride_ = std::min<std::size_t>(batch.ahead.size() / (std::exchange(scans_, 0) + 1), 64);
    char min_first_byte = CHAR_MAX;
    for (const std::size_t row : batch.rows) {
      const Cell line = batch.records[row];
      lines_.cursors[row] = line.data();
      lines_.ends[row] = line.end();
      min_first_byte = std::min(min_first_byte, *line.data());
    }
    if (min_first_byte <= '"') handle_line_starts(batch);
    Selection failed;
    run(whole_, batch.rows, failed);
    erase(whole_, failed);
    for (const std::size_t column : whole_.columns) note_filled(column);
    if (trailing_column_ != unwanted) capture_trailing_text(batch.fields[trailing_column_]);
  }

  std::string explain(std::string_view line) override {
    RecordBatch batch{.fields = std::vector<FieldColumn>(wanted_.size())};
    const char* start = (batch.records[0] = batch.scratch.keep(line)).data();
    batch.rows.add(0);
    furthest_ = {start, nullptr};
    read(batch);
    const auto [place, step] = *std::exchange(furthest_, std::nullopt);
    if (!batch.rows.empty() || step == nullptr) return {};
    const auto column = static_cast<std::size_t>(place - start);
    return "expected " + describe(*step) + " at column " + std::to_string(column + 1) + "\n" +
           format_caret_lines(line, column);
  }

  [[nodiscard]] bool rejects_indented_lines() const { return rejects_indented_lines_; }

 private:
  // For a batch in which some line may start with a blank or a quote.
  void handle_line_starts(RecordBatch& batch) {
    if (style_.trims_line) {
      for (const std::size_t row : batch.rows) {
        if (*lines_.cursors[row] <= '"') trim_line(lines_.cursors[row], lines_.ends[row]);
      }
    } else if (rejects_indented_lines_ && !furthest_) {
      batch.rows.select(batch.rows, [&](std::size_t row) {
        const char first_byte = *lines_.cursors[row];
        return (lines_.cursors[row] == lines_.ends[row]) |
               ((first_byte != ' ') & (first_byte != '\t'));
      });
    }
  }

  [[nodiscard]] std::size_t column_of(const Step& step) const {
    const auto found = std::ranges::find(wanted_, step.name);
    return found == wanted_.end() ? unwanted : static_cast<std::size_t>(found - wanted_.begin());
  }

  [[nodiscard]] bool captures(const Step& step) const {
    return column_of(step) != unwanted ||
           std::ranges::any_of(step.alternatives, [&](const Layout& layout) {
             return std::ranges::any_of(layout, [&](const Step& inner) { return captures(inner); });
           });
  }

  void append_columns(const Step& step, std::vector<std::size_t>& columns) const {
    if (wanted_.empty()) return;
    if (const std::size_t column = column_of(step); column != unwanted) columns.push_back(column);
    for (const Step& inner : step.alternatives | std::views::join) append_columns(inner, columns);
  }

  // Where nothing follows (`last`), steps at the end that neither fail nor capture are left out.
  Sequence compile(std::span<const Step> steps, bool last) {
    while (last && !steps.empty() && cannot_fail(steps.back()) && !captures(steps.back()))
      steps = steps.first(steps.size() - 1);
    Sequence sequence;
    sequence.instructions.reserve(steps.size());
    while (!steps.empty()) {
      const Step& step = steps.front();
      steps = steps.subspan(1);
      // To a word, a dash that is not wanted is only more literal text.
      std::string after = step.after;
      for (; (step.kind == Kind::word || step.kind == Kind::host) && !steps.empty() &&
             steps[0].kind == Kind::dash && !captures(steps[0]) &&
             after.size() + steps[0].after.size() < longest_literal;
           steps = steps.subspan(1)) {
        after += "-" + steps[0].after;
      }
      Instruction instruction{&step, terminator(step, after), column_of(step)};
      if (!cannot_fail(step)) {
        sequence.spoiled = sequence.columns;
        sequence.rewinds = !sequence.instructions.empty();
      }
      append_columns(step, sequence.columns);
      instruction.is_last = last && steps.empty();
      sequence.instructions.push_back(std::move(instruction));
    }
    std::ranges::sort(sequence.columns);
    sequence.columns.erase(std::unique(sequence.columns.begin(), sequence.columns.end()),
                           sequence.columns.end());
    return sequence;
  }

  // Moves the rows that do not fit from `rows` to `failed`, in no order.
  void run(Sequence& sequence, Selection& rows, Selection& failed) {
    for (Instruction& instruction : sequence.instructions) {
      if (rows.empty()) return;
      if (instruction.step->kind == Kind::choice) {
        choose(instruction, rows, failed);
        continue;
      }
      if (instruction.step->kind == Kind::end && instruction.after.size == 0 && all_ended(rows))
        continue;
      const char* before = lines_.cursors[0];
      static constexpr auto steps = []<std::size_t... Kinds>(std::index_sequence<Kinds...>) {
        return std::array{&LayoutReader::advance<static_cast<Kind>(Kinds)>...};
      }(std::make_index_sequence<static_cast<std::size_t>(Kind::choice)>());
      (this->*steps[static_cast<std::size_t>(instruction.step->kind)])(instruction, rows, failed);
      instruction.after.was_last = !rows.empty() && lines_.cursors[rows[0]] == lines_.ends[rows[0]];
      if (furthest_ && rows.empty() &&
          (before >= furthest_->first || furthest_->second == nullptr)) {
        furthest_ = {before, instruction.step};
      }
    }
  }

  [[nodiscard]] bool all_ended(const Selection& rows) const {
    return std::ranges::all_of(
        rows, [&](std::size_t row) { return lines_.cursors[row] == lines_.ends[row]; });
  }

  StepMemory& memory_of(Instruction& instruction) {
    if (instruction.memory == nullptr) {
      instruction.memory = memories_.emplace_back(std::make_unique<StepMemory>()).get();
      instruction.memory->time_pattern = instruction.step->time_pattern;
      instruction.memory->keywords = instruction.step->keywords;
    }
    return *instruction.memory;
  }

  template <Kind Field>
  void advance(Instruction& instruction, Selection& rows, Selection& failed) {
    StepMemory& memory = Field == Kind::time || Field == Kind::level || Field == Kind::keyword
                             ? memory_of(instruction)
                             : no_memory_;
    const auto scan = [&memory, after = instruction.after]<class Simd>(
                          Simd, const char* at, const char* end, Scanned& scanned) {
      return scan_field<Simd, Field>(at, end, after, memory, scanned);
    };
    Selection misfits;
    if (Field == Kind::tail && instruction.after.was_last) {
      Selection others;
      capture<Kind::tail>(instruction, rows, others, LastTail{});
      capture<Field>(instruction, others, misfits, scan);
    } else {
      capture<Field>(instruction, rows, misfits, scan);
    }
    if (misfits.empty()) return;
    for (const std::size_t row : misfits) failed.add(row);
    if (misfits.size() == rows.size()) return rows.clear();
    rows.remove(misfits);
  }

  // Keeps what `scan` finds in each of `rows`, if it is wanted.
  template <Kind Field, class Scan>
  void capture(const Instruction& instruction, const Selection& rows, Selection& misfits,
               const Scan& scan) {
    if (rows.empty()) return;
    if (instruction.column == unwanted)
      return sweep(rows, misfits, scan, [](auto, std::size_t, const Scanned&) {});
    Column& cells = batch_->fields[instruction.column].cells;
    const bool message = instruction.step->name == "message";
    const bool escaped = style_.escapes != Escapes::none;
    // Programs pad a thread's name, say, to a width. Web servers, which escape, do not.
    const bool padded = !escaped && !message;
    const std::size_t dash = style_.dash_is_missing && !message ? 1 << 8 | '-' : SIZE_MAX;
    sweep(rows, misfits, scan,
          [this, escaped, padded, dash, out = cells.data()]<class Simd>(Simd, std::size_t row,
                                                                        const Scanned& scanned) {
            const Cell cell = (Field == Kind::text && padded) || Field == Kind::user
                                  ? Cell(trim(scanned.value.text()))
                                  : scanned.value;
            const std::size_t size_and_start =
                cell.size() << 8 | static_cast<unsigned char>(*cell.data());
            out[row] =
                cell.unless(Field != Kind::time && Field != Kind::level && size_and_start == dash);
            if (!scanned.plain && escaped &&
                Simd::first(Simd::equal(cell.data(), '\\')) < cell.size()) [[unlikely]] {
              doubtful_.add(row);
            }
          });
    for (const std::size_t row : doubtful_) {
      if (find_byte<Baseline, 64>(cells[row].data(), cells[row].end(), '\\') != cells[row].end())
        cells[row] = unescape(cells[row].text(), style_.escapes, batch_->scratch);
    }
    doubtful_.clear();
  }

  // Each loop is a function of its own, which leaves it all the registers.
  template <class Scan, class Store>
  void sweep(const Selection& rows, Selection& misfits, const Scan& scan, const Store& store) {
    // Each line also fetches a little of the next batch, so memory works while the processor does.
    const char* const ahead = batch_->ahead.data();
    const std::size_t stride = std::min(stride_, batch_->ahead.size() / rows.size());
    scans_ += rows.size();
    batch_->ahead.remove_prefix(stride * rows.size());
    with_simd([&](auto simd) {
      [simd, scan, store, fetched = ahead, stride, lines = &lines_, &rows, &misfits]() mutable {
        for (const std::size_t row : rows) {
          __builtin_prefetch(fetched += stride, 0, 2);
          Scanned scanned;
          if (!scan(simd, lines->cursors[row], lines->ends[row], scanned)) [[unlikely]] {
            misfits.add(row);
            continue;
          }
          store(simd, row, scanned);
          lines->cursors[row] = scanned.next;
        }
      }();
    });
  }

  void choose(Instruction& instruction, Selection& rows, Selection& failed) {
    Selection left = rows;
    const std::vector<Layout>& layouts = instruction.step->alternatives;
    for (std::size_t index = 0; index < layouts.size(); ++index) {
      if (index == instruction.alternatives.size())
        instruction.alternatives.push_back(compile(layouts[index], instruction.is_last));
      Sequence& alternative = instruction.alternatives[index];
      Cursors start;
      if (alternative.rewinds && left.size() > batch_rows / 8) {
        start = lines_.cursors;
      } else if (alternative.rewinds) {
        for (const std::size_t row : left) start[row] = lines_.cursors[row];
      }
      Selection trial = left;
      left.clear();
      run(alternative, trial, left);
      if (left.empty()) return;
      if (!alternative.rewinds) continue;
      for (const std::size_t row : left) lines_.cursors[row] = start[row];
      erase(alternative, left);
    }
    for (const std::size_t row : left) failed.add(row);
    rows.remove(left);
  }

  void capture_trailing_text(FieldColumn& field) const {
    for (const std::size_t row : batch_->rows) {
      if (lines_.cursors[row] >= lines_.ends[row]) continue;
      field.cells[row] = Cell(trim({lines_.cursors[row], lines_.ends[row]}));
      field.filled = true;
    }
  }

  void erase(const Sequence& sequence, const Selection& rows) {
    for (const std::size_t column : sequence.spoiled) {
      for (const std::size_t row : rows) batch_->fields[column].cells[row] = Cell();
    }
  }

  // A field is had if a line that was given a value for it went on to be a record.
  void note_filled(std::size_t column) {
    FieldColumn& field = batch_->fields[column];
    field.filled = std::ranges::any_of(
        batch_->rows, [&](std::size_t row) { return field.cells[row].data() != no_text.data(); });
  }

  LayoutStyle style_;
  bool rejects_indented_lines_;
  std::vector<std::string> wanted_;
  std::size_t trailing_column_;  // Of trailing_text_request.

  Sequence whole_;
  std::vector<std::unique_ptr<StepMemory>> memories_;
  StepMemory no_memory_;  // For the kinds that remember nothing.
  RecordBatch* batch_ = nullptr;
  Lines lines_{};
  std::size_t scans_ = 0;   // Of one field in one line, so far in the batch.
  std::size_t stride_ = 0;  // The bytes that each fetches.
  Selection doubtful_;      // Rows whose field may have an escape.
  std::optional<std::pair<const char*, const Step*>> furthest_;  // Of failures, while explaining.
};

}  // namespace

bool rejects_indented_lines(const Reader& reader) {
  const auto* typed_reader = dynamic_cast<const LayoutReader*>(&reader);
  return typed_reader != nullptr && typed_reader->rejects_indented_lines();
}

std::unique_ptr<Reader> layout_reader(const Layout& layout, LayoutStyle style,
                                      const std::vector<std::string>& wanted) {
  return std::make_unique<LayoutReader>(layout, style, wanted);
}

}  // namespace logcrunch
