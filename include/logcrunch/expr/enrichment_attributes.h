// Several attributes of one text, such as the browser and the system of an agent, share most of
// their work. So those that a query reads are computed together, and cached in one table.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <functional>
#include <string>

#include "logcrunch/expr/compiler.h"

namespace logcrunch {

inline constexpr std::size_t max_attribute_count = 4;
using AttributeSet = std::bitset<max_attribute_count>;
using AttributeValues = std::array<std::string, max_attribute_count>;  // Empty is missing.
using AttributeReader = std::function<AttributeValues(Cell input, AttributeSet requested)>;

// Returns the node of attribute `attribute_index` of `input`. Calls with the same `reader_name` and
// `input` share the `reader` of the first.
Node& make_attribute(ExpressionCompiler& compiler, const std::string& reader_name, Node& input,
                     std::size_t attribute_index, AttributeReader reader);

}  // namespace logcrunch
