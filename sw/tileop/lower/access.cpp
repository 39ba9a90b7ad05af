#include "sw/tileop/lower/access.hpp"

namespace pto::tileop {

std::optional<Access> access_of(const Recording& recording, const Statement& statement) {
  using enum isa::TileOp;
  const auto& values = statement.values;
  if (statement.kind == Statement::kLoad) return Access{.address = values[0], .reads = true};
  if (statement.kind == Statement::kStore) return Access{.address = values[0], .writes = true};

  const Bundle& bundle = statement.bundle;
  switch (bundle.op) {
    case kTLOAD:
    case kTSTORE: {
      const bool load = bundle.op == kTLOAD;
      const TileUse& use = load ? statement.destinations[0] : statement.sources[0];
      const TileVariable& tile = recording.tiles[use.variable];
      return Access{.address = values[0],
                    .stride = values[1],
                    .rows = bundle.dimensions[1].value(),
                    .columns = bundle.dimensions[0].value(),
                    .reads = load,
                    .writes = !load,
                    .shared = tile.type.shared ? &tile : nullptr};
    }
    case kMGATHER:
    case kMGATHER_MASK:
      return Access{.address = values[0], .reads = true, .indexed = true};
    case kMSCATTER:
    case kMSCATTER_MASK:
      return Access{.address = values[0], .writes = true, .indexed = true};
    case kMGATHER_CAS:
      return Access{.address = values[0], .reads = true, .writes = true, .indexed = true};
    default:
      return std::nullopt;
  }
}

}  // namespace pto::tileop
