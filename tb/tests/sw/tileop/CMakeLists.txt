pto_test(tileop_operands_test SOURCES operands_test.cpp LIBRARIES pto_tileop)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /operands_test.cpp$)
pto_test(tileop_test RUNS_PTO SOURCES ${sources}
         LIBRARIES pto_test_support pto_conformance pto_kernels pto_npy pto_sweep_cases)
