pto_test(isa_test LIBRARIES pto_isa)
