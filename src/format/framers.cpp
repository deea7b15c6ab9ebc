#include "logcrunch/format/framers.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "logcrunch/core/text.h"
#include "logcrunch/core/zone.h"
#include "logcrunch/format/layered_format.h"
#include "logcrunch/format/lines.h"
#include "logcrunch/format/mapped_framing.h"
#include "logcrunch/format/quotes.h"
#include "logcrunch/format/stamp.h"
#include "logcrunch/format/table.h"

namespace logcrunch {
namespace {

std::size_t find_quote(std::string_view text, std::size_t start) { return text.find('"', start); }

// A line may start with NUL bytes or a byte-order mark.
std::size_t find_directive(std::string_view text, std::size_t start) {
  for (std::size_t offset = text.find('#', start); offset != std::string_view::npos;
       offset = text.find('#', offset + 1)) {
    const std::string_view prefix = text.substr(0, offset);
    if (prefix.empty() || prefix.ends_with('\n') || prefix.ends_with('\0') ||
        prefix.ends_with("\xBB\xBF"))
      return offset;
  }
  return std::string_view::npos;
}

// For a record format that holds throughout its file.
class RecordFramer : public Framer {
 public:
  RecordFramer(const FileFormat& format, bool whole_records,
               std::shared_ptr<const SearchIndex> quote_index)
      : record_format_(format.record_format),
        preamble_(format.preamble),
        totals_detector_(format.totals_detector),
        quote_index_(std::move(quote_index)) {
    if (whole_records && record_format_->continuation != Continuation::none)
      probe_.emplace(*record_format_);
  }

  Cut cut(std::string_view text, bool settled) override {
    if (preamble_ > 0) {
      const std::size_t skip = std::min(preamble_, text.size());
      if (skip < preamble_) return {};
      preamble_ = 0;
      return {.skip = skip};
    }
    std::size_t size = settled ? text.size() : find_last_boundary(text);
    if (totals_detector_) {
      // A row of totals is held back until another row follows it, and skipped if none does.
      const std::size_t totals_start =
          totals_detector_->find_totals_row(text.substr(0, size), offset_);
      if (settled && totals_start == 0) {
        offset_ += size;
        return {.skip = size};
      }
      size = totals_start;
    }
    offset_ += size;
    return {0, size, record_format_};
  }

 private:
  std::size_t find_last_boundary(std::string_view text) {
    if (record_format_->quoted_after != 0) return whole_rows(text);
    text = text.substr(0, whole_lines(text));
    return probe_ ? before_last_record(text, *probe_) : text.size();
  }

  // Whether a newline is inside quotes depends on all the text before it. But a reading that starts
  // on the wrong side is put right by the first quoted cell, whose closing quote can open nothing.
  // So the lines before the last quote are read both ways, and more only if the two disagree.
  [[nodiscard]] std::size_t whole_rows(std::string_view text) const {
    const std::string_view searched =
        quote_index_ ? quote_index_->trim_unmatched_suffix(text) : text;
    const auto* quote = static_cast<const char*>(memrchr(searched.data(), '"', searched.size()));
    if (quote == nullptr) return whole_lines(text);
    const auto last = static_cast<std::size_t>(quote - text.data());
    const std::string_view quoted =
        text.substr(0, std::min(text.find('\n', last), text.size()) + 1);
    for (std::size_t reach = 2048;; reach *= 32) {
      const std::size_t start = whole_lines(text.substr(0, last - std::min(last, reach)));
      const std::size_t size = rows_read(quoted.substr(start), false);
      if (start == 0 || (size > 0 && size == rows_read(quoted.substr(start), true)))
        return start + size == quoted.size() ? whole_lines(text) : start + size;
    }
  }

  // The length of the whole rows of `text`.
  [[nodiscard]] std::size_t rows_read(std::string_view text, bool starts_inside_quotes) const {
    return with_simd([&]<class Simd>(Simd) {
      QuoteTracker tracker(text.begin(), starts_inside_quotes);
      std::size_t size = 0;
      for (std::size_t at = 0; at < text.size(); at += 64) {
        const std::uint64_t ends =
            record_ends<Simd>(text.data() + at, record_format_->quoted_after, tracker) &
            low_bits(text.size() - at);
        size = ends == 0 ? size : at + static_cast<std::size_t>(std::bit_width(ends));
      }
      return size;
    });
  }

  // The last record may have more lines to come, so it waits for the next chunk.
  static std::size_t before_last_record(std::string_view lines, LineProbe& probe) {
    for (std::string_view before = lines; !before.empty();) {
      const std::size_t start = whole_lines(before.substr(0, before.size() - 1));
      std::string_view last = before.substr(start);
      const Cell line = take_line(last);
      if (probe.starts_record(line)) return start;
      if (!probe.may_continue(line)) break;
      before = before.substr(0, start);
    }
    return lines.size();
  }

  std::shared_ptr<const RecordFormat> record_format_;
  std::size_t preamble_;
  std::shared_ptr<const TotalsRowDetector> totals_detector_;
  std::shared_ptr<const SearchIndex> quote_index_;  // May be null.
  std::uint64_t offset_ = 0;  // Of the next cut, from the end of the preamble.
  std::optional<LineProbe> probe_;
};

// Follows a W3C log's directives, which may name new columns at any line.
class W3cFramer : public Framer {
 public:
  explicit W3cFramer(std::shared_ptr<const RecordFormat> first,
                     std::shared_ptr<const SearchIndex> directive_index = nullptr)
      : record_format_(std::move(first)), directive_index_(std::move(directive_index)) {}

