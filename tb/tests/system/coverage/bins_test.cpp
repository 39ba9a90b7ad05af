// Every bin of functional coverage but the rules, which have their own cases, is reached by a
// kernel made for it, in lockstep. That also shows that none of the bins is illegal.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tb/tests/system/coverage/steps.hpp"
#include "tb/verify/coverage/collector.hpp"

namespace pto::test {
namespace {

using coverage::Kind;
using testing::IsEmpty;

class Bins : public CoreTest {
 protected:
  static bool has_vector_unit() { return config().vector_lanes != 0; }

  void run(uint32_t latency, bool twice = false) {
    sim::Options options = seed_ % 2 == 0 || twice ? steady() : stalled(seed_);
    options.memory.latency = latency;
    options.observers = {&collector_};
    EXPECT_TRUE(ok(script_.kernel(twice).run(options))) << script_.text();
    script_ = Script(++seed_);
    bundles_ = 0;
  }

  // Many bundles share a kernel, as long as the Shared pool has room.
  void add(const Script::Bundle& bundle) {
    script_.add(bundle);
    if (++bundles_ == 48 || 2 * script_.shared_bytes() > config().shared_bytes) run(1);
  }

  // The bins of that group, or of its names that start so, that are legal and were not reached.
  std::vector<coverage::Bin> missed(std::string_view start) {
    if (bundles_ != 0) run(1);
    const coverage::Bins legal = coverage::legal_bins();
    std::vector<coverage::Bin> bins;
    std::ranges::set_difference(collector_.bins(), legal, std::back_inserter(bins));
    EXPECT_THAT(bins, IsEmpty()) << "these were reached, but are not among the legal bins";
    bins.clear();
    std::ranges::copy_if(legal, std::back_inserter(bins), [&](const coverage::Bin& bin) {
      return bin.starts_with(start) && !collector_.bins().contains(bin);
    });
    return bins;
  }

  void expect_reached(const std::vector<coverage::Bin>& wanted) {
    std::vector<coverage::Bin> both;
    const std::vector<coverage::Bin> empty = missed("");
    std::ranges::copy_if(wanted, std::back_inserter(both), [&](const coverage::Bin& bin) {
      return std::ranges::binary_search(empty, bin);
    });
    EXPECT_THAT(both, IsEmpty());
  }

