#include "sw/isa/fault.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace pto::isa {
namespace {

std::string shape_part(const TileShape& shape, std::string_view part) {
  if (part.empty()) return to_string(shape);
  if (part == ".layout") return std::string(info(shape.layout).title);
  if (part == ".type") return std::string(name(shape.type));
  if (part == ".rows") return std::to_string(shape.rows);
  if (part == ".columns") return std::to_string(shape.columns);
  if (part == ".pitch") return std::to_string(shape.pitch);
  if (part == ".size") return size_text(shape.bytes());
  throw std::logic_error(fmt::format("a tile has no part '{}'", part));
}

// "FP32, FP16 or BF16"
std::string type_list(uint64_t members) {
  std::string text;
  for (const DataTypeInfo& type : rows<DataType>()) {
    const uint64_t from_here = members >> static_cast<unsigned>(type.id);
    if ((from_here & 1) == 0) continue;
    if (!text.empty()) text += from_here == 1 ? " or " : ", ";
    text += type.name;
  }
  return text;
}

std::string fill(const Fault& fault, std::string_view key) {
  constexpr std::string_view kFound = "found";
  constexpr std::string_view kWanted = "wanted";
  if (key == "op") return std::string(name(fault.op));
  if (key == "operand") return std::string(info(fault.operand).title);
  if (key == "name") return to_string(fault.name);
  if (key == "value") return std::to_string(fault.value);
  if (key == "value.hex") return fmt::format("{:#x}", fault.value);
  if (key == "value.signed") return std::to_string(static_cast<int64_t>(fault.value));
  if (key == "value.types") return type_list(fault.value);
  if (key.starts_with(kFound)) return shape_part(fault.found, key.substr(kFound.size()));
  if (key.starts_with(kWanted)) return shape_part(fault.wanted, key.substr(kWanted.size()));
  throw std::logic_error(fmt::format("a rule's message has the unknown placeholder '{}'", key));
}

}  // namespace

std::string to_string(TileName name) {
  if (name.shared) return fmt::format("S{}", name.id);
  return fmt::format("{}#{}", rows<Hand>().at(name.id / kTilesPerHand).name,
                     name.id % kTilesPerHand + 1);
}

std::string to_string(const TileShape& shape) {
  if (shape.type == DataType::kNone) {
    return fmt::format("a {}x{} predicate", shape.rows, shape.columns);
  }
  return fmt::format("{} {} {}x{} {} tile", shape.layout == Layout::kNZ ? "an" : "a",
                     info(shape.layout).title, shape.rows, shape.columns, name(shape.type));
}

std::string size_text(unsigned bytes) {
  return bytes < 1024 ? fmt::format("{}B", bytes) : fmt::format("{}KB", bytes / 1024);
}

std::string explain(const Fault& fault) {
  std::string_view rest = info(fault.rule).message;
  std::string text;
  for (size_t open = 0; (open = rest.find('{')) != std::string_view::npos;) {
    const size_t close = rest.find('}', open);
    text += rest.substr(0, open);
    text += fill(fault, rest.substr(open + 1, close - open - 1));
    rest.remove_prefix(close + 1);
  }
  return text += rest;
}

}  // namespace pto::isa