  Cut cut(std::string_view text, bool settled) override {
    if (!settled) text = text.substr(0, whole_lines(text));
    const auto find_next = [&](std::size_t start) {
      return directive_index_ ? directive_index_->find_first(text, start)
                              : find_directive(text, start);
    };
    for (std::size_t offset = find_next(0); offset != std::string_view::npos;
         offset = find_next(offset + 1)) {
      std::string_view rest = text.substr(offset);
      const std::shared_ptr<const RecordFormat> previous = record_format_;
      obey(take_line(rest).text());
      const std::size_t line = whole_lines(text.substr(0, offset));
      if (record_format_ != previous && line > 0) return {0, line, previous};
    }
    return {0, text.size(), record_format_};
  }

  void obey(std::string_view directive) {
    const std::size_t colon = std::min(directive.find(':'), directive.size());
    const std::string name = lower_ascii(directive.substr(0, colon));
    const std::string_view value = trim(directive.substr(std::min(colon + 1, directive.size())));
    if (name == "#date" || name == "#start-date") {
      const std::optional<Stamp> stamp = scan_stamp(value);
      const std::optional<Date> date =
          stamp && stamp->has_year ? resolve_date(*stamp, DateOrder::unknown) : std::nullopt;
      if (date) day_ = days_from_date(*date);
    }
    if (name == "#time format") is_local_ = equal_ignoring_case(value, "local");
    if (name == "#gmt-offset") {
      std::string_view rest = value;
      const std::optional<std::int64_t> offset = take_offset(rest);
      if (offset && rest.empty() && std::abs(*offset) < seconds_per_day) zone_name_ = value;
    }
    if (name != "#fields" || value.empty()) return;
    std::vector<std::string> columns = split_row(value, ' ');
    // IIS Advanced Logging has date-local and time-local beside, or instead of, the UTC columns.
    const auto has_column = [&](const char* column) {
      return std::ranges::contains(columns, column);
    };
    const bool has_local_columns = has_column("time-local") && !has_column("time");
    const bool has_date = has_column(has_local_columns ? "date-local" : "date");
    // Rows without a date of their own take it from the directive.
    const auto day = has_date ? std::nullopt : day_;
    std::shared_ptr<const RecordFormat>& known = record_formats_[{
        std::string(directive) + (is_local_ ? "\nlocal" : "\n") + zone_name_, day}];
    if (!known) {
      const std::shared_ptr<RecordFormat> format =
          make_table_format("w3c", ' ', std::move(columns), std::string(directive));
      format->utc = !is_local_ && !has_local_columns;
      format->zone_name = zone_name_;
      format->date_order = record_format_ ? record_format_->date_order : DateOrder::unknown;
      if (has_local_columns && has_date)
        format->aliases.push_back({"time", "time-local", "date_and_clock(`date-local`, _)"});
      if (day) format->written = (*day + 1) * seconds_per_day - 1;
      known = format;
    }
    record_format_ = known;
  }

  [[nodiscard]] std::shared_ptr<const RecordFormat> record_format() const { return record_format_; }

 private:
  std::shared_ptr<const RecordFormat> record_format_;
  std::shared_ptr<const SearchIndex> directive_index_;  // May be null.
  std::optional<std::int64_t> day_;
  bool is_local_ = false;  // From "#Time Format: Local".
  std::string zone_name_;  // From "#GMT-Offset".
  std::map<std::pair<std::string, std::optional<std::int64_t>>, std::shared_ptr<const RecordFormat>>
      record_formats_;
};

}  // namespace

std::vector<FileFormat> list_layers(const FileFormat& format) {
  if (!format.record_format->layered) return {format};
  std::vector<FileFormat> layers;
  for (const auto& layer : format.record_format->layered->get_sampled_layers())
    layers.push_back(
        {.record_format = layer, .outer_format = format.record_format, .layer = layers.size()});
  return layers;
}

std::unique_ptr<Framer> make_framer(const FileFormat& format, bool whole_records) {
  return make_indexed_framer(format, whole_records, nullptr);
}

std::shared_ptr<SearchIndex> make_framing_index(const RecordFormat& format,
                                                std::string_view mapped_text, std::size_t threads) {
  constexpr std::size_t sample_size = std::size_t{64} << 10;
  if (mapped_text.empty() || format.layered) return nullptr;
  if (format.directed) return std::make_shared<SearchIndex>(mapped_text, find_directive, threads);
  // A quoted header is no sign that the rows have quotes.
  const std::string_view sample = mapped_text.substr(0, sample_size);
  if (format.quoted_after == 0 || sample.substr(sample.size() / 2).contains('"')) return nullptr;
  return std::make_shared<SearchIndex>(mapped_text, find_quote, threads);
}

std::unique_ptr<Framer> make_indexed_framer(const FileFormat& format, bool whole_records,
                                            std::shared_ptr<const SearchIndex> index) {
  if (format.record_format->layered && whole_records)
    return make_layered_framer(format.record_format);
  if (format.record_format->directed)
    return std::make_unique<W3cFramer>(format.record_format, std::move(index));
  return std::make_unique<RecordFramer>(format, whole_records, std::move(index));
}

std::shared_ptr<Framer> fork_framer(const std::shared_ptr<Framer>& framer) {
  // No other framer keeps state between cuts.
  const auto* w3c_framer = dynamic_cast<const W3cFramer*>(framer.get());
  return w3c_framer != nullptr ? std::make_shared<W3cFramer>(*w3c_framer) : framer;
}

std::shared_ptr<const RecordFormat> make_w3c_format(std::string_view sample) {
  W3cFramer framer(nullptr);
  while (!sample.empty() && !framer.record_format()) {
    if (const std::string_view line = take_line(sample).text(); line.starts_with('#'))
      framer.obey(line);
  }
  return framer.record_format();
}

}  // namespace logcrunch
