// Writes the manual's list of fault rules, as Markdown.
#pragma once

#include <string>

#include "isa/gen/table.hpp"

namespace pto::gen {

std::string rules_as_markdown(const Tables& all);  // docs/rules.md

}  // namespace pto::gen
