#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sw/base/error.hpp"
#include "sw/base/output.hpp"
#include "tb/cli/flags.hpp"

namespace pto::cli {
namespace {

// The flag that selects each backend but the default one. In `refusal`, {} is the refused flag.
struct Selector {
  sim::BackendKind backend;
  std::string_view flag;
  std::string_view refusal;
};

constexpr std::array<Selector, 3> kSelectors{{
    {sim::kRtlAlone, "--rtl", "--rtl excludes {}, which needs the model; leave out --rtl"},
    {sim::kModelAlone, "--model", "--model excludes {}, which needs the RTL; leave out --model"},
    {sim::kBoard, "--port", "{} is for a simulation, and --port runs on a board"},
}};

// "a, b or c"
std::string one_of(std::span<const std::string_view> names) {
  if (names.size() == 1) return std::string(names.front());
  return fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

}  // namespace

bool is_given(const sim::Flags& flags, std::string_view name) {
  return std::ranges::any_of(
      flags, [&](const sim::Flag& flag) { return flag.given && flag.name() == name; });
}

std::string help_text(const sim::Flag& flag) {
  std::vector<std::string_view> excluded;
  if (!flag.excludes.empty()) excluded.push_back(flag.excludes);
  for (const Selector& selector : kSelectors) {
    if ((flag.backends & selector.backend) == 0) excluded.push_back(selector.flag);
  }
  std::string text(flag.help);
  if (!flag.needs.empty()) text += fmt::format(" (with {})", one_of(flag.needs));
  if (!excluded.empty()) text += fmt::format(" (not with {})", one_of(excluded));
  return text;
}

void check_flags(const sim::Flags& flags, sim::BackendKind backend) {
  const auto given = [&](std::string_view name) { return is_given(flags, name); };
  for (const sim::Flag& flag : flags) {
    if (!flag.given) continue;
    for (const Selector& selector : kSelectors) {
      if (selector.backend != backend || (flag.backends & backend) != 0) continue;
      throw InputError(fmt::format(fmt::runtime(selector.refusal), flag.name()));
    }
    if (!flag.needs.empty() && std::ranges::none_of(flag.needs, given)) {
      throw InputError(fmt::format("{} requires {}", flag.name(), one_of(flag.needs)));
    }
    if (given(flag.excludes)) {
      throw InputError(fmt::format("{} excludes {}", flag.name(), flag.excludes));
    }
  }
}

FilePlan plan_files(const sim::Flags& flags) {
  using Content = FilePlan::Content;
  using enum sim::FileRole;
  FilePlan plan;
  const auto add_output = [&](const std::string& path, Content content) {
    if (path == "-") refuse_output(path, "standard output is for the report");
    plan.outputs.push_back({path, content});
  };
  for (const sim::Flag& flag : flags) {
    for (const std::string& text : flag.value.get()) {
      if (flag.value.syntax == sim::FlagValue::Syntax::kOptionalText && text == "-") continue;
      const std::string bound = text.substr(text.find('=') + 1);
      const bool assembly = text.ends_with(".s") || text.ends_with(".S");
      // Where the symbol may be left out, an "=" may belong to the file's name.
      if (flag.file == kInput || flag.file == kBoundInput) plan.inputs.push_back(text);
      if (flag.file == kBoundInput) plan.inputs.push_back(bound);
      if (flag.file == kReport) add_output(text, Content::kReport);
      if (flag.file == kArray) add_output(text, Content::kArray);
      if (flag.file == kBoundArray) add_output(bound, Content::kArray);
      if (flag.file == kKernel) add_output(text, assembly ? Content::kAssembly : Content::kProgram);
    }
  }
  return plan;
}

}  // namespace pto::cli
