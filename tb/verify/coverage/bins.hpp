// The bins of functional coverage. Which exist follows from the ISA's tables and the model's rules.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "sw/model/header.hpp"
#include "tb/sim/observer.hpp"

namespace pto::coverage {

// Its group, a tab, and its name.
using Bin = std::string;
using Bins = std::set<Bin>;

enum class Kind { kTransfer, kMatrix, kVector };
Kind kind_of(isa::TileOp op);

// The type and layout are those of the tile that a transfer moves, or of a matrix operation's A.
// For a vector operation they are the type that it works on and the layout of its result.
struct Operation {
  isa::TileOp op = isa::TileOp::kNone;
  isa::Variant variant = isa::Variant::kNone;
  bool shared = false;  // it has a Shared operand
  isa::DataType type = isa::DataType::kNone;
  isa::Layout layout = isa::Layout::kRowMajor;
};

// The two inputs of a matrix operation, or the source and the result of TCVT.
struct TypePair {
  isa::TileOp op;  // TMATMUL, TMATMULMX or TCVT
  isa::DataType first;
  isa::DataType second;
};

std::vector<Operation> legal_operations();
std::vector<TypePair> legal_type_pairs();

enum class DimensionForm { kAbsent, kCompressed, kImmediate, kRegister };
using DimensionForms = std::array<DimensionForm, 3>;

enum class Place { kLocal, kAccumulator, kShared, kMemory };
enum class Order { kReadAfterWrite, kWriteAfterRead, kWriteAfterWrite };

// A bundle was issued while an older one that it conflicts with had not completed.
struct Hazard {
  Place place;
  Order order;
  isa::Engine older;
  isa::Engine younger;
};

std::vector<Hazard> possible_hazards();

Bin bin_of(const Operation& operation);
Bin bin_of(const TypePair& pair);
Bin bin_of(const Hazard& hazard);
Bin bin_of(isa::Rule rule);

// These add the bins that their arguments fall into.
void add_forms(Bins& bins, Kind kind, const DimensionForms& forms);
void add_extent(Bins& bins, Kind kind, const model::Tile& tile);
void add_product(Bins& bins, unsigned m, unsigned n, unsigned k);
void add_post(Bins& bins, isa::DataType sum_type, const model::PostAttributes& fpatr,
              const model::DataAttributes& datr);

// One bit for each kind of stall that the trace shows.
unsigned waits_of(const sim::TracePins& pins);
void add_waits(Bins& bins, unsigned waits);

Bins legal_bins();

}  // namespace pto::coverage
