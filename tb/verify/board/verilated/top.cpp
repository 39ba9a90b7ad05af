#include <stdexcept>

#include "Vulx3s_top.h"
#include "tb/verify/board/device.hpp"
#include "verilated.h"

namespace pto::rig {
namespace {

struct RandomContext : VerilatedContext {
  explicit RandomContext(uint64_t seed) {
    constexpr int kRandom = 2;
    threads(1);
    fatalOnError(false);
    assertOn(false);
    randReset(kRandom);
    randSeed(static_cast<int>(seed % INT32_MAX) + 1);
  }
};

class VerilatedBoard final : public Device {
 public:
  explicit VerilatedBoard(uint64_t seed) : context_(seed), model_(&context_, "") {}

  Outputs tick(Inputs inputs) override {
    Verilated::threadContextp(&context_);
    model_.uart_rx_i = inputs.rx;
    model_.button_i = inputs.button;
    for (const bool level : {false, true}) {
      model_.clk_25mhz_i = level;
      model_.eval();
    }
    if (context_.gotError()) throw std::runtime_error("an assertion of the RTL has failed");
    // Assertions hold once the first reset has ended, which the first LED shows.
    if (!released_ && (model_.led_o & 1) != 0) context_.assertOn(released_ = true);
    return {model_.uart_tx_o != 0, model_.led_o};
  }

  [[nodiscard]] double bit_cycles() const override { return PTO_BIT_CYCLES; }

 private:
  RandomContext context_;
  Vulx3s_top model_;
  bool released_ = false;
};

}  // namespace

std::unique_ptr<Device> make_verilated_board(uint64_t seed) {
  return std::make_unique<VerilatedBoard>(seed);
}

}  // namespace pto::rig
