#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sw/base/error.hpp"
#include "sw/board/link.hpp"
#include "tb/verify/board/device.hpp"
#include "tb/verify/board/netlist/ecp5.hpp"

namespace pto::rig {
namespace {

using nlohmann::json;

constexpr double kOscillatorHz = 25e6;
constexpr Net kMaxNets = 10'000'000;

const json& top_module(const json& netlist) {
  for (const json& module : netlist.at("modules")) {
    if (module.at("attributes").contains("top")) return module;
  }
  throw InputError("no module is the top");
}

class NetlistBoard final : public Device {
 public:
  explicit NetlistBoard(const json& top) {
    Cell ports{"of the netlist", "top level", {}, {}};
    for (const auto& [name, port] : top.at("ports").items()) {
      ports.pins[name] = nets_of(port.at("bits"));
    }
    rx_ = ports.pin("uart_rx_i");
    button_ = ports.pin("button_i");
    tx_ = ports.pin("uart_tx_o");
    leds_ = ports.bus("led_o", ports.pins["led_o"].size());

    std::vector<Cell> cells;
    for (const auto& [name, cell] : top.at("cells").items()) {
      if (cell.at("type") != "$scopeinfo") cells.push_back(cell_of(name, cell));
    }
    const auto pll = std::ranges::find(cells, "EHXPLLL", &Cell::type);
    if (pll == cells.end()) throw InputError("it has no PLL");
    const Net clock = take_pll(*pll, ports.pin("clk_25mhz_i"));
    cells.erase(pll);

    CellContext context{circuit_, clock, nets_};
    for (Cell& cell : cells) add_ecp5_cell(context, cell);
    for (const Net input : {rx_, button_, locked_}) circuit_.add_input(input);
    circuit_.connect(context.next_net);
  }

  Outputs tick(Inputs inputs) override {
    circuit_.set(rx_, inputs.rx);
    circuit_.set(button_, inputs.button);
    circuit_.tick();
    circuit_.set(locked_, true);
    return {circuit_.get(tx_), static_cast<unsigned>(circuit_.get(leds_))};
  }

  [[nodiscard]] double bit_cycles() const override { return clock_hz_ / board::Settings().baud; }

 private:
  // Yosys numbers nets from 2, and gives constants as text. An undefined one is low on the chip.
  Nets nets_of(const json& bits) {
    Nets nets;
    for (const json& bit : bits) {
      const Net net = bit.is_string() ? (bit == "1" ? kHigh : kLow) : bit.get<Net>();
      if (net >= kMaxNets) throw InputError(fmt::format("it has more than {} nets", kMaxNets));
      nets_ = std::max(nets_, net + 1);
      nets.push_back(net);
    }
    return nets;
  }

  Cell cell_of(const std::string& name, const json& source) {
    Cell cell{name, source.at("type"), {}, {}};
    for (const auto& [key, value] : source.at("parameters").items()) cell.parameters[key] = value;
    for (const auto& [pin, bits] : source.at("connections").items()) {
      if (!bits.empty()) cell.pins[pin] = nets_of(bits);
    }
    return cell;
  }

  // Only the PLL's ratio is modelled. It sets the cycles in a bit, so a wrong one breaks the link.
  Net take_pll(Cell& pll, Net oscillator) {
    const Net clock = pll.pin("CLKOP");
    pll.require_pin("CLKI", oscillator);
    pll.require_pin("CLKFB", clock);
    pll.choice("FEEDBK_PATH", {"CLKOP"});
    locked_ = pll.pin("LOCK");
    clock_hz_ = kOscillatorHz * pll.number("CLKFB_DIV", 1) / pll.number("CLKI_DIV", 1);
    if (!(clock_hz_ >= kOscillatorHz && clock_hz_ < 1e9)) pll.refuse("that ratio");
    return clock;
  }

  Circuit circuit_;
  Net nets_ = kHigh + 1;
  Net rx_ = kLow;
  Net button_ = kLow;
  Net tx_ = kLow;
  Net locked_ = kLow;
  Nets leds_;
  double clock_hz_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_netlist_board(std::string_view text, const std::string& file_name) {
  try {
    return std::make_unique<NetlistBoard>(top_module(json::parse(text)));
  } catch (const json::exception& error) {
    throw InputError(fmt::format("{}: it is not a netlist of Yosys: {}", file_name, error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  }
}

}  // namespace pto::rig
