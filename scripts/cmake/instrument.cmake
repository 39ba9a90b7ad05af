# Which RTL is built: that of rtl/, or the copy that pto_instrument has put in the build folder.

set(PTO_RTL_FOLDER ${PTO_ROOT}/rtl)
if(PTO_INSTRUMENT)
  set(PTO_RTL_FOLDER ${CMAKE_BINARY_DIR}/rtl)
  # At -O1, a third of a file's time goes on its headers.
  set(PTO_INSTRUMENT_FLAGS --output-split 100000)
endif()

# Random state before the reset would count as lines run and bits toggled.
if(PTO_INSTRUMENT STREQUAL probes)
  list(APPEND PTO_INSTRUMENT_FLAGS --x-initial 0 --x-assign 0
                                   -FI ${PTO_ROOT}/tb/verify/instrument/runtime/probes.hpp)
endif()
