#include "tb/verify/sweep/cases.hpp"

namespace pto::sweep {
namespace {

constexpr auto kWhole = kBlock<int32_t>;
constexpr auto kBytes = kBlock<int8_t>;
template <typename T = float>
constexpr Shape<T, kRows, 1> kColumn;
template <typename T = float>
constexpr Shape<T, 1, kColumns> kRow;
constexpr Shape<float, 3, 7> kPart;

double other(int row, int column) { return 1 + (row + 2 * column) % 5; }
double rising(int /*row*/, int column) { return column; }
double permuted_rows(int row, int column) { return (row + column) % kRows; }

// The tile form and the scalar form of an operation.
#define PTO_PAIR(op, block)                             \
  PTO_CASE(op, block, c.in(block), c.in(block, other)); \
  PTO_CASE(op##S, block, c.in(block), 2)
#define PTO_UNARY(op, block) PTO_CASE(op, block, c.in(block))
// The row form and the column form.
#define PTO_REDUCE(op, type)                      \
  PTO_CASE(TROW##op, kColumn<type>, c.in(kReal)); \
  PTO_CASE(TCOL##op, kRow<type>, c.in(kReal))
#define PTO_EXPAND(op)                                                  \
  PTO_CASE(TROWEXPAND##op, kReal, c.in(kReal), c.in(kColumn<>, other)); \
  PTO_CASE(TCOLEXPAND##op, kReal, c.in(kReal), c.in(kRow<>, other))

void add_elementwise(List& list) {
  PTO_PAIR(TADD, kReal);
  PTO_PAIR(TSUB, kReal);
  PTO_PAIR(TMUL, kReal);
  PTO_PAIR(TDIV, kReal);
  PTO_PAIR(TREM, kWhole);
  PTO_PAIR(TMAX, kReal);
  PTO_PAIR(TMIN, kReal);
  PTO_PAIR(TAND, kWhole);
  PTO_PAIR(TOR, kWhole);
  PTO_PAIR(TXOR, kWhole);
  PTO_PAIR(TSHL, kWhole);
  PTO_PAIR(TSHR, kWhole);
  PTO_UNARY(TABS, kReal);
  PTO_UNARY(TNOT, kWhole);
  PTO_UNARY(TNEG, kReal);
  PTO_UNARY(TRELU, kReal);
  PTO_UNARY(TEXP, kReal);
  PTO_UNARY(TLOG, kReal);
  PTO_UNARY(TRECIP, kReal);
  PTO_UNARY(TSQRT, kReal);
  PTO_UNARY(TRSQRT, kReal);
  PTO_CASE(TFMA, kReal, c.in(kReal), c.in(kReal, other), c.in(kReal));
  PTO_CASE(TEXPANDS, kReal, 1.5F);
  PTO_CASE(TCVT, kBlock<__half>, c.in(kReal));
  PTO_CASE(TQUANT, kBytes, c.in(kReal), 2.5F);
  PTO_CASE(TDEQUANT, kReal, c.in(kBytes), 0.5F, -3);
  PTO_CASE(TSEL, kReal, c.mask(kReal), c.in(kReal), c.in(kReal, other));
  PTO_CASE(TSELS, kReal, c.mask(kReal), c.in(kReal), 0.0F);
  // A mask cannot be stored, so the selection that shows it is audited with it.
  list.add("TCMP", shape(), [](auto& c) {
    auto a = c.in(kReal);
    auto b = c.in(kReal, other);
    auto mask = c.tile(kBytes);
    TCMP<CmpMode::LT>(mask, a, b);
    TSEL(b, mask, a);
    c.out(b);
  });
  list.add("TCMPS", shape(), [](auto& c) {
    auto a = c.in(kReal);
    auto mask = c.tile(kBytes);
    TCMPS<CmpMode::GE>(mask, a, 4);
    TSELS(a, mask, -1, a);
    c.out(a);
  });
}

void add_reductions(List& list) {
  PTO_REDUCE(SUM, float);
  PTO_REDUCE(PROD, float);
  PTO_REDUCE(MAX, float);
  PTO_REDUCE(MIN, float);
  PTO_REDUCE(ARGMAX, uint32_t);
  PTO_REDUCE(ARGMIN, uint32_t);
  PTO_CASE(TROWEXPAND, kReal, c.in(kColumn<>));
  PTO_CASE(TCOLEXPAND, kReal, c.in(kRow<>));
  PTO_EXPAND(ADD);
  PTO_EXPAND(SUB);
  PTO_EXPAND(MUL);
  PTO_EXPAND(DIV);
  PTO_EXPAND(MAX);
  PTO_EXPAND(MIN);
  PTO_EXPAND(EXPDIF);
}

void add_rearrangements(List& list) {
  PTO_CASE(TPARTADD, kReal, c.in(kReal), c.in(kPart, other));
  PTO_CASE(TPARTMUL, kReal, c.in(kReal), c.in(kPart, other));
  PTO_CASE(TPARTMAX, kReal, c.in(kPart, other), c.in(kReal));
  PTO_CASE(TPARTMIN, kReal, c.in(kPart, other), c.in(kReal));
  PTO_CASE(TCONCAT, kReal, c.in(Shape<float, kRows, 4>{}), c.in(Shape<float, kRows, 7>{}));
  PTO_CASE(TEXTRACT, kReal, c.in(Shape<float, 7, 14>{}), 2, 0);
  list.add("TINSERT", shape(), [](auto& c) {
    auto d = c.in(kReal);
    TINSERT(d, c.in(kPart, other), 1, 3);
    c.out(d);
  });
  PTO_CASE(TFILLPAD, kReal, c.in(kPart));
  PTO_CASE(TIMG2COL, kReal, c.in(kPart));
  PTO_CASE(TTRANS, kReal, c.in(Shape<float, kColumns, kRows, BLayout::RowMajor, true>{}));
  PTO_CASE(TGATHER, kReal, c.in(kReal), c.in(kWhole, permuted_rows));
  PTO_CASE(TSCATTER, kReal, c.in(kReal), c.in(kWhole, permuted_rows));
  PTO_CASE(TTRI, kReal, -1);

  constexpr Dimensions kOneRow{{{kColumns, Wanted::kColumns}, {1}, {16}}};
  PTO_CASE_WITH(kOneRow, TCI, kRow<int32_t>, 7);
  PTO_CASE_WITH({}, THISTOGRAM, (Shape<uint32_t, kRows, 256>{}), c.in(kBlock<uint16_t>),
                c.in(kColumn<uint8_t>), 1);
  PTO_CASE_WITH({}, TMRGSORT, kRow<>, c.in(Shape<float, 1, 4>{}, rising),
                c.in(Shape<float, 1, 7>{}, rising));
  list.add("TSORT", {{{4, Wanted::kColumns}}}, [](auto& c) {
    auto d = c.tile(kBlock<__half>);
    auto indices = c.tile(kBlock<uint32_t>);
    TSORT(d, indices, c.in(kBlock<__half>), c.columns(4), true);
    c.out(d);
    c.out(indices);
  });
}

}  // namespace

void add_vector_operations(List& list) {
  add_elementwise(list);
  add_reductions(list);
  add_rearrangements(list);
}

}  // namespace pto::sweep
