// A builder for the post-processing options of a matrix operation: quantisation, activation,
// RowMax and GroupMax, and transposes. They become its B.FPATR and its extra operands.
#pragma once

#include "sw/tileop/api/call.hpp"

namespace pto {

#define PTO_MODE(name, mode) name = code(isa::Prequant::mode)
enum class FixpPreQuantMode : uint8_t {
  PTO_MODE(None, kNone),
  PTO_MODE(F322F16, kF322F16),
  PTO_MODE(F322BF16, kF322BF16),
  PTO_MODE(REQS8Pre, kREQ8),
  PTO_MODE(VREQS8Pre, kVREQ8),
  PTO_MODE(DEQF16, kDEQF16),
  PTO_MODE(VDEQF16, kVDEQF16),
  PTO_MODE(SHIFTS322S16, kSHIFTS322S16),
  PTO_MODE(VSHIFTS322S16, kVSHIFTS322S16),
  PTO_MODE(QF322S8Pre, kQF322B8_PRE),
  PTO_MODE(VQF322S8Pre, kVQF322B8_PRE),
  PTO_MODE(QF322HIF8Pre, kQF322HIF8_PRE),
  PTO_MODE(VQF322HIF8Pre, kVQF322HIF8_PRE),
  PTO_MODE(QF322FP8Pre, kQF322FP8_PRE),
  PTO_MODE(VQF322FP8Pre, kVQF322FP8_PRE),
  PTO_MODE(QF322F32Pre, kQF322F32_PRE),
  PTO_MODE(VQF322F32Pre, kVQF322F32_PRE),
  PTO_MODE(QF322F16Pre, kQF322F16_PRE),
  PTO_MODE(VQF322F16Pre, kVQF322F16_PRE),
  PTO_MODE(QF322BF16Pre, kQF322BF16_PRE),
  PTO_MODE(VQF322BF16Pre, kVQF322BF16_PRE),
  PTO_MODE(QS322BF16Pre, kQS322BF16_PRE),
  PTO_MODE(VQS322BF16Pre, kVQS322BF16_PRE),
  // Despite their names, these four take an S32 accumulator.
  PTO_MODE(QF322S4Pre, kREQ4),
  PTO_MODE(VQF322S4Pre, kVREQ4),
  PTO_MODE(QF322S16Pre, kDEQS16),
  PTO_MODE(VQF322S16Pre, kVDEQS16),
};
#undef PTO_MODE

namespace fixp {

// The nearest FP19, for lrelu or an element of a prelu tile. It must be zero, or positive and
// normal.
uint32_t fp19(double number, Site site = Site::here());

// The CUBE multiplies a negative sum by the word of lrelu or prelu in place of the scale. This is
// the word that gives sum * slope * scale, for the scale in a quantisation parameter.
uint32_t scaled_slope(double slope, uint64_t parameter, Site site = Site::here());

// A quantisation parameter. For a shift mode `scale` is the shift, 1 to 16.
uint64_t descriptor(FixpPreQuantMode mode, double scale, int offset = 0, Site site = Site::here());

// The word for that slope, with the scalar quantisation parameter if there is one.
uint32_t slope_word(double slope, const std::optional<Value>& parameter, Site site);

// The run-time part of the options.
struct Extras {
  tileop::Operands tiles{};
  std::optional<Value> quant{};
  std::optional<Value> slope{};
};

// The compile-time part, which is checked with the call.
struct Form {
  tileop::Attributes attributes{};
  tileop::TileType row_max{}, group_max{}, row_max_in{}, quant{}, slope{};

  template <typename T>
  [[nodiscard]] constexpr Form with(T tileop::Attributes::*field, T value) const {
    Form form = *this;
    form.attributes.*field = value;
    return form;
  }
  [[nodiscard]] constexpr Form with(tileop::TileType Form::*field, tileop::TileType type) const {
    Form form = *this;
    form.*field = type;
    return form;
  }
};

constexpr isa::GroupSize group_size(int columns) {
  for (const auto& row : isa::rows<isa::GroupSize>()) {
    if (row.columns == columns) return row.id;
  }
  return isa::GroupSize::kNone;
}

// Options refer to their tiles, which must outlive them.
template <Form F = Form{}>
struct Options {
  using Attributes = tileop::Attributes;
  static constexpr Form kForm = F;

  Extras extras{};

  [[nodiscard]] auto relu() const { return activate<isa::Relu::kReLU, tileop::Absent>({}, {}); }
  // A negative sum is multiplied by the slope and by the scale.
  template <std::floating_point Number>
  [[nodiscard]] auto lrelu(Number slope, Site site = Site::here()) const {
    static_assert(!F.quant.present(),
                  "with a scale for each column, give prelu a tile of fixp::scaled_slope words");
    static_assert(!info(F.attributes.prequant).shift, "a shift mode has no activation");
    return lrelu(slope_word(slope, extras.quant, site));
  }

