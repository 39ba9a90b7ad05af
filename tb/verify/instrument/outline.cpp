#include "tb/verify/instrument/outline.hpp"

#include <algorithm>
#include <utility>

#include "sw/base/file.hpp"

namespace pto::instrument {
namespace {

bool is_one_of(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token.text) != words.end();
}

class Reader {
 public:
  explicit Reader(File& file) : file_(file), source_(file.source) {}

  void read() {
    while (here().kind != Token::kEnd) item();
  }

 private:
  [[nodiscard]] const Token& here() const { return source_[at_]; }
  void step() { at_ = source_.after(at_); }

  bool take(std::string_view text) {
    if (here() != text) return false;
    ++at_;
    return true;
  }

  Range through(std::string_view end) {
    const size_t first = at_;
    at_ = source_.find(at_, end) + 1;
    return {first, at_};
  }

  // After `begin` or `end`.
  void skip_label() {
    if (take(":")) ++at_;
  }

  Range parenthesised() {
    if (here() != "(") source_.refuse(at_, "expected '('");
    const Range inside{at_ + 1, here().partner};
    step();
    return inside;
  }

  void note_constants(Range range) {
    for (size_t index = range.first; index < range.last; ++index) {
      if (source_[index + 1] == "(") file_.constant_calls.insert(source_[index].text);
    }
  }

  void item() {
    if (take("module")) return module_header();
    if (take("begin") || take("end")) return skip_label();
    if (take("else") || take("endmodule") || take("endpackage")) return;
    if (take("for") || take("if")) return note_constants(parenthesised());
    if (take("function")) return routine("endfunction");
    if (take("task")) return routine("endtask");
    if (take("initial")) return static_cast<void>(statement());
    if (here() == "assign") return file_.assigns.push_back(through(";"));
    if (take("always_comb") || take("always_ff")) {
      if (take("@")) step();
      return file_.procedures.push_back({"", statement()});
    }
    if (is_one_of(here(), {"always", "always_latch", "case", "generate", "interface"})) {
      source_.refuse(at_, "'" + here().text + "' cannot be instrumented here");
    }
    const bool constant =
        is_one_of(here(), {"package", "import", "typedef", "localparam", "parameter", "genvar"});
    const Range range = through(";");
    if (source_[range.last - 2] == ")" && !constant) return instance(range);
    note_constants(range);
    if (!constant) declare(range, range.last - 1);
  }

  void module_header() {
    ++at_;
    while (here() == "import") through(";");
    if (take("#")) note_constants(parenthesised());
    const Range ports = parenthesised();
    const size_t end = through(";").first;
    bool output = false;
    for (size_t first = ports.first, last = first; last <= ports.last; last = source_.after(last)) {
      if (source_[last] == "clk_i") file_.has_clock = true;
      if (is_one_of(source_[last], {"input", "output"})) output = source_[last] == "output";
      if (source_[last] != "," && last != ports.last) continue;
      if (output) declare({first, last + 1}, end);
      first = last + 1;
    }
  }

  void instance(Range range) {
    if (source_[range.first + 1] != "#") return;
    note_constants({range.first + 2, source_.after(range.first + 2)});
  }

  void declare(Range range, size_t end) {
    bool initialiser = false;
    for (size_t index = range.first; index < range.last; index = source_.after(index)) {
      if (source_[index] == "=" || source_[index] == ",") initialiser = source_[index] == "=";
      if (!initialiser && source_[index].kind == Token::kName &&
          is_one_of(source_[index + 1], {",", ";", "=", ")"})) {
        file_.signals.push_back({index, end});
      }
    }
  }

  void routine(std::string_view end) {
    size_t name = through(";").last - 2;
    if (source_[name] == ")") {
      const size_t close = name;
      while (source_[name + 1].partner != close) --name;
    }
    Statement body{Statement::kBlock, {at_, at_}, {}, {}};
    while (!take(end)) body.parts.push_back(statement());
    body.tokens.last = at_;
    skip_label();
    file_.procedures.push_back({source_[name].text, std::move(body)});
  }

  // A type is followed by a name, which no other statement but `return` has after its first word.
  [[nodiscard]] bool at_declaration() const {
    if (here().kind != Token::kName || here() == "return") return false;
    size_t next = at_ + (source_[at_ + 1] == "::" ? 3 : 1);
    while (source_[next] == "[") next = source_.after(next);
    return source_[next].kind == Token::kName || here() == "automatic";
  }

  Statement statement() {
    Statement made;
    made.tokens.first = at_;
    if (!take("unique")) take("priority");
    if (take(";")) {
      made.kind = Statement::kEmpty;
    } else if (take("begin")) {
      made.kind = Statement::kBlock;
      skip_label();
      while (!take("end")) made.parts.push_back(statement());
      skip_label();
    } else if (take("if")) {
      made.kind = Statement::kIf;
      made.condition = parenthesised();
      made.parts.push_back(statement());
      if (take("else")) made.parts.push_back(statement());
    } else if (take("case") || take("casez")) {
      made.kind = Statement::kCase;
      parenthesised();
      while (!take("endcase")) {
        through(":");
        made.parts.push_back(statement());
      }
    } else if (take("for") || take("foreach") || take("while") || take("repeat")) {
      made.kind = Statement::kLoop;
      parenthesised();
      made.parts.push_back(statement());
    } else {
      made.kind = at_declaration() ? Statement::kDeclaration : Statement::kSimple;
      const Range range = through(";");
      if (source_[range.first] == "localparam") note_constants(range);
    }
    made.tokens.last = at_;
    return made;
  }

  File& file_;
  const Source& source_;
  size_t at_ = 0;
};

// A name is that of the file's own function if there is one, and otherwise of a package's.
void mark_needed(std::span<File> files, File& user, const std::string& name) {
  const auto mark_in = [&](File& file) {
    const auto found = std::ranges::find(file.procedures, name, &Procedure::name);
    if (found == file.procedures.end()) return false;
    if (!std::exchange(found->elaborated, true)) {
      for (size_t index = found->body.tokens.first; index < found->body.tokens.last; ++index) {
        if (file.source[index + 1] == "(") mark_needed(files, file, file.source[index].text);
      }
    }
    return true;
  };
  if (mark_in(user)) return;
  for (File& file : files) {
    if (file.source[0] == "package") mark_in(file);
  }
}

}  // namespace

File::File(Source text) : source(std::move(text)) {
  if (!source.path().starts_with("rtl/check/")) Reader(*this).read();
}

void mark_elaborated(std::span<File> files) {
  for (File& file : files) {
    for (const std::string& name : file.constant_calls) mark_needed(files, file, name);
  }
}

std::vector<File> read_rtl(const std::filesystem::path& root) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root / "rtl")) {
    if (entry.path().extension() == ".sv") paths.insert(entry.path());
  }
  std::vector<File> files;
  files.reserve(paths.size());
  for (const auto& path : paths) {
    files.emplace_back(Source(path.lexically_relative(root).string(), read_text(path)));
  }
  mark_elaborated(files);
  return files;
}

}  // namespace pto::instrument
