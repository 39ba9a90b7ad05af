# One layer of a network: D = quantise(relu(A x B + bias)). A is 32x64 and B 64x32, both FP16, the
# bias is FP32, and D is S8 with a scale of 8 and an offset of -20, saturated.
#
# The bias, the activation and the quantisation all happen as the sums leave the array.

  .include "common.inc"

  .equ M, 32
  .equ N, 32
  .equ K, 64
  .equ QF322B8_PRE, 24                  # the PreQuant mode from FP32 to S8, with one scale
  .equ RELU, 1
  .equ SCALE, 0x41000000                # 8.0; an FP19 is the top 19 bits of an FP32
  .equ OFFSET, -20 & 0x1ff

  .text
  .globl _start
_start:
  BSTART.STD FALL
  address A, a0
  addi zero, 2 * K, ->a1
  address B, a2
  addi zero, 2 * N, ->a3
  address bias, a4
  addi zero, 4 * N, ->a5
  address D, a6
  addi zero, N, ->a7
  address parameter, s0
  ldi [s0, 0], ->s0

  BSTART.TLOAD FP16
  B.DATR ND2M32.normal, Null
  C.B.DIMI K, ->lb0
  C.B.DIMI M, ->lb1
  B.IOT mask=1111, last, ->t<4KB>
  B.IOR [a0, a1], []

  BSTART.TLOAD FP16
  B.DATR ND2N8.normal, Null
  C.B.DIMI N, ->lb0
  C.B.DIMI K, ->lb1
  B.IOT mask=1111, last, ->u<4KB>
  B.IOR [a2, a3], []

  # The bias is an ordinary row-major tile, so it also has physical columns, in LB2.
  BSTART.TLOAD FP32
  C.B.DIMI N, ->lb0
  C.B.DIMI 1, ->lb1
  C.B.DIMI N, ->lb2
  B.IOT mask=1111, last, ->n<128B>
  B.IOR [a4, a5], []

  BSTART.TMATMUL.BIAS FP16
  B.DATR RNE, sat
  B.FPATR QF322B8_PRE, RELU, 0, 0, 0, 0, 0
  C.B.DIMI M, ->lb0
  C.B.DIMI N, ->lb1
  C.B.DIMI K, ->lb2
  B.IOT t#1, u#1, mask=1111
  B.IOT n#1, mask=1111, last, ->m<1KB>
  B.IOR [s0], []

  BSTART.TSTORE S8
  B.DATR M322ND.normal, Null
  C.B.DIMI N, ->lb0
  C.B.DIMI M, ->lb1
  B.IOT m#1, mask=1111, last
  B.IOR [a6, a7], []

  exit 0

  .data
  .balign 8
parameter:
  .quad SCALE | (OFFSET << 37)
bias:                                   # from 1.0 upwards in steps of 1/32, with alternating signs
  .set .Lcolumn, 0
  .rept N
    .word 0x3f800000 | (.Lcolumn << 18) | ((.Lcolumn & 1) << 31)
    .set .Lcolumn, .Lcolumn + 1
  .endr
  .size bias, 4 * N
  random_fp16 A, M*K, 3
  random_fp16 B, K*N, 4

  .bss
  buffer D, M*N

  .scalar parameter, U64
  .array bias, FP32, N
  .array A, FP16, M, K
  .array B, FP16, K, N
  .array D, S8, M, N
  .requires hand_bytes=4096
