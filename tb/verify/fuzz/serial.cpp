// In any stream of bytes, the host finds exactly the frames that docs/board.md describes.

#include "sw/board/protocol.hpp"
#include "sw/elf/bytes.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

// A reference for the framing, independent of the parser. A frame's plain bytes are without flags,
// escapes or CRC.

constexpr char kFlag = 0x7e;
constexpr char kEscape = 0x7d;

char flipped(char c) { return static_cast<char>(c ^ 0x20); }

uint32_t bitwise_crc(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 != 0 ? 0xedb88320 : 0);
  }
  return ~crc;
}

std::string on_the_line(std::string plain) {
  elf::append(plain, bitwise_crc(plain));
  std::string line{kFlag};
  for (const char c : plain) {
    line += c == kFlag || c == kEscape ? std::string{kEscape, flipped(c)} : std::string{c};
  }
  return line + kFlag;
}

Strings plain_frames_in(std::string_view line) {
  Strings pieces = split(line, {&kFlag, 1});
  pieces.pop_back();  // no flag has ended it
  Strings frames;
  for (const std::string& piece : pieces) {
    std::string bytes;
    size_t at = 0;
    for (; at < piece.size(); ++at) {
      bytes += piece[at] == kEscape ? flipped(piece[++at]) : piece[at];
    }
    const size_t words = bytes.size() / 4;
    if (at != piece.size() || bytes.size() % 4 != 0 || words < 3 || words > 4 + 64) continue;
    const std::string plain = bytes.substr(0, bytes.size() - 4);
    if (elf::number_in(bytes.substr(plain.size())) == bitwise_crc(plain)) frames.push_back(plain);
  }
  return frames;
}

std::string plain_of(const board::Frame& frame) {
  std::string plain{static_cast<char>(frame.attempt << 4 | static_cast<int>(frame.code))};
  elf::append(plain, frame.serial);
  elf::append(plain, frame.count);
  elf::append(plain, frame.session);
  for (const uint32_t word : frame.body) elf::append(plain, word);
  return plain;
}

size_t check_stream(std::string_view line) {
  board::FrameParser parser;
  Strings found;
  for (const char byte : line) {
    const std::optional<board::Frame> frame = parser.feed(static_cast<uint8_t>(byte));
    if (!frame) continue;
    found.push_back(plain_of(*frame));
    const std::vector<uint8_t> sent = board::encode(*frame);
    require(std::string(sent.begin(), sent.end()) == on_the_line(found.back()),
            "a frame is sent as the manual says");
  }
  require(found == plain_frames_in(line), "the intact frames are found, and no others");
  return found.size();
}

// A changed byte spoils a CRC, so the input also follows itself as a frame with a right one.
bool check_serial(std::string_view line) {
  check_stream(std::string(line) + on_the_line(std::string(line)));
  return check_stream(line) != 0;
}

Strings serial_seeds() {
  Strings seeds;
  for (const size_t words : {0U, 1U, 2U, 64U, 65U, 66U}) {
    const board::Frame frame{board::Code::kDone,           1, 7, 1, 0x1234567e,
                             std::vector(words, 0x7d7e00U)};
    const std::string line = on_the_line(plain_of(frame));
    seeds.insert(seeds.end(), {plain_of(frame), line, line + line});
  }
  return seeds;
}

Strings serial_words() {
  return {
      {kFlag},          {kEscape},         {kEscape, flipped(kFlag)}, {kEscape, flipped(kEscape)},
      {kEscape, kFlag}, {kEscape, kEscape}};
}

}  // namespace

Target serial_target() { return {"serial", check_serial, serial_seeds, serial_words}; }

}  // namespace pto::fuzz
