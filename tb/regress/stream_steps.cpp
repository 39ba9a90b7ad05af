// Random bundles for the streaming engine. The legal shapes and types are written out from the
// specification, not read from the core's table, so that a mistake in that table shows as a fault.
#include <algorithm>
#include <array>

#include "tb/regress/steps.hpp"

namespace pto::regress {
namespace {

using isa::DataType;
using isa::TileOp;
using isa::TileShape;
using enum isa::TileOp;
using Types = std::span<const DataType>;

constexpr std::array kArithmeticTypes{
    DataType::kFP64, DataType::kFP32, DataType::kTF32, DataType::kHF32,
    DataType::kFP16, DataType::kBF16, DataType::kE4M3, DataType::kE5M2,
    DataType::kS64,  DataType::kS32,  DataType::kS16,  DataType::kS8,
    DataType::kU64,  DataType::kU32,  DataType::kU16,  DataType::kU8};
constexpr Types kArithmetic = kArithmeticTypes;
constexpr Types kFloats = kArithmetic.first(8);
constexpr Types kIntegers = kArithmetic.last(8);
constexpr std::array kCommon{DataType::kFP32, DataType::kFP16, DataType::kBF16,
                             DataType::kS32,  DataType::kS16,  DataType::kS8,
                             DataType::kU32,  DataType::kU16,  DataType::kU8};
constexpr Types kCommonFloats = Types(kCommon).first(3);
constexpr std::array kBytes{DataType::kS8, DataType::kU8};
constexpr auto kEveryType = [] {
  std::array<DataType, isa::rows<DataType>().size() - 1> types{};
  for (size_t i = 0; i < types.size(); ++i) types.at(i) = isa::rows<DataType>()[i].id;
  return types;
}();

constexpr unsigned kMostElements = kMostBits / 4;
// For the operations that take many cycles an element.
constexpr unsigned kFewElements = 128;

bool contains(TileOp op, std::string_view part) {
  return isa::name(op).find(part) != std::string_view::npos;
}

bool divides(TileOp op) { return contains(op, "DIV") || contains(op, "REM"); }

// Builds one bundle. `shape_` is that of its first tile source, if it has one.
class StreamStep {
 public:
  StreamStep(ProgramBuilder& program, TileOp op, Types types, unsigned most)
      : program_(program), op_(op) {
    const Tile old = program.find([&](const TileRecord& tile) {
      return tile.usable() && tile.shape.layout == isa::Layout::kRowMajor &&
             tile.shape.size <= program.largest && capacity(tile.shape) <= most &&
             std::ranges::count(types, tile.shape.type) != 0;
    });
    shape_ = old && program.one_in(2) ? old->shape : program.shape(program.pick(types), most);
    bundle_ = {op, shape_.type, "", program.dimensions(shape_), {}, {shape_}};
    bundle_.clean = true;
  }

  void tiles() {
    if (contains(op_, "CMP")) to_predicate();
    const unsigned count = info(op_).sources;
    for (unsigned i = 0; i < count; ++i) bundle_.sources.push_back(source(shape_, i == 1));
    if (info(op_).registers != 0) scalar();
    pad();
  }

  void select() {
    const Tile old = program_.find(
        [&](const TileRecord& tile) { return tile.predicate && tile.shape == shape_; });
    if (old) {
      bundle_.sources = {old};
    } else {
      StreamStep comparison = *this;
      comparison.op_ = comparison.bundle_.op = kTCMP;
      comparison.tiles();
      bundle_.sources = program_.emit(comparison.bundle_);
    }
    bundle_.sources.push_back(program_.operand(shape_));
    if (op_ == kTSEL) {
      bundle_.sources.push_back(program_.operand(shape_));
    } else {
      scalar();
    }
    pad();
  }

  void convert() {
    if (program_.one_in(2)) result() = shape_ = any_layout(program_, shape_);
    bundle_.dimensions = program_.dimensions(shape_);
    // The two tiles have the same number of elements, and E8M0 comes only from three types.
    DataType to = DataType::kNone;
    const auto legal = [&] {
      const unsigned bits = capacity(shape_) * element_bits(to);
      return bits >= 8 * isa::kCellBytes && bits <= kMostBits &&
             (to != DataType::kE8M0 || std::ranges::count(kCommonFloats, shape_.type) != 0);
    };
    do to = program_.pick(kEveryType);
    while (!legal() && to != shape_.type);
    if (!legal()) to = DataType::kU8;
    bundle_.sources = {program_.operand(shape_)};
    retype(to);
    const auto& code = program_.row<isa::LayoutCode>(
        [&](const auto& row) { return row.from == shape_.layout && can_take(result(), row.to); });
    bundle_.add_attribute(code.name);
    result().layout = code.to;
    round();
    pad();
  }

