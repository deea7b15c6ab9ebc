#include "logcrunch/expr/enrichment_attributes.h"

#include <fmt/format.h>

#include <memory>
#include <utility>

#include "logcrunch/aggregate/key_table.h"

namespace logcrunch {
namespace {

class AttributeCache {
 public:
  AttributeCache(const Evaluation& evaluation, Node& input, AttributeReader reader)
      : evaluation_(evaluation), input_(input), reader_(std::move(reader)) {}

  void fill_column(std::size_t attribute_index, const Selection& rows, Column& out) {
    requested_.set(attribute_index);
    locate_entries(rows);
    for (const std::size_t row : rows) {
      Entry& entry = *reinterpret_cast<Entry*>(states_[row]);
      if (entry[attribute_index].data() == nullptr) [[unlikely]]
        fill_entry(table_.key(states_[row]), entry);
      out[row] = entry[attribute_index];
    }
  }

 private:
  using Entry = std::array<Cell, max_attribute_count>;  // A null pointer until it is computed.

  void locate_entries(const Selection& rows) {
    constexpr std::size_t max_cache_size = std::size_t{16} << 20;
    if (std::exchange(batch_number_, evaluation_.batch_number) == evaluation_.batch_number) {
      if (located_rows_.includes(rows)) return;
    } else if (table_.bytes() + text_.capacity() > max_cache_size) {
      // No column of this batch refers to `text_` yet.
      table_ = KeyTable(sizeof(Entry));
      text_ = Arena();
    }
    table_.locate(input_.evaluate(rows), rows, states_);
    located_rows_ = rows;
  }

  void fill_entry(Cell input, Entry& entry) {
    const AttributeValues values = input.missing() ? AttributeValues() : reader_(input, requested_);
    for (std::size_t index = 0; index < entry.size(); ++index) {
      if (requested_[index])
        entry[index] = values[index].empty() ? Cell() : text_.keep(values[index]);
    }
  }

  const Evaluation& evaluation_;
  Node& input_;
  AttributeReader reader_;
  AttributeSet requested_;  // The attributes that have been evaluated so far.
  KeyTable table_{sizeof(Entry)};
  Arena text_;
  std::uint64_t batch_number_ = 0;
  Selection located_rows_;
  States states_{};
};

}  // namespace

// The first call creates the nodes of all attributes, and later calls discard their `cache`.
Node& make_attribute(ExpressionCompiler& compiler, const std::string& reader_name, Node& input,
                     std::size_t attribute_index, AttributeReader reader) {
  const auto cache =
      std::make_shared<AttributeCache>(compiler.evaluation, input, std::move(reader));
  std::array<Node*, max_attribute_count> nodes{};
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const std::string key =
        fmt::format("{} {}{}", reader_name, index, ExpressionCompiler::get_node_id(input));
    nodes[index] = &compiler.get_shared_node(key, [&]() -> Node& {
      Node& node = compiler.make_computed(
          Type::text, std::bind_front(&AttributeCache::fill_column, cache, index));
      node.source_column = input.source_column;
      node.decided_by = &input;
      return node;
    });
  }
  return *nodes.at(attribute_index);
}

}  // namespace logcrunch
