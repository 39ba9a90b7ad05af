#include "sw/kernels/matmul.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <utility>

#include "sw/base/error.hpp"
#include "sw/kernels/conversion_pass.hpp"
#include "sw/tileop/api/call.hpp"
#include "sw/tileop/api/control.hpp"
#include "sw/tileop/api/fixp.hpp"

namespace pto::kernels {
namespace {

using isa::DataType;
using isa::Layout;
using isa::TileOp;
using namespace tileop;

constexpr int kBlockRows = 32;
constexpr int kMaxBlockColumns = 64;

// Less than this is not worth a block of its own, unless it is all there is.
constexpr int kLeastSharedRows = 8;  // of each PE
constexpr int kLeastSharedExtent = 16;

// The power-of-two block size, up to `most`, for an extent when B is Shared. Zero if there is none.
int shared_part(int64_t total, int least, int most) {
  const auto part = std::bit_floor(static_cast<uint64_t>(std::min<int64_t>(total, most)));
  return std::cmp_equal(part, total) || std::cmp_greater_equal(part, least) ? static_cast<int>(part)
                                                                            : 0;
}

int round_up(int64_t n, int granule) { return static_cast<int>(divide_up(n, granule) * granule); }

// As few parts as `most` allows, and as even as whole granules allow, so that none is too short to
// hide the loads for the next.
int even_part(int64_t total, int most, int granule) {
  const int part = round_up(divide_up(total, divide_up(total, most)), granule);
  return static_cast<int>(std::min<int64_t>({part, most, total}));
}

TileOp operation(bool gemv, bool mx, bool accumulates) {
  const isa::Addend addend = accumulates ? isa::Addend::kAccumulator : isa::Addend::kNone;
  const auto matches = [=](const auto& op) {
    return is_matrix(op.id) && op.gemv == gemv && op.mx == mx && op.addend == addend;
  };
  return std::ranges::find_if(isa::rows<TileOp>(), matches)->id;
}

EpiloguePlan plan_of(const Matmul& problem) {
  if (problem.epilogue) return plan_epilogue(*problem.epilogue, problem.sum_type(), problem.n);
  PostMode mode{problem.prequant, problem.relu, problem.rounding, problem.saturate};
  if (info(mode.prequant).source == isa::SourceKind::kScalar) mode.quant = {problem.quant};
  if (mode.relu == isa::Relu::kLReLU) mode.slope = {problem.slope};

  // The CUBE multiplies a negative sum by its slope in place of the scale, so it gets the product.
  const isa::PrequantInfo& prequant = info(mode.prequant);
  const bool scaled = prequant.source != isa::SourceKind::kNone && !prequant.shift;
  if (scaled && info(mode.relu).source != isa::SourceKind::kNone) {
    if (mode.quant.empty() || mode.slope.empty()) {
      throw InputError("a slope and a scale, of which one is per column, need Matmul::epilogue");
    }
    constexpr int kDroppedBits = 13;
    const auto slope = std::bit_cast<float>(problem.slope << kDroppedBits);
    mode.slope = {fixp::scaled_slope(slope, problem.quant, Site{})};
  }
  return {.type = problem.output_type(), .fused = mode};
}

// A block of D is one accumulator, through which tiles of A and B stream. Loads run ahead of the
// array by themselves, and a block this large needs less than the bus gives, so nothing is kept.
//
// Several PEs divide the rows among them. Where they all have as many, and a block is a power of
// two each way, they load its B together.
class Generator {
 public:
  Generator(Kernel& kernel, const Matmul& problem)
      : kernel_(kernel),
        problem_(problem),
        plan_(plan_of(problem)),
        // A hand must hold C and D together.
        tile_bytes_(static_cast<int>(
            std::bit_floor(std::min<uint32_t>(kMaxTileBytes, kernel.target().hand_bytes / 2)))),
        a_(declare("A", problem.a, problem.m, problem.k)),
        b_(declare("B", problem.b, problem.k, problem.n)),
        d_(declare("D", problem.output_type(), problem.m, problem.n)) {
    const int64_t blocks = divide_up(problem.k, kScaleBlock);
    if (problem.scales(problem.a))
      a_scale_ = declare("A_scale", DataType::kE8M0, problem.m, blocks);
    if (problem.scales(problem.b))
      b_scale_ = declare("B_scale", DataType::kE8M0, blocks, problem.n);
    if (problem.initial == Matmul::Initial::kAccumulator) {
      c_ = declare("C", problem.sum_type(), problem.m, problem.n);
    } else if (problem.initial == Matmul::Initial::kBias) {
      c_ = declare_bias();
      c_->rows = problem.m;
      c_->stride_bytes = 0;
    }
    const PostMode& mode = plan_.fused;
    if (info(mode.prequant).source == isa::SourceKind::kVector) {
      quant_ = declare_row<uint64_t>("quant", mode.quant);
    }
    if (mode.relu == isa::Relu::kPReLU) slope_ = declare_row<uint64_t>("slope", mode.slope);
  }

