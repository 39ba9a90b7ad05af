// Kernels in C++ for four PEs.

#include <numeric>

#include "tb/tests/sw/tileop/run.hpp"

namespace pto {
namespace {

// Four rows, one for each PE, that count up from 1.
class OnFourPes : public test::FourPeTest {
 protected:
  using Rows = global_tensor<int32_t, RowMajor<4, 32>>;
  using Row = VecTile<int32_t, 1, 32>;

  static std::vector<int32_t> counting() {
    std::vector<int32_t> values(size_t{4} * 32);
    std::iota(values.begin(), values.end(), 1);
    return values;
  }

  std::vector<int32_t> result() {
    test::Kernel program = test::loaded(kernel_);
    EXPECT_TRUE(test::ok(program.run(stalled(1))));
    return program.read<int32_t>("out");
  }

  Kernel kernel_{sim::target_of(test::kFourPes)};
  Rows in_{kernel_.data<int32_t>("in", counting())};
  Rows out_{kernel_.buffer<int32_t>("out", 4, 32)};
  Value pe_ = get_thread_idx();
};
PTO_ON_FOUR_PES(OnFourPes);

// There are more of these than hands, so some go to the hand of the tile that is kept.
TEST_P(OnFourPes, ATileKeepsItsNameOnThePesThatAMaskLeavesOut) {
  Row kept;
  TLOAD(kept, in_.at(pe_, 0));
  std::array<Row, 8> copies;
  for (Row& copy : copies) GMOV<0b0011>(copy, 0, kept);
  TSTORE(out_.at(pe_, 0), kept);
  EXPECT_EQ(result(), counting());
}

TEST_P(OnFourPes, AFenceAndACollectiveHandMemoryOver) {
  Rows scratch(kernel_.buffer<int32_t>("scratch", 4, 32));
  Row row;
  Row unused;
  TLOAD(row, in_.at(pe_, 0));
  for (const Value i : range(pe_ * 8)) TLOAD(unused, in_.at(i & 3, 0));
  TSTORE(scratch.at(pe_, 0), row);
  fence();
  GMOV(unused, 0, row);
  TLOAD(row, scratch.at(3 - pe_, 0));
  TSTORE(out_.at(3 - pe_, 0), row);
  EXPECT_EQ(result(), counting());
}

}  // namespace
}  // namespace pto
