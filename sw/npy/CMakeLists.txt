pto_library(pto_npy pto_isa)
