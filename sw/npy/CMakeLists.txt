pto_library(pto_npy pto_numeric)
