# Macros that the example kernels share.

# Puts a symbol's address in a register. Uses the T queue.
.macro address symbol, register
  addtpc %tpcrel_hi(\symbol), ->t
  addi t#1, %tpcrel_lo(\symbol), ->\register
.endm

# Ends the kernel.
.macro exit status
  BSTART.SYS FALL
  addi zero, \status, ->a0
  addi zero, 94, ->x1
  acrc 1
.endm

# Defines a symbol that holds `count` FP16 numbers, a multiple of four. They come from a linear
# congruential generator, and have either sign and magnitudes from 1/8 to 2.
.macro random_fp16 symbol, count, seed
  .balign 64
\symbol:
  .set .Lstate, \seed
  .rept (\count) / 4
    .set .Lstate, .Lstate * 6364136223846793005 + 1442695040888963407
    .quad ((.Lstate ^ (.Lstate >> 32)) & 0x8fff8fff8fff8fff) | 0x3000300030003000
  .endr
  .size \symbol, 2 * (\count)
.endm

# Defines a symbol that holds `bytes` zeros.
.macro buffer symbol, bytes
  .balign 64
\symbol:
  .zero \bytes
  .size \symbol, \bytes
.endm