  void quantise() {
    bundle_.sources = {program_.operand(shape_)};
    const DataType to = op_ == kTQUANT ? program_.pick(kBytes) : DataType::kFP32;
    bundle_.add_attribute(isa::name(to));
    result() = fitted(to, shape_.rows, shape_.columns, shape_.pitch);
    round();
    if (program_.one_in(4)) return;
    const unsigned exponent = program_.one_in(2) ? 120 + program_.below(16) : program_.below(255);
    const uint64_t zero_point = program_.below(256);
    const bool is_signed = to == DataType::kS8 || shape_.type == DataType::kS8;
    bundle_.scalars = {exponent << 23 | (1 + program_.below((1U << 23) - 1)),
                       is_signed ? zero_point - 128 : zero_point};
  }

  void partial() {
    bundle_.dimensions = dimensions_of(shape_);
    const auto part = [&](uint16_t rows, uint16_t columns) {
      const unsigned wider = std::bit_ceil(columns) * 1U << program_.below(3);
      const bool fits = rows * wider * element_bits(shape_.type) <= kMostBits;
      const auto pitch = static_cast<uint16_t>(fits && program_.one_in(2) ? wider : shape_.pitch);
      return program_.operand(fitted(shape_.type, rows, columns, pitch));
    };
    const Tile whole = part(shape_.rows, shape_.columns);
    const uint16_t rows = program_.up_to(shape_.rows);
    bundle_.sources = {whole, part(rows, program_.up_to(shape_.columns))};
    if (program_.one_in(2)) std::swap(bundle_.sources[0], bundle_.sources[1]);
  }

  void expand() {
    const TileShape line = line_of(shape_.type);
    if (info(op_).sources == 2) bundle_.sources = {program_.operand(shape_)};
    bundle_.sources.push_back(source(line, true));
    if (contains(op_, "EXPDIF") && program_.one_in(2)) retype(DataType::kFP32);
    pad();
  }

  void reduce() {
    bundle_.sources = {program_.operand(shape_)};
    const DataType to = contains(op_, "ARG") ? DataType::kU32 : shape_.type;
    result() = line_of(to);
    pad();
  }

  void finish() {
    const Tile made = program_.emit(bundle_).front();
    if (!made->predicate && program_.one_in(4)) program_.store(made);
  }

 private:
  TileShape& result() { return bundle_.destinations.front(); }

  // The smallest tile that holds these, or sometimes a larger one.
  TileShape fitted(DataType type, uint16_t rows, uint16_t columns, uint16_t pitch) {
    TileShape shape = smallest(isa::Layout::kRowMajor, type, rows, pitch);
    shape.columns = columns;
    if (shape.size < kLargestSize && program_.one_in(4)) ++shape.size;
    return shape;
  }

  // One element for each row, or for each column.
  TileShape line_of(DataType type) {
    return contains(op_, "ROW") ? fitted(type, shape_.rows, 1, 1)
                                : fitted(type, 1, shape_.columns, shape_.pitch);
  }

  void retype(DataType type) {
    bundle_.add_attribute(isa::name(type));
    result().type = type;
    result().size = size_for(capacity(shape_) * element_bits(type));
  }

  void pad() {
    if (!program_.one_in(6)) bundle_.add_attribute(program_.row<isa::Pad>().name);
  }

  void round() {
    bundle_.add_attribute(program_.row<isa::Rounding>().name);
    if (op_ != kTDEQUANT && program_.one_in(2)) bundle_.add_attribute("sat");
  }

  void to_predicate() {
    bundle_.add_attribute(program_.row<isa::Comparison>().name);
    bundle_.predicate_size = static_cast<uint8_t>(size_for(capacity(shape_)) + program_.one_in(2));
  }

