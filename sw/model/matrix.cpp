// The twelve TMATMUL and TGEMV forms: ExecuteBundleTMATMULOperation.
#include <algorithm>
#include <bit>
#include <cstring>

#include "sw/base/bits.hpp"
#include "sw/model/execute.hpp"
#include "sw/model/operands.hpp"
#include "sw/model/postprocess.hpp"
#include "sw/model/product.hpp"

namespace pto::model {
namespace {

using isa::Addend;
using isa::DataType;
using isa::Layout;
using isa::Operand;
using isa::SourceKind;
using isa::TileShape;

class MatrixBundle {
 public:
  MatrixBundle(Pe& pe, const PostAttributes& fpatr)
      : pe_(pe),
        header_(pe.header),
        fpatr_(fpatr),
        op_(info(header_.op)),
        a_type_(header_.type),
        b_type_(header_.effective_type()),
        m_(header_.lb[0].value_or(1)),
        n_(header_.lb[1].value_or(1)),
        k_(header_.lb[2].value_or(1)),
        mode_{accumulator_type(a_type_),
              fpatr.prequant,
              fpatr.relu,
              {header_.datr.rounding, header_.datr.saturate}},
        b_shared_(!header_.shared.empty()),
        a_shared_(header_.shared.size() > tiles_of(b_type_)) {}

  void execute() {
    check_types();
    check_counts();
    read_registers();
    check_attributes();
    if (!pe_.selected()) {
      check_factors();
      return rendezvous(pe_);
    }
    check_sources();
    const std::vector<TileShape> shapes = check_destinations();
    for (const Source& source : sources_) check_survives_push(pe_, source);
    rendezvous(pe_);

    const Sums sums(product_);
    std::vector<TilePtr> results{make_d(shapes.front(), sums)};
    if (fpatr_.row_max) results.push_back(make_maxima(shapes[1], sums, n_, row_max_in_));
    if (fpatr_.group_max) results.push_back(make_maxima(shapes.back(), sums, group(), nullptr));
    push_destinations(pe_, results);
    pe_.macs += uint64_t{m_} * n_ * k_;
  }

 private:
  [[nodiscard]] bool scaled(DataType type) const { return op_.mx && info(type).scaled; }
  [[nodiscard]] size_t tiles_of(DataType type) const { return scaled(type) ? 2 : 1; }
  [[nodiscard]] bool has_c() const { return op_.addend == Addend::kAccumulator; }
  [[nodiscard]] unsigned group() const { return info(fpatr_.group_size).columns; }
  [[nodiscard]] SourceKind quant_source() const { return info(fpatr_.prequant).source; }
  [[nodiscard]] SourceKind slope_source() const { return info(fpatr_.relu).source; }
  [[nodiscard]] unsigned parameters(SourceKind kind) const {
    return (quant_source() == kind ? 1 : 0) + (slope_source() == kind ? 1 : 0);
  }

  void check_types() const {
    const auto& a = info(a_type_);
    const auto& b = info(b_type_);
    require(op_.mx ? a.mx && b.mx : a.matrix && b.matrix && a.kind == b.kind,
            {.rule = op_.mx ? Rule::kMatrixMxTypes : Rule::kMatrixTypes,
             .found = {.type = a_type_},
             .wanted = {.type = b_type_}});
  }

  // BundleMatrixDynamicBindingsComplete
  void check_counts() const {
    const size_t shared = header_.shared.size();
    const size_t factors = tiles_of(a_type_) + tiles_of(b_type_);
    require(shared == 0 || (!op_.gemv && (shared == tiles_of(b_type_) || shared == factors)),
            Rule::kMatrixSharedCount, shared);
    const size_t sources = factors - shared + (op_.addend != Addend::kNone ? 1 : 0) +
                           (fpatr_.row_max_init ? 1 : 0) + parameters(SourceKind::kVector);
    require(header_.sources.size() == sources, Rule::kMatrixSourceCount, sources);
    const size_t destinations = 1 + (fpatr_.row_max ? 1 : 0) + (fpatr_.group_max ? 1 : 0);
    require(header_.destinations.size() == destinations, Rule::kMatrixDestinationCount,
            destinations);
    require(header_.iot_last, Rule::kMatrixLast);
  }

  // Without a B.IOR the scalar parameters are zero, and are not checked.
  void read_registers() {
    const unsigned registers = parameters(SourceKind::kScalar);
    require(header_.names_at_most(registers), Rule::kMatrixRegisters, registers);
    if (!header_.ior) return;
    if (quant_source() == SourceKind::kScalar) {
      quant_.word = pe_.read(header_.ior->sources[0]);
      require(quant_word_legal(fpatr_.prequant, quant_.word), Rule::kMatrixQuantRegister,
              quant_.word);
    }
    if (slope_source() == SourceKind::kScalar) {
      slope_.word = pe_.read(header_.ior->sources.at(registers - 1));
      require(slope_word_legal(slope_.word), Rule::kMatrixSlopeRegister, slope_.word);
    }
  }

