// Helpers for the sweep's cases. Each is written once, as a template over a Case that makes the
// tiles' extents static or dynamic.
#pragma once

#include <common/pto_tileop.hpp>
#include <map>

#include "tb/verify/sweep/sweep.hpp"

namespace pto::sweep {

// A tile's type and valid shape. A CUBE tile is declared with just that, and any other with more.
template <typename T, int R, int C, BLayout Layout = BLayout::RowMajor, bool Transposed = false>
struct Shape {};

// The value of element (row, column) of an input.
using Pattern = double (*)(int row, int column);
double positive(int row, int column);

class Harness {
 public:
  // An argument if `dynamic`, and otherwise a constant.
  Value extent(int value, bool dynamic);

  // Counts bundles that prepare for the interface's own.
  void prepared() { ++before_; }

  template <typename T>
  global_tensor<T, RowMajor<DYNAMIC, DYNAMIC>> input(int rows, int columns,
                                                     Pattern pattern = positive) {
    return {Pointer<T>(add_input(tileop::kDataType<T>, rows, columns, pattern)), rows, columns};
  }
  template <typename T>
  global_tensor<T, RowMajor<DYNAMIC, DYNAMIC>> output(int rows, int columns) {
    return {Pointer<T>(add_output(tileop::kDataType<T>, rows, columns)), rows, columns};
  }

  template <typename Tile>
  void fill(Tile& tile, Pattern pattern = positive) {
    move(isa::TileOp::kTLOAD, tile,
         input<typename Tile::DType>(Tile::Rows, Tile::Cols, pattern).any());
  }
  template <typename Tile>
  void out(const Tile& tile) {
    move(isa::TileOp::kTSTORE, tile, output<typename Tile::DType>(Tile::Rows, Tile::Cols).any());
  }

  Program finish();

 private:
  Value add_input(isa::DataType type, int rows, int columns, Pattern pattern);
  Value add_output(isa::DataType type, int rows, int columns);
  void move(isa::TileOp op, const AnyTile& tile, const AnyTensor& tensor);

  Kernel kernel_;
  std::map<int, Value> arguments_;
  int inputs_ = 0;
  int outputs_ = 0;
  size_t before_ = 0;
  size_t after_ = 0;
};

template <bool DynamicColumns, bool DynamicRows>
class Case : public Harness {
  static constexpr std::array kDynamic{DynamicRows, DynamicColumns};

  static constexpr int declared(int valid, BLayout layout) {
    return layout == BLayout::RowMajor ? static_cast<int>(tileop::power_of_two(valid)) : valid;
  }

  // A transposed operand's rows are the bundle's columns, and the reverse.
  template <typename T, int R, int C, BLayout L, bool Transposed>
  using Local = Tile<Location::Vec, T, declared(R, L), declared(C, L), L,
                     kDynamic[Transposed] ? DYNAMIC : R, kDynamic[!Transposed] ? DYNAMIC : C>;

  template <typename Made>
  Made make(int rows, int columns) {
    return Made(extent(rows, Made::ValidRow == DYNAMIC),
                extent(columns, Made::ValidCol == DYNAMIC));
  }

 public:
  Value columns(int value) { return extent(value, DynamicColumns); }
  Value rows(int value) { return extent(value, DynamicRows); }

  template <typename T, int R, int C, BLayout L, bool X>
  auto tile(Shape<T, R, C, L, X> /*shape*/) {
    return make<Local<T, R, C, L, X>>(R, C);
  }
  template <typename T, int R, int C, BLayout L, bool X>
  auto shared(Shape<T, R, C, L, X> /*shape*/) {
    return make<SharedTile<Local<T, R, C, L, X>>>(R, C);
  }
  auto in(auto shape, Pattern pattern = positive) {
    auto made = tile(shape);
    fill(made, pattern);
    return made;
  }
  template <typename T, int R, int C>
  auto mask(Shape<T, R, C> shape) {
    auto made = tile(Shape<uint8_t, R, C>{});
    TCMPS<CmpMode::GT>(made, in(shape), 3);
    prepared();
    return made;
  }
};

// The shape of most cases. It is not square, and not the whole tile.
inline constexpr int kRows = 5;
inline constexpr int kColumns = 11;
template <typename T>
inline constexpr Shape<T, kRows, kColumns> kBlock;
inline constexpr auto kReal = kBlock<float>;

constexpr Dimensions cube_shape(int rows, int columns) {
  return {{{columns, Wanted::kColumns}, {rows, Wanted::kRows}}};
}
constexpr Dimensions shape(int rows = kRows, int columns = kColumns, int physical = 16) {
  return {{{columns, Wanted::kColumns}, {rows, Wanted::kRows}, {physical}}};
}

class List {
 public:
  template <typename Body>
  void add(const std::string& name, const Dimensions& wanted, Body /*body*/) {
    add_cases(name, wanted,
              {build<Case<false, false>, Body>, build<Case<false, true>, Body>,
               build<Case<true, false>, Body>, build<Case<true, true>, Body>});
  }

  std::vector<Interface> interfaces;

 private:
  template <typename Which, typename Body>
  static Program build() {
    Which harness;
    Body{}(harness);
    return harness.finish();
  }

  void add_cases(const std::string& name, const Dimensions& wanted,
                 const std::array<Program (*)(), kCases.size()>& builders);
};

// Adds `op(d, ...)`, where d is a new tile of the shape `result` and is stored afterwards.
#define PTO_NAMED_CASE(title, wanted, op, result, ...) \
  list.add(title, wanted, [](auto& c) {                \
    auto d = c.tile(result);                           \
    op(d __VA_OPT__(, ) __VA_ARGS__);                  \
    c.out(d);                                          \
  })
#define PTO_CASE_WITH(wanted, op, ...) PTO_NAMED_CASE(#op, wanted, op, __VA_ARGS__)
#define PTO_CASE(op, ...) PTO_CASE_WITH(shape(), op, __VA_ARGS__)

void add_transfers(List& list);
void add_matrix_operations(List& list);
void add_vector_operations(List& list);

}  // namespace pto::sweep
