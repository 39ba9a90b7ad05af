# D = A x B on four PEs, with FP16 inputs and an FP32 result. All three are row-major.
#
#   pto run --config core4 sw/kernels/cooperative.s
#
# Every PE runs this code, and makes the quarter of D's rows that its THREAD_ID gives. They go past
# B together: each loads a quarter of a tile into the Shared store, and all four read the whole.
# S0 and S1 take turns, so that one is loaded while the other is read.

  .include "common.inc"

  .equ M, 256                           # a multiple of 4 * BLOCK_M
  .equ N, 256                           # a multiple of BLOCK_N
  .equ K, 256                           # a multiple of 2 * STEP_K, and at least four steps
  .equ BLOCK_M, 32                      # with a Shared operand, these three are powers of two
  .equ BLOCK_N, 64
  .equ STEP_K, 64

# a0, a1  this step's parts of A and B     s0  this block's rows of A
# a2      this block of D                  s1  this block's columns of B
# a4      pairs of steps still to do       s2  rows of blocks still to do
# a5      blocks still to do in the row    s4, s5, s6  the row strides of A, B and D
# a6      the distance between steps in B

.macro load_step shared
  BSTART.TLOAD FP16
  B.DATR ND2M32.normal, Null
  C.B.DIMI STEP_K, ->lb0
  C.B.DIMI BLOCK_M, ->lb1
  B.IOT mask=1111, last, ->t<4KB>
  B.IOR [a0, s4], []

  BSTART.TLOAD FP16                     # a rendezvous; all give the same base, and get other rows
  C.B.DIMI BLOCK_N, ->lb0
  C.B.DIMI STEP_K, ->lb1
  C.B.DIMI BLOCK_N, ->lb2
  B.IOS mask=1111, ->\shared<8KB>
  B.IOR [a1, s5], []

  BSTART.STD FALL
  addi a0, 2 * STEP_K, ->a0
  add a1, a6, ->a1
.endm

.macro product_with shared
  B.FPATR 0, 0, 0, 0, 0, 0, 0
  C.B.DIMI BLOCK_M, ->lb0
  C.B.DIMI BLOCK_N, ->lb1
  C.B.DIMI STEP_K, ->lb2
  B.IOS \shared, mask=1111
.endm

.macro accumulate shared
  load_step \shared
  BSTART.TMATMUL.ACC FP16
  product_with \shared
  B.IOT m#1, t#1, mask=1111, last, ->m<8KB>
.endm

  .text
  .globl _start
_start:
  BSTART.SYS FALL
  ssrget THREAD_ID, ->a0

  BSTART.STD FALL
  hl.liu 2 * K, ->s4
  hl.liu 2 * N, ->s5
  hl.liu 4 * N, ->s6
  hl.liu 2 * N * STEP_K, ->a6
  addi zero, M / 4 / BLOCK_M, ->s2
  addi zero, M / 4, ->t
  mul a0, t#1, ->a0                     # this PE's first row
  address A, s0
  mul a0, s4, ->t
  add s0, t#1, ->s0
  address D, a2
  mul a0, s6, ->t
  add a2, t#1, ->a2

.Lrow_of_blocks:
  BSTART.STD FALL
  address B, s1
  addi zero, N / BLOCK_N, ->a5

.Lblock:
  BSTART.STD FALL
  addi s0, 0, ->a0
  addi s1, 0, ->a1
  addi zero, K / STEP_K / 2 - 1, ->a4

  load_step S0
  BSTART.TMATMUL FP16
  product_with S0
  B.IOT t#1, mask=1111, last, ->m<8KB>
  accumulate S1

.Lpair:
  accumulate S0
  accumulate S1
  BSTART.STD COND, .Lpair
  subi a4, 1, ->a4
  setc.ne a4, zero

  BSTART.TSTORE FP32
  B.DATR M322ND.normal, Null
  C.B.DIMI BLOCK_N, ->lb0
  C.B.DIMI BLOCK_M, ->lb1
  B.IOT m#1, mask=1111, last
  B.IOR [a2, s6], []

  BSTART.STD COND, .Lblock
  addi s1, 2 * BLOCK_N, ->s1
  addi a2, 4 * BLOCK_N, ->a2
  subi a5, 1, ->a5
  setc.ne a5, zero

  BSTART.STD COND, .Lrow_of_blocks
  hl.liu 2 * K * BLOCK_M, ->t
  add s0, t#1, ->s0
  hl.liu 4 * N * (BLOCK_M - 1), ->t
  add a2, t#1, ->a2
  subi s2, 1, ->s2
  setc.ne s2, zero

  exit 0

  .data
  random_fp16 A, M*K, 1
  random_fp16 B, K*N, 2

  .bss
  buffer D, 4*M*N

  .array A, FP16, M, K
  .array B, FP16, K, N
  .array D, FP32, M, N
  .requires pes=4
  .requires hand_bytes=2*8192           # a block of D, and the next sum
  .requires shared_bytes=2*8192         # S0 and S1
