#include "sw/asm/preprocessor.hpp"

#include <fmt/format.h>

#include "sw/base/file.hpp"

namespace pto::as {
namespace {

namespace fs = std::filesystem;

bool is_conditional(std::string_view name) {
  return begins(name, ".if") || same(name, ".else") || same(name, ".elseif") ||
         same(name, ".endif");
}

bool is_below(const fs::path& file, const fs::path& folder) {
  const fs::path way = file.lexically_relative(folder);
  return !way.empty() && *way.begin() != "..";
}

// A name that leads out of the root is not even looked up, and a link may not lead out either.
bool is_file_to_include(const fs::path& file, const fs::path& root) {
  std::error_code absent;
  if (root.empty()) return fs::is_regular_file(file, absent);
  const auto whole = [&](const fs::path& path) {
    return fs::absolute(path, absent).lexically_normal();
  };
  return is_below(whole(file), whole(root)) && fs::is_regular_file(file, absent) &&
         is_below(fs::canonical(file, absent), fs::canonical(root, absent));
}

}  // namespace

void Preprocessor::open(std::string text, const std::string& file_name, Place caller) {
  const Sources::Text& added = sources_.add_file(std::move(text), file_name, caller);
  input_.push_file(added.clean, builder_.file(file_name), caller);
  if (added.open_comment != nullptr) throw Problem(added.open_comment, "this comment has no */");
}

std::optional<Cursor> Preprocessor::next() {
  while (std::optional<Cursor> statement = input_.next()) {
    if (statement->done()) continue;
    if (skipping()) {
      Cursor after_labels = *statement;
      for (Cursor ahead = after_labels; ahead.name(), ahead.eat(':');) after_labels = ahead;
      if (!is_conditional(Cursor(after_labels).name())) continue;
      statement = after_labels;
    }
    builder_.locate(input_.origin().file, input_.origin().line, statement->place());
    return statement;
  }
  if (conditions_.empty()) return std::nullopt;
  const Place place = conditions_.back().place;
  conditions_.pop_back();
  throw Problem(place, "this has no .endif");
}

bool Preprocessor::test(std::string_view name, Cursor& cursor) {
  const std::string kind = same(name, ".elseif") ? "" : lower(name.substr(3));
  if (kind == "def" || kind == "ndef" || kind == "notdef") {
    return expressions_.is_defined(cursor.symbol_name()) == (kind == "def");
  }
  if (kind == "b" || kind == "nb") {
    const bool blank = cursor.done();
    cursor.skip(cursor.rest().size());
    return blank == (kind == "b");
  }
  if (kind == "c" || kind == "nc" || kind == "eqs" || kind == "nes") {
    const std::string_view first = read_argument(cursor);
    return (first == read_argument(cursor)) != kind.starts_with('n');
  }
  const auto value = [&] { return expressions_.number(cursor, "a condition"); };
  if (kind.empty() || kind == "ne") return value() != 0;
  if (kind == "eq") return value() == 0;
  if (kind == "lt") return value() < 0;
  if (kind == "le") return value() <= 0;
  if (kind == "gt") return value() > 0;
  if (kind == "ge") return value() >= 0;
  throw Problem(name.data(), fmt::format("unknown directive '{}'", name));
}

bool Preprocessor::handle_condition(std::string_view name, Cursor& cursor) {
  if (!is_conditional(name)) return false;
  if (begins(name, ".if")) {
    conditions_.push_back({name.data(), false, skipping()});
  } else if (conditions_.empty()) {
    throw Problem(name.data(), "this has no .if");
  }
  if (same(name, ".endif")) {
    conditions_.pop_back();
    return true;
  }
  Condition& condition = conditions_.back();
  if (condition.after_else) throw Problem(name.data(), "this comes after the .else");
  condition.after_else = same(name, ".else");
  condition.holds = false;
  if (condition.taken) {
    if (!condition.after_else) cursor.skip(cursor.rest().size());
    return true;
  }
  condition.taken = true;  // a test with an error in it selects no branch
  condition.holds = condition.after_else || test(name, cursor);
  condition.taken = condition.holds;
  return true;
}

void Preprocessor::define_macro(Place place, Cursor& cursor) {
  Macro macro;
  macro.body = input_.take_body(place, ".endm").text;
  const Place name_place = cursor.place();
  const std::string name = lower(cursor.symbol_name());
  macro.read_parameters(cursor);
  if (!macros_.emplace(name, std::move(macro)).second) {
    throw Problem(name_place, fmt::format("the macro '{}' is defined already", name));
  }
}

void Preprocessor::iterate(Place place, Cursor& cursor, bool by_character) {
  const Input::Body body = input_.take_body(place, ".endr");
  const Macro macro{{{cursor.word(), {}}}, body.text};
  if (macro.parameters.front().name.empty()) cursor.expected("a parameter's name");
  cursor.eat(',');
  std::vector<std::string_view> values;
  do {
    const std::string_view argument = read_argument(cursor);
    if (!by_character || argument.empty()) values.push_back(argument);
    for (size_t i = 0; by_character && i < argument.size(); ++i)
      values.push_back(argument.substr(i, 1));
  } while (!cursor.done());
  for (std::string_view& value : values) value = expand(macro, {value}, expansions_, place);
  input_.push_passes(std::move(values), body.origin, place);
}

// A body costs its length to read, even if it expands to nothing.
std::string_view Preprocessor::expand(const Macro& macro,
                                      const std::vector<std::string_view>& arguments,
                                      uint64_t serial, Place caller) {
  std::string text = macro.expand(arguments, serial, caller);
  input_.count_expansion(static_cast<double>(std::max(text.size(), macro.body.size())), caller);
  return sources_.add_expansion(std::move(text), macro.body.data(), caller);
}

fs::path Preprocessor::find_file(Cursor& cursor) {
  const Place place = cursor.place();
  const std::string name = cursor.string();
  if (name.find('\0') != std::string::npos) {
    throw Problem(place, "a file's name cannot hold a zero byte");
  }
  const fs::path own = fs::path(builder_.file_name(input_.origin().file)).parent_path();
  std::vector<fs::path> folders{own.empty() ? "." : own, "."};
  folders.insert(folders.end(), options_.include_folders.begin(), options_.include_folders.end());
  for (const fs::path& folder : folders) {
    if (!is_file_to_include(folder / name, options_.root)) continue;
    files_found_.insert((folder / name).string());
    return folder / name;
  }
  throw Problem(place, fmt::format("there is no file '{}' beside this one, in the current folder "
                                   "or in one given with -I",
                                   name));
}

bool Preprocessor::handle(std::string_view name, Cursor& cursor) {
  const Place place = name.data();
  if (handle_condition(name, cursor)) return true;
  if (const auto found = macros_.empty() ? macros_.end() : macros_.find(lower(name));
      found != macros_.end()) {
    const Macro& macro = found->second;
    const std::vector<std::string_view> arguments = macro.read_arguments(cursor);
    input_.push_macro(expand(macro, arguments, expansions_++, place), conditions_.size(), place);
    return true;
  }
  if (!name.starts_with('.')) return false;
  if (same(name, ".macro")) {
    define_macro(place, cursor);
  } else if (same(name, ".purgem")) {
    if (macros_.erase(lower(cursor.symbol_name())) == 0) throw Problem(place, "no such macro");
  } else if (same(name, ".exitm")) {
    conditions_.resize(std::min(conditions_.size(), input_.leave_macro(place)));
  } else if (same(name, ".rept")) {
    const Input::Body body = input_.take_body(place, ".endr");
    const int64_t count = expressions_.number(cursor, "the count", 0);
    input_.push_repeat(body, static_cast<uint64_t>(count), place);
  } else if (same(name, ".irp") || same(name, ".irpc")) {
    iterate(place, cursor, same(name, ".irpc"));
  } else if (same(name, ".include")) {
    const Place operand = cursor.place();
    const fs::path path = find_file(cursor);
    open(read_file(path, kMaxExpansionBytes), path.lexically_normal().string(), operand);
  } else if (same(name, ".end")) {
    input_.leave_all();
    conditions_.clear();
  } else if (same(name, ".endm") || same(name, ".endr")) {
    throw Problem(place, fmt::format("{} has nothing to end", name));
  } else {
    return false;
  }
  return true;
}

}  // namespace pto::as
