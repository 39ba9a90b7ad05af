#include "tb/verify/board/netlist/circuit.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <utility>

#include "sw/base/error.hpp"

namespace pto::rig {

void Circuit::add_gate(Nets inputs, uint32_t table, Net output) {
  gates_.push_back({std::move(inputs), {output}, table});
}

void Circuit::add_register(Nets inputs, uint32_t table, Net output, bool initial) {
  clocked_.push_back({std::move(inputs), {output}, table});
  sources_.push_back(output);
  if (initial) initially_high_.push_back(output);
}

void Circuit::add_block(std::unique_ptr<Block> block, Nets combinational, Nets clocked,
                        Nets outputs) {
  gates_.push_back({std::move(combinational), std::move(outputs), 0, block.get()});
  clocked_.push_back({std::move(clocked), {}, 0, block.get()});
  blocks_.push_back(std::move(block));
}

// Kahn's algorithm, depth first, which keeps neighbours near each other in memory.
void Circuit::sort(size_t nets) {
  std::vector<unsigned> drivers(nets);
  for (const Net net : sources_) ++drivers[net];
  for (const Part& gate : gates_) {
    for (const Net net : gate.outputs) ++drivers[net];
  }
  for (const std::vector<Part>* parts : {&gates_, &clocked_}) {
    for (const Part& part : *parts) {
      for (const Net net : part.inputs) {
        if (drivers[net] == 1) continue;
        throw InputError(fmt::format("net {} has {} drivers", net, drivers[net]));
      }
    }
  }

  std::vector<std::vector<size_t>> waiting(nets);
  std::vector<size_t> missing(gates_.size());
  std::vector<size_t> ready;
  for (size_t gate = 0; gate < gates_.size(); ++gate) {
    for (const Net net : gates_[gate].inputs) waiting[net].push_back(gate);
    missing[gate] = gates_[gate].inputs.size();
    if (missing[gate] == 0) ready.push_back(gate);
  }
  const auto release = [&](const Nets& known) {
    for (const Net net : known) {
      for (const size_t gate : waiting[net]) {
        if (--missing[gate] == 0) ready.push_back(gate);
      }
    }
  };
  release(sources_);
  std::vector<Part> sorted;
  while (!ready.empty()) {
    sorted.push_back(std::move(gates_[ready.back()]));
    ready.pop_back();
    release(sorted.back().outputs);
  }
  if (sorted.size() != gates_.size()) throw InputError("it has a combinational loop");
  gates_ = std::move(sorted);
}

void Circuit::connect(size_t nets) {
  sort(nets);
  first_clocked_ = (gates_.size() + 63) / 64 * 64;
  nodes_.resize(first_clocked_ + clocked_.size());
  dirty_.resize((nodes_.size() + 63) / 64);
  values_.resize(nets);
  readers_.resize(nets);
  std::map<const Block*, uint32_t> output_nodes;
  const auto place = [&](const Part& part, size_t index) {
    const auto node = static_cast<uint32_t>(index);
    const bool is_block = part.block != nullptr;
    const Net output =
        is_block ? output_nodes.emplace(part.block, node).first->second : part.outputs.front();
    nodes_[node] = {part.table, output, 0, is_block};
    for (size_t pin = 0; pin < part.inputs.size(); ++pin) {
      readers_[part.inputs[pin]].push_back({node, static_cast<uint8_t>(is_block ? 0 : 1U << pin)});
    }
    mark(node);
  };
  for (size_t i = 0; i < gates_.size(); ++i) place(gates_[i], i);
  for (size_t i = 0; i < clocked_.size(); ++i) place(clocked_[i], first_clocked_ + i);
  for (const Net net : initially_high_) set(net, true);
  settle();
}

void Circuit::set(Net input, bool value) {
  if (get(input) == value) return;
  values_[input] ^= 1;
  for (const Reader& reader : readers_[input]) {
    nodes_[reader.node].inputs ^= reader.mask;
    mark(reader.node);
  }
}

uint64_t Circuit::get(std::span<const Net> nets) const {
  uint64_t value = 0;
  for (size_t i = 0; i < nets.size(); ++i) value |= uint64_t{values_[nets[i]]} << i;
  return value;
}

// In order. A visit may mark later nodes.
template <typename Visit>
void Circuit::for_each_dirty(size_t first, size_t end, Visit visit) {
  uint64_t* const dirty = dirty_.data();
  for (size_t word = first / 64; word * 64 < end; ++word) {
    while (dirty[word] != 0) {
      const auto bit = static_cast<size_t>(std::countr_zero(dirty[word]));
      dirty[word] &= dirty[word] - 1;
      visit(word * 64 + bit);
    }
  }
}

void Circuit::settle() {
  for_each_dirty(0, first_clocked_, [this](size_t index) {
    const Node& node = nodes_[index];
    if (!node.is_block) return set(node.output, node.value());
    const Part& part = gates_[index];
    const uint64_t bits = part.block->outputs(*this);
    for (size_t i = 0; i < part.outputs.size(); ++i) set(part.outputs[i], (bits >> i & 1) != 0);
  });
}

// Every clocked part samples its inputs before any output changes.
void Circuit::tick() {
  settle();
  for_each_dirty(first_clocked_, nodes_.size(), [this](size_t index) {
    const Node& node = nodes_[index];
    if (node.is_block) {
      if (clocked_[index - first_clocked_].block->clock(*this)) still_active_.push_back(index);
      mark(node.output);
    } else if (node.value() != get(node.output)) {
      toggling_.push_back(node.output);
    }
  });
  for (const Net net : toggling_) set(net, !get(net));
  for (const size_t node : still_active_) mark(node);
  toggling_.clear();
  still_active_.clear();
  settle();
}

}  // namespace pto::rig
