#include <sstream>

#include "isa/gen/emit.hpp"

namespace pto::gen {

std::string rules_as_markdown(const Tables& all) {
  std::ostringstream out;
  out << "# Rules\n\n"
         "Each reason for which the core halts is a rule. A report gives its name, and the `RULE`\n"
         "register its number. The parts of a message in braces are filled in from the fault.\n\n"
         "The build generates this page from the tables in `isa/`, as `build/generated/rules.md`.\n"
         "The tables also say in which order the rules are checked.\n\n"
         "| Number | Name | Fault | Message |\n|---|---|---|---|\n";
  const Table& rules = all.table("rule");
  for (const Row& rule : rules.rows) {
    const std::string& quoted = rules.cell(rule, "message");
    out << "| " << rule.code << " | `" << rule.name << "` | " << rules.cell(rule, "fault") << " | "
        << quoted.substr(1, quoted.size() - 2) << " |\n";
  }
  return out.str();
}

}  // namespace pto::gen
