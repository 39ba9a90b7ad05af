pto_test(pe_test LIBRARIES pto_random pto_test_support)
