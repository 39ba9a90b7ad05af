# Conversions between rows in memory and CUBE layouts, and the checks on a transfer's addresses.
.include "tiles.inc"

#@ rule conversion-selector
#@ says TGEMV cannot take a CUBE layout conversion
  factors m=1
  matrix TGEMV, m=1
  either "B.DATR ND2M16, Zero", "B.DATR NORM, Zero"
  bind_factors

#@ rule conversion-operation
  load t, FP16, 4, 8
  BSTART.TMOV FP16
  either "B.DATR ND2M16, Zero", "B.DATR NORM, Zero"
  B.IOT t#1, mask=1111, last, ->u<512B>

#@ rule conversion-direction
#@ says this TLOAD has the other direction
  either "load t, FP16, 4, 8, layout=M162ND", "load t, FP16, 4, 8, layout=ND2M16"

#@ rule conversion-direction
#@ says this TSTORE has the other direction
  load t, FP16, 4, 8, layout=ND2N8
  scratch
  either "transfer TSTORE, FP16, 4, 8, layout=ND2N8", "transfer TSTORE, FP16, 4, 8, layout=N82ND"
  B.IOT t#1, mask=1111, last
  B.IOR [a0, a1]

#@ rule conversion-dimensions
  load t, FP16, 1 - BROKEN, 8, layout=ND2M16

#@ rule conversion-dimensions
  either "load t, FP16, 4, 8, 8, ND2M16", "load t, FP16, 4, 8, layout=ND2M16"

#@ rule conversion-attributes
  BSTART.TLOAD FP16
  either "B.DATR ND2M16, FP16, Max", "B.DATR ND2M16, Max"
  dimensions 8, 4
  B.IOT mask=1111, last, ->t<512B>

#@ rule conversion-operands
  transfer TLOAD, FP16, 4, 8, layout=ND2M16
  either "B.IOT mask=1111, ->t<512B>", "B.IOT mask=1111, last, ->t<512B>"

#@ rule conversion-registers
  load t, FP16, 4, 8, layout=ND2M16
  either "B.IOR [a0, a1, a2]", "B.IOR [a0, a1]"

#@ rule conversion-type
#@ says HiF4X2 has no CUBE layout
  either "load t, HiF4X2, 4, 8, layout=ND2M16", "load t, E1M2X2, 4, 8, layout=ND2M16"

#@ rule conversion-type
#@ says U64 has no CUBE layout
  either "load t, U64, 4, 8, layout=ND2N8", "load t, U32, 4, 8, layout=ND2N8"

#@ rule operation-not-implemented
#@ config ulx3s
#@ says TABS is not implemented in this build, which has no vector unit
  load t, FP16, 4, 8
  either "BSTART.TABS FP16", "BSTART.TMOV FP16"
  B.IOT t#1, mask=1111, last, ->u<512B>

#@ rule source-mask
#@ says the source is t#1, which not every PE
  load t, FP16, 4, 8, layout=ND2M16, mask=0011
  scratch
  transfer TSTORE, FP16, 4, 8, layout=M162ND
  either "B.IOT t#1, mask=0110, last", "B.IOT t#1, mask=0010, last"
  B.IOR [a0, a1]

#@ rule source-shape
#@ says the source is t#1, a CUBE_M32 4x8 FP16 tile; it must be 3x8
  load t, FP16, 4, 8, layout=ND2M32
  scratch
  transfer TSTORE, FP16, 4 - BROKEN, 8, layout=M322ND
  B.IOT t#1, mask=1111, last
  B.IOR [a0, a1]

#@ rule destination-rows
#@ says the destination is a CUBE_M16 17x8 FP16 tile; that layout holds at most 16 rows
  load t, FP16, 16 + BROKEN, 8, layout=ND2M16

#@ rule destination-rows
#@ says at most 32 rows
  load t, FP16, 32 + BROKEN, 8, layout=ND2M32

#@ rule destination-size
#@ says a CUBE_N8 17x16 FP16 tile, which needs 768 bytes; it is given 512B
  load t, FP16, 16 + BROKEN, 16, layout=ND2N8

#@ rule transfer-misaligned
#@ says the FP32 element at 0x80002 is not aligned
  scratch
  addi a0, 4 - 2 * BROKEN, ->a0
  load t, FP32, 4, 8, layout=ND2M16
  B.IOR [a0, a1]

# The stride of a single row does not matter.
#@ rule transfer-misaligned
#@ says the FP16 element at 0x80041 is not aligned
  scratch
  addi a1, 1, ->a1
  load t, FP16, 1 + BROKEN, 8
  B.IOR [a0, a1]

#@ rule transfer-out-of-range
#@ says the element at 0x100000 is outside memory
  scratch
  lui 0x100, ->a0
  subi a0, 68, ->a0
  load t, S4X2, 2, 8 + BROKEN, layout=ND2N8
  B.IOR [a0, a1]

# A negative stride walks down to address 0, and no further.
#@ rule transfer-out-of-range
#@ says the element at 0xffffffffffffffc0 is outside memory
  C.BSTART.STD FALL
  addi zero, 128, ->a0
  subi zero, 64, ->a1
  load t, FP16, 3 + BROKEN, 8
  B.IOR [a0, a1]

# The first and the last row are in memory; the one between them is not.
#@ rule transfer-out-of-range
#@ says the element at 0x8000000000080000 is outside memory
  load t, FP16, 3, 8
  scratch
  addi zero, BROKEN, ->a1
  slli a1, 63, ->a1
  BSTART.TSTORE FP16
  B.IOT t#1, mask=1111, last
  B.IOR [a0, a1]
