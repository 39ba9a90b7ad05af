# The rules on the header of a vector operation.
.include "vector.inc"

#@ rule vector-shared
  share 0, FP32, 4, 8
  fill t
  vector TABS
  either "B.IOS S0, mask=1111", ""
  unary

#@ rule vector-operands
#@ says TADD must bind 2 source(s) and 1 destination(s)
  pair
  vector TADD
  either unary, binary

#@ rule vector-operands
  fill t
  vector TABS
  either "B.IOT t#1, mask=1111, ->m<512B>", unary

#@ rule transfer-registers
#@ says than TADDS reads, which is 1
  fill t
  vector TADDS
  unary
  either "B.IOR [a0, a1]", "B.IOR [a0]"

#@ rule memory-operands
#@ says TPREFETCH must bind 0 source(s)
  fill t
  vector TPREFETCH
  either "B.IOT t#1, mask=1111, last", ""

#@ rule memory-registers
#@ says than MGATHER reads, which is 1
  fill t, U32
  vector MGATHER
  unary
  either "B.IOR [a0, a1]", "B.IOR [a0]"

#@ rule image-descriptor
  fill t
  either "vector TIMG2COL", "vector TABS"
  unary

#@ rule vector-spread
#@ says TADD takes exactly 1 B.IOT
  pair S32
  either "vector TADD, S32", "vector TAND, S32"
  B.IOT t#1, mask=1111
  unary u#1

#@ rule vector-spread
#@ says TFMA takes exactly 2 B.IOT
  pair
  vector TFMA
  either "B.IOT t#1, mask=1111", "B.IOT t#1, t#1, mask=1111"
  either binary, unary

#@ rule vector-no-registers
  pair
  either "vector TCMP", "vector TADD"
  binary
  B.IOR [zero]

#@ rule vector-base
  fill t, U32
  vector MGATHER
  unary
  either "", "B.IOR [zero]"

#@ rule vector-attributes
  pair
  vector TADD
  either "B.DATR RTZ", "B.DATR Max"
  binary

#@ rule vector-no-attributes
  pair
  vector TPARTADD
  either "B.DATR Zero", ""
  binary

#@ rule convert-canonicalize
  fill t
  vector TCVT
  either "B.DATR S32, canonicalize", "B.DATR S32"
  unary

#@ rule vector-dimensions
  fill t
  either "BSTART.TABS FP32", "BSTART.TSQRT FP32"
  unary

#@ rule vector-dimensions
  either "vector TEXPANDS, rows=0", "vector TEXPANDS"
  nullary

#@ rule vector-pitch
#@ says LB0 is 8 and LB2 is 4
  either "vector TTRI, pitch=4", "vector TTRI"
  nullary

#@ rule vector-pitch
  either "vector TPREFETCH, pitch=12", "vector TPREFETCH, pitch=16"

#@ rule vector-one-row
#@ says LB1 is 2
  either "vector TCI, S32, 2", "vector TCI, S32, 1"
  nullary

#@ rule vector-elements
#@ says 2049x8
  either "vector TPREFETCH, U8, 2049", "vector TPREFETCH, U8, 2048"

#@ rule vector-no-dimensions
  fill t
  either "vector GMOV", "BSTART.GMOV FP32"
  unary

#@ rule sort-width
  fill t
  BSTART.TSORT FP32
  either "B.DIM zero, 4, ->lb1", ""
  B.IOT t#1, mask=1111, ->u<512B>
  nullary

#@ rule sort-width
  fill t
  BSTART.TSORT FP32
  B.DIM zero, 64 + BROKEN, ->lb0
  B.IOT t#1, mask=1111, ->u<512B>
  nullary

#@ rule vector-type
#@ says TNOT does not take FP32; it takes S64, S32, S16, S8, U64, U32, U16 or U8
  fill t
  either "vector TNOT", "vector TNEG"
  unary

#@ rule vector-type
#@ says TROWARGMAX does not take TF32
  fill t, TF32
  either "vector TROWARGMAX, TF32", "vector TROWMAX, TF32"
  unary

#@ rule vector-target-missing
  fill t
  vector TQUANT
  either "", "B.DATR S8"
  unary

#@ rule vector-target
#@ says cannot make S16 from FP32; it makes S8 or U8
  fill t
  vector TQUANT
  either "B.DATR S16", "B.DATR U8"
  unary

#@ rule vector-target
#@ says cannot make E8M0 from S32
  fill t, S32
  vector TCVT, S32
  either "B.DATR E8M0", "B.DATR E4M3"
  unary size=128B

#@ rule scalar-encoding
#@ says the scalar is 0x1000, which sets bits that TF32 reserves
  fill t, TF32
  set a0, 0x2000 >> BROKEN
  vector TADDS, TF32
  unary
  B.IOR [a0]

# Only the bits of an element count.
#@ rule scalar-zero
  fill t, U8
  set a0, 0x101 - BROKEN
  vector TREMS, U8
  unary
  B.IOR [a0]

#@ rule scalar-scale
#@ says 0x7f800000
  fill t, S8
  set a0, 0x7f7fffff + BROKEN
  vector TDEQUANT, S8
  B.DATR FP32
  unary
  B.IOR [a0]

#@ rule scalar-zero-point
#@ says the zero point is -129, which S8 cannot hold
  fill t
  set a0, 0x3f800000
  set a1, -128-BROKEN
  vector TQUANT
  B.DATR S8
  unary
  B.IOR [a0, a1]

#@ rule scalar-diagonal
#@ says -65536
  set a0, -65535-BROKEN
  vector TTRI
  nullary
  B.IOR [a0]

#@ rule scalar-choice
#@ says holds 2; it may hold 0 to 1
  set a1, 1 + BROKEN
  vector TCI, S32, 1
  nullary
  B.IOR [a0, a1]

#@ rule scalar-choice
#@ says holds 4; it may hold 0 to 3
  fill t
  set a0, 3 + BROKEN
  BSTART.GMOV FP32
  unary
  B.IOR [a0]

#@ rule prefetch-misaligned
#@ says the FP32 element at 0x2
  set a0, 4 >> BROKEN
  vector TPREFETCH
  B.IOR [a0]

# The stride counts elements, of which these have four bits.
#@ rule prefetch-out-of-range
#@ says 0x20000000
  set a1, 64 << 24 * BROKEN
  vector TPREFETCH, S4X2
  B.IOR [zero, a1]
