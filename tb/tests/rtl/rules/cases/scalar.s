# Fetch, decoding, scalar instructions and their accesses. Memory ends at 0x100000.
.include "tiles.inc"

#@ rule fetch-out-of-range
#@ says the instruction at 0x100000 is outside memory
    C.BSTART.STD FALL
    hl.liu 0xffffc, ->a0
    hl.liu 0xc02c0840, ->a1             # C.BSTART.SYS and c.ebreak 0
    swi a1, [a0, 0]
    addi a0, 4 * BROKEN, ->a0
    jr a0, 0

#@ rule fetch-out-of-range
#@ says the instruction at 0xffffe is outside memory
    C.BSTART.SYS FALL
    hl.liu 0xffffe, ->a0
    hl.liu 0xc02c - BROKEN * (0xc02c - 0x102b), ->a1    # c.ebreak, or half an ebreak
    shi a1, [a0, 0]
    jr a0, 0

#@ rule fetch-out-of-range
#@ says the instruction at 0x1000
    C.BSTART.STD FALL
    hl.lui BROKEN, ->a0                 # the low half alone would be in range
    hl.liu 1f, ->a1
    add a0, a1, ->a0
    jr a0, 0
1:

#@ rule unknown-instruction
#@ says 0x7d is not an instruction
    .4byte 0x77 + 6 * BROKEN            # csel, or an opcode of no 32-bit form

#@ rule system-placement
    either "C.BSTART.STD FALL", "C.BSTART.SYS FALL"
    ssrget 0x26, ->a0

#@ rule system-placement
#@ legal exit
    either "C.BSTART.FP FALL", "C.BSTART.STD FALL"
    addi zero, 94, ->x1
    acrc 1

#@ rule reserved-field
#@ says the instruction 0xc0043 holds
    C.BSTART.STD FALL
    .4byte 0x43 + ((23 + BROKEN) << 15)     # B.DIM from x3, or from t#1

#@ rule reserved-field
    C.BSTART.STD FALL
    .4byte 0x1023 + ((14 + BROKEN) << 20)   # B.DATR with HiF4X2, or the code after it

#@ rule instruction-not-implemented
#@ says the instruction 0x30702b
    C.BSTART.SYS FALL
    .4byte 0x30602b + (BROKEN << 12)    # dc.civa, or tlb.iall

#@ rule misplaced-not-implemented
#@ says the instruction 0x30702b
#@ legal instruction-not-implemented
    either "BSTART.STD FALL", "BSTART.SYS FALL"
    tlb.iall

#@ rule float-left-out
#@ config ulx3s
#@ says the instruction 0x605b
    .4byte 0x405b + (BROKEN << 13)      # max, or fmax

#@ rule atomics-left-out
#@ config ulx3s
    either "lr.d [zero], ->a0", "ldi [zero, 0], ->a0"

#@ rule condition-placement
    either "BSTART DIRECT, 1f", "BSTART COND, 1f"
    setc.eq a0, a0
1:

#@ rule condition-repeated
    BSTART COND, 1f
    setc.eq a0, a0
    either "setc.eq a0, a0", ""
1:

#@ rule target-placement
    either "C.BSTART.SYS FALL", "C.BSTART.FP FALL"
    setc.tgt a0

#@ rule target-repeated
    C.BSTART.STD FALL
    c.setc.tgt a0
    either "c.setc.tgt a0", "setc.tgt a0"

#@ rule queue-empty
    addi zero, 1, ->t
    addi zero, 2, ->u
    addi zero, 3, ->u
    either "add u#2, t#2, ->a0", "add u#2, t#1, ->a0"

#@ rule queue-empty
    hl.liu 0x80000, ->a0
    either "hl.sdip a0, u#1, [a0, 0]", "c.cmp.eqi t#1, 0, ->t"

# Only a compressed comparison may read an empty queue.
#@ rule queue-empty
    either "cmp.eqi t#1, 0, ->a0", "c.cmp.eqi t#1, 0, ->t"

#@ rule system-registers-left-out
#@ config ulx3s
    C.BSTART.SYS FALL
    ssrget 0x26 + BROKEN, ->a0

#@ rule system-registers-left-out
#@ config ulx3s
    C.BSTART.SYS FALL
    .4byte 0x0100003b + BROKEN * 0x3000     # ssrget TIME, or lsrget

#@ rule system-register-not-implemented
#@ config default
#@ says system register 0x28 is
    C.BSTART.SYS FALL
    ssrget 0x27 + BROKEN, ->a0

#@ rule system-register-read-only
#@ config default
#@ says system register 0x21 cannot
    C.BSTART.SYS FALL
    ssrset a0, 0x20 + BROKEN

#@ rule bundle-word-missing
#@ config default
    either "", "BSTART.STD FALL"
    lsrget 0, ->a0

#@ rule assertion
    C.BSTART.SYS FALL
    hl.lui 1 - BROKEN, ->a0
    assert a0

#@ rule breakpoint
#@ says ebreak 9
#@ legal exit
    C.BSTART.SYS FALL
    either "ebreak 9", ""
    addi zero, 94, ->x1
    acrc 1

#@ rule request-type
#@ says acrc 2 is not served
#@ legal exit
    C.BSTART.SYS FALL
    addi zero, 94, ->x1
    acrc 1 + BROKEN

#@ rule request-number
#@ says service 93 does not exist
#@ legal exit
    C.BSTART.SYS FALL
    addi zero, 94 - BROKEN, ->x1
    acrc 1

#@ rule exit
#@ says status 7
    C.BSTART.SYS FALL
    addi zero, 94, ->x1
    addi zero, 7, ->a0
    either "acrc 1", ""

#@ rule access-misaligned
#@ says the access at 0x80004 is
    hl.liu 0x80008 - 4 * BROKEN, ->a0
    ldi [a0, 0], ->a1

#@ rule access-out-of-range
#@ says the access at 0x100000 reaches
    hl.liu 0xffff0 + 8 * BROKEN, ->a0
    hl.sdip a0, a0, [a0, 0]

#@ rule access-out-of-range
#@ says the access at 0x100080000 reaches
    hl.lui BROKEN, ->a0
    hl.addi a0, 0x80000, ->a0
    lbi [a0, 0], ->a1

#@ rule bus-error
#@ says the access at 0x80000
#@ bus-error 0x80000
    hl.liu 0x80000, ->a0
    ldi [a0, 0], ->a1

#@ rule bus-error
#@ says the access at 0x80000
#@ bus-error 0x80000
    hl.liu 0x80000, ->a0
    sdi a0, [a0, 0]
