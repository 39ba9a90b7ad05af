find_library(MPFR mpfr REQUIRED)
pto_test(matmul_test LIBRARIES pto_harness pto_kernels pto_npy nlohmann_json::nlohmann_json ${MPFR})
target_compile_definitions(matmul_test PRIVATE PTO_COMMAND="$<TARGET_FILE:pto>")
add_dependencies(matmul_test pto)
