#include <CLI/CLI.hpp>

#include "tb/cli/observe.hpp"

namespace pto::cli {

void add_observe_options(CLI::App& command, ObserveArguments& arguments) {
  CLI::Option_group& group = *command.add_option_group("Watching the run");
  const auto list = [&](const char* flag, std::vector<std::string>& values, const char* form,
                        const char* help) {
    return group.add_option(flag, values, help)->type_name(form)->allow_extra_args(false);
  };
  // The file needs its "=", so that "--trace kernel.s" cannot overwrite the kernel.
  group.add_flag("--trace{-}", arguments.trace,
                 "List instructions and bundles; --trace=FILE writes the list to a file");
  CLI::Option* dump = list("--dump", arguments.dumps, "N|FILE:LINE|all",
                           "Show the tiles made by a bundle, given its number or its line");
  group.add_flag("--dump-cells", arguments.dump_cells, "Show them in CELL order")->needs(dump);
  group.add_flag("--dump-bits", arguments.dump_bits, "Show their bits, not numbers")->needs(dump);
  list("--timeline", arguments.timelines, "FILE",
       "Write what each unit does: .json for Perfetto, or .svg");
  group
      .add_option("--window", arguments.window,
                  "Record only these cycles in all of those, and --wave")
      ->type_name("FIRST:LAST");
}

}  // namespace pto::cli
