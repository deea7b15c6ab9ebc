// Where a parent aggregate's key determines a child's, as a referrer determines its site, each of
// the parent's groups stores the position of the child's group. The child's key is then computed
// and looked up once for each parent group rather than once for each record.
#pragma once

#include <cstddef>
#include <vector>

#include "logcrunch/aggregate/group_table.h"
#include "logcrunch/expr/node.h"

namespace logcrunch {

struct DependentKeyCache {
  const States* parent_states;
  const Selection* parent_rows;  // The rows of the current batch that the parent has located.
  std::size_t link_offset;       // Of the child's position, in a parent's state.
  std::vector<Node*> keys;
  Node* condition;  // The child's, if the parent's key determines that too; else null.

  // Sets `states` to the groups of `rows` in `table`, and removes the rows that fail `condition`.
  void locate_groups(GroupTable& table, Selection& rows, States& states) const;
};

}  // namespace logcrunch
