// Copies a memory image to a board and back. Runs of one word are not transmitted: the board writes
// them with a fill request, and verifies them with a scan request.
#pragma once

#include <cstdint>
#include <span>

#include "sw/board/link.hpp"

namespace pto::board {

// An image starts at address 0, and is whole words.
void upload(Link& link, std::span<const uint8_t> image);

// `image` holds the expected contents. They affect only the speed, not the result.
void download(Link& link, std::span<uint8_t> image);

}  // namespace pto::board
