# What the cases of the vector operations are made of.
.include "tiles.inc"

.macro set register, value
  C.BSTART.STD FALL
  hl.lis \value, ->\register
.endm

.macro vector op, type=FP32, rows=4, columns=8, pitch=8
  BSTART.\op \type
  dimensions \columns, \rows, \pitch
.endm

.macro unary name=t#1, size=512B
  B.IOT \name, mask=1111, last, ->m<\size>
.endm

.macro binary size=512B
  B.IOT t#1, u#1, mask=1111, last, ->m<\size>
.endm

.macro nullary hand=m, size=512B
  B.IOT mask=1111, last, ->\hand<\size>
.endm

# A tile whose elements are all `value`.
.macro fill hand, type=FP32, value=0, rows=4, columns=8, pitch=8, size=512B
  set a2, \value
  vector TEXPANDS, \type, \rows, \columns, \pitch
  nullary \hand, \size
  B.IOR [a2]
.endm

# One row of eight, which counts up from `first`.
.macro count hand, type, first
  set a2, \first
  vector TCI, \type, 1
  nullary \hand
  B.IOR [a2]
.endm

# Two 4x8 tiles, in t#1 and u#1.
.macro pair type=FP32
  fill t, \type, 1
  fill u, \type, 1
.endm

# A 4x8 predicate in n#1, which says where t#1 is zero.
.macro predicate
  vector TCMPS
  B.IOT t#1, mask=1111, last, ->n<128B>
.endm

# Changes the word at `offset` of the free memory, which is otherwise zero.
.macro poke offset, value
  scratch
  hl.lis \value, ->a2
  hl.lis \offset, ->a3
  add a0, a3, ->a3
  swi a2, [a3, 0]
.endm

# Loads the free memory, whose rows are 64 bytes apart.
.macro reload hand, type, rows=4, columns=8
  transfer TLOAD, \type, \rows, \columns, 8
  nullary \hand
  B.IOR [a0, a1]
.endm
