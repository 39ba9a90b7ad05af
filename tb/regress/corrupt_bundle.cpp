// Fault injection: changes one or two fields of a legal bundle at random.

#include <fmt/format.h>

#include "tb/regress/steps.hpp"

namespace pto::regress {
namespace {

// Changes one entry, or else makes the list one longer or shorter.
template <typename T, typename Change>
void corrupt_list(Random& random, std::vector<T>& list, size_t longest, const T& extra,
                  Change change) {
  if (!list.empty() && !random.one_in(3)) {
    change(list[random.below(list.size())]);
  } else if (list.empty() || (list.size() < longest && random.one_in(2))) {
    list.push_back(extra);
  } else {
    list.pop_back();
  }
}

void corrupt_operation(ProgramBuilder& program, Bundle& bundle) {
  const isa::OpFamily family = info(bundle.op).family;
  const bool related = !program.one_in(4);
  const auto is_candidate = [&](const auto& row) {
    return row.id != isa::TileOp::kNone && (!related || row.family == family);
  };
  const auto is_variant = [&](const auto& row) {
    return row.id == isa::Variant::kNone || row.op == bundle.op;
  };
  bundle.op = program.row<isa::TileOp>(is_candidate).id;
  bundle.variant = program.row<isa::Variant>(is_variant).id;
  if (bundle.type == isa::DataType::kNone) bundle.type = isa::DataType::kU8;
}

void corrupt_type(ProgramBuilder& program, Bundle& bundle) {
  const auto assembles = [&](const auto& row) {
    return row.id != isa::DataType::kNone || bundle.op == isa::TileOp::kTMOV;
  };
  bundle.type = program.row<isa::DataType>(assembles).id;
}

void corrupt_attributes(ProgramBuilder& program, Bundle& bundle) {
  bundle.attributes = program.pick<std::string_view>(
      {"", "sat", "canonicalize", program.row<isa::LayoutCode>().name, program.row<isa::Pad>().name,
       program.row<isa::Rounding>().name, name(type_in(program, isa::TypeSet::kAny))});
}

void corrupt_post(ProgramBuilder& program, Bundle& bundle) {
  if (bundle.post.empty() == !program.one_in(8)) return bundle.post.clear();
  const bool groups = program.one_in(4);
  bundle.post = program.one_in(2) ? program.row<isa::Prequant>().name : "None";
  bundle.post += fmt::format(", {}", program.row<isa::Relu>().name);
  bundle.post += groups ? ", N8" : ", None";
  for (const bool usual : {false, groups, false, false, false, false}) {
    bundle.post += usual != program.one_in(6) ? ", 1" : ", 0";
  }
}

void corrupt_dimensions(ProgramBuilder& program, Bundle& bundle) {
  constexpr unsigned kWrapsToZero = 1U << 16;
  corrupt_list(program, bundle.dimensions, 3, 8U, [&](unsigned& value) {
    value = program.pick(
        {0U, kWrapsToZero, value + 1, value / 2, 2 * value % kWrapsToZero, kWrapsToZero - 1});
  });
}

// The replacement may be an evicted tile, which still has a name.
void corrupt_sources(ProgramBuilder& program, Bundle& bundle) {
  const std::vector<Tile> named = program.hands.named();
  if (named.empty()) return;
  const Tile other = program.pick(named);
  corrupt_list(program, bundle.sources, 12, other, [&](Tile& tile) { tile = other; });
}

void corrupt_destinations(ProgramBuilder& program, Bundle& bundle) {
  const isa::TileShape other{.size = static_cast<uint8_t>(1 + program.below(kLargestSize))};
  corrupt_list(program, bundle.destinations, 4, other,
               [&](isa::TileShape& shape) { shape = other; });
}

void corrupt_scalars(ProgramBuilder& program, Bundle& bundle) {
  const auto flip = [&](uint64_t& value) { value ^= uint64_t{1} << program.below(64); };
  if (bundle.per_pe_scalars.empty())
    return corrupt_list(program, bundle.scalars, 3, uint64_t{1}, flip);
  flip(bundle.per_pe_scalars[program.below(program.pes())].back());
}

void corrupt_shared(ProgramBuilder& program, Bundle& bundle) {
  SharedTile other{program.below(256), {.size = static_cast<uint8_t>(program.up_to(kLargestSize))}};
  if (!program.shared.all().empty() && !program.one_in(4))
    other = program.pick(program.shared.all());
  if (program.one_in(bundle.written ? 1 : 4)) {
    bundle.written = other;
  } else {
    corrupt_list(program, bundle.shared, 5, other, [&](SharedTile& tile) { tile = other; });
  }
}

void corrupt_mask(ProgramBuilder& program, Bundle& bundle) {
  bundle.mask = program.one_in(2) ? kAllPes : program.below(kAllPes);
}

}  // namespace

void emit_corrupted(ProgramBuilder& program, Bundle bundle) {
  for (unsigned count = program.pick({1U, 1U, 2U}); count > 0; --count) {
    const auto corrupt =
        program.pick({corrupt_operation, corrupt_type, corrupt_attributes, corrupt_post,
                      corrupt_dimensions, corrupt_dimensions, corrupt_sources, corrupt_sources,
                      corrupt_destinations, corrupt_scalars, corrupt_shared, corrupt_mask});
    corrupt(program, bundle);
  }
  std::vector<isa::Hand> hands(bundle.destinations.size());
  for (isa::Hand& hand : hands) hand = program.row<isa::Hand>().id;
  // Later steps cannot rely on anything that it makes.
  const SharedTiles shared = program.shared;
  program.emit_to(bundle, hands);
  program.shared = shared;
  program.hands.forget();
}

}  // namespace pto::regress
