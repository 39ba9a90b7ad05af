#include "tb/verify/sweep/cases.hpp"

namespace pto::sweep {

double positive(int row, int column) { return 1 + (3 * row + 5 * column) % 7; }

Value Harness::extent(int value, bool dynamic) {
  if (!dynamic) return value;
  if (!arguments_.contains(value)) {
    arguments_.emplace(value, kernel_.argument("extent" + std::to_string(value), value));
  }
  return arguments_.at(value);
}

Value Harness::add_input(isa::DataType type, int rows, int columns, Pattern pattern) {
  constexpr double kUnitScale = 127;
  const auto bits = static_cast<int>(isa::element_bits(type));
  const auto size = static_cast<size_t>(std::max(bits / 8, 1));
  std::string bytes;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; column += bits < 8 ? 2 : 1) {
      const double number = pattern(row, column);
      const uint64_t element =
          tileop::takes_numbers(type)
              ? tileop::encode_element(type, number, {})
              : static_cast<uint64_t>(type == isa::DataType::kE8M0 ? kUnitScale + number
                                                                   : 19 * number);
      bytes.append(reinterpret_cast<const char*>(&element), size);
    }
  }
  const std::string name = "in" + std::to_string(inputs_++);
  return tileop::address_of(kernel_.data(name, std::span<const char>(bytes)), {});
}

Value Harness::add_output(isa::DataType type, int rows, int columns) {
  const std::string name = "out" + std::to_string(outputs_++);
  return tileop::address_of(kernel_.buffer(name, type, rows, columns), {});
}

void Harness::move(isa::TileOp op, const AnyTile& tile, const AnyTensor& tensor) {
  tileop::transfer(op, tile, tensor, {});
  ++(op == isa::TileOp::kTLOAD ? before_ : after_);
}

Program Harness::finish() { return {elf::load(kernel_.elf(), "the sweep"), before_, after_}; }

void List::add_cases(const std::string& name, const Dimensions& wanted,
                     const std::array<Program (*)(), kCases.size()>& builders) {
  interfaces.push_back({name, wanted, [builders](size_t which) { return builders.at(which)(); }});
}

std::vector<Interface> interfaces() {
  List list;
  add_transfers(list);
  add_matrix_operations(list);
  add_vector_operations(list);
  return list.interfaces;
}

}  // namespace pto::sweep
