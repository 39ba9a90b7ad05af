find_library(MPFR mpfr REQUIRED)
foreach(config default ulx3s)
  pto_verilate(cube_${config} CONFIG ${config} TOP cube_bench SOURCES cube_bench.sv)
endforeach()

pto_test(cube_arithmetic_test SOURCES arithmetic_test.cpp
         LIBRARIES cube_default cube_ulx3s pto_model ${MPFR})
pto_test(cube_core_test SOURCES chain.cpp core_test.cpp LIBRARIES pto_test_support)
