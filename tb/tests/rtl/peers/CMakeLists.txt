pto_test(peers_test RUNS_PTO LIBRARIES pto_test_support)
