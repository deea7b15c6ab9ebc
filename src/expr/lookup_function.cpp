#include "logcrunch/expr/lookup_function.h"

#include "logcrunch/enrich/lookup_table.h"

namespace logcrunch {

Node& build_lookup(const Call& call) {
  ExpressionCompiler& compiler = call.compiler;
  const Expr& file = call.expr.arguments[1];
  if (file.form != Expr::Form::list_file)
    throw file.make_syntax_error("expected @FILE, as in lookup(client, @networks.csv)");
  LookupRequest request{.path = file.name, .key_name = call.expr.arguments[0].name};
  if (call.arguments.size() > 2) request.column_name = call.literal_text(2);
  compiler.requirements.lists.push_back(request.path);

  ResourceCache& resources = compiler.get_resources();
  const auto& table = resources.get_resource<LookupTable>(
      "lookup " + request.path + "\nkey " + request.key_name +
          (request.column_name ? "\ncolumn " + *request.column_name : ""),
      [&] { return parse_lookup_rows(resources.get_lines(request.path), request); });
  Node& values = compiler.make_memoized(
      call.text(0), [&table](Cell key, Arena&) { return table.find_value(key.text()); });
  // Like a table's own cells, the values order and print as numbers where they spell them.
  return compiler.make_borrowed(Type::loose, [&values](const Selection& rows) -> const Column& {
    return values.evaluate(rows);
  });
}

}  // namespace logcrunch
