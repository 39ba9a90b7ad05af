// The SystemVerilog parser, probes and mutants of coverage and mutation, on small samples. Only
// those two runs parse rtl/, so that the RTL may use constructs that this parser does not know.

#include <gmock/gmock.h>

#include <algorithm>

#include "sw/base/error.hpp"
#include "tb/verify/instrument/mutants.hpp"
#include "tb/verify/instrument/probes.hpp"

namespace pto::instrument {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The body starts on line 2.
std::vector<File> module_of(const std::string& body) {
  std::vector<File> files;
  files.emplace_back(
      Source("m.sv", "module m (input clk_i, output logic y_o);\n" + body + "\nendmodule\n"));
  mark_elaborated(files);
  return files;
}

std::vector<std::string> changes_of(const std::string& body) {
  std::vector<File> files = module_of(body);
  std::vector<std::string> changes;
  for (const Mutant& mutant : possible_mutants(files)) {
    changes.push_back(mutant.changed_text());
    std::erase(changes.back(), ' ');
  }
  return changes;
}

TEST(Probes, EachBranchHasItsOwnAndSoHasWhatFollowsAReturn) {
  std::vector<File> files = module_of(R"(function automatic int f(int a);
      int b = a;
      if (a) return 1;
      b++;
      case (a)
        1: return 2;
        // Not covered: a is never anything else.
        default: return 3;
      endcase
    endfunction)");
  EXPECT_EQ(add_probes(files),
            "line\t0\tm.sv\t3\nline\t0\tm.sv\t4\nline\t1\tm.sv\t4\nline\t2\tm.sv\t5\n"
            "line\t2\tm.sv\t6\nline\t3\tm.sv\t7\nexcluded\t4\tm.sv\t9\nsignal\t0\tm.sv\t1\ty_o\n");
  EXPECT_THAT(files[0].source.edited(),
              HasSubstr(R"(if (a) begin $c("pto::instrument::ran(1);"); return 1; end)"));
}

TEST(Probes, FunctionsThatAConstantNeedsHaveNone) {
  std::vector<File> files = module_of(R"(function automatic int inner(); return 1; endfunction
    function automatic int outer(); return inner(); endfunction
    localparam int Width = outer();)");
  EXPECT_THAT(add_probes(files), testing::StartsWith("constant\tinner\tm.sv\t2\nconstant\touter"));
  EXPECT_THAT(files[0].source.edited(), Not(HasSubstr("ran(")));
}

TEST(Mutants, OperatorsConstantsConditionsAndTermsChange) {
  EXPECT_THAT(changes_of("assign y_o = a && !b;"),
              ElementsAre("y_o=a||!b;", "y_o=!b;", "y_o=a;", "y_o=a&&b;"));
  EXPECT_THAT(changes_of("always_ff @(posedge clk_i) if (a <= b) n <= n + 4'ha;"),
              ElementsAre("1'b0", "1'b1", "a<b", ";", "n<=n-4'ha;", "n<=n+4'hb;"));
}

TEST(Mutants, WidthsAndAssertionsStayAsTheyAre) {
  EXPECT_THAT(changes_of("assign y_o = {a[W-1:0], {2{b}}, 4'(c), (W + 1)'(d), e[i+:8]};\n"
                         "`ifndef SYNTHESIS\nassign z = a + b;\n`endif"),
              testing::IsEmpty());
}

TEST(Mutants, KeysSurviveOtherEditsAndTellTwinsApart) {
  const auto keys = [](const std::string& body) {
    std::vector<File> files = module_of(body);
    std::set<std::string> found;
    for (const Mutant& mutant : possible_mutants(files)) found.insert(mutant.key);
    return found;
  };
  const std::set<std::string> before = keys("always_comb begin y = a + b; y = a + b; end");
  EXPECT_EQ(before.size(), 2U);
  EXPECT_THAT(keys("assign z = ~a;\nalways_comb begin\n y = a\n+ b; // sum\n y = a+b; end"),
              testing::IsSupersetOf(before));
}

TEST(Mutants, EachIsChosenByItsNumber) {
  std::vector<File> files = module_of("assign y_o = ~a ^ b;");
  insert_mutants(possible_mutants(files));
  EXPECT_THAT(files[0].source.edited(),
              HasSubstr("always_comb begin if (pto_mutant_pkg::selected == 1) y_o =  a ^ b; else "
                        "begin if (pto_mutant_pkg::selected == 2) y_o = ~a | b; else "
                        "y_o = ~a ^ b; end end\n"));
}

TEST(Sources, WhatCannotBeFollowedIsRefusedWithItsPlace) {
  for (const char* body : {"always @* y = a;", "assign y = (a;", "always_comb begin y = a"}) {
    EXPECT_THAT([&] { module_of(body); },
                testing::ThrowsMessage<InputError>(HasSubstr("m.sv:2: ")));
  }
}

}  // namespace
}  // namespace pto::instrument
