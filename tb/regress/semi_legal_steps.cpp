// Vector bundles in which each field is illegal with a small probability.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tb/regress/steps.hpp"

namespace pto::regress {
namespace {

using isa::DataType;
using isa::Fit;

struct Shape {
  unsigned rows;
  unsigned columns;
  unsigned pitch;
  DataType type;
};

class SemiLegalWriter {
 public:
  SemiLegalWriter(ProgramBuilder& program, isa::TileOp op)
      : program_(program),
        op_(info(op)),
        schema_(info(op_.schema)),
        error_period_(pick({8U, 20U, 100U})) {
    const unsigned pitch = pick({1U, 4U, 8U, 32U});
    const bool one_row = schema_.dimensions == isa::DimensionUse::kRow;
    frame_ = {one_row ? 1 : 1 + below(4), 1 + below(pitch), pitch, type_of(op_.types)};
    // Mostly zeros, so that indices are often in range and reserved bits clear.
    const unsigned nonzero_period = 1U << below(12);
    const auto bytes = [&] { return program.one_in(nonzero_period) ? program.word() : 0; };
    const auto all = smallest(isa::Layout::kRowMajor, DataType::kU8, 1, isa::kMaxTileBytes);
    data_ = program.place(all, bytes).symbol;
  }

  std::string write() {
    const std::array roles{schema_.first, schema_.second, schema_.third};
    for (unsigned i = 0; i < op_.sources; ++i) source(kHands.at(i), info(roles.at(i)));
    text_ += fmt::format("C.BSTART.STD FALL\nhl.lis {}, ->a0\n", first_register());
    text_ += fmt::format("hl.lis {}, ->a1\n", scalar());
    text_ +=
        fmt::format("BSTART.{} {}\n", op_.name, name(inject_error() ? any_type() : frame_.type));
    const DataType result = attributes();
    dimensions();
    bindings(result);
    registers();
    return text_;
  }

 private:
  static constexpr std::array kHands{'t', 'u', 'm'};
  static constexpr unsigned kPhysicalRows = 32;

  unsigned below(size_t limit) { return program_.below(limit); }
  bool inject_error() { return below(error_period_) == 0; }
  unsigned perturbed(unsigned value) { return inject_error() ? value + 2 * below(2) - 1 : value; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return program_.pick(choices);
  }

  DataType any_type() { return type_of(isa::TypeSet::kAny); }

  DataType type_of(isa::TypeSet set) { return type_in(program_, set); }

  static unsigned bytes(const Shape& shape) {
    return std::clamp((kPhysicalRows * shape.pitch << info(shape.type).bits_log2) / 8, 128U, 8192U);
  }

  unsigned extent(Fit fit, unsigned same, unsigned swapped) {
    if (fit == Fit::kOne) return 1;
    if (fit == Fit::kAtLeast) return same + below(3);
    if (fit == Fit::kAtMost && below(2) == 0) return 1 + below(same);
    return fit == Fit::kSwapped ? swapped : same;
  }

  void shape_as(const Shape& shape) {
    text_ += fmt::format("B.DIM zero, {}, ->lb0\nB.DIM zero, {}, ->lb1\nB.DIM zero, {}, ->lb2\n",
                         shape.columns, shape.rows, shape.pitch);
  }

  void source(char hand, const isa::SourceRoleInfo& role) {
    if (inject_error() && inject_error()) return;
    const bool predicate =
        (role.types == isa::TypeSet::kPredicate) != (inject_error() && inject_error());
    const bool own_type =
        role.types != isa::TypeSet::kSame && role.types != isa::TypeSet::kPredicate;
    Shape shape{std::max(1U, perturbed(extent(role.rows, frame_.rows, frame_.columns))),
                std::max(1U, perturbed(extent(role.columns, frame_.columns, frame_.rows))),
                role.pitch == Fit::kOne ? 1 : frame_.pitch,
                own_type ? type_of(role.types) : frame_.type};
    shape.pitch =
        std::max(std::bit_ceil(shape.columns), inject_error() ? 2 * shape.pitch : shape.pitch);
    if (inject_error()) shape.type = any_type();
    text_ += fmt::format("C.BSTART.STD FALL\nhl.liu {} + {}, ->a0\nBSTART.TLOAD {}\n", data_,
                         8 * below(64), name(shape.type));
    if (inject_error()) text_ += "B.DATR ND2DN\n";
    shape_as(shape);
    text_ += fmt::format("B.IOT last, ->{}<{}>\nB.IOR [a0, s0]\n", hand,
                         std::min(8192U, bytes(shape) << (inject_error() ? 1 : 0)));
    if (!predicate) return;
    text_ += fmt::format("BSTART.TCMPS {}\n", name(shape.type));
    shape_as(shape);
    text_ += fmt::format("B.IOT {0}#1, last, ->{0}<256>\n", hand);
  }

