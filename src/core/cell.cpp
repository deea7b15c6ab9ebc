#include "logcrunch/core/cell.h"

namespace logcrunch {

std::string_view type_name(Type type) {
  switch (type) {
    case Type::text: return "text";
    case Type::loose: return "text or number";
    case Type::level: return "level";
    case Type::number: return "number";
    case Type::time: return "time";
    case Type::day: return "day";
    case Type::boolean: return "condition";
  }
  return {};
}

}  // namespace logcrunch
