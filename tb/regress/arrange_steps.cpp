// Random bundles for the arranging engine: shape operations, sorts, gathers and scatters.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "tb/regress/steps.hpp"

namespace pto::regress {
namespace {

using isa::DataType;
using isa::Layout;
using isa::Rule;
using isa::TileOp;
using isa::TileShape;
using isa::TypeSet;
using enum isa::TileOp;
using Elements = std::vector<uint64_t>;  // row-major, without padding

constexpr std::array kUnchecked{kTCONCAT, kTEXTRACT, kTINSERT, kTFILLPAD,  kTTRANS,
                                kTCI,     kTTRI,     kTSORT,   kTHISTOGRAM};
constexpr std::array kChecked{kTGATHER,  kTSCATTER,     kTMRGSORT,      kMGATHER,
                              kMSCATTER, kMGATHER_MASK, kMSCATTER_MASK, kMGATHER_CAS};
constexpr std::array kCounted{DataType::kS32, DataType::kS16, DataType::kU32, DataType::kU16};
constexpr std::array kSorted{DataType::kFP32, DataType::kFP16};

DataType wider(DataType a, DataType b) { return element_bits(a) > element_bits(b) ? a : b; }
unsigned valid(const TileShape& shape) { return unsigned{shape.rows} * shape.columns; }

// An integer that increases along a sorted list. NaNs come last.
int64_t sort_key(uint64_t value, DataType type, bool descending) {
  const uint64_t sign = uint64_t{1} << (element_bits(type) - 1);
  const auto magnitude = static_cast<int64_t>(value & (sign - 1));
  if ((value & (sign - 1)) > float_format(type).infinity) return INT64_MAX;
  return ((value & sign) != 0) != descending ? -magnitude : magnitude;
}

class Arrangement {
 public:
  Arrangement(ProgramBuilder& program, TileOp op, bool corrupt)
      : program_(program), corrupt_(corrupt) {
    bundle_.op = op;
  }

  std::optional<Rule> run() {
    using A = Arrangement;
    static const std::map<TileOp, void (A::*)()> kBuilders{
        {kTCONCAT, &A::concatenate},  {kTEXTRACT, &A::window},  {kTINSERT, &A::window},
        {kTFILLPAD, &A::fill},        {kTTRANS, &A::transpose}, {kTCI, &A::generate},
        {kTTRI, &A::generate},        {kTSORT, &A::sort},       {kTMRGSORT, &A::merge},
        {kTHISTOGRAM, &A::histogram}, {kTGATHER, &A::permute},  {kTSCATTER, &A::permute}};
    if (kBuilders.contains(bundle_.op)) {
      (this->*kBuilders.at(bundle_.op))();
      store_some(program_.emit(bundle_));
    } else {
      transfer();
    }
    return violation_;
  }

 private:
  unsigned below(size_t bound) { return program_.below(bound); }
  bool one_in(size_t count) { return program_.one_in(count); }
  DataType type_of(TypeSet set) { return type_in(program_, set); }
  TileShape in_any_layout(const TileShape& shape) { return any_layout(program_, shape); }
  [[nodiscard]] unsigned most_bytes() const { return isa::kCellBytes << (program_.largest - 1); }

  // Some pitch and size that hold these elements.
  TileShape fit(DataType type, unsigned rows, unsigned columns) {
    return with_slack(program_, smallest(Layout::kRowMajor, type, rows, columns));
  }

  TileShape patch_of(const TileShape& all) {
    const unsigned rows = program_.up_to(all.rows);
    return fit(all.type, rows, program_.up_to(all.columns));
  }

  TileShape like(DataType type, const TileShape& shape) {
    return fit(type, shape.rows, shape.columns);
  }

  // Drawn from so few values that some are equal.
  Elements with_ties(DataType type, unsigned size) {
    const Values values = any_values(program_, type);
    Elements pool(program_.up_to(size));
    for (uint64_t& value : pool) value = values();
    Elements elements(size);
    for (uint64_t& value : elements) value = program_.pick(pool);
    return elements;
  }

  // The bundle's type, dimensions and layout are those of this tile.
  void describe(const TileShape& shape) {
    bundle_.type = shape.type;
    bundle_.dimensions = dimensions_of(shape);
    if (info(bundle_.op).destinations != 0) bundle_.destinations = {shape};
    bundle_.add_attribute(code_for(program_, shape.layout));
  }

