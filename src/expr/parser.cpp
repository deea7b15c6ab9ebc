// Recursive descent, straight from the text, since what follows `=` is read by rules of its own.
#include <algorithm>
#include <array>
#include <utility>

#include "logcrunch/core/limits.h"
#include "logcrunch/core/text.h"
#include "logcrunch/expr/expr.h"
#include "logcrunch/expr/functions.h"
#include "logcrunch/format/stamp.h"

namespace logcrunch {
namespace {

using Form = Expr::Form;

class Parser {
 public:
  explicit Parser(const std::string& text)
      : source_(std::make_shared<std::string>(text)), text_(*source_) {}

  Expr expression() {
    const std::size_t outer = descend();
    Expr expr = chain("or", "||", [&] { return chain("and", "&&", [&] { return negation(); }); });
    depth_ = outer;
    return expr;
  }

  std::vector<Term> terms(std::size_t* by) {
    std::vector<Term> list;
    if (at_end() || (by != nullptr && ends_with_by(*by))) return list;
    do {
      skip_spaces();
      const std::size_t start = at_;
      Term& term = list.emplace_back(Term{expression()});
      term.heading = term.expr.form == Form::own_field
                         ? term.expr.name
                         : std::string(trim(text_.substr(start, at_ - start)));
      if (take_word("as")) {
        const Expr name = primary();
        if (name.form > Form::text) throw name.make_syntax_error("expected a name after 'as'");
        term.heading = name.name;
      }
    } while (take(","));
    if (by == nullptr || !ends_with_by(*by)) expect_end(by != nullptr ? "',' or 'by'" : "','");
    return list;
  }

  void expect_end(const std::string& expected) {
    if (at_end()) return;
    std::string hint;
    if (text_[at_] == ')') hint = "; put text that holds ')' in quotes";
    if (text_[at_] == ',') hint = "; put text that holds ',' in quotes, or write a list: in (a, b)";
    if (text_[at_] == '|') hint = "; only `stats` has stages, and their '|' has spaces around it";
    if (is_field_byte(text_[at_])) hint = "; put text that holds spaces in quotes";
    throw here("expected " + expected + " or the end" + hint);
  }

 private:
  [[nodiscard]] Error here(const std::string& message) const {
    return make_syntax_error(message, text_, at_);
  }

  [[nodiscard]] Expr make(Form form, std::string_view name, std::size_t position) const {
    return {.form = form, .name = std::string(name), .source = source_, .position = position};
  }

  template <class... Operands>
  Expr apply(std::string_view name, std::size_t position, Operands... operands) {
    Expr call = make(Form::call, name, position);
    (call.arguments.push_back(std::move(operands)), ...);
    return call;
  }

  // Returns the previous depth. The outermost expression has depth 1, and is not nested.
  std::size_t descend() {
    if (depth_ > limits::nesting)
      throw here("the expression is nested more than " + std::to_string(limits::nesting) + " deep");
    return depth_++;
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }
  bool at_end() { return peek() == '\0' && at_ == text_.size(); }
  char peek() {
    skip_spaces();
    return (*source_)[at_];
  }

  bool take(std::string_view symbol) {
    skip_spaces();
    const bool found = text_.substr(at_).starts_with(symbol);
    at_ += found ? symbol.size() : 0;
    return found;
  }

