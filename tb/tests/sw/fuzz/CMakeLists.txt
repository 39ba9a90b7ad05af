pto_test(fuzz_test LIBRARIES pto_fuzz_targets)
