#include "sw/tileop/api/tensor.hpp"

#include "sw/tileop/lower/recording.hpp"

namespace pto {

Value tileop::address_of(const void* pointer, Site site) {
  const auto host = reinterpret_cast<uintptr_t>(pointer);
  for (const Buffer& buffer : Recording::current().buffers) {
    const uintptr_t offset = host - reinterpret_cast<uintptr_t>(buffer.handle.get());
    if (offset <= buffer.bytes) return Value(Scalar{buffer.node, static_cast<int64_t>(offset)});
  }
  fail(site, "the pointer is not into a buffer of this Kernel; the core cannot reach host memory");
}

Value tileop::load_integer(const Value& address, isa::DataType type, Site site) {
  Recording& recording = Recording::current();
  recording.require_inside(address.scalar(), element_bits(type) / 8, site);
  return Value(recording.define(
      {.kind = Statement::kLoad, .site = site, .values = {address.scalar()}, .type = type}));
}

void tileop::store_integer(const Value& address, isa::DataType type, const Value& value,
                           Site site) {
  Recording& recording = Recording::current();
  recording.require_inside(address.scalar(), element_bits(type) / 8, site);
  recording.add({.kind = Statement::kStore,
                 .site = site,
                 .values = {address.scalar(), value.scalar()},
                 .type = type});
}

namespace {

Value bytes_of(isa::DataType type, const Value& elements) {
  const int bits = tileop::element_bits(type);
  return bits < 8 ? (elements + 1) >> 1 : elements * (bits / 8);
}

}  // namespace

AnyTensor AnyTensor::over(isa::DataType element, const Value& address, const Value& rows,
                          const Value& columns, const Value& stride) {
  return {element, address, rows, columns, bytes_of(element, stride)};
}

AnyTensor AnyTensor::at(const Value& row, const Value& column, Site site) const {
  if (tileop::element_bits(element) < 8 && (column & 1).known() == 1) {
    tileop::fail(site, "a view of a 4-bit tensor must begin at an even column");
  }
  return {element, address + row * stride_bytes + bytes_of(element, column), rows - row,
          columns - column, stride_bytes};
}

}  // namespace pto
