pto_verilate(element_lanes CONFIG default TOP element_bench SOURCES element_bench.sv)
pto_test(element_test MPFR LIBRARIES element_lanes pto_model)
