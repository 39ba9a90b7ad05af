// The targets of "make fuzz", on their seeds and on seeded changes to those.

#include <gtest/gtest.h>

#include <random>

#include "sw/asm/cursor.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

class Mutator {
 public:
  explicit Mutator(const Target& target) : seeds(target.seeds()), words_(target.words()) {}

  std::string next() {
    std::string input = any_of(seeds);
    for (size_t changes = 1 + below(3); changes > 0; --changes) change(input);
    return input.substr(0, kMaxInputBytes);
  }

  const Strings seeds;

 private:
  size_t below(size_t limit) { return random_() % limit; }
  const std::string& any_of(const Strings& all) { return all[below(all.size())]; }

  void change(std::string& input) {
    const size_t at = below(input.size() + 1);
    const std::string& word = any_of(words_);
    switch (below(6)) {
      case 0:
        input.erase(at, 1 + below(8));
        break;
      case 1:
        input.insert(at, word);
        break;
      case 2:
        input.replace(at, word.size(), word);
        break;
      case 3:
        input += any_of(seeds);
        break;
      default:
        if (at < input.size()) input[at] = static_cast<char>(input[at] ^ 1 << below(8));
    }
  }

  const Strings words_;
  std::mt19937 random_{1};
};

class Parser : public testing::TestWithParam<size_t> {};

TEST_P(Parser, KeepsItsPropertiesWhateverIsChanged) {
  constexpr int kTrials = 5000;
  const Target& target = targets()[GetParam()];
  Mutator mutator(target);
  for (const std::string& seed : mutator.seeds) {
    ASSERT_NO_THROW(target.check(seed)) << as::quote(seed);
  }
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::string input = mutator.next();
    ASSERT_NO_THROW(accepted += target.check(input)) << as::quote(input);
  }
  // Most properties are of accepted inputs.
  EXPECT_GT(accepted, kTrials / 50);
  EXPECT_LT(accepted, kTrials - kTrials / 50);
}

INSTANTIATE_TEST_SUITE_P(Every, Parser, testing::Range(size_t{0}, targets().size()),
                         [](const auto& each) { return std::string(targets()[each.param].name); });

}  // namespace
}  // namespace pto::fuzz
