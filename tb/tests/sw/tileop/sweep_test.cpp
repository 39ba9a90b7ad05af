// The sweep: every interface in four cases of dimensions, and the audit that checks them.

#include <set>

#include "sw/asm/program.hpp"
#include "tb/conformance/vector.hpp"
#include "tb/tests/sw/tileop/run.hpp"
#include "tb/verify/sweep/audit.hpp"

namespace pto::sweep {
namespace {

using isa::TileOp;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> messages(const std::vector<Finding>& findings) {
  std::vector<std::string> all;
  all.reserve(findings.size());
  for (const Finding& finding : findings) all.push_back(finding.message);
  return all;
}

std::vector<Bundle> own_bundles(const Interface& interface) {
  return audit(interface.build(0), interface.wanted, 0).bundles;
}

TEST(Sweep, FindsNothingWrongInAnyInterfaceOrCase) {
  Balance balance;
  for (const Interface& interface : interfaces()) {
    for (size_t which = 0; which < kCases.size(); ++which) {
      const Listing listing = audit(interface.build(which), interface.wanted, which);
      EXPECT_THAT(messages(listing.findings), IsEmpty()) << interface.name << ' ' << kCases[which];
      if (interface.has_columns_and_rows()) balance.count(listing);
    }
  }
  EXPECT_THAT(messages(balance.findings()), IsEmpty());
  EXPECT_GT(balance.dynamic[0], 200);
}

TEST(Sweep, CoversEveryOperationAndVariant) {
  std::set<TileOp> ops;
  std::set<isa::Variant> variants;
  for (const Interface& interface : interfaces()) {
    const isa::Instruction start = own_bundles(interface).at(0).header[0];
    ops.insert(start.op());
    variants.insert(start.variant());
    std::string spelled(name(start.op()));
    std::ranges::replace(spelled, '.', '_');
    if (!tileop::is_matrix(start.op())) {
      EXPECT_THAT(interface.name, testing::StartsWith(spelled));
    }
  }
  EXPECT_EQ(ops.size(), 109U);
  EXPECT_EQ(variants.size(), isa::rows<isa::Variant>().size());
}

// The operation, the dimensions that are given, how the tiles are packed, and whether B.IOR is
// there.
std::string outline(const Bundle& bundle) {
  std::string text(name(bundle.header[0].op()));
  for (const Dimension& dimension : bundle.dimensions)
    text += dimension.form == Dimension::kAbsent ? " -" : " LB";
  for (const isa::Instruction& header : bundle.header) {
    const isa::Action action = info(header.form).action;
    if (action == isa::Action::kBindTiles || action == isa::Action::kBindRegisters) {
      text += " " + std::string(name(header.form));
    }
  }
  return text;
}

TEST(Sweep, WritesVectorBundlesAsTheConformanceVectorsDo) {
  std::set<std::string> accepted;
  std::set<TileOp> covered;
  for (const auto& vector : conformance::read_vectors(PTO_ROOT "/tb/conformance/vector.jsonl")) {
    if (vector.fault != isa::FaultClass::kSoftwareBreakpoint) continue;
    const auto& code = vector.memory.at(0);
    elf::Image image;
    image.entry = vector.entry;
    image.segments = {
        {code.address, code.values.size(), {code.values.begin(), code.values.end()}, true}};
    for (const Bundle& bundle : follow(image).bundles) {
      accepted.insert(outline(bundle));
      covered.insert(bundle.header[0].op());
    }
  }
  EXPECT_GT(covered.size(), 85U);
  for (const Interface& interface : interfaces()) {
    const Bundle bundle = own_bundles(interface).at(0);
    const TileOp op = bundle.header[0].op();
    if (op > TileOp::kTMOV && covered.contains(op)) {
      EXPECT_TRUE(accepted.contains(outline(bundle))) << outline(bundle);
    }
  }
}

class SweepOnRtl : public test::CoreTest {};
PTO_ON_EVERY_CONFIG(SweepOnRtl);

// The rule that keeps an interface from running, or None.
isa::Rule obstacle(const Interface& interface, const sim::Config& config) {
  const TileOp op = own_bundles(interface).at(0).header[0].op();
  if (info(op).schema != isa::VectorSchema::kNone && config.vector_lanes == 0) {
    return isa::Rule::kOperationNotImplemented;
  }
  return op == TileOp::kTIMG2COL ? isa::Rule::kImageDescriptor : isa::Rule::kNone;
}

TEST_P(SweepOnRtl, GivesTheSameResultsInAllFourCases) {
  const std::vector<Interface> all = interfaces();
  size_t executed = 0;
  for (const Interface& interface : all) {
    SCOPED_TRACE(interface.name);
    const auto start = [&](size_t which) {
      return test::Kernel(sim::load(interface.build(which).image, 64 * 1024));
    };
    if (const isa::Rule rule = obstacle(interface, config()); rule != isa::Rule::kNone) {
      EXPECT_TRUE(test::breaks(start(0).run(steady()), rule));
      continue;
    }
    ++executed;
    std::array<std::vector<uint8_t>, kCases.size()> results;
    for (size_t which = 0; which < kCases.size(); ++which) {
      test::Kernel program = start(which);
      EXPECT_TRUE(test::ok(program.run(steady()))) << kCases[which];
      for (const auto& symbol : program.program().image.symbols) {
        if (!symbol.name.starts_with("out")) continue;
        const auto bytes = program.read<uint8_t>(symbol.name);
        EXPECT_THAT(bytes, testing::Contains(testing::Ne(0))) << symbol.name;
        results[which].insert(results[which].end(), bytes.begin(), bytes.end());
      }
      EXPECT_EQ(results[which], results[0]) << kCases[which];
    }
  }
  constexpr size_t kVectorOperations = 94;
  EXPECT_EQ(all.size() - executed, config().vector_lanes != 0 ? 1 : kVectorOperations);
}

// Each check fails on a program that breaks its rule, and on no other. The sound one is a TADDS of
// 5 rows, known at run time, by 11 columns.
struct Variation {
  std::string setup = "addi zero, 7, ->a2";
  std::string dimensions = "C.B.DIMI 11, ->lb0\n B.DIM a1, 0, ->lb1\n C.B.DIMI 16, ->lb2";
  std::string bindings = "B.IOT t#1, mask=1111, last, ->t<512B>\n B.IOR [a2], []";
  std::string start = "BSTART.VEC TADDS, S32";
  Dimensions wanted{{{11, Wanted::kColumns}, {5, Wanted::kRows}, {16}}};

