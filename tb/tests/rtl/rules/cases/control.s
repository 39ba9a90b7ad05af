# Starting and committing bundles, frames, MCOPY and MSET. Memory ends at 0x100000.
.include "tiles.inc"

#@ rule unknown-operation
#@ says TEPL selector 5
    .4byte 0x19181 + ((4 + BROKEN) << 20)   # TREM, or the reserved selector after it
    B.IOT mask=0000, last, ->t<128B>

#@ rule indirect-without-target
    either "C.BSTART.SYS FALL", "C.BSTART.STD FALL"
    C.BSTART.STD IND
    hl.liu 1f, ->a0
    setc.tgt a0
1:

#@ rule target-misaligned
    hl.liu 1f + BROKEN, ->a0
    jr a0, 0
1:

#@ rule target-misaligned
    BSTART DIRECT, 1f
    hl.liu 1f + BROKEN, ->a0
    setc.tgt a0
    BSTOP
1:

#@ rule target-misaligned
    hl.liu 1f + BROKEN, ->ra
    FENTRY [ra ~ ra], sp!, 8
    FRET.STK [ra ~ ra], sp!, 8
1:

#@ rule target-misaligned
    hl.liu 1f + BROKEN, ->ra
    FENTRY [ra ~ ra], sp!, 8
    FEXIT [ra ~ ra], sp!, 8
    C.BSTART.STD RET
1:

#@ rule target-misaligned
    hl.liu 1f + BROKEN, ->ra
    FENTRY [ra ~ ra], sp!, 8
    FEXIT [ra ~ ra], sp!, 8
    FRET.RA [ra ~ ra], sp!, 8
1:

#@ rule stop-outside-bundle
    C.BSTART.STD FALL
    .rept 1 + BROKEN
    BSTOP
    .endr

#@ rule reduce-kind
    either "BSTART.CUBE TMATMUL, FP16", "BSTART.TLSU TLOAD, FP16"
    B.CATR dr
    B.IOT mask=0000, last, ->t<128B>

#@ rule post-commit-trap
    C.BSTART.STD FALL
    either "B.CATR trap", "B.CATR atomic"

#@ rule frame-size
#@ says a frame of 24 bytes
    .4byte 0x41 + (22 << 15) + (3 << 20) + ((4 - BROKEN) << 25)     # FENTRY of x2, x3, a0 and a1

#@ rule copy-wraps
#@ says MCOPY of 8 bytes
#@ legal access-out-of-range
    hl.lis BROKEN - 9, ->a0
    addi zero, 8, ->a2
    MCOPY [a0, zero, a2]

#@ rule copy-overlaps
#@ says MCOPY of 17 bytes
    hl.liu 0x80000, ->a0
    addi a0, 16, ->a1
    addi zero, 16 + BROKEN, ->a2
    MCOPY [a0, a1, a2]

#@ rule copy-overlaps
    hl.liu 0x80000, ->a0
    addi a0, 16, ->a1
    addi zero, 16 + BROKEN, ->a2
    MCOPY [a1, a0, a2]

#@ rule set-length
#@ says MSET of 64 bytes
    hl.liu 0x80000, ->a0
    addi zero, 63 + BROKEN, ->a2
    MSET [a0, a1, a2]

#@ rule access-out-of-range
#@ says the access at 0xfffed reaches
    hl.liu 0xfffed, ->a0
    addi zero, 19 + BROKEN, ->a2
    MSET [a0, a1, a2]

#@ rule access-out-of-range
#@ says the access at 0xffffd reaches
    hl.liu 0xfffed, ->a0
    hl.liu 0x80000, ->a1
    addi zero, 19 + BROKEN, ->a2
    MCOPY [a0, a1, a2]
