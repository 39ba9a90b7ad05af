# Adds the three words of `terms`, stores the sum in `total`, and exits with it.
  .globl main, total
main:
  C.BSTART.STD RET
  addtpc %tpcrel_hi(terms), ->t
  addi t#1, %tpcrel_lo(terms), ->a1
  lwi [a1, 0], ->t
  lwi [a1, 4], ->t
  add t#1, t#2, ->a0
  lwi [a1, 8], ->t
  add a0, t#1, ->a0
  hl.liu total, ->a2
  swi a0, [a2, 0]
  C.BSTOP

  .data
terms: .word 100, 20, 3

  .bss
total: .zero 4