  std::string scalar() {
    return std::to_string(inject_error() ? pick({-1, 4, 256, 70000, 0x7f800000}) : pick({0, 0, 1}));
  }

  std::string first_register() {
    using enum isa::RegisterUse;
    if (inject_error()) return scalar();
    if (schema_.registers == kBase || schema_.registers == kStride) return data_ + " + 4096";
    return schema_.registers == kScale || schema_.registers == kElement ? "0x3f802000" : scalar();
  }

  // Returns the type that the destination is likely to have.
  DataType attributes() {
    if (inject_error()) {
      text_ += fmt::format("B.DATR {}\n", pick({"FP64", "S8", "Max", "RTZ", "ND2DN", "ND2NZ",
                                                "DN2ND", "canonicalize", "GE", "Zero"}));
    } else if (schema_.result == isa::ResultType::kTarget) {
      const DataType type = op_.element == isa::VectorFunction::kConvert ? any_type()
                            : op_.element == isa::VectorFunction::kQuant ? DataType::kS8
                            : op_.element == isa::VectorFunction::kCopy  ? DataType::kU32
                                                                         : DataType::kFP32;
      const bool has_pad = schema_.padded || schema_.pattern == isa::VectorPattern::kHistogram;
      text_ += fmt::format("B.DATR {}, byte{}\n", name(type), has_pad ? below(4) : 0);
      return type;
    } else if (schema_.padded && below(2) == 0) {
      text_ += op_.id == isa::TileOp::kTEXTRACT ? "B.DATR Zero\n" : "B.DATR Min\n";
    }
    return frame_.type;
  }

  void dimensions() {
    const isa::DimensionUse use = schema_.dimensions;
    const bool shaped = use != isa::DimensionUse::kNone && use != isa::DimensionUse::kWidth;
    const unsigned halves = schema_.pattern == isa::VectorPattern::kConcat ? 2 : 1;
    const std::array values{halves * frame_.columns, frame_.rows, halves * frame_.pitch};
    for (size_t i = 0; i < values.size(); ++i) {
      const bool wanted = shaped || (i == 0 && use == isa::DimensionUse::kWidth);
      if (wanted == inject_error()) continue;
      text_ += fmt::format("B.DIM zero, {}, ->lb{}\n", perturbed(values.at(i)), i);
    }
  }

  void bindings(DataType result) {
    const bool histogram = schema_.pattern == isa::VectorPattern::kHistogram;
    const auto destination = [&](DataType type) {
      const unsigned right = histogram ? 4096 : bytes({0, 0, frame_.pitch, type});
      return fmt::format(", ->n<{}>", inject_error() ? 128U << below(7) : right);
    };
    std::vector<std::string> lines{""};
    const unsigned sources =
        std::min(3U, inject_error() && inject_error() ? op_.sources + 1U : op_.sources);
    for (unsigned i = 0; i < sources; ++i) {
      if (i == 2 || (i == 1 && inject_error())) lines.emplace_back();
      lines.back() += fmt::format("{}#1, ", kHands.at(i));
    }
    if (sources + op_.destinations == 0 && !inject_error()) return;
    for (std::string& line : lines) line += "mask=1111";
    if (op_.destinations == 2) {
      lines.back() += destination(result);
      lines.emplace_back("mask=1111");
      result = DataType::kU32;
    }
    if (!inject_error() || !inject_error()) lines.back() += ", last";
    if (op_.destinations != 0 || sources == 0) lines.back() += destination(result);
    for (const std::string& line : lines) text_ += "B.IOT " + line + "\n";
  }

  void registers() {
    const unsigned count = inject_error() ? below(3) : op_.registers;
    if ((count != 0) == inject_error()) return;
    text_ += std::array{"B.IOR [zero]\n", "B.IOR [a0]\n", "B.IOR [a0, a1]\n"}.at(count);
  }

  ProgramBuilder& program_;
  const isa::TileOpInfo& op_;
  const isa::VectorSchemaInfo& schema_;
  unsigned error_period_;  // one choice in this many is wrong
  Shape frame_{};
  std::string data_;  // the symbol that the sources are loaded from
  std::string text_ = "C.BSTART.STD FALL\naddi zero, 264, ->s0\n";
};

}  // namespace

// It pushes tiles without telling the builder, so the ages of all older ones are lost.
void semi_legal_step(ProgramBuilder& program, isa::TileOp op) {
  program.append(SemiLegalWriter(program, op).write());
  program.hands.forget();
}

}  // namespace pto::regress
