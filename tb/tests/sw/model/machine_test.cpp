// What a user of Machine sees, and control flow that the conformance vectors do not cover.
#include "sw/model/machine.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "sw/asm/program.hpp"

namespace pto::model {
namespace {

using isa::Rule;

constexpr unsigned kA0 = 2;

class Program {
 public:
  // The text starts at _start, and an ebreak follows it.
  explicit Program(const std::string& text, const Config& config = {})
      : image_(as::build_image(".globl _start\n_start:\n" + text +
                               "\nC.BSTART.SYS FALL\nend: ebreak 0\n")),
        memory_(image_.memory_end),
        machine(config, memory_, image_.entry, image_.stack_pointer) {
    for (const auto& segment : image_.segments) {
      std::copy(segment.bytes.begin(), segment.bytes.end(), &memory_.at(segment.address));
    }
  }

  [[nodiscard]] uint64_t address(std::string_view label) const {
    return image_.find(label)->address;
  }
  [[nodiscard]] uint64_t a(unsigned number) const {
    return machine.registers().gpr.at(kA0 + number);
  }
  [[nodiscard]] uint8_t byte(uint64_t address) const { return memory_.at(address); }

  // Runs up to the instruction at the label, and then that one.
  const Step& step_at(std::string_view label) {
    while (machine.pc() != address(label) && !machine.halted()) machine.step();
    return machine.step();
  }

  Rule finish() {
    machine.run(100000);
    return machine.fault().rule;
  }

 private:
  elf::Image image_;
  std::vector<uint8_t> memory_;

