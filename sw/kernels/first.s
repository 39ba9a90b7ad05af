# The smallest useful kernel: D = A x B, with a 2x3 A and a 3x2 B of 16-bit integers.
#
#   pto run sw/kernels/first.s --out D=d.npy

  .text
  .globl _start
_start:
  # A scalar bundle puts each matrix's address, and the bytes from row to row, in registers.
  BSTART.STD FALL
  addtpc %tpcrel_hi(A), ->t
  addi t#1, %tpcrel_lo(A), ->a0
  addi zero, 6, ->a1
  addi a0, B - A, ->a2
  addi zero, 4, ->a3
  addi a0, D - A, ->a4
  addi zero, 8, ->a5

  # A goes to hand T, in the layout of the CUBE's left operand.
  BSTART.TLOAD S16
  B.DATR ND2M16.normal, Zero
  C.B.DIMI 3, ->lb0                     # columns
  C.B.DIMI 2, ->lb1                     # rows
  B.IOT mask=1111, last, ->t<128B>
  B.IOR [a0, a1], []

  # B goes to hand U, in the layout of the right operand.
  BSTART.TLOAD S16
  B.DATR ND2N8.normal, Zero
  C.B.DIMI 2, ->lb0
  C.B.DIMI 3, ->lb1
  B.IOT mask=1111, last, ->u<128B>
  B.IOR [a2, a3], []

  # t#1 and u#1 are the newest tiles of those hands. The product has 32-bit elements.
  BSTART.TMATMUL S16
  B.FPATR 0, 0, 0, 0, 0, 0, 0           # no post-processing
  C.B.DIMI 2, ->lb0                     # M
  C.B.DIMI 2, ->lb1                     # N
  C.B.DIMI 3, ->lb2                     # K
  B.IOT t#1, u#1, mask=1111, last, ->m<128B>

  BSTART.TSTORE S32
  B.DATR M162ND.normal, Zero
  C.B.DIMI 2, ->lb0
  C.B.DIMI 2, ->lb1
  B.IOT m#1, mask=1111, last
  B.IOR [a4, a5], []

  # Request 94 exits with the status in a0.
  BSTART.SYS FALL
  addi zero, 0, ->a0
  addi zero, 94, ->x1
  acrc 1

  .data
  .balign 4
A:
  .short 1, 2, 3
  .short 4, 5, 6
B:
  .short 7, 8
  .short 9, 10
  .short 11, -12
D:
  .zero 16

  # With these, pto run checks each input file's type and shape, and gives an output its own.
  .array A, S16, 2, 3
  .array B, S16, 3, 2
  .array D, S32, 2, 2
