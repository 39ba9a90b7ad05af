// The statements to assemble, in order: a stack of files, macro expansions and repeats.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sw/asm/cursor.hpp"

namespace pto::as {

// Of the text that macros, repeats and included files add: some twenty million ordinary lines.
inline constexpr uint64_t kMaxExpansionBytes = uint64_t{512} << 20;

class Input {
 public:
  // Where a statement's bytes are said to come from. All of a macro's come from its caller's line.
  struct Origin {
    uint32_t file = 0;
    uint32_t line = 1;
  };

  // Some statements that a directive keeps for later.
  struct Body {
    std::string_view text;
    Origin origin;
  };

  explicit Input(uint64_t max_bytes) : max_bytes_(std::min(max_bytes, kMaxExpansionBytes)) {}

  // Nothing at the end of the first file.
  std::optional<Cursor> next();
  [[nodiscard]] Origin origin() const { return origin_; }

  // The statements up to the `close` that matches the directive at `opener`.
  Body take_body(Place opener, std::string_view close);

  // These throw Fatal past the limits. `caller` is the statement that includes or expands.
  void push_file(std::string_view text, uint32_t file, Place caller);
  void push_repeat(const Body& body, uint64_t count, Place caller);
  void push_passes(std::vector<std::string_view> passes, Origin origin, Place caller);
  void push_macro(std::string_view text, size_t conditions, Place caller);
  void count_expansion(double bytes,
                       Place caller);  // the caller does this for push_passes and push_macro

  // Leaves the innermost macro, and returns the `conditions` that it was pushed with.
  size_t leave_macro(Place caller);
  void leave_all() { frames_.clear(); }

 private:
  struct Frame {
    std::vector<std::string_view> passes;  // read in turn, over and over
    Origin start;
    uint64_t count = 1;  // of passes to read
    bool counts_lines = true;
    std::optional<size_t> conditions;  // of a macro
    uint64_t begun = 0;
    std::string_view rest{};
    Origin origin{};  // of `rest`
  };

  void push(Frame frame, Place caller);
  void check_room(double bytes, Place caller) const;
  std::string_view take_statement();

  std::vector<Frame> frames_;
  Origin origin_;
  uint64_t max_bytes_;
  double expanded_ = 0;
};

}  // namespace pto::as
