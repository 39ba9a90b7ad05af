// Checks and converts the blocks of a matmul that the CUBE's post-processing cannot finish alone.
#pragma once

#include <optional>

#include "sw/kernels/epilogue.hpp"
#include "sw/tileop/api/call.hpp"
#include "sw/tileop/api/kernel.hpp"

namespace pto::kernels {

// A PE that finds a value outside the plan's bounds sets its byte of this symbol, and ends the
// kernel with this status.
inline constexpr const char* kRejectedSymbol = "rejected";
inline constexpr int kRejectedStatus = 3;

// A CUBE tile leaves only by TSTORE, so each PE passes its blocks through a staging buffer.
class ConversionPass {
 public:
  // No block has more than those rows and columns.
  ConversionPass(Kernel& kernel, const EpiloguePlan& plan, isa::DataType sum, int rows,
                 int columns);

  // Takes a block that begins at `column` of D, and stores it at the start of `d`.
  void block(const AnyTile& values, int most_rows, int columns, const Value& column,
             const AnyTensor& d);

  // After the last block: halts if a value was out of bounds.
  void finish();

 private:
  struct Shape {
    Value rows;
    int most_rows;
    int columns;

    [[nodiscard]] AnyTile plain(isa::DataType type) const;
    [[nodiscard]] AnyTile cube(isa::DataType type) const;
  };

  // For each row of a block, the greatest value so far, with its bits read as an integer. As S32,
  // a NaN is above every number; as U32, the most negative number is.
  struct Maxima {
    AnyTensor rows;
    uint32_t limit;
  };

  [[nodiscard]] AnyTensor scratch(const char* name, isa::DataType type, int rows, int columns);
  void add_maxima(const char* name, isa::DataType type, float limit);
  void post_process(const AnyTile& c, const AnyTile& d, const Shape& shape, isa::DataType input,
                    tileop::Operands extras, const PostMode& mode) const;
  void update_maxima(const AnyTensor& row_max, const AnyTensor& values, const Shape& shape) const;

  void convert_rows(const Shape& shape, const Value& column, const AnyTensor& from,
                    const AnyTensor& to) const;
  [[nodiscard]] AnyTile multiply(const AnyTile& values, const Shape& shape,
                                 const Value& column) const;
  [[nodiscard]] AnyTile add_offset(const AnyTile& values, const Shape& shape) const;

  Kernel& kernel_;
  const EpiloguePlan& plan_;
  isa::DataType sum_;
  int rows_;
  Value pe_;
  std::optional<AnyTensor> staging_;
  std::optional<Value> zeros_;       // the address of a row of zero bytes
  std::optional<Value> minus_zero_;  // and of one FP16
  std::vector<Maxima> maxima_;
  std::optional<AnyTensor> factors_;  // where each column has its own
  std::optional<AnyTensor> negative_factors_;
};

}  // namespace pto::kernels
