pto_test(model_test MPFR LIBRARIES pto_model pto_asm)