  void check_attributes() const {
    const DataAttributes& datr = header_.datr;
    require(
        datr ==
            DataAttributes{.type = datr.type, .rounding = datr.rounding, .saturate = datr.saturate},
        Rule::kMatrixAttributes);

    const auto require_of_dimensions = [&](bool condition, Rule rule, uint64_t value = 0) {
      require(condition,
              {.rule = rule, .value = value, .wanted = {.rows = m_, .columns = n_, .pitch = k_}});
    };
    using std::has_single_bit;
    require_of_dimensions(m_ != 0 && n_ != 0 && k_ != 0, Rule::kMatrixDimensions);
    require_of_dimensions(
        !b_shared_ || (has_single_bit(m_) && has_single_bit(n_) && has_single_bit(k_)),
        Rule::kMatrixSharedDimensions);
    if (op_.gemv) require_of_dimensions(m_ == 1, Rule::kMatrixRows, 1);
    if (a_shared_ && !has_c()) require_of_dimensions(m_ <= 32, Rule::kMatrixRows, 32);

    require(a_shared_ || !fpatr_.trans_a, {.rule = Rule::kMatrixTranspose, .operand = Operand::kA});
    require(b_shared_ || !fpatr_.trans_b, {.rule = Rule::kMatrixTranspose, .operand = Operand::kB});
    require(std::ranges::none_of(header_.shared, &SharedBinding::is_destination),
            Rule::kMatrixSharedDestination);
    const DataType from = info(fpatr_.prequant).from;
    require(from == DataType::kNone || from == mode_.sum_type, {.rule = Rule::kMatrixPrequantType,
                                                                .found = {.type = mode_.sum_type},
                                                                .wanted = {.type = from}});
    if (has_c()) {
      require(header_.sources[0] != code(header_.destinations[0].hand),
              {.rule = Rule::kMatrixAccumulatorName, .name = {.id = header_.sources[0]}});
    }
    require(header_.masks_agree(), Rule::kMasksDiffer);
  }

  Source take(Operand operand, isa::TileName name) {
    return sources_.emplace_back(pe_, operand, name);
  }
  Source take_local(Operand operand) {
    return take(operand, {.id = header_.sources[next_local_++]});
  }

  // A row-major operand: a Local one has just that shape, and a Shared one contains it.
  const Tile* take_plain(Operand operand, bool shared, DataType type, uint16_t rows,
                         uint16_t columns) {
    const TileShape wanted{.type = type, .rows = rows, .columns = columns, .pitch = columns};
    if (shared) {
      const Source source = take(operand, header_.shared[next_shared_++].name());
      source.require_to_contain(wanted);
      source.require(pe_.shared.whole_and_published(source.name().id), Rule::kSourceUnpublished);
      return &source.tile();
    }
    const Source source = take_local(operand);
    source.require_exactly(wanted);
    source.require_whole();
    return &source.tile();
  }

  Factor take_factor(Operand operand, DataType type, uint16_t rows, uint16_t columns) {
    const bool left = operand == Operand::kA;
    if (left ? a_shared_ : b_shared_) {
      const bool transposed = left ? fpatr_.trans_a : fpatr_.trans_b;
      if (transposed) std::swap(rows, columns);
      return {take_plain(operand, true, type, rows, columns), transposed};
    }
    const Source source = take_local(operand);
    if (left) source.require_m_layout();
    const Layout layout = left ? source.shape().layout : Layout::kCUBE_N8;
    source.require_exactly({.layout = layout, .type = type, .rows = rows, .columns = columns});
    return {&source.tile()};
  }

  // BundleMatrixCooperativeMLayout: D has the layout of a Local A, or else that of C.
  void take_c_and_layout() {
    layout_ = m_ <= 16 ? Layout::kCUBE_M16 : Layout::kCUBE_M32;
    if (!a_shared_) layout_ = product_.a.tile->shape().layout;
    if (!has_c()) return;
    const Source c = take(Operand::kC, {.id = header_.sources[0]});
    if (a_shared_) {
      c.require_m_layout();
      layout_ = c.shape().layout;
    }
    const TileShape wanted{layout_, mode_.sum_type, header_.destinations[0].size, m_, n_};
    c.require_exactly(wanted);
    c.require(fpatr_.prequant != isa::Prequant::kNone || c.shape().size == wanted.size,
              Rule::kSourceSize, wanted);
    product_.c = &c.tile();
  }

  template <typename Legal>
  const Tile* take_parameters(Operand operand, Rule rule, Legal legal) {
    const Tile* const tile = take_plain(operand, false, DataType::kU64, 1, n_);
    for (unsigned column = 0; column < n_; ++column) {
      const uint64_t word = tile->element(0, column);
      sources_.back().require(legal(word), rule, {}, word);
    }
    return tile;
  }

