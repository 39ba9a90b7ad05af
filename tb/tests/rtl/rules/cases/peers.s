# The rendezvous of four PEs.
.include "tiles.inc"

# That PE goes to the label.
.macro on pe, label
  C.BSTART.SYS FALL
  ssrget THREAD_ID, ->a0
  BSTART.STD COND, \label
  setc.eqi a0, \pe
.endm

#@ rule rendezvous-missed
#@ config core4
#@ says PE 3 has ended without reaching this TLOAD
  on 4 - BROKEN, past
  share 0, FP16, 4, 8
past:

#@ rule rendezvous-differs
#@ config core4
#@ says PE 1 has arrived with another
  on 1, other
  share 0, FP16, 4, 8
  BSTART.STD DIRECT, past
other:
  either "share 1, FP16, 4, 8", "share 0, FP16, 4, 8"
past:

#@ rule pe-stopped
#@ config core4
  on 3, other
  BSTART.STD DIRECT, meet
other:
  C.BSTART.STD FALL
  subi zero, 8 * BROKEN, ->a0
  ldi [a0, 0], ->a0
meet:
  share 0, FP16, 4, 8