  void run() {
    kernel_.require({.nv_clear = plan_.nv_clear});
    const int64_t m = problem_.m;
    const Value rows = problem_.run_time_m ? kernel_.argument("M", m) : m;
    when(rows < 0 || rows > m, [] { halt(1); });
    if (plan_.conversion_unit != EpiloguePlan::Unit::kNone) {
      conversion_pass_.emplace(kernel_, plan_, problem_.sum_type(),
                               static_cast<int>(std::min<int64_t>(m, kBlockRows)),
                               static_cast<int>(std::min<int64_t>(problem_.n, kMaxBlockColumns)));
    }
    all_bands(rows);
    if (conversion_pass_) conversion_pass_->finish();
  }

 private:
  void all_bands(const Value& rows) {
    const int64_t m = problem_.m;
    if (kernel_.target().pes > 1) return multi_pe_bands(rows);
    if (problem_.run_time_m) {
      const int most = static_cast<int>(std::min<int64_t>(m, kBlockRows));
      for (const Value i : range(0, rows, kBlockRows)) band(i, min(rows - i, most), most);
      return;
    }
    const auto tail = static_cast<int>(m % kBlockRows);
    for (const Value i : range(0, m - tail, kBlockRows)) band(i, kBlockRows, kBlockRows);
    if (tail != 0) band(m - tail, tail, tail);
  }

  struct Block {
    Value row;
    Value rows;
    int most_rows;
    Value column;
    int columns;
    bool shared_b = false;  // every PE is at the same columns, and they are Shared
  };

  // A tile of B, and its scales.
  struct Buffer {
    std::optional<AnyTile> b;
    std::optional<AnyTile> scale;
  };

  AnyTensor declare(const char* name, DataType type, int64_t rows, int64_t columns) {
    const void* pointer = kernel_.buffer(name, type, rows, columns, Site{});
    return AnyTensor::over(type, address_of(pointer, Site{}), rows, columns, columns);
  }

  // One element for each column. Without contents, the host fills it.
  template <typename T>
  AnyTensor declare_row(const char* name, const std::vector<T>& contents) {
    if (contents.empty()) return declare(name, kDataType<T>, 1, problem_.n);
    const Value address = address_of(kernel_.data<T>(name, contents, Site{}), Site{});
    return AnyTensor::over(kDataType<T>, address, 1, problem_.n, problem_.n);
  }

  template <typename Sum>
  AnyTensor declare_bias_of() {
    std::vector<Sum> sums;
    for (const uint32_t bits : problem_.bias) sums.push_back(std::bit_cast<Sum>(bits));
    return declare_row("C", sums);
  }

  AnyTensor declare_bias() {
    if (problem_.sum_type() == DataType::kFP32) return declare_bias_of<float>();
    if (problem_.sum_type() == DataType::kS32) return declare_bias_of<int32_t>();
    return declare_bias_of<uint32_t>();
  }

  static AnyTile tile(DataType type, Layout layout, const Value& rows, int most_rows, int columns) {
    return {{type, layout, most_rows, columns}, rows, columns};
  }

