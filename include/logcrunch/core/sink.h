#pragma once

#include <functional>
#include <string_view>

namespace logcrunch {

using ByteSink = std::function<void(std::string_view)>;

}  // namespace logcrunch
