// Prints the forms that every interface's dimensions take. The status is 1 if any breaks a rule.

#include <fmt/format.h>

#include "sw/base/exit_status.hpp"
#include "tb/verify/sweep/audit.hpp"

namespace pto::sweep {
namespace {

std::string forms(const Listing& listing) {
  if (listing.bundles.empty()) return "none";
  std::string text;
  for (const Dimension& dimension : listing.bundles.front().dimensions) {
    const char letter = std::string_view("-cir").at(dimension.form);
    text += dimension.form == Dimension::kAbsent ? fmt::format("{:<5}", letter)
                                                 : fmt::format("{}{:<4}", letter, dimension.value);
  }
  return text;
}

class Report {
 public:
  template <typename Chosen>
  void section(std::string_view title, Chosen chosen) {
    fmt::print("\n{:<28}", title);
    for (const std::string_view name : kCases) fmt::print("| {:<15}", name);
    fmt::print("\n");
    for (const Interface& interface : all_) {
      if (chosen(interface)) row(interface);
    }
  }

  int finish() {
    for (const Finding& finding : balance_.findings()) problems_.push_back(finding.message);
    fmt::print(
        "\nWhere they are columns and rows, LB0 is static {} times and dynamic {} times, and "
        "LB1 {} and {}.\n",
        balance_.fixed[0], balance_.dynamic[0], balance_.fixed[1], balance_.dynamic[1]);
    for (const std::string& problem : problems_) fmt::print("{}\n", problem);
    fmt::print("{} interfaces in {} cases, {} problems\n", all_.size(), kCases.size(),
               problems_.size());
    return problems_.empty() ? 0 : 1;
  }

 private:
  void row(const Interface& interface) {
    fmt::print("{:<28}", interface.name);
    for (size_t which = 0; which < kCases.size(); ++which) {
      const Listing listing = audit(interface.build(which), interface.wanted, which);
      fmt::print("| {}", forms(listing));
      if (interface.has_columns_and_rows()) balance_.count(listing);
      for (const Finding& finding : listing.findings) {
        problems_.push_back(
            fmt::format("{} {}: {}", interface.name, kCases[which], finding.message));
      }
    }
    fmt::print("\n");
  }

  std::vector<Interface> all_ = interfaces();
  Balance balance_;
  std::vector<std::string> problems_;
};

int report() {
  fmt::print(
      "LB0, LB1 and LB2 with ValidCol and ValidRow each static (S) or dynamic (D).\n"
      "c: C.B.DIMI   i: B.DIM zero, imm   r: B.DIM reg, 0   -: none\n");
  const auto matrix = [](const Interface& it) { return it.wanted[0].follows == Wanted::kRows; };
  Report table;
  table.section("Columns, rows, physical",
                [](const Interface& it) { return it.has_columns_and_rows(); });
  table.section("M, N, K", matrix);
  table.section("Fewer dimensions",
                [&](const Interface& it) { return !it.has_columns_and_rows() && !matrix(it); });
  return table.finish();
}

}  // namespace
}  // namespace pto::sweep

int main() { return pto::exit_status_of(pto::sweep::report); }
