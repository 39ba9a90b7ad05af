#include "sw/asm/input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sw/asm/sources.hpp"

namespace pto::as {
namespace {

// Added to an expansion's size for each level of nesting. This limits empty expansions too, and
// soon stops a macro that calls itself twice.
constexpr double kLevelBytes = 64;

// The directive or mnemonic of a statement, after its labels.
std::string_view first_name(std::string_view statement) {
  Cursor cursor(statement);
  std::string_view name = cursor.name();
  while (cursor.eat(':')) name = cursor.name();
  return name;
}

bool is_closed_by(std::string_view name, std::string_view close) {
  if (close == ".endm") return same(name, ".macro");
  return same(name, ".rept") || same(name, ".irp") || same(name, ".irpc");
}

}  // namespace

std::string_view Input::take_statement() {
  Frame& frame = frames_.back();
  const auto* const end =
      std::ranges::find_if(frame.rest, [](char c) { return c == '\n' || c == kStatementBreak; });
  const std::string_view statement(frame.rest.begin(), end);
  const bool last = end == frame.rest.end();
  if (!last && *end == '\n' && frame.counts_lines) ++frame.origin.line;
  frame.rest.remove_prefix(statement.size() + (last ? 0 : 1));
  return statement;
}

std::optional<Cursor> Input::next() {
  while (!frames_.empty()) {
    Frame& frame = frames_.back();
    if (!frame.rest.empty()) {
      origin_ = frame.origin;
      return Cursor(take_statement());
    }
    if (frame.begun == frame.count) {
      frames_.pop_back();
    } else {
      frame.rest = frame.passes[frame.begun++ % frame.passes.size()];
      frame.origin = frame.start;
    }
  }
  return std::nullopt;
}

Input::Body Input::take_body(Place opener, std::string_view close) {
  const Body start{frames_.back().rest, frames_.back().origin};
  for (size_t depth = 1; !frames_.back().rest.empty();) {
    const std::string_view name = first_name(take_statement());
    if (is_closed_by(name, close)) ++depth;
    const bool closes = same(name, close) || (close == ".endm" && same(name, ".endmacro"));
    if (closes && --depth == 0) return {{start.text.data(), name.data()}, start.origin};
  }
  throw Problem(opener, fmt::format("this has no {}", close));
}

void Input::check_room(double bytes, Place caller) const {
  if (expanded_ + bytes <= static_cast<double>(max_bytes_)) return;
  throw Fatal(caller,
              fmt::format("this expands the source past the limit of {} MiB", in_mib(max_bytes_)));
}

void Input::count_expansion(double bytes, Place caller) {
  bytes += kLevelBytes * static_cast<double>(frames_.size());
  check_room(bytes, caller);
  expanded_ += bytes;
}

void Input::push(Frame frame, Place caller) {
  if (frames_.size() > kMaxNesting) {
    throw Fatal(caller, fmt::format("macros, repeats and included files nest deeper than the limit "
                                    "of {}; is this recursive?",
                                    kMaxNesting));
  }
  frames_.push_back(std::move(frame));
}

void Input::push_file(std::string_view text, uint32_t file, Place caller) {
  if (caller != nullptr) count_expansion(static_cast<double>(text.size()), caller);
  push({{text}, {file, 1}, 1, true, std::nullopt}, caller);
}

void Input::push_repeat(const Body& body, uint64_t count, Place caller) {
  const double bytes = static_cast<double>(count) * static_cast<double>(body.text.size() + 1);
  // Nested repeats are checked by their product, so that they are refused before the work is done.
  double projected = bytes;
  for (const Frame& outer : frames_)
    projected *= static_cast<double>(outer.count - outer.begun + 1);
  check_room(projected, caller);
  count_expansion(bytes, caller);
  push({{body.text}, body.origin, count, frames_.back().counts_lines, std::nullopt}, caller);
}

void Input::push_passes(std::vector<std::string_view> passes, Origin origin, Place caller) {
  const size_t count = passes.size();
  push({std::move(passes), origin, count, frames_.back().counts_lines, std::nullopt}, caller);
}

void Input::push_macro(std::string_view text, size_t conditions, Place caller) {
  push({{text}, origin_, 1, false, conditions}, caller);
}

size_t Input::leave_macro(Place caller) {
  const auto macro = std::find_if(frames_.rbegin(), frames_.rend(),
                                  [](const Frame& frame) { return frame.conditions.has_value(); });
  if (macro == frames_.rend()) throw Problem(caller, ".exitm is outside any macro");
  const size_t conditions = macro->conditions.value_or(0);
  frames_.erase(std::prev(macro.base()), frames_.end());
  return conditions;
}

}  // namespace pto::as