  void multi_pe_bands(const Value& rows) {
    const int pes = static_cast<int>(kernel_.target().pes);
    const Value pe = get_thread_idx();
    const int whole = pes * kBlockRows;
    int64_t left = problem_.m % whole;
    plan_sharing();
    const Value bands = problem_.m < whole ? 0 : rows / whole;
    repeat(0, bands, shared_steps() * shared_blocks(),
           [&](const Value& i) { shared_band(i * whole + pe * kBlockRows, kBlockRows); });
    Value done = bands * whole;
    while (!problem_.run_time_m && left >= pes) {
      const int each = shared_part(left / pes, kLeastSharedRows, kBlockRows);
      if (each == 0 || (each < kLeastSharedRows && problem_.m != int64_t{each} * pes)) break;
      shared_band(done + pe * each, each);
      done = done + each * pes;
      left -= int64_t{each} * pes;
    }

    // The last PEs may have fewer rows than the first, or none.
    if (problem_.run_time_m) left = std::min<int64_t>(problem_.m, whole);
    if (left == 0) return;
    const Value each = (rows - done + (pes - 1)) / pes;
    const Value first = done + pe * each;
    const Value own = min(rows - first, each);
    when(own > 0, [&] { band(first, own, static_cast<int>(divide_up(left, pes))); });
  }

  // B is double-buffered in Shared tiles. An id keeps its first shape, so all blocks have the same.
  // The terms left over must fit a Local tile.
  void plan_sharing() {
    const int widest = std::min(kMaxBlockColumns, tile_bytes_ / 4 / kBlockRows);
    const int width = shared_part(problem_.n, kLeastSharedExtent, widest);
    if (width == 0) return;
    int most = kScaleBlock / 2;
    while (tile_bytes(problem_.a, Layout::kCUBE_M32, kBlockRows, 2 * most) <= tile_bytes_ &&
           tile_bytes(problem_.b, Layout::kRowMajor, 2 * most, width) <= tile_bytes_ &&
           tile_bytes(problem_.b, Layout::kCUBE_N8, 2 * most, width) <= tile_bytes_) {
      most *= 2;
    }
    const int terms = shared_part(problem_.k, problem_.mx ? kScaleBlock : kLeastSharedExtent, most);
    if (terms == 0) return;
    shared_width_ = width;
    shared_terms_ = terms;
    const auto declare_shared = [&](std::optional<AnyTile>& place, DataType type, int rows) {
      TileType shape{type, Layout::kRowMajor, rows, width};
      shape.shared = true;
      place.emplace(shape, rows, width);
    };
    for (Buffer& buffer : buffers_) {
      declare_shared(buffer.b, problem_.b, terms);
      if (!b_scale_) continue;
      declare_shared(buffer.scale, DataType::kE8M0,
                     static_cast<int>(divide_up(terms, kScaleBlock)));
    }
  }

  [[nodiscard]] int64_t shared_blocks() const {
    return shared_width_ == 0 ? 0 : problem_.n / shared_width_;
  }
  [[nodiscard]] int64_t shared_steps() const {
    return shared_terms_ == 0 ? 0 : problem_.k / shared_terms_;
  }

  // A loop whose body swaps the buffers `swaps` times. Their ids are fixed in the code, so an odd
  // count needs the loop unrolled twice.
  static void repeat(int64_t first, const Value& end, int64_t swaps,
                     const std::function<void(const Value&)>& body) {
    if (swaps % 2 == 0) {
      for (const Value i : range(first, end)) body(i);
      return;
    }
    for (const Value i : range(first, end - 1, 2)) {
      body(i);
      body(i + 1);
    }
    when(max(end - first, 0) & 1, [&] { body(end - 1); });
  }

  void shared_band(const Value& row, int rows) {
    if (shared_width_ == 0) return band(row, rows, rows);
    repeat(0, shared_blocks(), shared_steps(), [&](const Value& j) {
      block({row, rows, rows, j * shared_width_, shared_width_, true});
    });
    const auto tail = static_cast<int>(problem_.n % shared_width_);
    if (tail != 0) block({row, rows, rows, problem_.n - tail, tail});
  }

