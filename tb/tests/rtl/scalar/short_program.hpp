// Short scalar programs that leave their results in memory.
#pragma once

#include <gmock/gmock.h>

#include "tb/tests/support/kernel.hpp"

namespace pto {

// The text ends in a breakpoint, and has 256 zero bytes at `out`, whose address is in s8.
inline test::Kernel program(const std::string& text) {
  return test::Kernel("_start:\n hl.liu out, ->s8\n" + text + R"(
      C.BSTART.SYS FALL
      ebreak 0
      .data
      .balign 64
    out:
      .zero 256
      .size out, 256
  )");
}

class ShortProgram : public test::CoreTest {
 protected:
  // Runs on both kinds of memory, and gives the first words of `out`.
  static std::vector<uint64_t> results(const std::string& text, size_t count) {
    test::Kernel kernel = program(text);
    EXPECT_TRUE(test::ok(test::Kernel(kernel).run(stalled(1))));
    EXPECT_TRUE(test::ok(kernel.run(steady())));
    std::vector<uint64_t> words = kernel.read<uint64_t>("out");
    words.resize(count);
    return words;
  }

  static void expect_results(const std::vector<uint64_t>& words, const std::string& text) {
    EXPECT_EQ(results(text, words.size()), words) << text;
  }

  static uint64_t cycles(const std::string& text, uint32_t latency = 40) {
    sim::Options options = steady();
    options.memory.latency = latency;
    const sim::Outcome outcome = program(text).run(options);
    EXPECT_TRUE(test::ok(outcome));
    return outcome.counters.cycles;
  }

  static void expect_fault(const std::string& text, isa::Rule rule, uint64_t value) {
    const sim::Outcome outcome = program(text).run(steady());
    EXPECT_TRUE(test::breaks(outcome, rule)) << text;
    EXPECT_EQ(outcome.fault.value, value) << text;
  }
};

}  // namespace pto
