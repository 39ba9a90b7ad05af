#include "sw/kernels/conversion_pass.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sw/tileop/api/control.hpp"

namespace pto::kernels {
namespace {

using isa::DataType;
using isa::Layout;
using isa::TileOp;
using namespace tileop;

void with_scalar(TileOp op, const AnyTile& d, const AnyTile& s, const Value& bits,
                 Site site = Site::here()) {
  record(op, {}, {&d, &s}, {site, {bits}});
}

void convert(const AnyTile& d, const AnyTile& s, const PostMode& mode, Site site = Site::here()) {
  record(TileOp::kTCVT, {.rounding = mode.rounding, .saturate = mode.saturate}, {&d, &s}, {site});
}

template <typename T>
Value constants(Kernel& kernel, const char* name, const std::vector<T>& values) {
  return address_of(kernel.data<T>(name, values, Site{}), Site{});
}

std::optional<AnyTensor> column_factors(Kernel& kernel, const char* name,
                                        const std::vector<double>& factors) {
  if (factors.size() < 2) return std::nullopt;
  return AnyTensor::over(DataType::kFP64, constants(kernel, name, factors), 1, factors.size(), 0);
}

}  // namespace

AnyTile ConversionPass::Shape::plain(DataType type) const {
  return {{type, Layout::kRowMajor, most_rows, columns}, rows, columns};
}

AnyTile ConversionPass::Shape::cube(DataType type) const {
  return {{type, m_layout(most_rows), most_rows, columns}, rows, columns};
}

ConversionPass::ConversionPass(Kernel& kernel, const EpiloguePlan& plan, DataType sum, int rows,
                               int columns)
    : kernel_(kernel),
      plan_(plan),
      sum_(sum),
      rows_(rows),
      pe_(kernel.target().pes > 1 ? get_thread_idx() : 0),
      factors_(column_factors(kernel, "factors", plan.factors)),
      negative_factors_(column_factors(kernel, "negative_factors", plan.negative_factors)) {
  staging_ = scratch("staging", sum, rows, columns);
  if (!plan.bounds) return;
  constexpr uint16_t kMinusZero = 0x8000;
  const auto words = static_cast<size_t>(std::max(rows, columns));
  zeros_ = constants(kernel, "zeros", std::vector<uint32_t>(words));
  if (plan.conversion_unit == EpiloguePlan::Unit::kCube) {
    minus_zero_ = constants(kernel, "minus_zero", std::vector{kMinusZero});
  }
  add_maxima("peaks", DataType::kS32, plan.bounds->most);
  if (std::isfinite(plan.bounds->least)) add_maxima("troughs", DataType::kU32, plan.bounds->least);
}

// This PE's part of a new buffer.
AnyTensor ConversionPass::scratch(const char* name, DataType type, int rows, int columns) {
  const int64_t all_rows = int64_t{rows} * kernel_.target().pes;
  const Value address = address_of(kernel_.buffer(name, type, all_rows, columns, Site{}), Site{});
  return AnyTensor::over(type, address, all_rows, columns, columns).at(pe_ * rows, 0);
}

void ConversionPass::add_maxima(const char* name, DataType type, float limit) {
  const Maxima& row_max =
      maxima_.emplace_back(Maxima{scratch(name, type, rows_, 1), std::bit_cast<uint32_t>(limit)});
  const AnyTile zeros = Shape{rows_, rows_, 1}.plain(type);
  transfer(TileOp::kTLOAD, zeros, AnyTensor::over(type, *zeros_, rows_, 1, 1));
  transfer(TileOp::kTSTORE, zeros, row_max.rows);
}

// Takes C through post-processing, with one term that changes no sum. Among floats that is -0.
void ConversionPass::post_process(const AnyTile& c, const AnyTile& d, const Shape& shape,
                                  DataType input, Operands extras, const PostMode& mode) const {
  const AnyTile a = Shape{shape.rows, shape.most_rows, 1}.cube(input);
  const AnyTile b({input, Layout::kCUBE_N8, 1, shape.columns}, 1, shape.columns);
  const Value& left = input == DataType::kFP16 ? *minus_zero_ : *zeros_;
  transfer(TileOp::kTLOAD, a, AnyTensor::over(input, left, shape.rows, 1, 0));
  transfer(TileOp::kTLOAD, b, AnyTensor::over(input, *zeros_, 1, shape.columns, 0));
  extras[kSlotD] = &d;
  extras[kSlotC] = &c;
  extras[kSlotA] = &a;
  extras[kSlotB] = &b;
  Arguments arguments{Site::here()};
  if (!mode.quant.empty()) arguments.registers[0] = mode.quant[0];
  record(TileOp::kTMATMUL_ACC,
         {.rounding = mode.rounding, .saturate = mode.saturate, .prequant = mode.prequant}, extras,
         arguments);
}

// RowMax ignores a floating NaN, so it is given the bits as integers. It needs no vector unit.
void ConversionPass::update_maxima(const AnyTensor& row_max, const AnyTensor& values,
                                   const Shape& shape) const {
  const DataType type = row_max.element;
  AnyTensor integers = values;
  integers.element = type;
  const AnyTile bits = shape.cube(type);
  const Shape column{shape.rows, shape.most_rows, 1};
  const AnyTile before = column.plain(type);
  const AnyTile after = column.plain(type);
  transfer(TileOp::kTLOAD, bits, integers);
  transfer(TileOp::kTLOAD, before, row_max);
  Operands maxima{};
  maxima[kSlotRowMaxIn] = &before;
  maxima[kSlotRowMax] = &after;
  post_process(bits, bits, shape, type == DataType::kS32 ? DataType::kS8 : DataType::kU8, maxima,
               {});
  transfer(TileOp::kTSTORE, after, row_max);
}

void ConversionPass::block(const AnyTile& values, int most_rows, int columns, const Value& column,
                           const AnyTensor& d) {
  const Shape shape{values.GetValidRow(), most_rows, columns};
  transfer(TileOp::kTSTORE, values, *staging_);
  if (plan_.conversion_unit == EpiloguePlan::Unit::kCube) {
    const AnyTile result = shape.cube(plan_.type);
    post_process(values, result, shape, DataType::kFP16, {}, plan_.conversion);
    transfer(TileOp::kTSTORE, result, d);
  } else {
    const int element_bytes = plan_.factors.empty() ? sizeof(float) : sizeof(double);
    const int fitting = kMaxTileBytes / element_bytes / static_cast<int>(power_of_two(columns));
    for (int first = 0; first < most_rows; first += fitting) {
      const Value rows = min(shape.rows - first, fitting);
      when(rows > 0, [&] {
        convert_rows({rows, std::min(most_rows - first, fitting), columns}, column,
                     staging_->at(first, 0), d.at(first, 0));
      });
    }
  }
  for (const Maxima& row_max : maxima_) update_maxima(row_max.rows, *staging_, shape);
}

void ConversionPass::finish() {
  if (maxima_.empty()) return;
  const AnyTensor rejected = scratch(kRejectedSymbol, DataType::kU8, 1, 1);
  for (const Maxima& row_max : maxima_) {
    const DataType type = row_max.rows.element;
    update_maxima(row_max.rows, AnyTensor::over(type, row_max.rows.address, 1, rows_, rows_),
                  {1, 1, rows_});
    when(load_integer(row_max.rows.address, type, Site::here()) > row_max.limit, [&] {
      store_integer(rejected.address, rejected.element, 1, Site::here());
      halt(kRejectedStatus);
    });
  }
}

void ConversionPass::convert_rows(const Shape& shape, const Value& column, const AnyTensor& from,
                                  const AnyTensor& to) const {
  const AnyTile loaded = shape.plain(sum_);
  transfer(TileOp::kTLOAD, loaded, from);
  const AnyTile scaled = plan_.factors.empty() ? loaded : multiply(loaded, shape, column);
  const AnyTile result = shape.plain(plan_.type);
  convert(result, plan_.offset == 0 ? scaled : add_offset(scaled, shape), plan_.conversion);
  transfer(TileOp::kTSTORE, result, to);
}

AnyTile ConversionPass::multiply(const AnyTile& values, const Shape& shape,
                                 const Value& column) const {
  const AnyTile wide = shape.plain(DataType::kFP64);
  convert(wide, values, {});
  const auto times = [&](const std::vector<double>& factors, const std::optional<AnyTensor>& row) {
    AnyTile product = shape.plain(DataType::kFP64);
    if (row) {
      const AnyTile loaded = Shape{1, 1, shape.columns}.plain(DataType::kFP64);
      transfer(TileOp::kTLOAD, loaded, row->at(0, column));
      record(TileOp::kTCOLEXPANDMUL, {}, {&product, &wide, &loaded}, {Site::here()});
    } else {
      with_scalar(TileOp::kTMULS, product, wide, std::bit_cast<uint64_t>(factors[0]));
    }
    return product;
  };
  AnyTile product = times(plan_.factors, factors_);
  if (plan_.negative_factors.empty()) return product;

  const AnyTile sloped = times(plan_.negative_factors, negative_factors_);
  const AnyTile negative = shape.plain(DataType::kFP64);
  record(TileOp::kTCMPS, {.comparison = isa::Comparison::kLT}, {&negative, &wide},
         {Site::here(), {Value(0)}});
  record(TileOp::kTSEL, {}, {&product, &negative, &sloped, &product}, {Site::here()});
  return product;
}

AnyTile ConversionPass::add_offset(const AnyTile& values, const Shape& shape) const {
  // Beyond every output type with any offset, and too small for the addition to wrap.
  constexpr int kFar = 1 << 20;
  AnyTile whole = shape.plain(DataType::kS32);
  convert(whole, values, plan_.conversion);
  with_scalar(TileOp::kTMAXS, whole, whole, -kFar);
  with_scalar(TileOp::kTMINS, whole, whole, kFar);
  with_scalar(TileOp::kTADDS, whole, whole, plan_.offset);
  return whole;
}

}  // namespace pto::kernels
