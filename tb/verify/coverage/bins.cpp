#include "tb/verify/coverage/bins.hpp"

#include <fmt/format.h>

namespace pto::coverage {
namespace {

constexpr std::array kKinds{"transfer", "matrix", "vector"};
constexpr std::array kForms{"left out", "from C.B.DIMI", "an immediate of B.DIM", "a register"};
constexpr std::array kFills{"one", "some", "all"};
constexpr std::array kCommitWaits{isa::Activity::kSlot, isa::Activity::kStorage,
                                  isa::Activity::kDependency};

template <typename Id>
const char* word(const auto& words, Id id) {
  return words.at(static_cast<size_t>(id));
}

void add_fill(Bins& bins, Kind kind, const char* rows, const char* columns) {
  bins.insert(fmt::format("dimensions\t{}: {} of the rows, {} of the columns", word(kKinds, kind),
                          rows, columns));
}

void add_size(Bins& bins, Kind kind, unsigned bytes) {
  bins.insert(fmt::format("dimensions\t{}: a tile of {} bytes", word(kKinds, kind), bytes));
}

const char* against(unsigned value, unsigned unit) {
  if (value == 1) return "1";
  if (value < unit) return "under a block";
  return value % unit == 0 ? "whole blocks" : "ragged";
}

void add_dimensions(Bins& bins, Kind kind) {
  for (size_t first = 0; first < kForms.size(); ++first) {
    for (size_t second = 0; second < kForms.size(); ++second) {
      const auto form = static_cast<DimensionForm>(first);
      add_forms(bins, kind, {form, static_cast<DimensionForm>(second), form});
    }
  }
  for (unsigned bytes = isa::kCellBytes; bytes <= isa::kMaxTileBytes; bytes *= 2) {
    add_size(bins, kind, bytes);
  }
  if (kind == Kind::kMatrix) return;
  for (const char* rows : kFills) {
    for (const char* columns : kFills) add_fill(bins, kind, rows, columns);
  }
}

void add_modes(Bins& bins, isa::DataType sum_type) {
  for (const auto& prequant : isa::rows<isa::Prequant>()) {
    if (prequant.from != isa::DataType::kNone && prequant.from != sum_type) continue;
    for (const auto& relu : isa::rows<isa::Relu>()) {
      for (const auto& rounding : isa::rows<isa::Rounding>()) {
        for (const bool saturate : {false, true}) {
          add_post(bins, sum_type, {.prequant = prequant.id, .relu = relu.id},
                   {.rounding = rounding.id, .saturate = saturate});
        }
      }
    }
  }
  for (const auto& group : isa::rows<isa::GroupSize>()) {
    for (const bool first : {false, true}) {
      for (const bool second : {false, true}) {
        add_post(
            bins, sum_type,
            {.group_size = group.id, .row_max = true, .row_max_init = first, .max_abs = second},
            {});
        add_post(bins, sum_type, {.trans_a = first, .trans_b = second}, {});
      }
    }
  }
}

}  // namespace

Bin bin_of(const Operation& operation) {
  const bool plain = operation.variant == isa::Variant::kNone;
  return fmt::format("operations\t{}{}{}{} {} {}", name(operation.op), plain ? "" : ".",
                     plain ? "" : name(operation.variant), operation.shared ? " Shared" : "",
                     name(operation.type), name(operation.layout));
}

Bin bin_of(const TypePair& pair) {
  return fmt::format("type pairs\t{} {} {}", name(pair.op), name(pair.first), name(pair.second));
}

Bin bin_of(const Hazard& hazard) {
  constexpr std::array kPlaces{"Local tile", "accumulator", "Shared tile", "memory"};
  constexpr std::array kOrders{"read after write", "write after read", "write after write"};
  return fmt::format("hazards\t{}, {}: {} then {}", word(kPlaces, hazard.place),
                     word(kOrders, hazard.order), info(hazard.older).title,
                     info(hazard.younger).title);
}

Bin bin_of(isa::Rule rule) { return fmt::format("rules\t{}", name(rule)); }

void add_forms(Bins& bins, Kind kind, const DimensionForms& forms) {
  for (size_t lb = 0; lb < forms.size(); ++lb) {
    bins.insert(
        fmt::format("dimensions\t{}: LB{} {}", word(kKinds, kind), lb, word(kForms, forms[lb])));
  }
  const auto held = [](DimensionForm form) {
    return form == DimensionForm::kRegister ? "dynamic" : "static";
  };
  bins.insert(fmt::format("dimensions\t{}: LB0 {}, LB1 {}", word(kKinds, kind), held(forms[0]),
                          held(forms[1])));
}

void add_extent(Bins& bins, Kind kind, const model::Tile& tile) {
  const auto fill = [](unsigned valid, unsigned physical) {
    return kFills.at(valid == 1 ? 0 : 1 + (valid == physical));
  };
  add_size(bins, kind, tile.shape().bytes());
  if (kind == Kind::kMatrix) return;
  add_fill(bins, kind, fill(tile.shape().rows, tile.storage_rows()),
           fill(tile.shape().columns, tile.storage_columns()));
}

// The blocks are the rows of CUBE_M16, the columns of CUBE_N8, and the terms of an MX scale.
void add_product(Bins& bins, unsigned m, unsigned n, unsigned k) {
  bins.insert(fmt::format("dimensions\tmatrix: M {}, N {}, K {}", against(m, 16), against(n, 8),
                          against(k, 32)));
}

void add_post(Bins& bins, isa::DataType sum_type, const model::PostAttributes& fpatr,
              const model::DataAttributes& datr) {
  const auto add = [&](const std::string& text) { bins.insert("post-processing\t" + text); };
  const std::string_view sums = name(sum_type);
  const char* const absolute = fpatr.max_abs ? " of magnitudes" : "";
  add(fmt::format("{} sums, PreQuant {}, ReLU {}", sums, name(fpatr.prequant), name(fpatr.relu)));
  add(fmt::format("PreQuant {}, {}{}", name(fpatr.prequant), name(datr.rounding),
                  datr.saturate ? ", saturating" : ""));
  add(fmt::format("TransA {:d}, TransB {:d}", fpatr.trans_a, fpatr.trans_b));
  if (fpatr.row_max) {
    add(fmt::format("{} sums, RowMax{}{}", sums, absolute, fpatr.row_max_init ? ", seeded" : ""));
  }
  if (fpatr.group_size != isa::GroupSize::kNone) {
    add(fmt::format("{} sums, GroupMax {}{}", sums, name(fpatr.group_size), absolute));
  }
}

unsigned waits_of(const sim::TracePins& pins) {
  unsigned waits = pins.scalar_activity == code(isa::Activity::kOrder);
  for (const isa::Activity activity : kCommitWaits) {
    waits = waits << 1 | (pins.descriptor_activity == code(activity));
  }
  return waits << sim::kEngines | pins.blocked;
}

void add_waits(Bins& bins, unsigned waits) {
  const auto add_if_set = [&](std::string_view who, isa::Activity activity) {
    if ((waits & 1) != 0) bins.insert(fmt::format("hazards\t{} {}", who, info(activity).title));
    waits >>= 1;
  };
  for (const auto& engine : isa::rows<isa::Engine>())
    add_if_set(engine.title, isa::Activity::kDependency);
  for (size_t i = kCommitWaits.size(); i-- > 0;) add_if_set("commit", kCommitWaits.at(i));
  add_if_set("scalar core", isa::Activity::kOrder);
}

Bins legal_bins() {
  Bins bins;
  for (const Operation& operation : legal_operations()) bins.insert(bin_of(operation));
  for (const TypePair& pair : legal_type_pairs()) bins.insert(bin_of(pair));
  for (const Hazard& hazard : possible_hazards()) bins.insert(bin_of(hazard));
  add_waits(bins, ~0U);
  for (const auto& rule : isa::rows<isa::Rule>()) {
    if (rule.id != isa::Rule::kNone) bins.insert(bin_of(rule.id));
  }
  for (const Kind kind : {Kind::kTransfer, Kind::kMatrix, Kind::kVector})
    add_dimensions(bins, kind);
  for (const unsigned m : {1U, 2U, 16U, 17U}) {
    for (const unsigned n : {1U, 2U, 8U, 9U}) {
      for (const unsigned k : {1U, 2U, 32U, 33U}) add_product(bins, m, n, k);
    }
  }
  for (const auto sum_type : {isa::DataType::kFP32, isa::DataType::kS32, isa::DataType::kU32}) {
    add_modes(bins, sum_type);
  }
  return bins;
}

}  // namespace pto::coverage