  // These take the words of the ISA, which multiply a negative sum in place of the scale.
  [[nodiscard]] auto lrelu(const Value& slope) const {
    return activate<isa::Relu::kLReLU, tileop::Absent>({}, slope);
  }
  template <tileop::TileOperand T>
  [[nodiscard]] auto prelu(const T& slopes) const {
    return activate<isa::Relu::kPReLU>(slopes, {});
  }

  template <tileop::TileOperand Out>
  [[nodiscard]] auto row_max(Out& out) const {
    return bind<F.with(&Form::row_max, Out::kType)>(tileop::kSlotRowMax, &out);
  }
  template <tileop::TileOperand In, tileop::TileOperand Out>
  [[nodiscard]] auto row_max(const In& in, Out& out) const {
    return bind<F.with(&Form::row_max_in, In::kType)>(tileop::kSlotRowMaxIn, &in).row_max(out);
  }
  template <int Columns, tileop::TileOperand Out>
  [[nodiscard]] auto group_max(Out& out) const {
    constexpr isa::GroupSize kGroup = group_size(Columns);
    static_assert(kGroup != isa::GroupSize::kNone, "a group is 8, or a multiple of 16 up to 128");
    constexpr isa::GroupSize kChecked =
        kGroup == isa::GroupSize::kNone ? isa::GroupSize::kN8 : kGroup;
    return bind<F.with(&Form::group_max, Out::kType).with(&Attributes::group, kChecked)>(
        tileop::kSlotGroupMax, &out);
  }

  [[nodiscard]] auto max_abs() const { return Options<F.with(&Attributes::max_abs, true)>{extras}; }
  [[nodiscard]] auto saturate() const {
    return Options<F.with(&Attributes::saturate, true)>{extras};
  }
  template <RoundMode Mode>
  [[nodiscard]] auto round() const {
    return Options<F.with(&Attributes::rounding, static_cast<isa::Rounding>(Mode))>{extras};
  }
  [[nodiscard]] auto transpose_a() const {
    return Options<F.with(&Attributes::transpose_a, true)>{extras};
  }
  [[nodiscard]] auto transpose_b() const {
    return Options<F.with(&Attributes::transpose_b, true)>{extras};
  }

 private:
  template <Form Next>
  Options<Next> bind(tileop::MatrixSlot slot, const AnyTile* tile) const {
    Options<Next> next{extras};
    next.extras.tiles[slot] = tile;
    return next;
  }

  template <isa::Relu Kind, typename Slopes>
  auto activate(const Slopes& slopes, const std::optional<Value>& slope) const {
    static_assert(F.attributes.relu == isa::Relu::kNone, "the options already have an activation");
    auto next = bind<F.with(&Attributes::relu, Kind).with(&Form::slope, Slopes::kType)>(
        tileop::kSlotSlope, tileop::address(slopes));
    next.extras.slope = slope;
    return next;
  }
};

template <FixpPreQuantMode Mode, isa::SourceKind Source, typename Quant = tileop::Absent>
auto begin_options(const Extras& extras) {
  using tileop::Mistake;
  constexpr auto kMode = static_cast<isa::Prequant>(Mode);
  constexpr bool kFits = info(kMode).source == Source;
  tileop::Refuse<(kFits ? Mistake::kNone : Mistake::kModeParameter)>();
  return Options<Form{.attributes = {.prequant = kMode}, .quant = Quant::kType}>{extras};
}

template <FixpPreQuantMode Mode>
auto convert() {
  return begin_options<Mode, isa::SourceKind::kNone>({});
}

template <FixpPreQuantMode Mode>
auto scalar(const Value& parameter) {
  return begin_options<Mode, isa::SourceKind::kScalar>({.quant = parameter});
}

template <FixpPreQuantMode Mode, tileop::TileOperand T>
auto vector(const T& parameters) {
  Extras extras;
  extras.tiles[tileop::kSlotQuant] = &parameters;
  return begin_options<Mode, isa::SourceKind::kVector, T>(extras);
}

inline auto keep_acc() { return Options<>{}; }
inline auto f16() { return convert<FixpPreQuantMode::F322F16>(); }
inline auto bf16() { return convert<FixpPreQuantMode::F322BF16>(); }
inline auto s8(const Value& parameter) { return scalar<FixpPreQuantMode::QF322S8Pre>(parameter); }
template <tileop::TileOperand T>
auto s8(const T& parameters) {
  return vector<FixpPreQuantMode::VQF322S8Pre>(parameters);
}

}  // namespace fixp
}  // namespace pto