  void band(const Value& row, const Value& rows, int most_rows) {
    const int layout_rows = m_layout(most_rows) == Layout::kCUBE_M16 ? 16 : 32;
    const int widest = std::min(kMaxBlockColumns, tile_bytes_ / 4 / layout_rows);
    // A lane works on two sums in turn, so the array takes columns in granules.
    const auto lanes = static_cast<int>(kernel_.target().lanes / kernel_.target().pes);
    const int granule = std::max(16, 2 * lanes / layout_rows);
    const int width = even_part(problem_.n, widest, granule);
    const auto tail = static_cast<int>(problem_.n % width);
    for (const Value j : range(problem_.n / width)) block({row, rows, most_rows, j * width, width});
    if (tail != 0) block({row, rows, most_rows, problem_.n - tail, tail});
  }

  // The terms of one step: as many as the tiles of A and B hold.
  [[nodiscard]] int depth(const Block& at) const {
    const auto fits = [&](int terms) {
      return tile_bytes(problem_.a, m_layout(at.most_rows), at.most_rows, terms) <= tile_bytes_ &&
             tile_bytes(problem_.b, Layout::kCUBE_N8, terms, at.columns) <= tile_bytes_;
    };
    const int granule = a_scale_ || b_scale_ ? kScaleBlock : 8;
    int most = granule;
    while (fits(2 * most)) most *= 2;
    return even_part(problem_.k, most, granule);
  }

  void block(const Block& at) {
    const Layout layout = m_layout(at.most_rows);
    AnyTile sums = tile(problem_.sum_type(), layout, at.rows, at.most_rows, at.columns);
    AnyTile result = tile(conversion_pass_ ? problem_.sum_type() : plan_.type, layout, at.rows,
                          at.most_rows, at.columns);
    if (c_) transfer(TileOp::kTLOAD, sums, c_->at(at.row, at.column));

    const int terms = at.shared_b ? shared_terms_ : depth(at);
    const int64_t steps = divide_up(problem_.k, terms);
    const int64_t last = (steps - 1) * terms;
    const int64_t first = c_ || steps == 1 ? 0 : 1;
    if (first != 0) step(at, 0, terms, nullptr, sums, false);
    repeat(first, steps - 1, at.shared_b ? 1 : 0,
           [&](const Value& i) { step(at, i * terms, terms, &sums, sums, false); });
    step(at, last, static_cast<int>(problem_.k - last), c_ || last != 0 ? &sums : nullptr, result,
         true);
    const AnyTensor d = d_.at(at.row, at.column);
    if (conversion_pass_)
      return conversion_pass_->block(result, at.most_rows, at.columns, at.column, d);
    transfer(TileOp::kTSTORE, result, d);
  }

