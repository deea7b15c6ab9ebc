// The one value renderer. Whatever the form, a log's text stays text: control bytes and invalid
// UTF-8 become \xHH, and nothing that the form's reader would act on is left as it was.
#pragma once

#include <string>
#include <string_view>

#include "logcrunch/core/cell.h"
#include "logcrunch/core/zone.h"
#include "logcrunch/output/output.h"

namespace logcrunch {

void append_value(std::string& out, Form form, Cell cell, Type type, const Zone& zone);
std::string value_text(Form form, Cell cell, Type type, const Zone& zone);

// As a cell of Type::text would be, so with JSON's or CSV's quotes.
void append_text(std::string& out, Form form, std::string_view text);
std::string escaped(Form form, std::string_view text);

}  // namespace logcrunch
