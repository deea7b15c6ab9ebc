// RFC 5424's structured data, such as [origin ip="192.0.2.1"], whose parameters are fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/memory.h"

namespace logcrunch {

// Of the parameters in padded lines of syslog.
std::vector<std::string> parameter_names(const std::vector<std::string_view>& lines);

// The value of the first parameter `name` in padded `elements`, or missing.
Cell element_parameter(std::string_view elements, std::string_view name, Arena& arena);

}  // namespace logcrunch