  void store_some(const std::vector<Tile>& tiles) {
    for (const Tile& tile : tiles) {
      if (one_in(3)) program_.store(tile);
    }
  }

  void concatenate() {
    const DataType type = type_of(TypeSet::kMovable);
    TileShape both;
    do both = program_.shape(type);
    while (both.columns < 2);
    const unsigned left = 1 + below(both.columns - 1U);
    describe(in_any_layout(both));
    bundle_.sources = {program_.operand(in_any_layout(fit(type, both.rows, left))),
                       program_.operand(in_any_layout(fit(type, both.rows, both.columns - left)))};
  }

  void window() {
    const TileShape all = in_any_layout(program_.shape(type_of(TypeSet::kMovable)));
    const TileShape part = in_any_layout(patch_of(all));
    describe(bundle_.op == kTINSERT ? all : part);
    if (bundle_.op == kTEXTRACT && one_in(2)) bundle_.add_attribute("Zero");
    bundle_.sources = {program_.operand(all)};
    if (bundle_.op == kTINSERT) bundle_.sources.push_back(program_.operand(part));
    bundle_.scalars = {below(all.rows - part.rows + 1U), below(all.columns - part.columns + 1U)};
  }

  void fill() {
    const TileShape all = in_any_layout(program_.shape(type_of(TypeSet::kWord)));
    TileShape part = in_any_layout(patch_of(all));
    if (part.pitch > all.pitch || capacity(part) / part.pitch > capacity(all) / all.pitch) {
      part.pitch = all.pitch;
      part.size = all.size;
      if (!can_take(part, part.layout)) part.layout = Layout::kColumnMajor;
    }
    describe(all);
    bundle_.sources = {program_.operand(part)};
    bundle_.scalars = {program_.word()};
  }

  void transpose() {
    const TileShape shape = in_any_layout(program_.shape(type_of(TypeSet::kMovable)));
    describe(in_any_layout(fit(shape.type, shape.columns, shape.rows)));
    bundle_.sources = {program_.operand(shape)};
  }

  void generate() {
    const bool counts = bundle_.op == kTCI;
    TileShape shape =
        program_.shape(counts || one_in(2) ? program_.pick(kCounted) : program_.pick(kSorted));
    if (counts) shape.rows = 1;
    describe(shape);
    bundle_.attributes.clear();
    const uint64_t diagonal = one_in(8)
                                  ? uint64_t{below(2 * 65535 + 1)} - 65535
                                  : uint64_t{below(shape.rows + shape.columns + 1U)} - shape.rows;
    const uint64_t start = one_in(2) ? program_.word() : diagonal;
    bundle_.scalars = {counts ? start : diagonal, below(2)};
  }

  void sort() {
    const TileShape shape = program_.shape(program_.pick(kSorted), kMostBits / 32);
    TileShape numbers = shape;
    numbers.type = DataType::kU32;
    numbers.size = size_for(32 * capacity(shape));
    bundle_ = {kTSORT, shape.type, "", {}, {}, {shape, numbers}, {below(2)}};
    if (!one_in(4)) bundle_.dimensions = {program_.up_to(64)};
    bundle_.sources = {program_.load(shape, with_ties(shape.type, valid(shape)))};
  }

  void merge() {
    const DataType type = program_.pick(kSorted);
    const unsigned columns =
        1U + program_.up_to(std::max(2U, 8 * most_bytes() / element_bits(type) >> below(6)) - 1);
    const bool descending = one_in(2);
    const auto order = [&](uint64_t value) { return sort_key(value, type, descending); };
    const Elements both = with_ties(type, columns);
    const auto middle = both.begin() + 1 + below(columns - 1);
    TileShape merged = fit(type, 1, columns);
    merged.pitch = std::bit_ceil(merged.columns);
    bundle_ = {kTMRGSORT, type, "", {}, {}, {merged}, {descending ? 1U : 0U}};
    std::array lists{Elements(both.begin(), middle), Elements(middle, both.end())};
    for (Elements& list : lists) std::ranges::stable_sort(list, {}, order);
    if (corrupt_) {
      Elements& list = lists.at(below(2));
      uint64_t& one = list[below(list.size())];
      std::swap(one, list[below(list.size())]);
      if (!std::ranges::is_sorted(list, {}, order)) violation_ = Rule::kSourceUnsorted;
    }
    for (const Elements& list : lists) {
      bundle_.sources.push_back(
          program_.load(fit(type, 1, static_cast<unsigned>(list.size())), list));
    }
  }

