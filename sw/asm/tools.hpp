// Implements the commands as, ld, raw and dis. Each writes nothing unless it succeeds.
#pragma once

#include <string>
#include <vector>

#include "sw/elf/link_options.hpp"

namespace pto::as {

struct AssembleCommand {
  std::string input;
  std::string output;
  bool hex = false;
  std::vector<std::string> include_folders;
  std::vector<std::string> definitions;  // NAME=NUMBER, or NAME for 1

  void run() const;
};

struct LinkCommand {
  std::vector<std::string> inputs;
  std::string output;
  elf::LinkOptions options;

  void run() const;
};

struct RawCommand {
  std::string input;
  std::string output;

  void run() const;
};

struct DisassembleCommand {
  std::vector<std::string> inputs;  // one file, or with `hex` the bytes
  std::string output = "-";
  bool hex = false;
  bool bare = false;  // the file is only instructions

  void run() const;
};

}  // namespace pto::as
