pto_library(pto_harness pto_sim)
