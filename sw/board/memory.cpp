#include "sw/board/memory.hpp"

#include <algorithm>
#include <cstring>

namespace pto::board {
namespace {

using Words = std::span<const uint32_t>;

// A shorter run costs less to send than a request of its own.
constexpr size_t kShortestRun = 16;

std::vector<uint32_t> words_of(std::span<const uint8_t> image) {
  std::vector<uint32_t> words(image.size() / kWordBytes);
  std::memcpy(words.data(), image.data(), words.size() * kWordBytes);
  return words;
}

// How many words equal the first, up to what one request can count.
uint16_t run_length(Words words) {
  const size_t most = std::min<size_t>(words.size(), UINT16_MAX);
  uint16_t length = 1;
  while (length < most && words[length] == words[0]) ++length;
  return length;
}

// How many words come before the next run, up to what one frame holds.
size_t plain_length(Words words) {
  const size_t most = std::min(words.size(), kMaxDataWords);
  size_t length = 1;
  while (length < most && run_length(words.subspan(length)) < kShortestRun) ++length;
  return length;
}

uint32_t address_of(size_t word) { return static_cast<uint32_t>(word * kWordBytes); }

}  // namespace

void upload(Link& link, std::span<const uint8_t> image) {
  const std::vector<uint32_t> words = words_of(image);
  for (size_t at = 0; at < words.size();) {
    const Words rest = Words(words).subspan(at);
    if (const uint16_t run = run_length(rest); run >= kShortestRun) {
      link.fill(address_of(at), run, rest[0]);
      at += run;
    } else {
      const Words plain = rest.first(plain_length(rest));
      link.write(address_of(at), plain);
      at += plain.size();
    }
  }
}

void download(Link& link, std::span<uint8_t> image) {
  std::vector<uint32_t> words = words_of(image);
  bool changed = false;  // the last word read had changed, so the next probably has too
  for (size_t at = 0; at < words.size();) {
    const Words rest = Words(words).subspan(at);
    const uint16_t run = run_length(rest);
    if (run >= kShortestRun && !changed) {
      const uint16_t same = link.scan(address_of(at), run, rest[0]);
      changed = same < run;
      at += same;
    } else {
      const size_t count = changed ? std::min(rest.size(), kMaxDataWords) : plain_length(rest);
      const std::vector<uint32_t> found = link.read(address_of(at), count);
      changed = found.back() != rest[count - 1];
      std::ranges::copy(found, &words[at]);
      at += count;
    }
  }
  std::memcpy(image.data(), words.data(), words.size() * kWordBytes);
}

}  // namespace pto::board
