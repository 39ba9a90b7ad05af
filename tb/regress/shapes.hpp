// Tile shape arithmetic, independent of the model's, and random legal shapes.
#pragma once

#include <string_view>
#include <vector>

#include "sw/isa/fault.hpp"
#include "sw/isa/types.hpp"
#include "tb/regress/random.hpp"

namespace pto::regress {

inline constexpr uint8_t kLargestSize = 7;
inline constexpr unsigned kMostBits = 8 * isa::kMaxTileBytes;  // of a tile

constexpr unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }

// The physical elements of a tile, padding included.
unsigned capacity(const isa::TileShape& shape);

// What a row takes in memory.
unsigned row_bytes(const isa::TileShape& shape);

// The least TSize that holds that many bits, which is over 7 if none does.
uint8_t size_for(unsigned bits);

// LB0 to LB2 for a tile of this shape. A CUBE tile's pitch is 0, and so leaves LB2 out.
std::vector<unsigned> dimensions_of(const isa::TileShape& shape);

// The smallest tile with these elements, whose size is over 7 if there is none.
isa::TileShape smallest(isa::Layout layout, isa::DataType type, unsigned rows, unsigned columns);

// ZN and NZ need whole blocks.
bool can_take(const isa::TileShape& shape, isa::Layout layout);

isa::DataType type_in(Random& random, isa::TypeSet set);

// Row-major, with any pitch and a TSize of at most `largest`.
isa::TileShape ordinary_shape(Random& random, isa::DataType type, unsigned largest);

// Now and then the same with a wider pitch, or a larger size.
isa::TileShape with_slack(Random& random, isa::TileShape shape);

// The same elements in any layout but a CUBE one, with more padding if that needs it.
isa::TileShape any_layout(Random& random, isa::TileShape shape);

// A B.DATR layout code that produces this layout. For row-major it is usually empty.
std::string_view code_for(Random& random, isa::Layout layout);

}  // namespace pto::regress
