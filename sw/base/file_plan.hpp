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

  // An InputError for an output that cannot be made, or that is an input or another output under
  // any name. So is one that would replace a file whose suffix shows other content, as when the
  // first name of `--junit *.jsonl` becomes the report's.
  void check() const;
};

}  // namespace pto
