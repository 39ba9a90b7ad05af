#include "sw/asm/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sw/asm/directives.hpp"
#include "sw/asm/disassemble.hpp"
#include "sw/asm/instruction_reader.hpp"
#include "sw/asm/preprocessor.hpp"

namespace pto::as {
namespace {

// What text that does not assemble seems to be, where that explains all of its errors.
std::optional<std::string_view> other_kind(std::string_view text, const std::string& file_name) {
  constexpr std::string_view kCpp = "C++ source, not assembly text; build it with pto-c++";
  static const std::map<std::string, std::string_view> kByExtension{
      {".cpp", kCpp},
      {".cc", kCpp},
      {".cxx", kCpp},
      {".hpp", kCpp},
      {".c", "C source, not assembly text"},
      {".py", "Python source, not assembly text"},
      {".sv", "SystemVerilog source, not assembly text"},
      {".md", "a Markdown document, not assembly text"},
      {".csv", "a CSV table, not assembly text"}};
  const auto named =
      kByExtension.find(lower(std::filesystem::path(file_name).extension().string()));
  if (named != kByExtension.end()) return named->second;
  // About one random byte in ten is a control character other than white space.
  constexpr ptrdiff_t kBytesPerControl = 32;
  const auto controls = std::ranges::count_if(
      text, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
  if (controls > 1 && controls * kBytesPerControl > std::ssize(text)) {
    return "binary data, not assembly text";
  }
  return std::nullopt;
}

class Assembler {
 public:
  Assembler(const std::string& file_name, const Options& options)
      : builder_(file_name, options.max_bytes),
        preprocessor_(sources_, builder_, expressions_, options) {
    for (const auto& [name, value] : options.symbols)
      builder_.assign(builder_.symbol(name), {value});
  }

  elf::Object run(std::string text, const std::string& file_name) {
    elf::Object object;
    try {
      attempt([&] { preprocessor_.open(std::move(text), file_name, nullptr); });
      for (bool more = true; more && problems_.size() < kMaxProblems;) {
        attempt([&] { more = statement(); });
      }
      if (problems_.size() < kMaxProblems) object = builder_.finish(problems_);
    } catch (const Fatal& fatal) {
      problems_.push_back(fatal);
    }
    if (!problems_.empty()) {
      const std::optional<std::string_view> kind = other_kind(sources_.first_text(), file_name);
      throw InputError(kind ? fmt::format("{}: this is {}", file_name, *kind)
                            : sources_.describe(problems_));
    }
    const auto& included = preprocessor_.files_found();
    object.sources = {file_name};
    object.sources.insert(object.sources.end(), included.begin(), included.end());
    return object;
  }

 private:
  template <typename Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const Fatal&) {
      throw;
    } catch (const Problem& problem) {
      problems_.push_back(problem);
    } catch (const InputError& error) {
      // From below the assembler, such as a file that cannot be read: it is the statement's.
      if (start_ == nullptr) throw;
      problems_.emplace_back(start_, error.what());
    }
  }

  bool statement() {
    std::optional<Cursor> cursor = preprocessor_.next();
    if (!cursor) return false;
    start_ = cursor->place();
    while (!cursor->done() && read_label(*cursor)) {
    }
    if (!cursor->done()) read_operation(*cursor);
    cursor->expect_end();
    return true;
  }

  bool read_label(Cursor& cursor) {
    Cursor ahead = cursor;
    const std::string_view name = ahead.name();
    if (name.empty() && ahead.peek() == '"') ahead.string();
    if (!ahead.eat(':')) return false;
    attempt([&] {
      if (!name.empty() && std::ranges::all_of(name, is_digit)) {
        expressions_.define_numbered(name);
      } else {
        builder_.define(builder_.symbol(cursor.symbol_name()));
      }
    });
    cursor = ahead;
    return true;
  }

  void read_operation(Cursor& cursor) {
    if (is_digit(cursor.peek()) || !is_name_char(cursor.peek())) {
      cursor.expected("a label, an instruction or a directive");
    }
    const std::string_view name = cursor.name();
    if (!cursor.at_arrow() && cursor.eat('=')) {
      if (name == ".")
        throw Problem(name.data(), "the address cannot be set; use .zero or .balign");
      builder_.assign(builder_.symbol(name), expressions_.expression(cursor));
    } else if (preprocessor_.handle(name, cursor)) {
      return;
    } else if (name.starts_with('.')) {
      directives_.handle(name, cursor);
    } else {
      instructions_.read(name, cursor);
    }
  }

  Sources sources_;
  Builder builder_;
  ExpressionReader expressions_{builder_};
  Preprocessor preprocessor_;
  Directives directives_{builder_, expressions_, preprocessor_};
  InstructionReader instructions_{builder_, expressions_};
  std::vector<Problem> problems_;
  Place start_ = nullptr;  // of the statement
};

}  // namespace

elf::Object assemble(std::string text, const std::string& file_name, const Options& options) {
  return Assembler(file_name, options).run(std::move(text), file_name);
}

std::string hex_listing(const elf::Object& object) {
  std::string listing;
  for (const elf::Section& section : object.sections) {
    for (size_t row = 0; row < section.lines.size(); ++row) {
      const bool last = row + 1 == section.lines.size();
      const uint64_t end = last ? section.size : section.lines[row + 1].address;
      const uint64_t start = section.lines[row].address;
      listing += to_hex(std::string_view(section.bytes).substr(start, end - start)) + '\n';
    }
  }
  return listing;
}

}  // namespace pto::as
