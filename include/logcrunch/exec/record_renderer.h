// Renders the records of one format for a listing: as a projection, as JSON objects of all their
// fields, or verbatim.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "logcrunch/core/row_sink.h"
#include "logcrunch/exec/listing_options.h"
#include "logcrunch/expr/compiler.h"
#include "logcrunch/format/nested_fields.h"
#include "logcrunch/format/record_format.h"

namespace logcrunch {

// The values of several expressions, evaluated by batch and read by row.
class RowEvaluator {
 public:
  Node& add_expression(ExpressionCompiler& compiler, const Expr& expr);
  void evaluate_rows(const Selection& rows);
  // The cells are valid until the next call.
  std::span<const Cell> get_row(std::size_t row) {
    for (std::size_t index = 0; index < cells_.size(); ++index)
      cells_[index] = (*columns_[index])[row];
    return cells_;
  }

 private:
  std::vector<Node*> nodes_;
  std::vector<const Column*> columns_;
  std::vector<Cell> cells_;
};

// The nested fields of each record, as members of its JSON object.
class NestedMembers {
 public:
  // A nested name is omitted if it is among `members`, since a query would not resolve it as
  // nested.
  NestedMembers(ExpressionCompiler& compiler, const RecordFormat& format,
                std::span<const Heading> members);

  void evaluate_rows(const Selection& rows) { sources_.evaluate_rows(rows); }
  // Appends the names and values of `row`, which last until `arena` is cleared.
  void collect_members(std::size_t row, Arena& arena, std::vector<Heading>& headings,
                       std::vector<Cell>& values);

 private:
  RowEvaluator sources_;  // The trailing text and the message, and then `duration`.
  bool has_trailing_text_;
  bool has_duration_ = false;
  std::unique_ptr<NestedFieldReader> reader_ = std::make_unique<NestedFieldReader>();
  std::unordered_set<std::string> member_names_;
  std::unordered_set<std::string> row_names_;
};

// One for each compiler.
class RecordRenderer {
 public:
  // `options` and `output` must outlive the renderer.
  RecordRenderer(std::span<const Term> projection, const ListingOptions& options,
                 const RowSink& output, ExpressionCompiler& compiler, const RecordFormat& format);

  // Returns whether a row is exactly its record and a newline.
  [[nodiscard]] bool is_verbatim() const { return is_verbatim_; }

  void evaluate_rows(const Selection& rows) {
    values_.evaluate_rows(rows);
    if (nested_members_) nested_members_->evaluate_rows(rows);
  }
  // `is_selected` is false for a record that is only context.
  void append_row(std::size_t row, bool is_selected, std::string& out);

 private:
  void append_object(std::size_t row, std::string& out);
  void append_nested_members(std::size_t row, std::string& out);
  void append_pairs(std::string_view payload, std::string& out);

  const ListingOptions& options_;
  const RowSink& output_;
  const Evaluation& evaluation_;
  const RecordFormat& format_;
  bool has_projection_;
  bool is_verbatim_;
  RowEvaluator values_;
  std::vector<Heading> members_;  // The names and types of `values_`, in a JSON object.
  std::optional<NestedMembers> nested_members_;
  std::vector<Heading> pair_headings_;
  std::vector<Cell> pair_values_;
};

}  // namespace logcrunch