  void histogram() {
    const DataType type = one_in(2) ? DataType::kU16 : DataType::kU32;
    TileShape shape = program_.shape(type);
    shape.rows = std::min(shape.rows, program_.up_to(divide_up(most_bytes(), 1024)));
    const unsigned byte = below(element_bits(type) / 8);
    const unsigned prefix = element_bits(type) / 8 - 1 - byte;
    const unsigned rows = type == DataType::kU16 ? prefix * shape.rows : prefix;
    const std::array likely{below(256), below(256)};
    const Values bytes = [&] {
      uint64_t value = 0;
      for (int i = 0; i < 4; ++i) {
        value = value << 8 | (one_in(4) ? below(256) : program_.pick(likely));
      }
      return value;
    };
    const TileShape bins = smallest(Layout::kRowMajor, DataType::kU32, shape.rows, 256);
    const unsigned filter_rows = std::max(1U, rows + below(2));
    const TileShape filter = fit(DataType::kU8, filter_rows, program_.scaled(200));
    bundle_ = {kTHISTOGRAM, type, fmt::format("U32, byte{}", byte), {}, {}, {bins}};
    bundle_.sources = {program_.load(shape, bytes), program_.load(in_any_layout(filter), bytes)};
  }

  // `all` is the tile whose rows the indices name.
  void permute() {
    const bool gathers = bundle_.op == kTGATHER;
    const DataType type = type_of(TypeSet::kWhole);
    const DataType index_type = type_of(TypeSet::kRowIndex);
    const TileShape all = in_any_layout(like(type, program_.shape(wider(type, index_type))));
    const unsigned columns = gathers ? program_.up_to(all.columns) : all.columns;
    const unsigned rows = program_.up_to(gathers ? std::bit_ceil(all.rows) : all.rows);
    const TileShape part = in_any_layout(fit(type, rows, columns));
    Elements indices(valid(part));
    Elements unused(all.rows);
    std::iota(unused.begin(), unused.end(), 0);
    for (unsigned column = 0; column < columns; ++column) {
      for (unsigned row = 0; row < part.rows; ++row) {
        if (!gathers) std::swap(unused[row], unused[row + below(all.rows - row)]);
        indices[row * columns + column] = gathers ? below(all.rows) : unused[row];
      }
    }
    if (corrupt_) {
      const unsigned at = below(indices.size());
      const uint64_t top = uint64_t{1} << (element_bits(index_type) - 1 - below(2));
      const bool repeats = !gathers && at >= columns && one_in(2);
      indices[at] = repeats ? indices[at % columns + below(at / columns) * columns]
                            : program_.pick<uint64_t>({all.rows, top, ~uint64_t{0}});
      violation_ = repeats ? Rule::kIndexRepeated : Rule::kIndexOutOfRange;
    }
    describe(gathers ? part : all);
    bundle_.sources = {program_.operand(gathers ? all : part),
                       program_.load(in_any_layout(like(index_type, part)), indices)};
  }

  // A predicate that is set where `enabled` has a 1.
  Tile mask(const TileShape& shape, const Elements& enabled) {
    const TileShape bytes = like(DataType::kU8, shape);
    return program_.emit({.op = kTCMPS,
                          .type = bytes.type,
                          .attributes = "EQ",
                          .dimensions = dimensions_of(bytes),
                          .sources = {program_.load(bytes, enabled)},
                          .destinations = {bytes},
                          .scalars = {1},
                          .predicate_size = size_for(capacity(bytes))})[0];
  }

