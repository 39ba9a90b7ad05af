# Header instructions. A scalar bundle may have any header, and does nothing with it, which lets
# these cases pass their commit.
.include "tiles.inc"

# The bits of B.FPATR, since the assembler would refuse some of these.
    .equ FPATR, 0x2023
    .equ MAX_ABS, 1 << 15
    .equ ROW_MAX_INIT, 1 << 16
    .equ GROUP_MAX, 1 << 17
    .equ ROW_MAX, 1 << 18
    .equ GROUP_OF_8, 1 << 19

#@ rule header-outside-bundle
    either "", "C.BSTART.STD FALL"
    B.IOT mask=0000, last, ->t<128B>
    C.B.DIMI 1, ->lb0

#@ rule header-in-body
    C.BSTART.STD FALL
    addi zero, 1, ->a0
    either "B.IOS S0, mask=0001", "B.IOS S0, mask=0000"

#@ rule header-repeated
    C.BSTART.STD FALL
    .rept 1 + BROKEN
    B.IOR [a0], []
    .endr

#@ rule header-repeated
    either "B.HINT TRACE.begin", "C.BSTART.STD FALL"
    .4byte 0x33                         # B.HINT

#@ rule dimension-repeated
#@ says LB2 is already set
    C.BSTART.STD FALL
    either "C.B.DIMI 1, ->lb2", "C.B.DIMI 1, ->lb1"
    B.DIM a0, 1, ->lb2

#@ rule fpatr-operation
    either "C.BSTART.STD FALL", "B.HINT TRACE.begin"
    .4byte FPATR

#@ rule fpatr-late
    B.HINT TRACE.begin
    either "B.IOR [a0], []", "C.B.DIMI 1, ->lb0"
    .4byte FPATR

#@ rule fpatr-row-max-init
    B.HINT TRACE.begin
    .4byte FPATR + ROW_MAX_INIT + ROW_MAX * (1 - BROKEN)

#@ rule fpatr-group-size
    B.HINT TRACE.begin
    .4byte FPATR + GROUP_MAX + GROUP_OF_8 * (1 - BROKEN)

#@ rule fpatr-group-size
    B.HINT TRACE.begin
    .4byte FPATR + GROUP_OF_8 + GROUP_MAX * (1 - BROKEN)

#@ rule fpatr-max-abs
    B.HINT TRACE.begin
    .4byte FPATR + MAX_ABS + ROW_MAX * (1 - BROKEN)

#@ rule iot-after-last
    C.BSTART.STD FALL
    either "B.IOT t#1, mask=1111, last", "B.IOT t#1, mask=1111"
    B.IOT t#1, mask=1111, last

#@ rule binding-mask
    C.BSTART.STD FALL
    .if BROKEN
    B.IOT t#1, mask=1111
    B.IOS S0, mask=0111
    .else
    B.IOS S0, mask=0111
    B.IOT t#1, mask=1111
    .endif

#@ rule iot-local-destination
    BSTART.TLSU TLOAD, S8
    C.B.DIMI 16, ->lb0
    C.B.DIMI 8, ->lb1
    C.B.DIMI 16, ->lb2
    B.IOT mask=1111, last, ->t<128B>
    B.IOR [zero, zero], []
    BSTART.TLSU TMOV.L2S.PUBLISH, S8
    either "B.IOT t#1, mask=1111, last, ->t<128B>", "B.IOT t#1, mask=1111, last"
    B.IOS mask=1111, ->S0<128B>

#@ rule iot-count
    C.BSTART.STD FALL
    .rept 16 + BROKEN
    B.IOT t#1, t#2, mask=1111, ->t<128B>
    .endr

#@ rule ios-repeated
#@ says S200 is already bound
    C.BSTART.STD FALL
    B.IOS S200, mask=1111
    B.IOS S1, mask=1111
    either "B.IOS S200, mask=1111", "B.IOS S0, mask=1111"

#@ rule ios-count
    C.BSTART.STD FALL
    B.IOS S1, mask=1111
    B.IOS S2, mask=1111
    B.IOS S3, mask=1111
    B.IOS S4, mask=1111
    either "B.IOS S5, mask=1111", ""
