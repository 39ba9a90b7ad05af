// The files that one command will read and write, checked before it writes any of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pto {

struct FilePlan {
  enum class Content : uint8_t { kAssembly, kProgram, kArray, kReport };

  struct Output {
    std::string path;  // empty if the option was not given
    Content content = Content::kReport;
  };

  std::vector<std::string> inputs{};  // "-" is standard input; a name that is no file is ignored
  std::vector<Output> outputs{};
  bool owns_stdout = false;  // standard output carries JSON, so no output may go there

  // Throws InputError if an output is not writable, is the same file as an input or another output,
  // or would replace a file whose suffix shows another kind of content. The last catches `--junit
  // *.jsonl`, where the shell makes the first input the report.
  void check() const;
};

}  // namespace pto