  // An indexed transfer. Index `lowest` addresses the start of a memory window that holds
  // `present`.
  void transfer() {
    const TileOp op = bundle_.op;
    const bool masked = op == kMGATHER_MASK || op == kMSCATTER_MASK;
    const DataType type = type_of(TypeSet::kWhole);
    const DataType index_type = type_of(TypeSet::kOffset);
    const unsigned bytes = element_bits(type) / 8;
    const unsigned index_bits = element_bits(index_type);
    // A predicate is row-major, and a scatter's sources all have the bundle's layout.
    TileShape shape = like(type, program_.shape(wider(type, index_type), 4096));
    TileShape index_shape = like(index_type, shape);
    if (!masked) {
      shape = in_any_layout(shape);
      index_shape = in_any_layout(index_shape);
    }
    if (op == kMSCATTER) {
      if (!can_take(index_shape, shape.layout)) shape.layout = index_shape.layout;
      if (!can_take(shape, shape.layout)) shape.layout = Layout::kColumnMajor;
      index_shape.layout = shape.layout;
    }
    const unsigned reach = 1U << std::min(index_bits, 3 + below(4 + program_.largest));
    const bool is_signed = info(index_type).kind == isa::NumberKind::kSigned;
    const uint64_t lowest = (program_.word() >> (64 - index_bits)) / reach * reach -
                            (is_signed ? uint64_t{1} << (index_bits - 1) : 0);
    const Elements present = with_ties(type, reach / bytes);

    Elements indices(valid(shape));
    Elements enabled(valid(shape));
    Elements expected(valid(shape));
    for (size_t i = 0; i < indices.size(); ++i) {
      const unsigned element = below(present.size());
      enabled[i] = masked ? below(2) : 1;
      indices[i] = enabled[i] != 0 ? lowest + uint64_t{element} * bytes : program_.word();
      expected[i] = one_in(2) ? present[element] : program_.pick(present);
    }
    if (corrupt_) {
      const unsigned at = below(indices.size());
      enabled[at] = 1;
      indices[at] = lowest;
      if (index_bits >= 32 && one_in(2)) {
        indices[at] ^= uint64_t{1} << (index_bits - 1 - below(index_bits - 28));
        violation_ = Rule::kIndexedOutOfRange;
      } else if (bytes > 1) {
        indices[at] += 1 + below(bytes - 1);
        violation_ = Rule::kIndexedMisaligned;
      }
    }

    describe(shape);
    if (!bundle_.destinations.empty() && !one_in(4)) {
      bundle_.add_attribute(program_.row<isa::Pad>().name);
    }
    std::vector<Tile>& sources = bundle_.sources;
    if (bundle_.destinations.empty()) sources.push_back(program_.operand(shape));
    sources.push_back(program_.load(index_shape, indices));
    if (masked) sources.push_back(mask(shape, enabled));
    if (op == kMGATHER_CAS) {
      sources.push_back(program_.load(in_any_layout(like(type, shape)), expected));
      sources.push_back(
          program_.load(in_any_layout(like(type, shape)), [&] { return program_.pick(present); }));
    }
    share_memory(fit(type, 1, reach / bytes), present, lowest);
  }

  // Emits the bundle, with a load or store of the same window before or after it, to test ordering.
  void share_memory(const TileShape& shape, const Elements& present, uint64_t lowest) {
    const Rows window = program_.place(shape, present);
    const Tile stored = one_in(2) ? program_.operand(shape) : nullptr;
    const auto neighbour = [&] {
      stored ? program_.store(stored, window) : void(program_.load(shape, window));
    };
    const auto scalar_access = [&] {
      if (one_in(2)) return;
      const unsigned offset = 8 * below(row_bytes(shape) / 8);
      program_.append(fmt::format("C.BSTART.STD FALL\n  hl.liu {} + {}, ->a3\n  {}\n",
                                  window.symbol, offset,
                                  one_in(2) ? "ldi [a3, 0], ->s1" : "sdi a3, [a3, 0]"));
    };
    const bool before = !one_in(3);
    if (before) neighbour();
    scalar_access();
    bundle_.base = window.symbol;
    bundle_.scalars = {-lowest};
    const std::vector<Tile> made = program_.emit(bundle_);
    scalar_access();
    if (!before) neighbour();
    store_some(made);
  }

  ProgramBuilder& program_;
  bool corrupt_;
  Bundle bundle_;
  std::optional<Rule> violation_;
};

}  // namespace

std::span<const TileOp> checked_arrange_operations() { return kChecked; }

std::vector<TileOp> arrange_operations() {
  std::vector<TileOp> all(kUnchecked.begin(), kUnchecked.end());
  all.insert(all.end(), kChecked.begin(), kChecked.end());
  return all;
}

void arrange_step(ProgramBuilder& program, TileOp op) { Arrangement(program, op, false).run(); }

std::optional<Rule> corrupt_arrange_step(ProgramBuilder& program, TileOp op) {
  return Arrangement(program, op, true).run();
}

}  // namespace pto::regress
