#include "tb/cli/symbol.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sw/isa/types.hpp"

namespace pto::cli {
namespace {

npy::Shape squeezed(npy::Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// The distances in elements between neighbours along each axis, and the count of all elements.
std::set<uint64_t> strides(const npy::Shape& shape) {
  std::set<uint64_t> found{1};
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) found.insert(stride *= shape[axis]);
  return found;
}

// Whether one shape is the other with neighbouring axes merged: 64x32 and 2048, or 2x32x32.
bool same_layout(const npy::Shape& a, const npy::Shape& b) {
  if (npy::count(a) != npy::count(b)) return false;
  return std::ranges::includes(strides(a), strides(b)) ||
         std::ranges::includes(strides(b), strides(a));
}

}  // namespace

Symbol::Symbol(std::string symbol_name, std::span<uint8_t> storage, elf::Declaration declaration)
    : name(std::move(symbol_name)),
      bytes(storage),
      declared(std::move(declaration)),
      type(declared.type),
      shape(declared.shape) {}

void Symbol::give_type(isa::DataType given) {
  if (declared.type && declared.type != given) {
    refuse("the program declares {} as {}, not {}", name, isa::name(*declared.type),
           isa::name(given));
  }
  if (std::exchange(type_given, true) && type != given) refuse("an earlier flag says otherwise");
  type = given;
}

void Symbol::give_shape(const npy::Shape& given) {
  if (declared.shape && !same_layout(*declared.shape, given)) {
    refuse("the program declares {} as {}, not {}", name, npy::to_string(*declared.shape),
           npy::to_string(given));
  }
  if (std::exchange(shape_given, true) && shape != given) refuse("an earlier flag says otherwise");
  shape = given;
}

bool Symbol::takes_shape(const npy::Shape& own, const npy::Shape& other) const {
  return declared.shape && !shape_given ? same_layout(own, other)
                                        : squeezed(own) == squeezed(other);
}

npy::Shape Symbol::shape_as(isa::DataType element) const {
  const size_t size = bytes.size();
  npy::Shape result = shape.value_or(npy::Shape{size * 8 / isa::element_bits(element)});
  if (npy::header_of(element, result).bytes() != size) {
    refuse("the symbol has {} bytes, which is not {} {}{}", size,
           shape ? npy::to_string(result) : "whole elements of", isa::name(element),
           type ? "" : "; --type sets the elements");
  }
  return result;
}

}  // namespace pto::cli
