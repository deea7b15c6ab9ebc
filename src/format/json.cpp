// A logger writes few shapes of line: the same keys in the same order, around changing values. The
// commonest shapes of the sample become layouts, which are several times quicker than parsing. A
// line that fits one is valid JSON by construction; any other goes to the parser.
#include <algorithm>
#include <map>

#include "logcrunch/core/text.h"
#include "logcrunch/format/json_values.h"
#include "logcrunch/format/json_walk.h"
#include "logcrunch/format/keyed.h"
#include "logcrunch/format/layout.h"

namespace logcrunch {
namespace {

struct Shape {
  Layout layout;
  std::vector<std::pair<std::string, JsonValue::Form>> keys;
  std::size_t lines = 0;
};

class JsonReader : public Reader {
 public:
  JsonReader(const std::vector<Shape>& shapes, const std::vector<std::string>& requested_fields,
             const std::vector<std::string>& sampled_keys)
      : layout_{{.kind = Kind::choice}}, values_(requested_fields, sampled_keys) {
    for (const Shape& shape : shapes) {
      if (can_use_layout(shape)) layout_[0].alternatives.push_back(shape.layout);
    }
    shaped_ = layout_reader(layout_, {Escapes::json, false}, requested_fields);
  }

  void read(RecordBatch& batch) override {
    const Selection lines = batch.rows;
    shaped_->read(batch);
    if (batch.rows.size() == lines.size()) return;
    std::array<bool, batch_rows> done{};
    for (const std::size_t row : batch.rows) done[row] = true;
    const JsonWalk::Visitor keep = [&](const JsonValue& value) {
      const auto* columns = value.path.empty() ? nullptr : values_.find_columns(value.path);
      if (columns == nullptr) {
        if (values_.has_other_pairs() && value.form == JsonValue::Form::scalar)
          values_.add_other_pair(value.path, decode_json_value(value.text, batch.scratch));
        return;
      }
      if (value.form == JsonValue::Form::object)
        return values_.add_object(*columns, Cell(value.text));
      values_.add_value(*columns, decode_json_value(value.text, batch.scratch));
    };
    batch.rows.select(lines, [&](std::size_t row) {
      return done[row] ||
             values_.finish_line(walk_.walk(batch.records[row].text(), keep, values_.get_filter()),
                                 batch, row);
    });
  }

  std::string explain(std::string_view /*line*/) override {
    return "expected one JSON object on the line";
  }

 private:
  // A layout extracts only scalars, and only under their exact keys.
  [[nodiscard]] bool can_use_layout(const Shape& shape) const {
    constexpr std::size_t no_column = KeyedValues::no_column;
    return std::ranges::all_of(shape.keys, [&](const auto& key) {
      const KeyedValues::KeyColumns* columns = values_.find_columns(key.first);
      if (columns == nullptr)
        return !values_.has_other_pairs() || key.second != JsonValue::Form::scalar;
      if (key.second == JsonValue::Form::object) return columns->object == no_column;
      return columns->variant == no_column &&
             (key.second == JsonValue::Form::scalar || columns->value == no_column);
    });
  }

  Layout layout_;
  std::unique_ptr<Reader> shaped_;
  JsonWalk walk_;
  KeyedValues values_;
};

// Each line that fits no layout is first tried against all of them. Layouts therefore save time
// only if they cover most lines.
std::vector<Shape> select_common_shapes(std::map<std::string, Shape> sampled_shapes) {
  constexpr std::size_t max_shape_count = 16;
  std::vector<Shape> shapes;
  std::size_t line_count = 0;
  for (auto& [skeleton, shape] : sampled_shapes) {
    line_count += shape.lines;
    if (shape.lines > 1 || sampled_shapes.size() <= max_shape_count)
      shapes.push_back(std::move(shape));
  }
  std::ranges::stable_sort(shapes, std::greater{}, &Shape::lines);
  shapes.resize(std::min(shapes.size(), max_shape_count));
  std::size_t covered_count = 0;
  for (const Shape& shape : shapes) covered_count += shape.lines;
  if (2 * covered_count < line_count) shapes.clear();
  return shapes;
}

}  // namespace

std::shared_ptr<RecordFormat> make_json_format(const std::vector<std::string_view>& sample) {
  auto record_format = std::make_shared<RecordFormat>();
  record_format->name = "json";
  record_format->open = record_format->json = true;
  std::map<std::string, Shape> seen;  // By the text between the values.
  JsonWalk walk;
  std::vector<std::pair<JsonValue, std::string>> values;
  for (const std::string_view line : sample) {
    values.clear();
    if (!walk.walk(line, [&](const JsonValue& value) { values.emplace_back(value, value.path); }))
      continue;
    std::string skeleton;
    const char* rest = line.data();
    for (const auto& [value, path] : values) {
      if (value.form != JsonValue::Form::scalar) continue;
      skeleton.append(rest, std::to_address(value.text.begin())) += '\n';
      rest = value.text.data() + value.text.size();
    }
    skeleton.append(rest, line.data() + line.size());
    Shape& shape = seen[skeleton];
    if (shape.lines++ > 0) continue;
    const std::vector<std::string_view> literals = split(skeleton, '\n');
    auto literal = literals.begin();
    append_literal(shape.layout, *literal);
    for (const auto& [value, path] : values) {
      note_field(
          value.form == JsonValue::Form::object ? record_format->containers : record_format->fields,
          path);
      if (!path.empty()) shape.keys.emplace_back(path, value.form);
      if (value.form == JsonValue::Form::scalar) {
        shape.layout.push_back({.kind = Kind::json, .name = path});
        append_literal(shape.layout, *++literal);
      }
    }
    shape.layout.push_back({.kind = Kind::end});
  }
  record_format->reader =
      [shapes = select_common_shapes(std::move(seen)),
       keys = record_format->fields](const std::vector<std::string>& requested_fields) {
        return std::make_unique<JsonReader>(shapes, requested_fields, keys);
      };
  return record_format;
}

}  // namespace logcrunch
