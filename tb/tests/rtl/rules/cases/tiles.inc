# Macros that the cases share.

# One line for the broken program, and the one that takes its place in the legal program.
.macro either broken, legal
  .if BROKEN
    \broken
  .else
    \legal
  .endif
.endm

# Points a0 at free memory, with a row stride of 64 bytes in a1.
.macro scratch
  C.BSTART.STD FALL
  lui 0x80, ->a0
  addi zero, 64, ->a1
.endm

.macro dimensions lb0, lb1, lb2
  B.DIM zero, \lb0, ->lb0
  B.DIM zero, \lb1, ->lb1
  .ifnb \lb2
    B.DIM zero, \lb2, ->lb2
  .endif
.endm

# Starts a transfer of rows x columns.
.macro transfer op, type, rows, columns, pitch, layout=NORM
  BSTART.\op \type
  B.DATR \layout, Zero
  dimensions \columns, \rows, \pitch
.endm

# These two load whatever lies at address 0.
.macro load hand, type, rows, columns, pitch, layout=NORM, size=512B, mask=1111
  transfer TLOAD, \type, \rows, \columns, \pitch, \layout
  B.IOT mask=\mask, last, ->\hand<\size>
.endm

.macro share id, type, rows, columns, layout=NORM, size=512B, mask=1111
  transfer TLOAD, \type, \rows, \columns, \columns, \layout
  B.IOS mask=\mask, ->S\id<\size>
.endm

# Stores to the free memory.
.macro store name
  scratch
  BSTART.TSTORE FP16
  B.IOT \name, mask=1111, last
  B.IOR [a0, a1]
.endm

# A in t#1, and B in u#1.
.macro factors type=FP16, m=4, n=16, k=8
  load t, \type, \m, \k, layout=ND2M16
  load u, \type, \k, \n, layout=ND2N8
.endm

.macro matrix op=TMATMUL, type=FP16, m=4, n=16, k=8, quant=0, relu=0, group=0, rowmax=0, ta=0, tb=0
  BSTART.\op \type
  B.FPATR \quant, \relu, \group, \rowmax, (\group + 15) / 16, 0, 0, \ta, \tb
  dimensions \m, \n, \k
.endm

.macro bind_factors size=1KB
  B.IOT t#1, u#1, mask=1111, last, ->m<\size>
.endm