  std::string_view upcoming_name() {
    skip_spaces();
    std::size_t end = at_;
    while (end < text_.size() && is_field_byte(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }

  bool take_word(std::string_view word) {
    const bool found = equal_ignoring_case(upcoming_name(), word);
    at_ += found ? word.size() : 0;
    return found;
  }

  bool ends_with_by(std::size_t& by) {
    if (!take_word("by")) return false;
    if (at_end()) throw here("expected a key after 'by'");
    by = at_;
    return true;
  }

  void close(std::size_t opened) {
    if (!take(")"))
      throw at_end() ? make_syntax_error("this '(' is never closed", text_, opened)
                     : here("expected ',' or ')'");
  }

  template <class Operand>
  Expr chain(std::string_view word, std::string_view symbol, Operand operand) {
    Expr first = operand();
    Expr call = make(Form::call, word, first.position);
    call.arguments.push_back(std::move(first));
    while (take_word(word) || take(symbol)) call.arguments.push_back(operand());
    return call.arguments.size() == 1 ? std::move(call.arguments[0]) : std::move(call);
  }

  Expr negation() {
    skip_spaces();
    const std::size_t start = at_;
    if (!take_word("not")) return comparison();
    descend();
    Expr expr = apply("not", start, negation());
    --depth_;
    return expr;
  }

  Expr comparison() {
    Expr left = sum();
    skip_spaces();
    const std::size_t start = at_;
    if (take_word("in")) return membership(std::move(left), start);
    if (take_word("not")) {
      if (!take_word("in")) throw here("expected 'in' after 'not'");
      return apply("not", start, membership(std::move(left), start));
    }
    static constexpr auto symbols =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"==", "="},
                                                                      {"=~", "~"},
                                                                      {"!=", "!="},
                                                                      {"<>", "!="},
                                                                      {"!~", "!~"},
                                                                      {"<=", "<="},
                                                                      {">=", ">="},
                                                                      {"=", "="},
                                                                      {"~", "~"},
                                                                      {"<", "<"},
                                                                      {">", ">"}});
    for (const auto& [symbol, name] : symbols) {
      if (take(symbol))
        return apply(name, start, std::move(left),
                     name[0] == '<' || name[0] == '>' ? sum() : compared());
    }
    return left;
  }

  // Parses what follows the @ of @FILE.
  Expr parse_file_name() {
    Expr file = compared();
    if (file.form != Form::text && file.form != Form::bare)
      throw file.make_syntax_error("expected a file's name");
    file.form = Form::list_file;
    return file;
  }

  Expr membership(Expr left, std::size_t start) {
    Expr call = apply("in", start, std::move(left));
    if (take("@")) {
      call.arguments.push_back(parse_file_name());
      return call;
    }
    const std::size_t opened = at_;
    if (!take("(")) throw here("expected a list such as (GET, HEAD), or @FILE");
    do {
      call.arguments.push_back(compared());
    } while (take(","));
    close(opened);
    return call;
  }

  // What follows =, != or ~, or stands in a list: a bare word is text.
  Expr compared() {
    const char first = peek();
    const std::string_view name = upcoming_name();
    const bool call =
        text_.substr(at_ + name.size()).starts_with('(') && find_function(name) != nullptr;
    const bool word =
        first == '$' && (is_digit((*source_)[at_ + 1]) || text_.substr(at_).starts_with("$NF") ||
                         text_.substr(at_).starts_with("$(NF"));
    if (call || word || first == '(' || first == '\'' || first == '"' || first == '`') return sum();
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(" \t\r\n,)", at_), text_.size());
    if (at_ == start) throw here("expected a value; write '' for empty text");
    return make(Form::bare, text_.substr(start, at_ - start), start);
  }

  template <class Operand>
  Expr arithmetic(std::string_view symbols, Operand operand) {
    const std::size_t outer = depth_;
    Expr left = operand();
    while (symbols.contains(peek())) {
      descend();
      const std::size_t start = at_++;
      left = apply(text_.substr(start, 1), start, std::move(left), operand());
    }
    depth_ = outer;
    return left;
  }

  Expr sum() {
    return arithmetic("+-", [&] { return arithmetic("*/%", [&] { return negative(); }); });
  }

  Expr negative() {
    if (!take("-")) return primary();
    const std::size_t start = at_ - 1;
    descend();
    Expr operand = negative();
    --depth_;
    if (operand.form != Form::number)
      return apply("-", start, make(Form::number, "0", start), std::move(operand));
    operand.number = -operand.number;
    operand.name = text_.substr(start, at_ - start);
    return operand;
  }