 public:
  Machine machine;
};

TEST(Machine, ATakenTransferIsAStepThatSkipsTheInstructionCommittingIt) {
  for (const std::string committer : {"C.BSTART.STD FALL", "FENTRY [ra ~ s0], sp!, 64",
                                      "MSET [zero, a0, a0]", "B.HINT TRACE.begin", "C.BSTOP"}) {
    Program program("BSTART DIRECT, over\n addi zero, 8, ->a0\n here: " + committer + "\n over:");
    const uint64_t sp = program.machine.registers().gpr[1];
    const Step& step = program.step_at("here");
    EXPECT_TRUE(step.retired) << committer;
    EXPECT_EQ(step.next_pc, program.address("over"));
    EXPECT_TRUE(step.writes.empty());
    EXPECT_EQ(program.machine.registers().gpr[1], sp);
    EXPECT_EQ(program.finish(), Rule::kBreakpoint);
  }
}

TEST(Machine, RunStopsAtItsLimitAndAHaltedMachineStaysAsItIs) {
  Program endless("loop: C.BSTART DIRECT, loop\n addi a0, 1, ->a0\n C.BSTOP");
  EXPECT_EQ(endless.machine.run(30), 30);
  EXPECT_FALSE(endless.machine.halted());
  EXPECT_EQ(endless.a(0), 10);

  Program exits("C.BSTART.STD FALL\n addi zero, 7, ->a0\n addi zero, 94, ->x1\n here: acrc 1");
  EXPECT_EQ(exits.machine.run(100), 3);
  EXPECT_FALSE(exits.machine.step().retired);
  EXPECT_EQ(exits.machine.fault().rule, Rule::kExit);
  EXPECT_EQ(exits.machine.fault().value, 7);
  EXPECT_EQ(exits.machine.pc(), exits.address("here"));
  EXPECT_EQ(exits.machine.instructions(), 3);
}

TEST(Machine, ASuppliedCycleServesOneRead) {
  Program program(
      "C.BSTART.SYS FALL\n ssrget 0x26, ->a2\n ssrget 0xc00, ->a0\n ssrget 0xc00, ->a1");
  program.machine.set_cycle(12345);
  ASSERT_EQ(program.finish(), Rule::kBreakpoint);
  EXPECT_EQ(program.a(0), 12345);
  EXPECT_EQ(program.a(1), 3);
  EXPECT_EQ(program.a(2), 0);
}

TEST(Machine, RetIgnoresAnOrdinaryWriteToRa) {
  Program program(R"(
    BSTART.CALL function, back, ->ra
  back:
    BSTART DIRECT, done
  function:
    C.BSTART.STD RET
    addi zero, 0, ->ra
  here:
    C.BSTOP
  done:)");
  EXPECT_EQ(program.step_at("here").next_pc, program.address("back"));
  EXPECT_EQ(program.finish(), Rule::kBreakpoint);
}

TEST(Machine, ACopyThatLeavesMemoryKeepsItsEarlierSteps) {
  Program program(R"(
    C.BSTART.STD FALL
    subi sp, 20, ->a0
    subi sp, 128, ->a1
    addi zero, 40, ->a2
    MSET [a1, a2, a2]
  here:
    MCOPY [a0, a1, a2])");
  const Step& step = program.step_at("here");
  EXPECT_FALSE(step.retired);
  EXPECT_EQ(program.machine.fault().rule, Rule::kAccessOutOfRange);
  EXPECT_EQ(program.machine.fault().value, program.a(0) + 16);
  ASSERT_EQ(step.writes.size(), 1);
  EXPECT_EQ(step.writes[0].address, program.a(0));
  EXPECT_EQ(step.writes[0].size, 16);
  EXPECT_EQ(program.byte(program.a(0) + 15), 40);
  EXPECT_EQ(program.byte(program.a(0) + 16), 0);
}

// Tile n of the sixteen has n columns.
const std::string kSixteenTiles = R"(
    .irp columns, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
      BSTART.TLOAD U8
      C.B.DIMI \columns, ->lb0
      C.B.DIMI 16, ->lb2
      B.IOT mask=1111, last, ->t<8KB>
    .endr
  move:
    BSTART.TMOV U8
    B.IOT t#16, mask=1111, last, ->t<8KB>
  here:
    C.BSTOP)";

TEST(Machine, TheOldestOfSixteenLargestTilesCanBecomeTheNewest) {
  Program program(kSixteenTiles);
  const Step& step = program.step_at("here");
  EXPECT_EQ(step.op, isa::TileOp::kTMOV);
  EXPECT_EQ(step.bundle_pc, program.address("move"));
  ASSERT_EQ(step.destinations, std::vector{program.machine.tile({.id = 0})});
  EXPECT_EQ(step.destinations[0]->shape().columns, 1);
  EXPECT_EQ(program.machine.tile({.id = 15})->shape().columns, 2);
}

TEST(Machine, ASmallHandDisplacesTilesAndAFaultingBundleNamesNone) {
  Program program(kSixteenTiles, {.hand_bytes = 16 * 1024});
  EXPECT_TRUE(program.step_at("here").destinations.empty());
  EXPECT_EQ(program.machine.fault().rule, Rule::kSourceDisplaced);
  EXPECT_EQ(program.machine.fault().op, isa::TileOp::kTMOV);
  EXPECT_EQ(program.machine.tile({.id = 1})->shape().columns, 15);
  EXPECT_EQ(program.machine.tile({.id = 2}), nullptr);
}

TEST(Machine, ASnapshotOfASharedTileOutlivesTheNextWrite) {
  Program program(R"(
    .macro share
      BSTART.TLOAD U8
      C.B.DIMI 1, ->lb0
      C.B.DIMI 1, ->lb1
      C.B.DIMI 1, ->lb2
      B.IOS mask=1111, ->S3<128B>
      B.IOR [a0]
    .endm
    C.BSTART.STD FALL
    subi sp, 8, ->a0
    share
  here:
    C.BSTART.STD FALL
    addi zero, 9, ->a1
    sbi a1, [a0, 0]
    share)");
  const TilePtr first = program.step_at("here").destinations.at(0);
  ASSERT_EQ(program.finish(), Rule::kBreakpoint);
  EXPECT_EQ(first->element(0, 0), 0);
  EXPECT_EQ(program.machine.tile({.shared = true, .id = 3})->element(0, 0), 9);
}

}  // namespace
}  // namespace pto::model
