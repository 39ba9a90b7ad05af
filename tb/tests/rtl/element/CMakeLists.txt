find_library(MPFR mpfr REQUIRED)
pto_verilate(element_lanes CONFIG default TOP element_bench SOURCES element_bench.sv)
pto_test(element_test LIBRARIES element_lanes pto_model nlohmann_json::nlohmann_json ${MPFR})
