// Short kernels that all four PEs run.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tb/tests/support/four_pes.hpp"

namespace pto::test {

inline constexpr size_t kPes = 4;
inline constexpr size_t kPartBytes = 2048;

// The body starts with the PE's number in s0, and the addresses of its parts of `input` and
// `output` in s1 and s2. s3 points at the zeroed `words`, which all have in common, and s4
// is a row stride of 64.
inline std::string peers_text(std::string_view body) {
  return fmt::format(R"(
    .macro on pe, label
      BSTART.STD COND, \label
      setc.eqi s0, \pe
    .endm
    .macro unless pe, label
      BSTART.STD COND, \label
      setc.nei s0, \pe
    .endm
    .macro delay rounds
      C.BSTART.STD FALL
      hl.liu \rounds, ->a6
      mul a6, s0, ->a6
    1: C.BSTART COND, 1b
      setc.ne a6, zero
      subi a6, 1, ->a6
    .endm
    .macro shape op, type, rows, columns, layout=NORM
      BSTART.\op \type
      B.DATR \layout, Zero
      B.DIM zero, \columns, ->lb0
      B.DIM zero, \rows, ->lb1
    .endm
    .macro whole op, type, rows, columns
      shape \op, \type, \rows, \columns
      B.DIM zero, \columns, ->lb2
    .endm
    .macro load_tile hand, size, type, rows, columns, base, stride=zero
      whole TLOAD, \type, \rows, \columns
      B.IOT mask=1111, last, ->\hand<\size>
      B.IOR [\base, \stride]
    .endm
    .macro store_tile tile, type, base=s2
      BSTART.TSTORE \type
      B.IOT \tile, mask=1111, last
      B.IOR [\base, s4]
    .endm
    .macro store_shared
      BSTART.TSTORE U8
      B.IOS S0, mask=1111
      B.IOR [s2, s4]
    .endm
    .macro broadcast
      BSTART.TMOV.S2L.BROADCAST U8
      B.IOS S0, mask=1111
      B.IOT mask=1111, last, ->t<512B>
    .endm
    .macro share id=0, rows=8
      whole TLOAD, U8, \rows, 64
      B.IOS mask=1111, ->S\id<512B>
      B.IOR [s1, s4]
    .endm

    _start: C.BSTART.SYS FALL
      ssrget THREAD_ID, ->s0
      C.BSTART.STD FALL
      hl.liu {1}, ->t
      mul s0, t#1, ->a0
      hl.liu input, ->t
      add a0, t#1, ->s1
      hl.liu output, ->t
      add a0, t#1, ->s2
      hl.liu words, ->s3
      addi zero, 64, ->s4
{0}
    done: C.BSTART.SYS FALL
      ebreak 0

    .bss
    .balign 4096
    input: .zero 4 * {1}
    output: .zero 4 * {1}
    words: .zero 256
  )",
                     body, kPartBytes);
}

inline uint8_t input_byte(size_t pe, size_t at) {
  return static_cast<uint8_t>((at + 67 * pe) % 251);
}

inline Kernel peers(std::string_view body) {
  Kernel kernel(peers_text(body));
  std::vector<uint8_t> input(kPes * kPartBytes);
  for (size_t at = 0; at < input.size(); ++at)
    input[at] = input_byte(at / kPartBytes, at % kPartBytes);
  kernel.write("input", input);
  return kernel;
}

template <typename T>
std::vector<T> output_of(Kernel& kernel, size_t pe, size_t count) {
  const std::vector<T> all = kernel.read<T>("output");
  const std::span<const T> part = std::span(all).subspan(pe * kPartBytes / sizeof(T), count);
  return {part.begin(), part.end()};
}

}  // namespace pto::test
