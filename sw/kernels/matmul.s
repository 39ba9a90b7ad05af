# D = A x B, with FP16 inputs and an FP32 result. All three are row-major.
#
# N and K are fixed. M is read at run time, and may be anything up to the rows that A and D have
# room for; a larger one exits with status 1.
#
#   pto run sw/kernels/matmul.s --arg M=100
#
# D is made in blocks of 32x64, the largest tile there is. Each block is summed over K in steps of
# 64, and the loads of later steps overlap the products of earlier ones.

  .include "common.inc"

  .equ MAX_M, 256
  .equ N, 256                           # a multiple of BLOCK_N
  .equ K, 256                           # a multiple of STEP_K, and at least two steps
  .equ BLOCK_M, 32
  .equ BLOCK_N, 64
  .equ STEP_K, 64

# a0, a1  this step's parts of A and B     s0  this block's rows of A
# a2      this block of D                  s1  this block's columns of B
# a3      its rows                         s2  rows still to do
# a4      steps still to do                s3  this row of blocks in D
# a5      blocks still to do in the row    s4, s5, s6  the row strides of A, B and D
# a6      the distance between steps in B

.macro load_step
  BSTART.TLOAD FP16
  B.DATR ND2M32.normal, Null
  C.B.DIMI STEP_K, ->lb0
  B.DIM a3, 0, ->lb1
  B.IOT mask=1111, last, ->t<4KB>
  B.IOR [a0, s4], []

  BSTART.TLOAD FP16
  B.DATR ND2N8.normal, Null
  C.B.DIMI BLOCK_N, ->lb0
  C.B.DIMI STEP_K, ->lb1
  B.IOT mask=1111, last, ->u<8KB>
  B.IOR [a1, s5], []
.endm

.macro product_shape
  B.FPATR 0, 0, 0, 0, 0, 0, 0
  B.DIM a3, 0, ->lb0
  C.B.DIMI BLOCK_N, ->lb1
  C.B.DIMI STEP_K, ->lb2
.endm

  .text
  .globl _start
_start:
  BSTART.STD COND, .Ltoo_many_rows
  address M, a0
  ldi [a0, 0], ->s2
  addi zero, MAX_M, ->t
  setc.ltu t#1, s2

  BSTART.STD COND, .Ldone
  address A, s0
  address D, s3
  hl.liu 2 * K, ->s4
  hl.liu 2 * N, ->s5
  hl.liu 4 * N, ->s6
  hl.liu 2 * N * STEP_K, ->a6
  setc.eq s2, zero

.Lrow_of_blocks:
  BSTART.STD COND, .Lblock
  address B, s1
  addi s3, 0, ->a2
  addi zero, N / BLOCK_N, ->a5
  addi s2, 0, ->a3
  setc.ltui s2, BLOCK_M
  BSTART.STD FALL
  addi zero, BLOCK_M, ->a3

.Lblock:
  BSTART.STD FALL
  addi s0, 0, ->a0
  addi s1, 0, ->a1
  addi zero, K / STEP_K - 1, ->a4

  load_step
  BSTART.TMATMUL FP16
  product_shape
  B.IOT t#1, u#1, mask=1111, last, ->m<8KB>

.Lstep:
  BSTART.STD FALL
  addi a0, 2 * STEP_K, ->a0
  add a1, a6, ->a1

  load_step
  BSTART.TMATMUL.ACC FP16
  product_shape
  B.IOT m#1, t#1, mask=1111
  B.IOT u#1, mask=1111, last, ->m<8KB>

  BSTART.STD COND, .Lstep
  subi a4, 1, ->a4
  setc.ne a4, zero

  BSTART.TSTORE FP32
  B.DATR M322ND.normal, Null
  C.B.DIMI BLOCK_N, ->lb0
  B.DIM a3, 0, ->lb1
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
  hl.liu 4 * N * BLOCK_M, ->t
  add s3, t#1, ->s3
  sub s2, a3, ->s2
  setc.ne s2, zero

.Ldone:
  exit 0
.Ltoo_many_rows:
  exit 1

  .data
  .balign 8
M:
  .quad MAX_M
  .size M, 8
  random_fp16 A, MAX_M*K, 1
  random_fp16 B, K*N, 2

  .bss
  buffer D, 4*MAX_M*N

  .scalar M, U64
  .array A, FP16, MAX_M, K
  .array B, FP16, K, N
  .array D, FP32, MAX_M, N
  .requires hand_bytes=2*8192           # a block of D, and the next sum
