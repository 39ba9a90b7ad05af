# Attention scores: D = Q x transpose(Keys), with Shared operands. Q is 128x64 and Keys is 32x64,
# both FP16, and D is 128x32 of FP32.
#
# Shared tiles are row-major and have ids instead of ages. The keys are loaded once and stay in S1,
# and the CUBE transposes them as it reads. Each 32 rows of Q pass through S0.

  .include "common.inc"

  .equ M, 128
  .equ BLOCK_M, 32                      # with a Shared operand, these three are powers of two
  .equ N, 32
  .equ K, 64

  .text
  .globl _start
_start:
  BSTART.STD FALL
  address Q, a0
  address Keys, a1
  addi zero, 2 * K, ->a2
  address D, a3
  addi zero, 4 * N, ->a4
  addi zero, M / BLOCK_M, ->a5

  BSTART.TLOAD FP16
  C.B.DIMI K, ->lb0
  C.B.DIMI N, ->lb1
  C.B.DIMI K, ->lb2
  B.IOS mask=1111, ->S1<4KB>
  B.IOR [a1, a2], []

.Lblock:
  BSTART.TLOAD FP16
  C.B.DIMI K, ->lb0
  C.B.DIMI BLOCK_M, ->lb1
  C.B.DIMI K, ->lb2
  B.IOS mask=1111, ->S0<4KB>
  B.IOR [a0, a2], []

  BSTART.TMATMUL FP16
  B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 1     # the last two are TransA and TransB
  C.B.DIMI BLOCK_M, ->lb0
  C.B.DIMI N, ->lb1
  C.B.DIMI K, ->lb2
  B.IOS S0, mask=1111
  B.IOS S1, mask=1111
  B.IOT mask=1111, last, ->m<4KB>

  BSTART.TSTORE FP32
  B.DATR M322ND.normal, Null
  C.B.DIMI N, ->lb0
  C.B.DIMI BLOCK_M, ->lb1
  B.IOT m#1, mask=1111, last
  B.IOR [a3, a4], []

  BSTART.STD COND, .Lblock
  hl.liu 2 * K * BLOCK_M, ->t
  add a0, t#1, ->a0
  hl.liu 4 * N * BLOCK_M, ->t
  add a3, t#1, ->a3
  subi a5, 1, ->a5
  setc.ne a5, zero

  exit 0

  .data
  random_fp16 Q, M*K, 5
  random_fp16 Keys, N*K, 6

  .bss
  buffer D, 4*M*N

  .array Q, FP16, M, K
  .array Keys, FP16, N, K
  .array D, FP32, M, N
  .requires hand_bytes=4096, shared_bytes=2*4096