  [[nodiscard]] Listing listing() const {
    const std::string text = "_start: C.BSTART.STD\n hl.lis rows, ->a0\n ldi [a0, 0], ->a1\n" +
                             setup + "\n" + start + "\n" + dimensions + "\n" + bindings +
                             "\n C.BSTOP\n.data\nrows: .quad 5, 16, 11";
    constexpr size_t kStaticDynamic = 1;
    return audit({as::build_image(text)}, wanted, kStaticDynamic);
  }

  [[nodiscard]] std::set<Check> failures() const {
    std::set<Check> checks;
    for (const Finding& finding : listing().findings) checks.insert(finding.check);
    return checks;
  }
};

TEST(Audit, PassesASoundProgram) {
  EXPECT_THAT(messages(Variation{}.listing().findings), IsEmpty());
}

TEST(Audit, FindsColumnsBoundToLb1) {
  const Variation swapped{.dimensions =
                              "B.DIM a1, 0, ->lb0\n C.B.DIMI 11, ->lb1\n C.B.DIMI 16, ->lb2"};
  EXPECT_THAT(swapped.failures(), ElementsAre(Check::kDimension));
}

TEST(Audit, FindsAStaticExtentThatIsReadAtRunTime) {
  const Variation loaded{"addi zero, 7, ->a2\n ldi [a0, 16], ->a3",
                         "B.DIM a3, 0, ->lb0\n B.DIM a1, 0, ->lb1\n C.B.DIMI 16, ->lb2"};
  EXPECT_THAT(loaded.failures(), ElementsAre(Check::kDimension));
}

TEST(Audit, FindsUnequalCounts) {
  Balance balance;
  balance.count(Variation{}.listing());
  EXPECT_THAT(messages(balance.findings()),
              ElementsAre("LB0 is static 1 times and dynamic 0 times",
                          "LB1 is static 0 times and dynamic 1 times"));
}

TEST(Audit, FindsLb2InARegister) {
  const Variation pitch{"addi zero, 7, ->a2\n ldi [a0, 8], ->a3",
                        "C.B.DIMI 11, ->lb0\n B.DIM a1, 0, ->lb1\n B.DIM a3, 0, ->lb2"};
  EXPECT_THAT(pitch.failures(), ElementsAre(Check::kImmediate));
}

TEST(Audit, FollowsAConstantThroughRegisters) {
  const Variation constant{"addi zero, 2, ->a3\n addi a3, 3, ->a4\n addi a1, 0, ->a2",
                           "C.B.DIMI 11, ->lb0\n B.DIM a4, 0, ->lb1\n C.B.DIMI 16, ->lb2"};
  EXPECT_THAT(constant.failures(), ElementsAre(Check::kConstantDimension));
}

TEST(Audit, FindsStackTraffic) {
  EXPECT_THAT(Variation{"ldi [sp, 8], ->a2"}.failures(), ElementsAre(Check::kStack));
}

TEST(Audit, FindsDescriptorsThatNothingReads) {
  const Variation unread{"addi zero, 7, ->a2\n addi zero, 9, ->a3"};
  const Variation stored{"addi zero, 7, ->a2\n sdi a2, [a0, 24]"};
  const Variation bound{.dimensions =
                            "B.FPATR 0, 0, 0, 0, 0, 0, 0\n B.DIM a1, 0, ->lb0\n"
                            "C.B.DIMI 8, ->lb1\n C.B.DIMI 4, ->lb2",
                        .bindings = "B.IOT t#1, u#1, mask=1111, last, ->m<512B>\n B.IOR [a2], []",
                        .start = "BSTART.TMATMUL FP16",
                        .wanted = {{{5, Wanted::kRows}, {8}, {4}}}};
  for (const Variation& dead : {unread, stored, bound}) {
    EXPECT_THAT(dead.failures(), ElementsAre(Check::kDeadDescriptor));
  }
}

TEST(Audit, FindsIllegalForms) {
  const std::string tiles = "B.IOT t#1, mask=1111, last, ->t<512B>\n";
  const std::string two = "C.B.DIMI 11, ->lb0\n B.DIM a1, 0, ->lb1\n";
  const std::vector<Variation> illegal{
      {.dimensions = two, .bindings = tiles + "C.B.DIMI 16, ->lb2\n B.IOR [a2], []"},
      {.dimensions = two + ".word 0x01002043"},  // B.DIM zero, 16, ->lb2, not compressed
      {.dimensions = two + "C.B.DIMI 16, ->lb2\n C.B.DIMI 16, ->lb2"},
      {.setup = "", .bindings = tiles + "B.IOR [zero], []"},
      {.bindings = tiles + "B.IOR [a2], []\n .half 0xc03c"},  // C.B.DIMI 0, ->lb3
  };
  for (const Variation& variation : illegal) {
    EXPECT_THAT(variation.failures(), ElementsAre(Check::kIllegalForm))
        << variation.dimensions << variation.bindings;
  }
}

}  // namespace
}  // namespace pto::sweep
