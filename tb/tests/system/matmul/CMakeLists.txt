pto_test(matmul_test RUNS_PTO MPFR LIBRARIES pto_harness pto_kernels pto_npy)