  // A PE that is not selected checks only the Shared operands, which include B.
  void check_factors() {
    const auto blocks = static_cast<uint16_t>(ceil_div(k_, kScaleBlock));
    const bool has_a = a_shared_ || pe_.selected();
    if (has_a) product_.a = take_factor(Operand::kA, a_type_, m_, k_);
    if (has_a && scaled(a_type_)) {
      product_.a.scale = take_plain(Operand::kScaleA, a_shared_, DataType::kE8M0, m_, blocks);
    }
    product_.b = take_factor(Operand::kB, b_type_, k_, n_);
    if (scaled(b_type_)) {
      product_.b.scale = take_plain(Operand::kScaleB, b_shared_, DataType::kE8M0, blocks, n_);
    }
  }

  // C is the first source that B.IOT names, though it is checked after the factors.
  void check_sources() {
    next_local_ = has_c() ? 1 : 0;
    check_factors();
    take_c_and_layout();
    if (op_.addend == Addend::kBias) {
      product_.bias = take_plain(Operand::kBias, false, mode_.sum_type, 1, n_);
    }
    if (fpatr_.row_max_init) {
      row_max_in_ = take_plain(Operand::kRowMaxIn, false, mode_.sum_type, m_, 1);
    }
    if (quant_source() == SourceKind::kVector) {
      quant_.tile = take_parameters(Operand::kQuant, Rule::kSourceQuantWord, [&](uint64_t word) {
        return quant_word_legal(fpatr_.prequant, word);
      });
    }
    if (slope_source() == SourceKind::kVector) {
      slope_.tile = take_parameters(Operand::kSlope, Rule::kSourceSlopeWord, slope_word_legal);
    }
  }

  [[nodiscard]] std::vector<TileShape> check_destinations() const {
    std::vector<TileShape> shapes;
    const auto add = [&](Operand operand, Layout layout, DataType type, uint16_t columns) {
      shapes.push_back(
          {layout, type, header_.destinations[shapes.size()].size, m_, columns, columns});
      check_destination(operand, shapes.back());
    };
    add(Operand::kD, layout_, mode_.output_type(), n_);
    if (fpatr_.row_max) add(Operand::kRowMax, Layout::kRowMajor, mode_.sum_type, 1);
    if (fpatr_.group_max) {
      const auto groups = static_cast<uint16_t>(ceil_div(n_, group()));
      add(Operand::kGroupMax, Layout::kRowMajor, mode_.sum_type, groups);
    }
    return shapes;
  }

  uint32_t raise_flags(Element result) {
    pe_.flags |= result.flags;
    return static_cast<uint32_t>(result.bits);
  }

  // MatrixPostProcessResult
  TilePtr make_d(const TileShape& shape, const Sums& sums) {
    const auto d = std::make_shared<Tile>(shape, header_.local_mask);
    for (unsigned row = 0; row < m_; ++row) {
      const std::span<const uint32_t> values = sums.row(row);
      if (mode_.changes_nothing()) {
        std::memcpy(d->row(row).data(), values.data(), values.size_bytes());
        continue;
      }
      for (unsigned column = 0; column < n_; ++column) {
        const Element result =
            postprocess(mode_, values[column], quant_.at(column), slope_.at(column));
        d->set_element(row, column, raise_flags(result));
      }
    }
    return d;
  }

  // MatrixRowMaxResult and MatrixGroupMaxResult: over each `width` sums, before post-processing.
  TilePtr make_maxima(const TileShape& shape, const Sums& sums, unsigned width,
                      const Tile* initial) {
    const auto maxima = std::make_shared<Tile>(shape, header_.local_mask);
    for (unsigned row = 0; row < m_; ++row) {
      for (unsigned first = 0; first < n_; first += width) {
        const auto values = sums.row(row).subspan(first, std::min(width, n_ - first));
        uint32_t most = raise_flags(max_of(mode_.sum_type, values, fpatr_.max_abs));
        if (initial != nullptr) {
          const auto before = static_cast<uint32_t>(initial->element(row, 0));
          most = raise_flags(max_step(mode_.sum_type, before, most, fpatr_.max_abs));
        }
        maxima->set_element(row, first / width, most);
      }
    }
    return maxima;
  }

  // One word for all columns, or a tile with a word for each.
  struct Parameter {
    uint64_t word = 0;
    const Tile* tile = nullptr;

    [[nodiscard]] uint64_t at(unsigned column) const {
      return tile ? tile->element(0, column) : word;
    }
  };

  Pe& pe_;
  const Header& header_;
  const PostAttributes& fpatr_;
  const isa::TileOpInfo& op_;
  const DataType a_type_;
  const DataType b_type_;
  const uint16_t m_;
  const uint16_t n_;
  const uint16_t k_;
  const PostMode mode_;
  const bool b_shared_;
  const bool a_shared_;

  std::vector<Source> sources_;  // in the order of isa::Operand
  size_t next_local_ = 0;
  size_t next_shared_ = 0;
  Product product_{.m = m_, .n = n_, .k = k_};
  Layout layout_ = Layout::kCUBE_M16;
  const Tile* row_max_in_ = nullptr;
  Parameter quant_;
  Parameter slope_;
};

}  // namespace

void execute_matrix(Pe& pe) {
  if (!pe.header.fpatr) halt({.rule = Rule::kMatrixFpatrMissing});
  MatrixBundle(pe, *pe.header.fpatr).execute();
}

}  // namespace pto::model