  uint64_t seed_ = 1;
  Script script_{seed_};
  unsigned bundles_ = 0;
  coverage::Collector collector_;
};
PTO_ON_EVERY_CONFIG(Bins);

TEST_P(Bins, EveryOperationRunsOnEveryTypeAndLayout) {
  std::vector<coverage::Bin> wanted;
  for (const coverage::Operation& each : coverage::legal_operations()) {
    const Kind kind = coverage::kind_of(each.op);
    if (kind == Kind::kVector && !has_vector_unit()) continue;
    wanted.push_back(bin_of(each));
    if (kind == Kind::kTransfer) add(transfer_step(script_, each));
    if (kind == Kind::kVector) add(vector_step(script_, each));
    if (kind != Kind::kMatrix) continue;
    add(product_step(script_, {each.op, each.type, each.type, each.layout, each.shared,
                               info(each.op).gemv ? 1U : 2U, 2, 4}));
  }
  expect_reached(wanted);
}

TEST_P(Bins, EveryPairOfTypesIsMultipliedOrConverted) {
  std::vector<coverage::Bin> wanted;
  for (const coverage::TypePair& pair : coverage::legal_type_pairs()) {
    const bool converts = pair.op == isa::TileOp::kTCVT;
    if (converts && !has_vector_unit()) continue;
    wanted.push_back(bin_of(pair));
    add(converts ? vector_step(script_, {.op = pair.op, .type = pair.first}, pair.second)
                 : product_step(
                       script_,
                       {.op = pair.op, .a = pair.first, .b = pair.second, .m = 3, .n = 3, .k = 3}));
  }
  expect_reached(wanted);
}

TEST_P(Bins, EveryModeOfPostProcessingRuns) {
  using isa::DataType;
  for (const auto& [input, sums] : {std::pair{DataType::kE4M3, DataType::kFP32},
                                    {DataType::kS4X2, DataType::kS32},
                                    {DataType::kU8, DataType::kU32}}) {
    Product product{.a = input, .b = input, .m = 2, .n = 2, .k = 2};
    for (const auto& prequant : isa::rows<isa::Prequant>()) {
      if (prequant.from != DataType::kNone && prequant.from != sums) continue;
      for (unsigned i = 0; i < 2 * isa::rows<isa::Rounding>().size(); ++i) {
        product.fpatr = {prequant.id, static_cast<isa::Relu>(i % isa::rows<isa::Relu>().size())};
        product.rounding = static_cast<isa::Rounding>(i / 2);
        product.saturate = i % 2 != 0;
        add(product_step(script_, product));
      }
    }
    for (const auto& group : isa::rows<isa::GroupSize>()) {
      for (const bool max_abs : {false, true}) {
        add(product_step(script_, {.a = input,
                                   .b = input,
                                   .m = 2,
                                   .n = std::min(group.columns + 1U, 128U),
                                   .fpatr = {.group_size = group.id,
                                             .row_max = true,
                                             .group_max = group.columns != 0,
                                             .row_max_init = code(group.id) % 2 != 0,
                                             .max_abs = max_abs}}));
      }
    }
  }
  for (const unsigned both : {0U, 1U, 2U, 3U}) {
    add(product_step(script_, {.layout = isa::Layout::kRowMajor,
                               .shared_b = true,
                               .m = 2,
                               .n = 4,
                               .k = 8,
                               .fpatr = {.trans_a = both / 2 != 0, .trans_b = both % 2 != 0}}));
  }
  EXPECT_THAT(missed("post-processing"), IsEmpty());
}

TEST_P(Bins, EveryCaseOfDimensionsRuns) {
  using coverage::DimensionForm;
  constexpr auto kRowMajor = isa::Layout::kRowMajor;
  const auto load_and_use = [&](const isa::TileShape& shape, coverage::DimensionForms forms) {
    for (const char* op : {"TLOAD", "TEXP"}) {
      Script::Bundle bundle = shaped(op, shape);
      if (bundle.start.starts_with("TEXP")) {
        if (!has_vector_unit()) return;
        bundle.sources = {script_.load(shape)};
      }
      bundle.sizes = {shape.size};
      bundle.forms = forms;
      add(bundle);
    }
  };
  for (unsigned both = 0; both < 16; ++both) {
    const auto first = static_cast<DimensionForm>(both / 4);
    Script::Bundle product = product_step(script_, {});
    product.forms = {first, static_cast<DimensionForm>(both % 4), first};
    add(product);
    load_and_use(fitted(kRowMajor, isa::DataType::kFP16, 1, 1), product.forms);
  }
  for (unsigned rows = 2; rows <= 128; rows *= 2) {
    for (unsigned both = 0; both < (rows == 4 ? 9 : 1); ++both) {
      isa::TileShape shape = fitted(kRowMajor, isa::DataType::kFP32, rows, 16);
      shape.rows = static_cast<uint16_t>(std::array{rows, rows - 1, 1U}.at(both / 3));
      shape.columns = std::array<uint16_t, 3>{16, 7, 1}.at(both % 3);
      load_and_use(shape, Script::Bundle{}.forms);
    }
    add(product_step(script_, {.n = rows}));
  }
  for (const unsigned m : {1U, 5U, 32U, 19U}) {
    for (const unsigned n : {1U, 3U, 16U, 13U}) {
      for (const unsigned k : {1U, 7U, 32U, 35U}) {
        add(product_step(script_, {.layout = isa::Layout::kCUBE_M32, .m = m, .n = n, .k = k}));
      }
    }
  }
  EXPECT_THAT(missed("dimensions\tmatrix"), IsEmpty());
  EXPECT_THAT(missed(has_vector_unit() ? "dimensions" : "dimensions\ttransfer"), IsEmpty());
}

TEST_P(Bins, EveryPairOfEnginesMeetsInEveryHazard) {
  constexpr uint32_t kSlow = 400;
  if (!has_vector_unit()) GTEST_SKIP() << "the configuration has no vector unit";
  for (const coverage::Hazard& hazard : coverage::possible_hazards()) {
    add_hazard(script_, hazard);
    run(kSlow, true);
  }

  // Tags run out, then storage, and then the scalar core reads what a store has yet to write.
  for (unsigned i = 0; i <= config().in_flight; ++i) {
    script_.load(fitted(isa::Layout::kRowMajor, isa::DataType::kU8, 1, 1));
  }
  isa::TileShape large = fitted(isa::Layout::kRowMajor, isa::DataType::kU8, 1, 1);
  large.size = 7;
  Script::Bundle store = shaped("TSTORE", large);
  store.registers = {Script::kScratch};
  for (unsigned i = 0; i < 4; ++i) store.sources = {script_.load(large)};
  script_.add(store);
  script_.add_text("C.BSTART.STD FALL\nlbi [a0, 0], ->a2\n");
  script_.add(product_step(script_, {.fpatr = {.relu = isa::Relu::kPReLU}}));
  run(kSlow, true);
  EXPECT_THAT(missed("hazards"), IsEmpty());
}

TEST_P(Bins, ARunThatDoesNotHaltCountsForNothing) {
  script_.add(product_step(script_, {}));
  script_.add_text("BSTART.STD DIRECT, again\n");
  sim::Options options = steady();
  options.observers = {&collector_};
  options.max_cycles = 2000;
  ASSERT_EQ(script_.kernel().run(options).status, sim::Status::kTimeout);
  EXPECT_THAT(collector_.bins(), IsEmpty());
}

}  // namespace
}  // namespace pto::test
