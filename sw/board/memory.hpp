// Copies a whole memory image to a board and back. Most of an image is runs of one word, and those
// do not cross the wire: the board fills them, and later checks them word by word.
#pragma once

#include <cstdint>
#include <span>

#include "sw/board/link.hpp"

namespace pto::board {

// An image starts at address 0, and is whole words.
void upload(Link& link, std::span<const uint8_t> image);

// The result does not depend on what `image` held, but it comes sooner the less has changed.
void download(Link& link, std::span<uint8_t> image);

}  // namespace pto::board
