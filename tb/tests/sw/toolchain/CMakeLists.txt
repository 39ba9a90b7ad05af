pto_test(toolchain_test RUNS_PTO LIBRARIES pto_asm pto_model)