  Expr primary() {
    const char first = peek();
    const std::size_t start = at_;
    if (take("(")) {
      Expr inner = expression();
      close(start);
      return inner;
    }
    if (first == '\'' || first == '"' || first == '`') {
      const std::size_t end = text_.find(first, start + 1);
      if (end == std::string_view::npos) throw here("this quote is never closed");
      at_ = end + 1;
      return make(first == '`' ? Form::own_field : Form::text,
                  text_.substr(start + 1, end - start - 1), start);
    }
    if (is_digit(first) || first == '.') return number();
    take("$");
    at_ += upcoming_name().size();
    if (at_ == start) throw here("expected a field, a value or '('");
    Expr name = make(Form::field, text_.substr(start, at_ - start), start);
    if (!take("(")) return name;
    const std::size_t opened = at_ - 1;
    name.form = Form::call;
    name.name = lower_ascii(name.name);
    if (name.name == "count") take("*");
    if (take(")")) return name;
    do {
      // Elsewhere, @ starts a field's name, as in @timestamp.
      const bool is_file = name.name == "lookup" && name.arguments.size() == 1 && take("@");
      name.arguments.push_back(is_file ? parse_file_name() : expression());
    } while (take(","));
    close(opened);
    return name;
  }

  Expr number() {
    const std::size_t start = at_;
    // Unquoted, 2024-03-04 is a date and not a subtraction.
    const std::string_view rest = text_.substr(start, text_.find_first_of(" ,)", start) - start);
    if (const std::optional<Stamp> stamp = scan_stamp(rest);
        stamp && (stamp->has_clock || rest[4] == '-')) {
      at_ += stamp->length;
      return make(Form::bare, rest.substr(0, stamp->length), start);
    }
    at_ += upcoming_name().size();
    if (to_lower(text_[at_ - 1]) == 'e' && (take("-") || take("+"))) at_ += upcoming_name().size();
    Expr literal = make(Form::number, text_.substr(start, at_ - start), start);
    for (const auto parse : {parse_number, parse_duration, parse_size}) {
      if (const std::optional<Number> value = parse(literal.name)) {
        literal.number = *value;
        return literal;
      }
    }
    throw literal.make_syntax_error(
        literal.name.ends_with("xx")
            ? "a class of statuses can only follow = or !=; for a range, write status>=500"
            : "this is not a number, a duration (500ms) or a size (10MB); put text in quotes");
  }

  std::shared_ptr<const std::string> source_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Expr parse_expression(const std::string& text) {
  Parser parser(text);
  Expr expr = parser.expression();
  parser.expect_end("an operator, 'and', 'or'");
  return expr;
}

Expr parse_condition(const std::string& text) {
  Expr condition = parse_expression(text);
  // Nearly every record has these, so asking whether it does can hardly be what was meant.
  if (trim(text) == "status" || trim(text) == "time" || trim(text) == "level") {
    throw condition.make_syntax_error(
        "'" + condition.name + "' alone is what the shell leaves of an unquoted " + condition.name +
        ">=...; put the condition in quotes, as in 'status>=500', or write '" + condition.name +
        "!=-' for the records that have one");
  }
  return condition;
}

std::vector<Term> parse_terms(const std::string& text, std::size_t* by) {
  return Parser(text).terms(by);
}

SortTerm parse_sort_term(const std::string& text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  const std::string direction = lower_ascii(trim(std::string_view(text).substr(colon)));
  if (direction == ":asc" || direction == ":desc")
    return {parse_expression(text.substr(0, colon)), direction == ":desc"};
  if (direction.size() > 1 && std::ranges::all_of(direction.substr(1), is_letter)) {
    throw make_syntax_error("expected :asc or :desc", text, colon);
  }
  return {parse_expression(text), std::nullopt};
}

}  // namespace logcrunch