  // An integer divisor is never zero.
  Values right_values() {
    Values any = any_values(program_, shape_.type);
    if (!divides(op_) || info(shape_.type).kind == isa::NumberKind::kFloat) return any;
    return [any] { return std::max<uint64_t>(any(), 1); };
  }

  Tile source(const TileShape& shape, bool right) {
    return right && divides(op_) ? program_.load(shape, right_values()) : program_.operand(shape);
  }

  // The register's bits above the element do not count.
  void scalar() {
    const unsigned bits = element_bits(shape_.type);
    const uint64_t value = right_values()();
    bundle_.scalars = {bits == 64 ? value : value | program_.word() << bits};
  }

  ProgramBuilder& program_;
  TileOp op_;
  TileShape shape_;
  Bundle bundle_;
};

struct Family {
  void (StreamStep::*make)();
  Types types;
  unsigned most_elements;
  std::vector<TileOp> operations;
};

// Results of 32 bits from narrower sources must fit in 8 KiB too.
constexpr unsigned kMostWords = kMostBits / 32;

const std::vector<Family>& families() {
  static const std::vector<Family> kFamilies{
      {&StreamStep::tiles,
       kArithmetic,
       kMostElements,
       {kTADD, kTSUB, kTMUL, kTMAX, kTMIN, kTCMP, kTABS, kTNEG, kTRELU, kTFMA, kTADDS, kTSUBS,
        kTMULS, kTMAXS, kTMINS, kTCMPS, kTEXPANDS}},
      {&StreamStep::tiles,
       kIntegers,
       kMostElements,
       {kTAND, kTOR, kTXOR, kTSHL, kTSHR, kTNOT, kTANDS, kTORS, kTXORS, kTSHLS, kTSHRS}},
      {&StreamStep::tiles, kArithmetic, kFewElements, {kTDIV, kTREM, kTDIVS, kTREMS}},
      {&StreamStep::tiles, kFloats, kFewElements, {kTEXP, kTLOG, kTRECIP, kTSQRT, kTRSQRT}},
      {&StreamStep::select, kArithmetic, kMostElements, {kTSEL, kTSELS}},
      {&StreamStep::convert, kEveryType, kMostElements, {kTCVT}},
      {&StreamStep::quantise, kCommonFloats.first(1), kMostWords, {kTQUANT}},
      {&StreamStep::quantise, kBytes, kMostWords, {kTDEQUANT}},
      {&StreamStep::partial, kCommon, kMostElements, {kTPARTADD, kTPARTMUL, kTPARTMAX, kTPARTMIN}},
      {&StreamStep::expand,
       kArithmetic,
       kMostElements,
       {kTROWEXPAND, kTROWEXPANDADD, kTROWEXPANDSUB, kTROWEXPANDMUL, kTROWEXPANDMAX, kTROWEXPANDMIN,
        kTCOLEXPAND, kTCOLEXPANDADD, kTCOLEXPANDSUB, kTCOLEXPANDMUL, kTCOLEXPANDMAX,
        kTCOLEXPANDMIN}},
      {&StreamStep::expand, kArithmetic, kFewElements, {kTROWEXPANDDIV, kTCOLEXPANDDIV}},
      {&StreamStep::expand, kCommonFloats, kMostWords, {kTROWEXPANDEXPDIF, kTCOLEXPANDEXPDIF}},
      {&StreamStep::reduce,
       kArithmetic,
       kMostElements,
       {kTROWSUM, kTROWMAX, kTROWMIN, kTROWPROD, kTCOLSUM, kTCOLMAX, kTCOLMIN, kTCOLPROD}},
      {&StreamStep::reduce,
       kCommon,
       kMostWords,
       {kTROWARGMAX, kTROWARGMIN, kTCOLARGMAX, kTCOLARGMIN}},
  };
  return kFamilies;
}

}  // namespace

std::vector<TileOp> stream_operations() {
  std::vector<TileOp> all;
  for (const Family& family : families()) {
    all.insert(all.end(), family.operations.begin(), family.operations.end());
  }
  return all;
}

void stream_step(ProgramBuilder& program, TileOp op) {
  for (const Family& family : families()) {
    if (std::ranges::count(family.operations, op) == 0) continue;
    StreamStep step(program, op, family.types, family.most_elements);
    (step.*family.make)();
    step.finish();
  }
}

}  // namespace pto::regress
