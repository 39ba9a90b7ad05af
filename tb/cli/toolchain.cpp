#include <CLI/CLI.hpp>
#include <memory>

#include "sw/asm/tools.hpp"
#include "tb/cli/commands.hpp"
#include "tb/cli/number_option.hpp"

namespace pto::cli {
namespace {

// A subcommand, and the arguments that its callback runs with.
template <typename Command>
std::pair<CLI::App*, Command*> add(CLI::App& app, const char* name, const char* description) {
  const auto command = std::make_shared<Command>();
  return {app.add_subcommand(name, description)->callback([command] { command->run(); }),
          command.get()};
}

}  // namespace

void add_toolchain_commands(CLI::App& app) {
  const auto [as, assemble] = add<as::AssembleCommand>(app, "as", "Assemble a file");
  as->add_option("FILE", assemble->input, "Assembly text; - is standard input")->required();
  as->add_option("-o,--output", assemble->output, "The object to write");
  as->add_flag("--hex", assemble->hex, "Print each instruction's bytes in memory order");
  as->add_option("-I", assemble->include_folders, "A folder for .include and .incbin")
      ->allow_extra_args(false);
  as->add_option("-D,--defsym", assemble->definitions, "Define a symbol: NAME=NUMBER")
      ->allow_extra_args(false);

  const auto [ld, link] = add<as::LinkCommand>(app, "ld", "Link objects into an executable");
  ld->add_option("FILE", link->inputs, "Objects")->required();
  ld->add_option("-o,--output", link->output, "The executable to write")->required();
  ld->add_option("--base", link->options.base, "The code's address")
      ->transform(between(0, UINT64_MAX))
      ->capture_default_str();
  ld->add_option("--stack", link->options.stack_bytes, "The stack's bytes")
      ->transform(bytes_between(0, UINT64_MAX))
      ->capture_default_str();

  const auto [raw, flatten] =
      add<as::RawCommand>(app, "raw", "Write a program's memory image, and its manifest");
  raw->add_option("FILE", flatten->input, "An executable, an object or assembly text")->required();
  raw->add_option("-o,--output", flatten->output, "The image; the manifest's name adds .json")
      ->required();

  const auto [dis, list] = add<as::DisassembleCommand>(app, "dis", "Disassemble");
  dis->add_option("FILE", list->inputs, "An object, an executable or a raw image")->required();
  dis->add_option("-o,--output", list->output, "Write the text here");
  dis->add_flag("--hex", list->hex, "The arguments are bytes in memory order: 05023106");
  dis->add_flag("--bare", list->bare, "The file is only instructions, and has no identity");
}

}  // namespace pto::cli
