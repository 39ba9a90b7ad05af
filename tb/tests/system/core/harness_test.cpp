// The three ways of loading a kernel into a Harness, and what each refuses.

#include <gmock/gmock.h>

#include <map>

#include "sw/base/file.hpp"
#include "tb/tests/support/kernel.hpp"

namespace pto::test {
namespace {

using sim::Harness;

// This program adds the three words of `terms`, stores the sum in `total`, and exits with it.
std::string sum_path(const char* extension) {
  return std::string(PTO_ROOT "/tb/tests/sw/toolchain/first_release/sum") + extension;
}

std::map<std::string, Harness> every_way_of_loading(uint64_t memory_bytes) {
  return {{"from_elf", Harness::from_elf(read_file(sum_path(".elf")), memory_bytes)},
          {"from_assembly", Harness::from_assembly(read_file(sum_path(".s")), memory_bytes)},
          {"from_file .s", Harness::from_file(sum_path(".s"), memory_bytes)},
          {"from_file .o", Harness::from_file(sum_path(".o"), memory_bytes)},
          {"from_file .elf", Harness::from_file(sum_path(".elf"), memory_bytes)},
          {"from_file .bin", Harness::from_file(sum_path(".bin"), memory_bytes)}};
}

TEST(HarnessLoading, EachWayGivesTheDataAndAKernelThatRuns) {
  for (auto& [way, harness] : every_way_of_loading(0)) {
    EXPECT_THAT(harness.read<int32_t>("terms"), testing::ElementsAre(100, 20, 3)) << way;
    harness.write<int32_t>("terms", {40, 2, -5});
    const sim::Outcome outcome = harness.run();
    EXPECT_EQ(outcome.fault.rule, isa::Rule::kExit) << way << '\n' << outcome.report;
    EXPECT_THAT(harness.read<int32_t>("total"), testing::ElementsAre(37)) << way;
  }
}

TEST(HarnessLoading, TheMemoryHasTheSizeThatWasAskedFor) {
  for (const auto& [asked, size] : {std::pair{0U, 1U << 20}, {1U << 16, 1U << 16}}) {
    for (auto& [way, harness] : every_way_of_loading(asked)) {
      EXPECT_EQ(harness.program().memory.size(), size) << way;
    }
  }
}

TEST(HarnessLoading, BadInputIsRefusedWithItsCause) {
  const auto refuses = [](const char* words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
  };
  const std::string elf = read_file(sum_path(".elf"));
  EXPECT_THAT([] { Harness::from_elf(read_file(sum_path(".s"))); }, refuses("not an ELF file"));
  EXPECT_THAT([] { Harness::from_elf(read_file(sum_path(".o"))); }, refuses("link it"));
  EXPECT_THAT([&] { Harness::from_elf(elf.substr(0, 100)); }, refuses("the kernel: "));
  EXPECT_THAT([&] { Harness::from_elf(elf, 4096); }, refuses("too small"));
  EXPECT_THAT([] { Harness::from_assembly("main:\nnonsense"); }, refuses(":2:1: error"));
  EXPECT_THAT([] { Harness::from_file(sum_path(".absent")); }, refuses("cannot be read"));
}

}  // namespace
}  // namespace pto::test
