pto_verilate(special_bench CONFIG default TOP special_bench SOURCES special_bench.sv)
pto_test(special_test MPFR LIBRARIES special_bench pto_model)
