# Makes the copies of the RTL that scripts/coverage and scripts/mutation build.
pto_library(pto_instrumenter pto_base)
target_compile_options(pto_instrumenter PRIVATE -O0)

add_executable(pto_instrument command/main.cpp)
target_link_libraries(pto_instrument PRIVATE pto_instrumenter)

add_library(pto_probes STATIC runtime/probes.cpp)
target_compile_options(pto_probes PRIVATE -O2)
target_link_libraries(pto_probes PRIVATE pto_options)
if(PTO_INSTRUMENT STREQUAL probes)
  target_link_libraries(verilated INTERFACE pto_probes)
endif()

set_target_properties(pto_instrumenter pto_instrument pto_probes PROPERTIES EXCLUDE_FROM_ALL ON)