  void step(const Block& at, const Value& k, int terms, const AnyTile* c, AnyTile& d, bool last) {
    std::array<std::optional<AnyTile>, kMaxOperands> loaded;
    Operands tiles{&d, nullptr, nullptr, c};
    const auto load = [&](MatrixSlot slot, const AnyTensor& from, Layout layout, const Value& rows,
                          int most_rows, int columns, Site site = Site::here()) {
      tiles[slot] = &loaded[slot].emplace(TileType{from.element, layout, most_rows, columns}, rows,
                                          columns, site);
      transfer(TileOp::kTLOAD, *loaded[slot], from, site);
    };
    const auto blocks = static_cast<int>(divide_up(terms, kScaleBlock));
    const Value first_block = k / kScaleBlock;
    load(kSlotA, a_.at(at.row, k), m_layout(at.most_rows), at.rows, at.most_rows, terms);
    const Buffer* const buffer =
        at.shared_b && terms == shared_terms_ ? &buffers_[swaps_++ % 2] : nullptr;
    const auto share = [&](MatrixSlot slot, const std::optional<AnyTile>& into,
                           const AnyTensor& from, Site site = Site::here()) {
      tiles[slot] = &into.value();
      transfer(TileOp::kTLOAD, *tiles[slot], from, site);
    };
    if (buffer != nullptr) {
      share(kSlotB, buffer->b, b_.at(k, at.column));
    } else {
      load(kSlotB, b_.at(k, at.column), Layout::kCUBE_N8, terms, terms, at.columns);
    }
    if (a_scale_) {
      load(kSlotScaleA, a_scale_->at(at.row, first_block), Layout::kRowMajor, at.rows, at.most_rows,
           blocks);
    }
    if (b_scale_ && buffer != nullptr) {
      share(kSlotScaleB, buffer->scale, b_scale_->at(first_block, at.column));
    } else if (b_scale_) {
      load(kSlotScaleB, b_scale_->at(first_block, at.column), Layout::kRowMajor, blocks, blocks,
           at.columns);
    }

    Attributes attributes;
    Arguments arguments{Site::here()};
    if (last) {
      const PostMode& mode = plan_.fused;
      attributes = {.rounding = mode.rounding,
                    .saturate = mode.saturate,
                    .prequant = mode.prequant,
                    .relu = mode.relu};
      if (quant_) load(kSlotQuant, quant_->at(0, at.column), Layout::kRowMajor, 1, 1, at.columns);
      if (slope_) load(kSlotSlope, slope_->at(0, at.column), Layout::kRowMajor, 1, 1, at.columns);
      if (!quant_ && !mode.quant.empty()) arguments.registers[0] = mode.quant[0];
      if (mode.relu == isa::Relu::kLReLU) arguments.registers[1] = mode.slope[0];
    }
    const bool gemv = at.most_rows == 1 && buffer == nullptr;
    record(operation(gemv, problem_.mx, c != nullptr), attributes, tiles, arguments);
  }

  Kernel& kernel_;
  const Matmul& problem_;
  EpiloguePlan plan_;
  int tile_bytes_;
  AnyTensor a_;
  AnyTensor b_;
  AnyTensor d_;
  std::optional<AnyTensor> a_scale_;
  std::optional<AnyTensor> b_scale_;
  std::optional<AnyTensor> c_;
  std::optional<AnyTensor> quant_;
  std::optional<AnyTensor> slope_;
  std::optional<ConversionPass> conversion_pass_;

  int shared_width_ = 0;  // zero if B is never Shared
  int shared_terms_ = 0;
  std::array<Buffer, 2> buffers_;
  size_t swaps_ = 0;
};

}  // namespace

DataType Matmul::sum_type() const { return accumulator_type(a); }

DataType Matmul::output_type() const {
  if (epilogue) return epilogue->type.value_or(sum_type());
  return prequant == isa::Prequant::kNone ? sum_type() : info(prequant).to;
}

// A cycle for each term of whole blocks, as if one lane did all the work, plus an allowance for the
// conversion pass.
uint64_t Matmul::cycle_budget() const {
  constexpr int64_t kConversionTerms = 32;
  return static_cast<uint64_t>((m + kBlockRows) * (n + kBlockRows) * (k + kConversionTerms));
}

void matmul(Kernel& kernel, const Matmul& problem) {
  const auto [least, most] = std::minmax({problem.m, problem.n, problem.k});
  if (least < 1 || most > kMaxMatmulExtent) {
    throw InputError(fmt::format("M, N and K are {}, {} and {}; each must be 1 to {}", problem.m,
                                 problem.n, problem.k, kMaxMatmulExtent));
  }
  if (!problem.bias.empty() &&
      (problem.initial != Matmul::Initial::kBias || std::ssize(problem.bias) != problem.n)) {
    throw InputError("a bias has N values, and needs Initial::kBias");
  }
  if (problem.epilogue &&
      (problem.prequant != isa::Prequant::kNone || problem.relu != isa::Relu::kNone)) {
    throw InputError("a matmul has an epilogue or a mode of the CUBE, not both");
  }
  Generator(kernel, problem).run();
}

}  // namespace pto::kernels
